"""OpenInference, from Arize: its OpenAI, Anthropic, LangChain, LlamaIndex and OpenAI Agents instrumentors."""

import re
from collections.abc import Sequence
from typing import Any

from reportcard.model import LogRecord, Span
from reportcard.replies.flattened import surviving_prompt
from reportcard.replies.messages import (
    ToolUse,
    Turn,
    read_arguments,
    read_completion,
    read_message,
    read_messages,
)
from reportcard.replies.payloads import read_request, read_response, tokens_of
from reportcard.replies.step import Dialect, Step
from reportcard.replies.values import (
    count_of,
    dict_of,
    from_json,
    from_repr,
    list_of,
    name_of,
    numbered,
    text_of,
    unpacked,
    written_out,
)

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
        case "TOOL":
            name = name_of(attributes.get("tool.name"), span.name)
            call_id = name_of(attributes.get("tool.id"), attributes.get("tool_call.id"))
            return Step(span, "tool", tool=ToolUse(call_id, name, read_arguments(given), written_out(output)))
        case "RETRIEVER":
            found = _read_documents(attributes, "retrieval.documents")
            return Step(span, "retrieval", documents=found if found or text_of(given) else None)
        case "RERANKER":
            return Step(span, "rerank", documents=_read_documents(attributes, "reranker.output_documents"))
    return Step(span, "other", input=given, output=output)


def _is_llama_index_call(span: Span) -> bool:
    told = ("llm.input_messages.0.message.role", "llm.token_count.prompt")
    return bool(_LLAMA_INDEX_CALL.search(span.name)) or any(key in span.attributes for key in told)


def _read_call(step: Step) -> Step:
    span, attributes, get = step.span, step.span.attributes, step.span.attributes.get
    step.content_hint = _HINT
    step.prompt = [_read_turn(fields, "user") for fields in numbered(attributes, "llm.input_messages")]
    if said := [_read_turn(fields, "assistant") for fields in numbered(attributes, "llm.output_messages")]:
        text = next((turn.text for turn in said if turn.text), None)
        step.completion = Turn("assistant", text, tuple(call for turn in said for call in turn.tool_calls))
    step.tools = [fields.get("tool.json_schema") for fields in numbered(attributes, "llm.tools")]
    step.model = name_of(get("llm.response.model_name"), get("llm.model_name"))
    step.tokens = tokens_of(
        count_of(get("llm.token_count.prompt")),
        count_of(get("llm.token_count.completion")),
        count_of(get("llm.token_count.prompt_details.cache_read")),
        count_of(get("llm.token_count.prompt_details.cache_write")),
        count_of(get("llm.token_count.completion_details.reasoning")),
    )
    if span.dropped_attributes or step.question is None:
        request = _read_input(span)
        if request.question is not None:
            step.instructions, step.prompt = request.system or step.system, request.prompt
        else:
            step.prompt = surviving_prompt(step, "llm.input_messages", _RESPONSE_PREFIXES)
        step.tools = step.tools or request.tools
        step.requested_model = request.requested_model
    step.fill_from(_read_output(span))
    if not step.model:
        settings = dict_of(from_json(get("llm.invocation_parameters")))
        asked = get("llm.request.model_name"), settings.get("model"), settings.get("model_name")
        step.requested_model = name_of(*asked) or _read_input(span).requested_model
    return step


def _read_turn(fields: dict[str, Any], role: str) -> Turn:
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
    return read_message(message, role)


def _read_input(span: Span) -> Step:
    if prompts := span.attributes.get("llm.prompts"):
        return Step(span, prompt=read_messages(prompts))
    request = unpacked(span.attributes.get("input.value"))
    if "llama_index" not in span.scope:
        return read_request(span, request)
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
    step = read_response(span, response)
    if generations := list_of(response.get("generations")):
        [first, *_] = list_of(generations[0]) or [None]
        step.completion = read_completion(dict_of(first).get("message") or dict_of(first).get("text"))
        step.response_id = name_of(dict_of(response.get("llm_output")).get("id"))
    return step


def _read_documents(attributes: dict[str, Any], prefix: str) -> list[Any]:
    return [
        {name.removeprefix("document."): value for name, value in fields.items()}
        for fields in numbered(attributes, prefix)
    ]


DIALECT = Dialect(read)
