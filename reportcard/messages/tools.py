"""Tools as chat messages show them: the definitions on offer, the calls, and their results."""

from dataclasses import dataclass
from typing import Any

from reportcard.messages.values import (
    dict_of,
    first_of,
    from_json,
    list_of,
    name_of,
    portable,
    text_of,
    written_out,
)
from reportcard.model import Tool, ToolCall

_CALLS = {"tool_call", "tool-call", "tool_use", "function", "function_call", "custom_tool_call"}
_RESULTS = {"tool_call_response", "tool-result", "tool_result"}
_PROVIDER_CALLS = {"server_tool_call", "server_tool_use", "mcp_tool_use", "mcp_call"}
# The Responses API names these `web_search_call` and so on, and gives them no name of their own.
_PROVIDER_TOOLS = {"web_search", "file_search", "code_interpreter", "image_generation", "tool_search"}
_UNTYPED_PARTS = {
    **dict.fromkeys(("toolUse", "functionCall", "function_call"), "tool_call"),
    **dict.fromkeys(("toolResult", "functionResponse", "function_response"), "tool_result"),
}


@dataclass(slots=True)
class ToolUse:
    """As much of one tool call as one place tells: the request, the result or both."""

    id: str | None = None
    name: str | None = None
    arguments: Any = None
    result: str | None = None
    error: str | None = None
    by_provider: bool = False
    """Whether the provider ran it, within the model call."""

    def as_tool_call(self) -> ToolCall:
        result = None if self.result == self.error else self.result
        return ToolCall(
            name=self.name or "", arguments=portable(self.arguments), result=result, error=self.error
        )


def read_tool(definition: object) -> Tool | None:
    """A tool on offer. The provider's own tools have only a type."""
    fields = dict_of(from_json(definition))
    fields = dict_of(first_of(fields, "function", "toolSpec")) or fields
    if not (name := name_of(fields.get("name"), fields.get("type"))):
        return None
    schema = dict_of(from_json(first_of(fields, "parameters", "input_schema", "inputSchema")))
    parameters = portable(dict_of(schema.get("json")) or schema) or None
    return Tool(name=name, description=text_of(fields.get("description")), parameters=parameters)


def typed_part(part: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """The type and the fields of a message's part. Bedrock and Gemini give the type as the only key."""
    if isinstance(kind := part.get("type"), str):
        return kind, part
    for key, meant in _UNTYPED_PARTS.items():
        if isinstance(inner := part.get(key), dict):
            return meant, inner
    if guarded := dict_of(dict_of(part.get("guardContent")).get("text")):
        return None, guarded
    return ("reasoning" if part.get("thought") else None), part


def is_tool_call(kind: str) -> bool:
    return kind in _CALLS or kind in _PROVIDER_CALLS or kind.endswith("_call")


def is_tool_result(kind: str) -> bool:
    return kind in _RESULTS or kind.endswith(("_call_output", "_call_response", "_tool_result"))


def read_tool_call(call: dict[str, Any]) -> ToolUse:
    kind = name_of(call.get("type")) or ""
    fields = call | dict_of(first_of(call, "function", "custom", "server_tool_call"))
    unnamed = kind.removesuffix("_call") if kind.endswith("_call") and kind not in _CALLS else None
    use = ToolUse(
        _call_id(call),
        name_of(fields.get("name"), fields.get("toolName"), unnamed),
        read_arguments(first_of(fields, "arguments", "input", "args", "action")),
    )
    is_flagged = bool(call.get("builtin") or call.get("providerExecuted"))
    if is_flagged or kind in _PROVIDER_CALLS or unnamed in _PROVIDER_TOOLS:
        use.by_provider = True
        _read_provider_call(use, fields)
    return use


def read_tool_result(part: dict[str, Any]) -> ToolUse:
    fields = part | dict_of(part.get("server_tool_call_response"))
    value = first_of(fields, "response", "result", "output", "content")
    failed = bool(fields.get("is_error") or fields.get("isError")) or fields.get("status") == "error"
    if isinstance(value, dict) and value.keys() == {"type", "value"}:
        failed, value = value["type"] in ("error-text", "error-json"), value["value"]
    failed |= str(dict_of(value).get("type")).endswith("_tool_result_error")
    result = _result_text(value)
    name = name_of(part.get("name"), part.get("toolName"))
    return ToolUse(_call_id(part), name, result=result, error=(result or "failed") if failed else None)


def read_grounding(candidate: dict[str, Any]) -> tuple[ToolUse, ...]:
    """Gemini tells of its searches beside the answer. Of a web page it gives no text."""
    told = dict_of(first_of(candidate, "groundingMetadata", "grounding_metadata"))
    chunks = map(dict_of, list_of(first_of(told, "groundingChunks", "grounding_chunks")))
    files = [file for chunk in chunks if (file := first_of(chunk, "retrievedContext", "retrieved_context"))]
    uses = [ToolUse(name="file_search", result=written_out(files), by_provider=True)] if files else []
    if queries := first_of(told, "webSearchQueries", "web_search_queries"):
        uses.append(ToolUse(name="web_search", arguments={"queries": queries}, by_provider=True))
    return tuple(uses)


def read_arguments(value: object) -> Any:
    """Arguments that are not JSON stay as the model wrote them, which is a fault worth seeing."""
    parsed = from_json(value)
    if isinstance(parsed, str) and isinstance(twice := from_json(parsed), dict):
        return twice  # The instrumentor encoded what was JSON already.
    return (text_of(value) or None) if parsed is None else parsed


def _read_provider_call(use: ToolUse, fields: dict[str, Any]) -> None:
    """The Responses API writes the result into the call."""
    if use.arguments is None:
        use.arguments = {name: fields[name] for name in ("queries", "code") if fields.get(name)} or None
    if "tool_name" in (wrapped := dict_of(use.arguments)):
        # Pydantic AI names the MCP server, and puts the tool in the arguments.
        use.name, use.arguments = name_of(wrapped["tool_name"]), wrapped.get("tool_args")
    use.result = _result_text(first_of(fields, "output", "results", "outputs"))
    use.error = written_out(fields.get("error")) or ("failed" if fields.get("status") == "failed" else None)


def _result_text(value: object) -> str | None:
    if not isinstance(value, list) or not value or not all(isinstance(block, dict) for block in value):
        return written_out(value)
    if all(block.get("type") == "text" or block.keys() in ({"text"}, {"json"}) for block in value):
        return "\n".join(written_out(first_of(block, "text", "content", "json")) or "" for block in value)
    return written_out(
        [{name: block[name] for name in block if name != "encrypted_content"} for block in value]
    )


def _call_id(part: dict[str, Any]) -> str | None:
    return name_of(first_of(part, "call_id", "toolCallId", "tool_call_id", "tool_use_id", "toolUseId", "id"))
