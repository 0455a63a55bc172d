"""Tempo's API and Grafana's download: OTLP under other names. Jaeger's third API wraps OTLP likewise."""

from collections.abc import Iterator

from reportcard.errors import BadRow
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.ingest.otlp import Rejection
from reportcard.ingest.otlp_json import decode_json
from reportcard.messages.values import dict_of, first_of, list_of
from reportcard.model import Span
from reportcard.tables import Row


def read(row: Row) -> Iterator[Span | BadRow]:
    request = dict_of(first_of(row.values, "trace", "result")) or row.values
    batches = [
        {
            "resource": batch.get("resource"),
            "scopeSpans": [
                {"scope": first_of(group, "scope", "instrumentationLibrary"), "spans": group.get("spans")}
                for group in map(
                    dict_of, list_of(first_of(batch, "scopeSpans", "instrumentationLibrarySpans"))
                )
            ],
        }
        for batch in map(dict_of, list_of(first_of(request, "batches", "resourceSpans")))
    ]
    for record in decode_json({"resourceSpans": batches}, "traces"):
        if isinstance(record, Span):
            yield record
        elif isinstance(record, Rejection):
            yield row.bad(record.cause)


EXPORT = ExportFormat(
    "Tempo",
    ("batches batches.resource", "trace.resourceSpans", "trace.batches", "result.resourceSpans"),
    columns("batches trace result"),
    read,
)
