"""OpenTelemetry's GenAI conventions: the official instrumentors, OpenLLMetry, OpenLIT, Pydantic AI,
Vercel AI 7, LiteLLM and the Anthropic SDK."""

from collections.abc import Sequence
from typing import Any

from reportcard.model import LogRecord, Span
from reportcard.replies.messages import ToolUse, read_arguments, read_completion, read_messages
from reportcard.replies.payloads import read_instructions, tokens_of
from reportcard.replies.step import Dialect, Step, Tokens
from reportcard.replies.values import count_of, dict_of, from_json, list_of, name_of, unpacked, written_out

_DETAILS_EVENT = "gen_ai.client.inference.operation.details"
# LiteLLM names an operation after its own function, such as `acompletion`.
_CALLS = {"chat", "text_completion", "generate_content", "completion", "responses", "anthropic_messages"}
_CALLS |= {f"a{operation}" for operation in _CALLS}
_SIGNS_OF_A_CALL = {"gen_ai.request.model", "gen_ai.response.model", "gen_ai.usage.output_tokens"}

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
    for event in events:
        if event.event_name == _DETAILS_EVENT:
            details = _read(span, span.attributes | event.attributes)
            if step and details:
                step.fill_from(details)
            step = step or details
    return step


def _read(span: Span, attributes: dict[str, Any]) -> Step | None:
    get = attributes.get
    operation = name_of(get("gen_ai.operation.name"))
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
    if operation == "retrieval":
        documents = from_json(get("gen_ai.retrieval.documents"))
        return Step(span, "retrieval", documents=None if documents is None else list_of(documents))
    if operation:
        given = get("gen_ai.input.messages") or (_pydantic_ai_input(attributes) if span.failed else None)
        return Step(span, "other", input=given, output=get("gen_ai.output.messages", get("final_result")))
    if attributes.keys() & _SIGNS_OF_A_CALL:
        return _read_call(Step(span), attributes)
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
    step.completion = read_completion(get("gen_ai.output.messages"))
    if instructions := get("gen_ai.system_instructions"):
        step.instructions = read_instructions(instructions)
    step.tools = list_of(unpacked(get("gen_ai.tool.definitions")))
    step.requested_model = name_of(get("gen_ai.request.model"))
    step.model = name_of(get("gen_ai.response.model"))
    step.response_id = name_of(get("gen_ai.response.id"))
    step.tokens = _read_tokens(attributes)
    if (step.kind or "litellm.call_id" in attributes) and not (step.prompt and step.answer):
        library = "litellm" if "litellm.call_id" in attributes else step.span.scope
        step.content_hint = next(hint for prefix, hint in _HINTS.items() if library.startswith(prefix))
    return step


def _read_tokens(attributes: dict[str, Any]) -> Tokens | None:
    get = attributes.get
    return tokens_of(
        count_of(get("gen_ai.usage.input_tokens"), get("gen_ai.usage.prompt_tokens")),
        count_of(get("gen_ai.usage.output_tokens"), get("gen_ai.usage.completion_tokens")),
        count_of(
            get("gen_ai.usage.cache_read.input_tokens"),
            get("gen_ai.usage.cache_read_input_tokens"),
            get("gen_ai.usage.details.cache_read_tokens"),
        ),
        count_of(
            get("gen_ai.usage.cache_write.input_tokens"),
            get("gen_ai.usage.cache_creation.input_tokens"),
            get("gen_ai.usage.cache_creation_input_tokens"),
            get("gen_ai.usage.details.cache_write_tokens"),
        ),
        count_of(
            get("gen_ai.usage.reasoning.output_tokens"),
            get("gen_ai.usage.reasoning_tokens"),
            get("gen_ai.usage.details.reasoning_tokens"),
        ),
    )


DIALECT = Dialect(read, session_keys=("gen_ai.conversation.id",), user_keys=("gen_ai.request.user",))
