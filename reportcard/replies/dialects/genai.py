"""OpenTelemetry's GenAI conventions: the official instrumentors, OpenLLMetry, OpenLIT, Pydantic AI,
Vercel AI 7, LiteLLM and the Anthropic SDK."""

import re
from collections.abc import Sequence
from typing import Any

from reportcard.messages import (
    TokenCounts,
    ToolUse,
    read_arguments,
    read_completion,
    read_instructions,
    read_message,
    read_messages,
    read_usage,
    tokens_of,
)
from reportcard.messages.values import (
    count_of,
    dict_of,
    from_json,
    from_repr,
    list_of,
    name_of,
    unpacked,
    written_out,
)
from reportcard.model import LogRecord, Span
from reportcard.replies.step import Dialect, Step, address_in

_DETAILS_EVENT = "gen_ai.client.inference.operation.details"
# LiteLLM names an operation after its own function, such as `acompletion`.
_CALLS = {"chat", "text_completion", "generate_content", "completion", "responses", "anthropic_messages"}
_CALLS |= {f"a{operation}" for operation in _CALLS}
_SIGNS_OF_A_CALL = {"gen_ai.request.model", "gen_ai.response.model", "gen_ai.usage.output_tokens"}
_EVENT_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_BEDROCK_PARTS = re.compile(r'\[\{"(?:text|toolUse|toolResult|reasoningContent|guardContent|image)":')
_VECTOR_STORES = {"chroma", "chromadb", "lancedb", "marqo", "milvus", "pinecone", "qdrant", "weaviate"}

_COUNTS = {
    name if name.startswith("anthropic.") else f"gen_ai.usage.{name}": field
    for field, names in {
        "input": "prompt_tokens input_tokens",
        "output": "completion_tokens output_tokens",
        "cached": "details.cache_read_tokens cache_read_input_tokens cache_read.input_tokens",
        "cache_write": "details.cache_write_tokens cache_creation_input_tokens cache_creation.input_tokens"
        " cache_write.input_tokens",
        "cache_write_1h": "anthropic.usage.cache_creation.ephemeral_1h_input_tokens",
        "reasoning": "details.reasoning_tokens reasoning_tokens reasoning.output_tokens",
        "web_searches": "details.web_search_requests",
    }.items()
    for name in names.split()
}
"""The field of TokenCounts that each attribute gives. Of two for one field, the later counts."""
_SERVICE_TIERS = [f"{name}.response.service_tier" for name in ("openai", "gen_ai.openai", "anthropic")]
# The conventions count the cache inside the input. These instrumentors pass on the provider's own count.
_CACHE_BESIDE_INPUT = (
    "opentelemetry.instrumentation.botocore",
    "opentelemetry.instrumentation.bedrock",
    "openlit.instrumentation.anthropic",
    "openlit.instrumentation.bedrock",
)

_HINTS = {
    "openlit": "Call openlit.init(capture_message_content=True).",
    "pydantic-ai": "Instrument the agent with InstrumentationSettings(include_content=True).",
    "litellm": "Leave litellm.turn_off_message_logging off, and set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY.",
    "gen_ai": "Leave recordInputs and recordOutputs on in the AI SDK's telemetry settings.",
    "com.anthropic.sdk": "The Anthropic SDK records no text. Add an instrumentor that does, such as "
    "opentelemetry-instrumentation-genai-anthropic with "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY.",
    "opentelemetry.instrumentation.openai_v2": "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true, "
    "and export logs to reportcard as well as traces.",
    "opentelemetry.instrumentation.openai": "Set TRACELOOP_TRACE_CONTENT=true.",
    "opentelemetry.instrumentation.anthropic": "Set TRACELOOP_TRACE_CONTENT=true.",
    "": "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY.",
}


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    step = _read(span, span.attributes)
    if not events:
        return step
    records = [
        _read(span, span.attributes | event.attributes)
        for event in events
        if event.event_name == _DETAILS_EVENT
    ]
    for record in filter(None, (*records, _read_message_events(span, events))):
        if step:
            step.fill_from(record)
        step = step or record
    return step


def _read_message_events(span: Span, events: Sequence[LogRecord]) -> Step | None:
    """Up to version 1.36, each message is a log record or a span event of its own."""
    step = Step(span)
    for event in events:
        body = dict_of(unpacked(event.body)) or event.attributes
        if role := _EVENT_ROLES.get(event.event_name):
            step.prompt.append(read_message(body | {"content": _parts_of(body.get("content"))}, role))
        elif event.event_name == "gen_ai.choice" and not count_of(body.get("index")):
            said = _parts_of(body.get("message"))
            step.completion = read_completion({"content": said} if isinstance(said, list) else said)
            step.finish_reason = name_of(body.get("finish_reason"))
    return step if step.prompt or step.completion else None


def _parts_of(content: object) -> Any:
    """Strands writes Bedrock's list of parts as JSON."""
    return from_json(content) if isinstance(content, str) and _BEDROCK_PARTS.match(content) else content


def _read(span: Span, attributes: dict[str, Any]) -> Step | None:
    get = attributes.get
    operation = (name_of(get("gen_ai.operation.name")) or "").strip().lower()
    if operation in _CALLS:
        return _read_call(Step(span, "call"), attributes)
    if operation == "execute_tool":
        tool = ToolUse(
            name_of(get("gen_ai.tool.call.id")),
            name_of(get("gen_ai.tool.name"), span.name.removeprefix("execute_tool ")),
            read_arguments(get("gen_ai.tool.call.arguments")),
            written_out(get("gen_ai.tool.call.result")),
        )
        return Step(span, "tool", tool=tool)
    if operation in ("retrieval", "vector_db_retrieve"):
        documents = from_json(get("gen_ai.retrieval.documents"))
        found = None if documents is None else list_of(documents)
        return Step(span, "retrieval", input=get("gen_ai.retrieval.query.text"), documents=found)
    if operation in ("embeddings", "embedding", "aembedding"):
        return Step(span, "embedding")
    if operation in ("guard", "guardrail", "guardrail_check", "apply_guardrail"):
        objected = get("gen_ai.guardrail.status") == "FAILED" or get("gen_ai.guardrail.triggered") is True
        return Step(span, "guardrail", triggered=objected)
    if operation:
        given = get("gen_ai.input.messages") or (_pydantic_ai_input(attributes) if span.failed else None)
        return Step(span, "other", input=given, output=get("gen_ai.output.messages", get("final_result")))
    if not _SIGNS_OF_A_CALL.isdisjoint(attributes):
        return _read_call(Step(span), attributes)
    if name_of(get("db.system.name"), get("db.system")) in _VECTOR_STORES:
        return Step(span, "retrieval") if span.name.endswith(("query", "search", "query_points")) else None
    if span.failed and not attributes and span.name.startswith("chat ") and span.name.count(" ") == 1:
        # OpenLIT leaves nothing on a failed call but the conventional name, `chat MODEL`.
        return Step(span, "call", requested_model=name_of(span.name.removeprefix("chat ")))
    return None


def _pydantic_ai_input(attributes: dict[str, Any]) -> list[Any]:
    """When its call fails, only Pydantic AI's agent span holds the question."""
    messages = list_of(from_json(attributes.get("pydantic_ai.all_messages")))
    new = messages[count_of(attributes.get("pydantic_ai.new_message_index")) :]
    return [message for message in new if dict_of(message).get("role") == "user"][:1]


def _read_call(step: Step, attributes: dict[str, Any]) -> Step:
    get = attributes.get
    step.prompt = read_messages(get("gen_ai.input.messages"))
    step.response_id = name_of(get("gen_ai.response.id"))
    from_responses_api = get("openai.api.type") == "responses" or (step.response_id or "").startswith("resp")
    step.completion = read_completion(get("gen_ai.output.messages"), in_sequence=from_responses_api)
    step.finish_reason = _finish_reason(attributes)
    if instructions := get("gen_ai.system_instructions"):
        step.instructions = read_instructions(instructions)
    step.tools = list_of(unpacked(get("gen_ai.tool.definitions")))
    step.requested_model = name_of(get("gen_ai.request.model"))
    step.model = name_of(get("gen_ai.response.model"))
    step.provider = name_of(get("gen_ai.provider.name"), get("gen_ai.system"))
    step.address = name_of(get("gen_ai.openai.api_base")) or address_in(attributes)
    step.requested_tier = name_of(
        get("openai.request.service_tier"), get("gen_ai.openai.request.service_tier")
    )
    step.tokens = _read_tokens(step.span, attributes)
    if usage := get("metadata.usage_object"):
        # Only this repr holds LiteLLM's cache counts.
        step.fill_from(Step(step.span, tokens=step.tokens and read_usage(from_repr(usage))))
    if (step.kind or "litellm.call_id" in attributes) and not (step.prompt and step.answer):
        library = "litellm" if "litellm.call_id" in attributes else step.span.scope
        step.content_hint = next(hint for prefix, hint in _HINTS.items() if library.startswith(prefix))
    return step


def _finish_reason(attributes: dict[str, Any]) -> str | None:
    reasons = list_of(unpacked(attributes.get("gen_ai.response.finish_reasons")))
    # OpenLLMetry gives a stream that broke off an empty reason, and no error.
    is_open = not reasons and attributes.get("gen_ai.is_streaming") is True
    if is_open and str(attributes.get("gen_ai.output.messages")).endswith('"finish_reason": ""}]'):
        return "error"
    return name_of(*reasons[:1], attributes.get("anthropic.message.stop_reason"))


def _read_tokens(span: Span, attributes: dict[str, Any]) -> TokenCounts | None:
    counts = {field: count_of(attributes[key]) for key, field in _COUNTS.items() if key in attributes}
    tokens = TokenCounts(**counts, service_tier=name_of(*map(attributes.get, _SERVICE_TIERS)))
    return tokens_of(tokens, cache_is_beside=span.scope.startswith(_CACHE_BESIDE_INPUT))


DIALECT = Dialect(read, dimensions={"gen_ai.conversation.id": "session_id", "gen_ai.request.user": "user_id"})
