"""Amazon Bedrock's model invocation logs, from S3 or as CloudWatch's log events."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.ingest.otlp import known_time
from reportcard.messages import ChatResponse, Stream, Turn, read_response, read_usage
from reportcard.messages.values import dict_of, first_of, list_of, text_of
from reportcard.model import Span
from reportcard.tables import BadCellError, Row, read_table

_COLUMNS = columns("timestamp request_id operation model_id input output error_code request_metadata message")
_NOT_CHAT = re.compile(
    r"embed|rerank|image|canvas|reel|stability|luma|async|guardrail|counttokens", re.IGNORECASE
)
_LARGE_BODY = re.compile(r"[\w-]+_(?:input|output)\.json\.gz")
_HINT = (
    'Turn on text logging in Bedrock, and keep the "data" folder, which has the large bodies, beside the log.'
)
_MILLISECONDS = 10**6


def is_large_body(path: Path) -> bool:
    """Bedrock writes a large request or response to a file of its own, which is read with the log."""
    return path.parent.name == "data" and bool(_LARGE_BODY.fullmatch(path.name))


def read(row: Row) -> Iterator[Span]:
    if "message" in row.values:
        row = spans.inner_row(row, spans.structure(row, "message"), _COLUMNS)
    if not (model := row.text("model_id")):
        raise BadCellError('it has no "modelId".')
    if _NOT_CHAT.search(f"{model} {row.text('operation')}"):
        return
    given, returned = dict_of(spans.structure(row, "input")), dict_of(spans.structure(row, "output"))
    request = dict_of(next(iter(_body(row, given, "input")), None))
    if prompt := first_of(request, "inputText", "message"):
        request = request | {"prompt": prompt}
    events = [dict_of(event) for event in _body(row, returned, "output")]
    response, broke = _response(events)
    start_ns, took_ns = spans.time_in(row, "timestamp"), _latency_ns(events[-1] if events else {})
    counts = given | {
        "input_tokens": given.get("inputTokenCount"),
        "output_tokens": returned.get("outputTokenCount"),
    }
    error = row.text("error_code") or broke
    yield replace(
        spans.logged_call(row.text("request_id"), request, response),
        start_ns=start_ns,
        end_ns=took_ns and known_time(start_ns + took_ns),
        failed=bool(error),
        status_message=error or "",
        scope="bedrock-logs",
        attributes=spans.step_attributes(
            "call",
            request or None,
            response or None,
            metadata=dict_of(spans.structure(row, "request_metadata")),
            tokens=read_usage(counts),
            id=row.text("request_id"),
            # An application's own profile does not name its model, but the response may.
            model=None if "application-inference-profile" in model else model.rpartition("/")[2],
            requested_model=model.rpartition("/")[2],
            provider="bedrock",
            hint=_HINT,
        ),
    )


def _body(row: Row, side: dict[str, Any], name: str) -> list[Any]:
    """One object, or the events of a stream."""
    path = Path(row.file).parent / "data" / str(side.get(f"{name}BodyS3Path")).rpartition("/")[2]
    if is_large_body(path) and path.is_file():
        rows = read_table(path, columns("messages prompt inputText output content choices"))
        return [found.values | found.others for found in rows if isinstance(found, Row)]
    return list_of(side.get(f"{name}BodyJson"))


def _response(events: list[dict[str, Any]]) -> tuple[dict[str, Any], str | None]:
    """A body that `read_response` can read, and why the stream broke if it did."""
    if not events or (len(events) == 1 and read_response(events[0]).completion):
        return (events[0] if events else {}), None
    stream = Stream()
    for event in events:
        stream.add(_as_chat(event))
    broke = stream.error or ("The stream ended before the answer did." if stream.is_open else None)
    return _written(stream.response()), broke


def _as_chat(event: dict[str, Any]) -> dict[str, Any]:
    """With InvokeModel, Titan, Llama, Mistral and Claude 2 each have a name of their own for the text."""
    fields = event | dict_of(next(iter(list_of(first_of(event, "results", "outputs"))), None))
    if (text := text_of(first_of(fields, "outputText", "generation", "completion", "text"))) is None:
        return event
    return {
        "type": "text-delta",
        "delta": text,
        "stop_reason": first_of(fields, "completionReason", "stop_reason"),
    }


def _written(response: ChatResponse) -> dict[str, Any]:
    said = response.completion or Turn("assistant")
    calls = [{"id": use.id, "name": use.name, "arguments": use.arguments} for use in said.tool_calls]
    message = {"role": "assistant", "content": said.text, "tool_calls": calls}
    return {
        "model": response.model,
        "choices": [{"message": message, "finish_reason": response.finish_reason}],
    }


def _latency_ns(last: dict[str, Any]) -> int:
    fields = last | dict_of(last.get("metadata"))
    metrics = dict_of(first_of(fields, "metrics", "amazon-bedrock-invocationMetrics"))
    return spans.nanoseconds(first_of(metrics, "latencyMs", "invocationLatency"), _MILLISECONDS)


EXPORT = ExportFormat("Bedrock", ("schemaType modelId", "message.schemaType message.modelId"), _COLUMNS, read)
