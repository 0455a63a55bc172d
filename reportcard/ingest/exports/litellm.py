"""LiteLLM: the rows of its proxy's spend logs, and the standard payload that its loggers write."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reportcard.digest import digest
from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.messages import read_usage, tags_in
from reportcard.messages.values import dict_of, list_of, name_of, written_out
from reportcard.model import Span
from reportcard.tables import Row

_COLUMNS = columns(
    "call_type start_time end_time model custom_llm_provider api_base status cache_hit metadata request_tags"
    " prompt_tokens completion_tokens messages response proxy_server_request model_parameters end_user"
    " session_id trace_id error_str error_information guardrail_information",
    id="request_id",
)
# A failure before the call was routed has no type.
_CHAT_CALL = re.compile(r"$|a?(?:text_)?completion|a?responses|a?(?:anthropic_messages|generate_content)")
_REDACTED = "redacted-by-litellm"
_HINT = "Set store_prompts_in_spend_logs: true in LiteLLM's settings, and leave turn_off_message_logging off."


def read(row: Row) -> Iterator[Span]:
    metadata = dict_of(spans.structure(row, "metadata"))
    request, response = _request(row), _unless_redacted(spans.structure(row, "response"))
    if not (_CHAT_CALL.match(row.text("call_type") or "") or "choices" in dict_of(response)):
        return
    failure = dict_of(spans.structure(row, "error_information") or metadata.get("error_information"))
    error = name_of(row.text("error_str"), failure.get("error_message"), failure.get("error_class"))
    counts = {name: row.whole_number(name) for name in ("prompt_tokens", "completion_tokens")}
    attempt_of = row.text("trace_id") or row.text("session_id")
    call = replace(
        spans.logged_call(row.text("id"), request, response, attempt_of),
        start_ns=spans.time_in(row, "start_time"),
        end_ns=spans.time_in(row, "end_time"),
        failed=(row.text("status") or metadata.get("status")) == "failure",
        status_message=error or "",
        scope="litellm-logs",
        attributes=spans.step_attributes(
            "call",
            request,
            response,
            metadata=_own_metadata(row, metadata),
            tokens=read_usage(metadata.get("usage_object")) or read_usage(counts),
            id=row.text("id"),
            requested_model=row.text("model"),
            provider=row.text("custom_llm_provider"),
            address=row.text("api_base"),
            from_cache=row.boolean("cache_hit") or None,
            hint=_HINT,
        ),
    )
    yield call
    guardrails = spans.structure(row, "guardrail_information") or metadata.get("guardrail_information")
    for guardrail in map(dict_of, list_of(guardrails) if call.failed else ()):
        if guardrail.get("guardrail_status") == "guardrail_intervened":
            yield _stopping(call, name_of(guardrail.get("guardrail_name")) or "guardrail")


def _stopping(call: Span, name: str) -> Span:
    """The guardrail that made the call fail."""
    attributes = spans.step_attributes("guardrail", triggered=True)
    times = call.start_ns, max(call.end_ns, call.start_ns + 1)
    return Span(call.trace_id, digest(call.span_id, name), call.span_id, name, *times, attributes=attributes)


def _request(row: Row) -> dict[str, Any]:
    """A spend log has the messages only in the request as the proxy got it."""
    received = dict_of(spans.structure(row, "proxy_server_request"))
    request = dict_of(spans.structure(row, "model_parameters")) | (dict_of(received.get("body")) or received)
    messages = spans.structure(row, "messages")
    if messages:
        request["messages"] = dict_of(messages).get("messages", messages)
    # The rest can hold the caller's headers.
    kept = ("messages", "input", "prompt", "contents", "system", "instructions", "tools", "service_tier")
    return dict_of(_unless_redacted({name: request[name] for name in kept if name in request}))


def _unless_redacted(body: object) -> object:
    return None if not body or f'"{_REDACTED}"' in (written_out([body]) or "") else body


def _own_metadata(row: Row, metadata: dict[str, Any]) -> dict[str, Any]:
    """LiteLLM adds tags of its own, such as "User-Agent: curl"."""
    tags = [tag for tag in list_of(spans.structure(row, "request_tags")) if "User-Agent" not in str(tag)]
    told = dict_of(metadata.get("requester_metadata")) | dict_of(metadata.get("spend_logs_metadata"))
    asker = {"user_id": row.text("end_user"), "session_id": row.text("session_id")}
    return tags_in(tags) | told | {name: value for name, value in asker.items() if value}


EXPORT = ExportFormat("LiteLLM", ("call_type startTime",), _COLUMNS, read)
