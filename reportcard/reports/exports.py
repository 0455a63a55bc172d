"""Writes cards and findings to files that other tools read, a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from reportcard.model import FAMILIES, Card
from reportcard.reports.records import card_record, finding_record
from reportcard.terminal_escapes import with_controls_escaped

_ROWS_A_GROUP = 5000
_TEXT, _TEXTS, _JSON, _TIME = pa.string(), pa.list_(pa.string()), pa.json_(), pa.timestamp("us", "UTC")


def _columns(kind: pa.DataType, names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, kind) for name in names.split()]


_ABOUT_THE_REPLY = [
    *_columns(_TEXT, "id key origin run trace_id model version service environment language"),
    ("tags", pa.map_(_TEXT, _TEXT)),
    ("timestamp", _TIME),
]
_CARDS = pa.schema(
    [
        *_ABOUT_THE_REPLY,
        *_columns(_TEXT, "span_id session_id user_id question answer system error stopped_by content_hint"),
        ("history", pa.list_(pa.struct(_columns(_TEXT, "role content")))),
        ("contexts", pa.list_(pa.struct(_columns(_TEXT, "id title text url")))),
        *_columns(pa.int64(), "input_tokens cached_input_tokens output_tokens"),
        *_columns(pa.float64(), "latency_s cost_usd"),
        *_columns(_TEXTS, "reference expected_sources expected_tools must_include must_not_include signals"),
        ("other_outputs", _TEXTS),
        ("should_refuse", pa.bool_()),
        ("families", pa.struct([(family, _TEXT) for family in FAMILIES])),
        *_columns(_JSON, "tools tool_calls calls labels checks not_checked"),
    ]
)
_FINDINGS = pa.schema(
    [
        *_ABOUT_THE_REPLY,
        *_columns(_TEXT, "check family status by reason unit fingerprint"),
        *_columns(pa.float64(), "score value"),
        *_columns(_JSON, "evidence details"),
    ]
)


def write_cards_jsonl(cards: Iterable[Card], stream: BinaryIO) -> None:
    for card in cards:
        stream.write(with_controls_escaped(orjson.dumps(card_record(card), option=orjson.OPT_APPEND_NEWLINE)))


def write_cards_parquet(cards: Iterable[Card], stream: BinaryIO) -> None:
    _write_parquet(
        (card_record(card) | {"timestamp": card.reply.timestamp} for card in cards), _CARDS, stream
    )


def write_findings_parquet(cards: Iterable[Card], stream: BinaryIO) -> int:
    """Write a row for each finding, and count them."""
    rows = (
        {name: getattr(card.reply, name) for name, _ in _ABOUT_THE_REPLY}
        | {"check": check, "family": card.family_of[check]}
        | finding_record(finding)
        for card in cards
        for check, finding in card.checks.items()
    )
    return _write_parquet(rows, _FINDINGS, stream)


def _write_parquet(rows: Iterator[dict[str, Any]], schema: pa.Schema, stream: BinaryIO) -> int:
    json_columns = [field.name for field in schema if field.type == _JSON]
    written = 0
    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            encoded = [
                row | {name: orjson.dumps(row[name]).decode() for name in json_columns} for row in group
            ]
            writer.write_table(pa.Table.from_pylist(encoded, schema))
            written += len(group)
    return written
