"""OpenAI's Batch API. The questions are in the input file, and `custom_id` joins the results to them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from reportcard.errors import BadRow
from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns, read_export
from reportcard.messages import error_in
from reportcard.messages.values import count_of, dict_of, first_of
from reportcard.model import Span
from reportcard.tables import BadCellError, Row, read_table, shown

_COLUMNS = columns("id custom_id url body response error")
_RESPONSE_COLUMNS = columns("", created="created_at")
_ROLE_IN_A_NAME = re.compile(r"in(?:put)?s?\b|out(?:put)?s?\b|requests?|results?|responses?|errors?| ")


def read_batches(paths: Sequence[Path], encoding: str) -> Iterator[Span | BadRow]:
    """Given the input, output and error files of any number of batches."""
    inputs: dict[Path, set[str | None]] = {}
    outputs: dict[Path, set[str | None]] = {}
    for path in paths:
        for row in _rows(path, encoding):
            (inputs if "body" in row.values else outputs).setdefault(path, set()).add(row.text("custom_id"))
    unused = dict.fromkeys(inputs)
    for path, ids in outputs.items():
        fitting = _inputs_for(path, ids, inputs)
        for source in fitting:
            unused.pop(source, None)
        if len(fitting) == 1:
            requests = {row.text("custom_id"): row for row in _rows(fitting[0], encoding)}
            yield from read_export(replace(EXPORT, read=partial(read, requests=requests)), path, encoding)
        else:
            yield BadRow(str(path), "", _unpaired(fitting))
    for path in unused:
        yield BadRow(
            str(path), "", "this batch has no answers yet. Name its output file in the same command."
        )


def read(row: Row, requests: Mapping[str | None, Row] = MappingProxyType({})) -> Iterator[Span]:
    if not (asked := requests.get(custom_id := row.text("custom_id"))):
        raise BadCellError(f"the input file has no request with the custom_id {shown(custom_id)}.")
    if not (asked.text("url") or "completions").endswith(("completions", "responses")):
        return
    request, response = dict_of(spans.structure(asked, "body")), dict_of(spans.structure(row, "response"))
    body, status = dict_of(response.get("body")), count_of(response.get("status_code")) or 200
    error = error_in({"error": spans.structure(row, "error")}) or error_in(body)
    yield replace(
        spans.logged_call(row.text("id") or first_of(body, "id"), None, None),
        start_ns=spans.time_in(spans.inner_row(row, body, _RESPONSE_COLUMNS), "created"),
        failed=bool(error) or status >= 400,
        status_message=error or (f"HTTP {status}" if status >= 400 else ""),
        scope="openai-batch",
        attributes=spans.step_attributes(
            "call",
            request,
            body or None,
            metadata=_metadata(request),
            id=custom_id,
            provider="openai",
            service_tier="batch",
        ),
    )


def _metadata(request: dict[str, Any]) -> dict[str, Any]:
    return dict_of(request.get("metadata")) | ({"user_id": request["user"]} if "user" in request else {})


def _rows(path: Path, encoding: str) -> Iterator[Row]:
    return (row for row in read_table(path, _COLUMNS, encoding) if isinstance(row, Row))


def _inputs_for(output: Path, ids: set[str | None], inputs: Mapping[Path, set[str | None]]) -> list[Path]:
    """Batches often reuse ids such as "request-1". Then only the files' names and folders tell the pair."""
    fitting = [path for path in inputs if ids & inputs[path]]
    fitting = [path for path in fitting if ids <= inputs[path]] or fitting
    fitting = [path for path in fitting if path.parent == output.parent] or fitting
    return [path for path in fitting if _batch_name(path) == _batch_name(output)] or fitting


def _batch_name(path: Path) -> str:
    return _ROLE_IN_A_NAME.sub("", re.sub(r"[\W_]", " ", path.name.lower()))


def _unpaired(fitting: list[Path]) -> str:
    if not fitting:
        return "the questions of this batch are in its input file. Name both files in the same command."
    names = " and ".join(map(str, fitting[:2]))
    return f"both {names} have its custom_ids. Import it together with only its own input file."


EXPORT = ExportFormat(
    "OpenAI Batch",
    (
        "custom_id response.body",
        "custom_id response.status_code",
        "custom_id error.code",
        "custom_id url body",
    ),
    _COLUMNS,
    read,
)
