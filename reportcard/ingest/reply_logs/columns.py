"""The columns of a reply log, under the names that people and other tools give them."""

import re
from copy import copy
from dataclasses import replace
from typing import Any

from reportcard.messages import TokenCounts, error_in, is_message, is_response, read_response, read_usage
from reportcard.messages.values import dict_of
from reportcard.tables import Column, Columns, Row, is_blank, parse_structure, plain_name

_ALIASES = {
    "question": "input user_input query prompt user_message user_query user_question customer_message"
    " user_prompt input_text inputs request instruction message",
    "answer": "output response actual_output completion reply assistant_message assistant_response"
    " bot_response model_response model_output llm_response llm_output generated_answer generated_text"
    " prediction generation output_text choices",
    "id": "reply_id case_id message_id request_id response_id sample_id example_id uuid",
    "messages": "conversation conversations turns input_messages",
    "system": "system_prompt system_message system_instructions",
    "history": "chat_history conversation_history previous_messages",
    "contexts": "retrieved_contexts retrieval_context retrieved_context retrieved_documents retrieved_docs"
    " retrieved_chunks source_documents context documents chunks passages sources",
    "context_ids": "retrieved_context_ids",
    "tools": "available_tools tool_definitions functions",
    "tool_calls": "tools_called function_calls",
    "model": "model_name model_id llm ls_model_name",
    "input_tokens": "tokens_in input_token_count prompt_token_count tokens_prompt",
    "prompt_tokens": "",  # Unlike input_tokens, this count always includes the cached tokens.
    "cached_input_tokens": "cached_tokens cached_prompt_tokens",
    "output_tokens": "completion_tokens tokens_out output_token_count candidates_token_count"
    " tokens_completion",
    "cache_write_tokens": "",
    "cache_write_1h_tokens": "",
    "reasoning_tokens": "",
    "web_searches": "",
    "provider": "model_provider llm_provider ls_provider",
    "service_tier": "",
    "finish_reason": "stop_reason",
    "latency_s": "latency_sec latency_secs latency_seconds duration_s duration_sec duration_seconds"
    " response_time_s response_time_seconds elapsed_s elapsed_seconds",
    "latency_ms": "latency_millis latency_milliseconds duration_ms response_time_ms elapsed_ms response_ms"
    " execution_time_ms",
    "latency": "duration response_time elapsed completion_time",
    "timestamp": "start_time started_at created_at created datetime date_time date ts",
    "time": "",
    "end_time": "ended_at finished_at",
    "session_id": "conversation_id thread_id chat_id session",
    "user_id": "customer_id end_user_id",
    "version": "app_version prompt_version release",
    "service": "service_name app_name",
    "environment": "env deployment_environment deployment_environment_name",
    "tags": "",
    "error": "error_message exception",
    "status": "status_code http_status",
    "reference": "references ground_truth ground_truths expected_output expected_answer expected_response"
    " reference_answer reference_output gold_answer correct_answer expected ideal",
    "expected_sources": "reference_context_ids expected_source expected_documents",
    "expected_tools": "expected_tool reference_tool_calls expected_tool_calls",
    "must_include": "must_contain",
    "must_not_include": "must_not_contain",
    "should_refuse": "",
    "labels": "",
    # What an exported card has besides.
    "trace_id": "",
    "origin": "",
    "run": "",
    "calls": "",
    "content_hint": "",
    "stopped_by": "",
    "other_outputs": "",
}
COLUMNS = Columns(Column(name, tuple(aliases.split())) for name, aliases in _ALIASES.items())

_TEXTS = {"question", "answer", "messages", "reference"}
_CIRCUMSTANCES = frozenset(_ALIASES) - _TEXTS - {"id", "status", "origin"}
_USAGE = {"usage", "usagedetails", "usagemetadata", "tokenusage"}
_METADATA = {"metadata", "additionalmetadata", "extra", "meta"}
_ENVELOPES = {"inputs", "outputs", "referenceoutputs", "request", "response"} | _USAGE | _METADATA
# Headings, and others of which one must stand beside them.
_SIGNS_OF_SPANS = [
    ("parentspanid parentrunid parentobservationid spanparents spankind spantype observationtype", ""),
    ("parentid parent runtype operationname opname", "traceid spanid runid"),
    ("name spanname kind type", "spanid"),
]
_KINDS_OF_STEP = {"name", "type", "kind", "spanname", "eventtype"}
_ERROR_BODY = {"error", "type", "request_id"}
# Anthropic and Bedrock count these beside the input.
_CACHE_COUNT = re.compile(r"cache_?(?:read|creation|write)_?input_?token", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d+)(?:\.0)?")


def unwrapped(row: Row) -> Row:
    """The row with what its envelopes hold, such as `inputs` and `usage`, as columns of its own."""
    return replace(row, values=_unwrap(dict(row.values), row.others))


def sign_of_spans(rows: list[Row]) -> str | None:
    """The heading which shows that these rows are the steps of traces, and not replies."""
    headings = {plain_name(str(name)): str(name) for row in rows for name in (*row.values, *row.others)}
    for signs, beside in _SIGNS_OF_SPANS:
        if not beside or any(name in headings for name in beside.split()):
            for sign in signs.split():
                if sign in headings:
                    return headings[sign]
    return _told_apart_within_a_trace(rows)


def _told_apart_within_a_trace(rows: list[Row]) -> str | None:
    """Some tools name no parent. Their rows still share a trace, and each has a name or a type."""
    seen: dict[tuple[str, str], str] = {}
    for row in rows:
        if is_blank(trace_id := row.values.get("trace_id")):
            continue
        for heading, cell in row.others.items():
            is_a_kind = plain_name(str(heading)) in _KINDS_OF_STEP
            if is_a_kind and seen.setdefault((str(trace_id), str(heading)), str(cell)) != str(cell):
                return str(heading)
    return None


def metadata_in(others: dict[str, Any]) -> dict[str, Any]:
    """What a row's `metadata` holds. LangChain keeps it inside `extra`."""
    found: dict[str, Any] = {}
    for name, content in _envelopes(others).items():
        if name in _METADATA and isinstance(content, dict):
            found |= content | metadata_in(content)
    return found


def _unwrap(values: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    found: list[dict[str, Any]] = []
    if isinstance(asked := parse_structure(values.get("question")), dict):
        inner = _opened(asked)
        if "question" in inner or "messages" in inner:
            del values["question"]
            found.append(inner)
    answered = parse_structure(values.get("answer"))
    if isinstance(answered, dict) and (is_response(answered) or is_message(answered)):
        found.append(_told_by(answered))
    elif isinstance(answered, dict) and answered.keys() <= _ERROR_BODY and (error := error_in(answered)):
        found.append({"error": error})
        del values["answer"]
    if "prompt_tokens" in values and is_blank(values.get("input_tokens")):
        values["input_tokens"] = values["prompt_tokens"]
    if beside := {name: cell for name, cell in others.items() if _CACHE_COUNT.match(str(name))}:
        values |= _with_cache_beside(values, beside)
    found += [_contents(name, content) for name, content in _envelopes(others).items()]
    for inner in found:
        values |= {name: value for name, value in inner.items() if is_blank(values.get(name))}
    return values


def _envelopes(others: dict[str, Any]) -> dict[str, Any]:
    """A spreadsheet has them as JSON in one cell, or spread over columns such as "inputs.question"."""
    envelopes: dict[str, Any] = {}
    for heading, value in others.items():
        outer, _, inner = str(heading).partition(".")
        if (name := plain_name(outer)) not in _ENVELOPES or (is_blank(value) and not inner):
            continue
        if not inner:
            envelopes[name] = copy(parse_structure(value))
        elif isinstance(envelopes.setdefault(name, {}), dict):
            envelopes[name][inner] = value
    return envelopes


def _contents(envelope: str, content: object) -> dict[str, Any]:
    if not isinstance(content, dict):
        return {"answer": content} if envelope == "outputs" else {}
    if envelope in _USAGE:
        return _token_counts(content)
    inner = _opened(content)
    if envelope in _METADATA:
        return _only(inner, _CIRCUMSTANCES)
    if envelope == "referenceoutputs":
        return {"reference": inner.get("reference") or inner.get("answer")}
    if envelope == "outputs" and "answer" not in inner and "messages" not in inner:
        return inner | {"answer": content.get("result", content)}
    return inner


def _opened(content: dict[str, Any]) -> dict[str, Any]:
    return _unwrap(*COLUMNS.split(content))


def _only(values: dict[str, Any], names: frozenset[str] | set[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}


def _token_counts(usage: dict[str, Any]) -> dict[str, Any]:
    # A spreadsheet has its own names for the counts, and its own way to write a number.
    counts = _only(_opened(usage), {"input_tokens", "cached_input_tokens", "output_tokens"})
    tokens = read_usage(_nested(usage))
    return counts | (tokens.as_usage().model_dump(exclude_none=True) if tokens else {})


def _nested(cells: dict[str, Any]) -> dict[str, Any]:
    """The object that pandas spread over columns such as "prompt_tokens_details.cached_tokens"."""
    found: dict[str, Any] = {}
    for heading, cell in cells.items():
        number = _WHOLE_NUMBER.fullmatch(cell) if isinstance(cell, str) else None
        value = number[1] if number else parse_structure(cell)
        outer, _, inner = str(heading).partition(".")
        if not is_blank(value):
            found[outer] = dict_of(found.get(outer)) | {inner: value} if inner else value
    return found


def _with_cache_beside(values: dict[str, Any], beside: dict[str, Any]) -> dict[str, Any]:
    """A row that has its own count of cached tokens, or whose input cannot be read, stays as it is."""
    usage = _nested(beside | _only(values, {"input_tokens", "prompt_tokens"}))
    tokens = read_usage(usage) if is_blank(values.get("cached_input_tokens")) else None
    return tokens.as_usage().model_dump(exclude_none=True) if tokens else {}


def _told_by(body: dict[str, Any]) -> dict[str, Any]:
    """What a provider's response says of the call."""
    response = read_response(body)
    usage = (response.tokens or TokenCounts()).as_usage(response.model)
    return usage.model_dump(exclude_none=True) | {"finish_reason": response.finish_reason}
