"""What the readers of exports share: ids, times, and the attributes that `replies.dialects.exports` reads."""

import re
from collections.abc import Mapping
from typing import Any

from reportcard.digest import digest
from reportcard.ingest.otlp import SPAN_ID_BYTES, TRACE_ID_BYTES, known_time
from reportcard.ingest.reply_logs.parts import read_contexts
from reportcard.messages import (
    TokenCounts,
    dimensions_in,
    last_user_text,
    read_request,
    read_response,
    tool_uses_of,
)
from reportcard.messages.values import dict_of, list_of, portable, written_out
from reportcard.model import Span
from reportcard.model.span import unix_ns
from reportcard.tables import BadCellError, Columns, Row, is_nothing, parse_structure, parse_text

_HEX = re.compile(r"[0-9a-f]+")
_ATTRIBUTES = {"user_id": "user.id", "session_id": "session.id", "environment": "deployment.environment.name"}
# Some providers number their tool calls from 0 in each response.
_UNIQUE_CALL_ID = re.compile(r"(?!.*[\W_]\d{1,3}$).{8,}")


def trace_id(value: object) -> str:
    return _hex_id(value, TRACE_ID_BYTES, "trace")


def span_id(value: object) -> str:
    return _hex_id(value, SPAN_ID_BYTES, "span")


def parent_id(value: object) -> str:
    return "" if is_nothing(value) or not parse_text(value).strip("0") else span_id(value)


def _hex_id(value: object, size: int, kind: str) -> str:
    """An id that OTLP could carry stays as it is, so that a span sent both ways is stored once."""
    if is_nothing(value):
        raise BadCellError(f"it has no {kind} id.")
    text = parse_text(value).strip()
    plain = text.lower().removeprefix("tr-").removeprefix("0x").replace("-", "")
    is_hex = len(plain) <= 2 * size and _HEX.fullmatch(plain)
    return plain.zfill(2 * size) if is_hex else digest(ascii(text), size=size)


def time_in(row: Row, column: str) -> int:
    """In nanoseconds, and 0 if the cell is empty."""
    moment = row.date(column)
    return known_time(unix_ns(moment)) if moment else 0


def nanoseconds(count: object, per_unit: int = 1) -> int:
    """From a count of some unit, which JSON may hold as a number or as text."""
    text = str(count)
    try:
        # A column with gaps becomes floats, which pandas and jq write as 1.79e+18.
        return known_time(int(text) * per_unit if text.isdigit() else round(float(text) * per_unit))
    except (ValueError, OverflowError):
        return 0


def structure(row: Row, column: str) -> Any:
    """A table holds an object as JSON text, or as Python prints it."""
    return row.read(column, parse_structure)


def inner_row(row: Row, fields: object, columns: Columns) -> Row:
    """An object inside a row, to be read like a row."""
    return Row(*columns.split(dict_of(fields)), row.file, row.place)


def attributes(values: Mapping[str, Any]) -> dict[str, Any]:
    """Only what the store can hold, and nothing empty."""
    return {name: value for name, value in portable(dict(values)).items() if value not in (None, "")}


def step_attributes(
    kind: str,
    given: object = None,
    output: object = None,
    *,
    metadata: Mapping[str, Any] | None = None,
    tokens: TokenCounts | None = None,
    **more: object,
) -> dict[str, Any]:
    """`kind` is one of `replies.step.StepKind`, or `request` for the span of a whole request of a user."""
    metadata = metadata or {}
    if kind in ("retrieval", "rerank") and output is not None:
        found = dict_of(output).get("documents", output)
        output = read_contexts(list_of(found))
    named = {"kind": kind, "input": written_out(given), "output": written_out(output)} | more
    named |= {"metadata": written_out(metadata or None), "tokens": tokens and written_out(tokens._asdict())}
    dimensions = {_ATTRIBUTES[field]: value for field, value in dimensions_in(metadata).items()}
    return attributes({f"reportcard.{name}": value for name, value in named.items()} | dimensions)


def logged_call(own_id: object, request: object, response: object, attempt_of: object = None) -> Span:
    """A span for a call that a gateway or a provider logged, in the trace of the request that it served.

    The calls of a tool loop share the id of its first tool call. Retries share `attempt_of`.
    """
    prompt = read_request(request).prompt
    completion = read_response(dict_of(response)).completion
    uses = [*tool_uses_of(prompt), *(completion.tool_calls if completion else ())]
    first_use = next((use.id for use in uses if not use.by_provider), None)
    question = last_user_text(prompt)
    shared = own_id
    if first_use and _UNIQUE_CALL_ID.fullmatch(first_use):
        shared = f"{first_use} {question}"
    elif question and not is_nothing(attempt_of):
        shared = f"{attempt_of} {len(prompt)} {question}"
    return Span(trace_id(shared), span_id(own_id), name="chat")
