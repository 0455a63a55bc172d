"""OpenInference, from Arize: its OpenAI, Anthropic, LangChain, LlamaIndex and OpenAI Agents instrumentors."""

import re
from collections.abc import Sequence
from typing import Any

from reportcard.messages import (
    TokenCounts,
    ToolUse,
    Turn,
    read_arguments,
    read_completion,
    read_message,
    read_messages,
    read_request,
    read_response,
    tokens_of,
)
from reportcard.messages.values import (
    count_of,
    dict_of,
    from_json,
    from_repr,
    list_of,
    name_of,
    text_of,
    unpacked,
    written_out,
)
from reportcard.model import LogRecord, Span
from reportcard.replies.flattened import numbered, surviving_prompt
from reportcard.replies.step import Dialect, Step, address_in

_HINT = (
    "Unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and the other OPENINFERENCE_HIDE_ settings."
)
_RESPONSE_PREFIXES = ("llm.output_messages", "llm.token_count")
# LlamaIndex marks every method of a model object as LLM, and the writer of a streamed answer too.
_LLAMA_INDEX_CALL = re.compile(r"\.a?(?:stream_)?(?:chat|complete)$")
_LLAMA_INDEX_ROLE = re.compile(r"ChatMessage\(role=<MessageRole\.\w+: '(\w+)'>")
_LLAMA_INDEX_TEXT = re.compile(
    r"""TextBlock\(block_type='text', text=('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
)


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    attributes = span.attributes
    kind = attributes.get("openinference.span.kind")
    if kind is None and span.dropped_attributes and numbered(attributes, "llm.input_messages"):
        kind = "LLM"
    if kind is None:
        is_call = "llm.model_name" in attributes or "llm.token_count.completion" in attributes
        return _read_call(Step(span)) if is_call else None
    given, output = attributes.get("input.value"), attributes.get("output.value")
    match str(kind).upper():
        case "LLM" if "llama_index" in span.scope and not _is_llama_index_call(span):
            return Step(span, "other")
        case "LLM":
            return _read_call(Step(span, "call"))
        case "TOOL" if "tool.name" not in attributes and span.name.startswith("handoff"):
            return Step(span, "other")  # The model's call to `transfer_to_…` is the hand-off.
        case "TOOL":
            name = name_of(attributes.get("tool.name"), span.name)
            call_id = name_of(attributes.get("tool.id"), attributes.get("tool_call.id"))
            return Step(span, "tool", tool=ToolUse(call_id, name, read_arguments(given), written_out(output)))
        case "RETRIEVER":
            found = _read_documents(attributes, "retrieval.documents")
            return Step(span, "retrieval", input=given, documents=found if found or text_of(given) else None)
        case "RERANKER":
            return Step(span, "rerank", documents=_read_documents(attributes, "reranker.output_documents"))
        case "GUARDRAIL" | "EVALUATOR":
            # LiteLLM's guardrails write this status.
            intervened = attributes.get("guardrail_status") == "guardrail_intervened"
            return Step(span, "guardrail", input=given, triggered=intervened)
        case "EMBEDDING":
            return Step(span, "embedding")
    if "llama_index" in span.scope and isinstance(output, str):
        output = output.removeprefix("assistant: ")
    return Step(span, "other", input=given, output=output)


def _is_llama_index_call(span: Span) -> bool:
    told = ("llm.input_messages.0.message.role", "llm.token_count.prompt")
    return bool(_LLAMA_INDEX_CALL.search(span.name)) or any(key in span.attributes for key in told)


def _read_call(step: Step) -> Step:
    span, attributes, get = step.span, step.span.attributes, step.span.attributes.get
    step.content_hint = _HINT
    step.prompt = [read_message(_as_message(fields)) for fields in numbered(attributes, "llm.input_messages")]
    step.completion = read_completion(list(map(_as_message, numbered(attributes, "llm.output_messages"))))
    step.finish_reason = name_of(get("llm.finish_reason"))
    step.provider = name_of(get("llm.provider"), get("llm.system"))
    step.tools = [fields.get("tool.json_schema") for fields in numbered(attributes, "llm.tools")]
    step.model = name_of(get("llm.response.model_name"), get("llm.model_name"))
    counts = TokenCounts(
        count_of(get("llm.token_count.prompt")),
        count_of(get("llm.token_count.completion")),
        count_of(get("llm.token_count.prompt_details.cache_read")),
        count_of(get("llm.token_count.prompt_details.cache_write")),
        count_of(get("llm.token_count.completion_details.reasoning")),
    )
    step.tokens = tokens_of(counts)
    if span.dropped_attributes or step.question is None:
        request = _read_input(span)
        if request.question is not None:
            step.instructions, step.prompt = request.system or step.system, request.prompt
        else:
            step.prompt = surviving_prompt(step, "llm.input_messages", _RESPONSE_PREFIXES)
        step.tools = step.tools or request.tools
        step.requested_model = request.requested_model
    whole = _read_output(span)
    if whole.completion and whole.completion.other_texts and whole.response_id:
        step.completion = whole.completion  # The flattened messages do not tell a preamble from a choice.
    step.fill_from(whole)
    settings = dict_of(from_json(get("llm.invocation_parameters")))
    step.requested_tier = name_of(settings.get("service_tier"))
    step.address = name_of(settings.get("base_url")) or address_in(attributes)
    if not step.model:
        asked = get("llm.request.model_name"), settings.get("model"), settings.get("model_name")
        step.requested_model = name_of(*asked) or _read_input(span).requested_model
    return step


def _as_message(fields: dict[str, Any]) -> dict[str, Any]:
    message = {name.removeprefix("message."): value for name, value in fields.items()}
    if not message.keys() <= {"role", "content"}:
        parts = [
            {"type": part.get("message_content.type"), "text": part["message_content.text"]}
            for part in numbered(message, "contents")
            if "message_content.text" in part
        ]
        message["parts"] = parts
        message["tool_calls"] = [
            {name.rpartition(".")[2]: value for name, value in call.items()}
            for call in numbered(message, "tool_calls")
        ]
        if "tool_call_id" in message and not message["tool_calls"]:
            message["role"] = "tool"
    return message


def _read_input(span: Span) -> Step:
    if prompts := span.attributes.get("llm.prompts"):
        return Step(span, prompt=read_messages(prompts))
    request = unpacked(span.attributes.get("input.value"))
    if "llama_index" not in span.scope:
        return Step.of_request(span, read_request(request))
    reprs = [text_of(item) or "" for item in list_of(dict_of(request).get("messages"))]
    return Step(span, prompt=[_read_llama_index_message(message) for message in reprs])


def _read_llama_index_message(message: str) -> Turn:
    role = _LLAMA_INDEX_ROLE.match(message)
    texts = [text_of(from_repr(literal)) or "" for literal in _LLAMA_INDEX_TEXT.findall(message)]
    return Turn(role[1] if role else "user", "\n".join(texts) or None)


def _read_output(span: Span) -> Step:
    output = span.attributes.get("output.value")
    if "llama_index" in span.scope:
        text = (text_of(output) or "").removeprefix("assistant: ")
        return Step(span, completion=None if text in ("", "None") else Turn("assistant", text))
    response = unpacked(output)
    if isinstance(response, list) and response and "output" in dict_of(response[0]):
        response = response[0]  # OpenAI Agents lists the response of a streamed chat call.
    if not isinstance(response, dict):
        return Step(span, completion=read_completion(response))
    return Step.of_response(span, read_response(response))


def _read_documents(attributes: dict[str, Any], prefix: str) -> list[Any]:
    return [
        {name.removeprefix("document."): value for name, value in fields.items()}
        for fields in numbered(attributes, prefix)
    ]


DIALECT = Dialect(read, metadata=("metadata",))
