"""Reads chat messages. Libraries pass on whichever shape they were given, so one reader knows them all:
the GenAI conventions, OpenAI's two APIs, Anthropic, Vercel and LangChain."""

from dataclasses import dataclass
from typing import Any

from reportcard.replies.values import dict_of, from_json, list_of, name_of, text_of, unpacked, written_out

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "aimessagechunk": "assistant",
    "model": "assistant",
    "developer": "system",
    "function": "tool",
}
_TEXTS = {None, "text", "input_text", "output_text", "refusal"}
_TOOL_CALLS = {"tool_call", "tool-call", "tool_use", "function", "function_call"}
_TOOL_RESULTS = {"tool_call_response", "tool-result", "tool_result", "function_call_output"}


@dataclass(slots=True)
class ToolUse:
    """As much of one tool call as one place tells: the request, the result or both."""

    id: str | None = None
    name: str | None = None
    arguments: Any = None
    result: str | None = None
    error: str | None = None


@dataclass(slots=True)
class Turn:
    role: str
    text: str | None = None
    """None when no text was recorded."""
    tool_calls: tuple[ToolUse, ...] = ()
    tool_results: tuple[ToolUse, ...] = ()


def read_messages(value: object, role: str = "user") -> list[Turn]:
    """The turns in a message, a list of them or the JSON of either. Bare text is spoken by `role`."""
    return [
        read_message(item, role) if isinstance(item, dict) else Turn(role, text_of(item))
        for item in list_of(unpacked(value))
        if isinstance(item, dict | str)
    ]


def read_completion(value: object) -> Turn | None:
    """What the model said, as one turn: the Responses API spreads that over several items."""
    turns = [turn for turn in read_messages(value, "assistant") if turn.role == "assistant"]
    if len(turns) < 2:
        return turns[0] if turns else None
    calls = tuple(call for turn in turns for call in turn.tool_calls)
    # Several texts are alternatives (n > 1), of which an app shows the first.
    return Turn("assistant", next((turn.text for turn in turns if turn.text), None), calls)


def read_message(message: dict[str, Any], role: str) -> Turn:
    if "role" in message:
        role = name_of(message["role"]) or role
    else:
        kind = name_of(message.get("type"))
        if kind == "constructor" or "data" in message:
            message = dict_of(message.get("kwargs") or message.get("data"))
            kind = name_of(message.get("type"))
        if kind in ("human", "ai", "AIMessageChunk", "system", "tool"):
            role = kind
        elif kind not in (None, "message"):
            return _turn_of("assistant" if kind in _TOOL_CALLS else role, [message])
    role = role.lower()
    role = _ROLES.get(role, role)

    content = message.get("parts") or message.get("content")
    turn = _turn_of(role, message.get("refusal") if content is None else content)
    if listed := message.get("tool_calls") or message.get("function_call"):
        turn.tool_calls = tuple(read_tool_call(dict_of(call)) for call in list_of(unpacked(listed)))
    if role == "tool" and not turn.tool_results:
        result = written_out(content) if turn.text is None else turn.text
        error = result if message.get("status") == "error" else None
        call_id = name_of(message.get("tool_call_id"), message.get("id"))
        turn.tool_results = (ToolUse(call_id, name_of(message.get("name")), result=result, error=error),)
    return turn


def read_tool_call(call: dict[str, Any]) -> ToolUse:
    function = dict_of(call.get("function")) or call
    return ToolUse(
        _call_id(call),
        name_of(function.get("name"), call.get("toolName")),
        read_arguments(_first_of(function, "arguments", "input", "args")),
    )


def read_arguments(value: object) -> Any:
    """Arguments that are not JSON stay as the model wrote them, which is a fault worth seeing."""
    parsed = from_json(value)
    return (text_of(value) or None) if parsed is None else parsed


def last_user_text(turns: list[Turn]) -> str | None:
    return next((turn.text for turn in reversed(turns) if turn.role == "user"), None)


def _turn_of(role: str, content: object) -> Turn:
    if isinstance(content, str):
        return Turn(role, text_of(content))
    turn = Turn(role)
    texts = []
    for part in list_of(content):
        kind = name_of(part.get("type")) if isinstance(part, dict) else None
        if kind in _TEXTS:
            if (text := _text_in(part)) is not None:
                texts.append(text)
        elif kind in _TOOL_CALLS:
            turn.tool_calls += (read_tool_call(part),)
        elif kind in _TOOL_RESULTS:
            turn.tool_results += (_read_tool_result(part),)
    if texts:
        turn.text = _joined(texts)
    elif turn.tool_results:
        # Anthropic and Pydantic AI send results in the user's name.
        turn.role = "tool"
    return turn


def _text_in(part: object) -> str | None:
    if not isinstance(part, dict):
        return text_of(part)
    content = _first_of(part, "content", "text", "refusal")
    if isinstance(content, list):
        # OpenLIT wraps the provider's blocks in a part of its own.
        texts = [text for block in content if (text := text_of(dict_of(block).get("text")))]
        return _joined(texts) if texts else None
    return text_of(content)


def _joined(texts: list[str]) -> str:
    """Parts run on where they bring their own spacing or punctuation, and else get a line each."""
    pieces = texts[:1]
    for text in texts[1:]:
        if pieces[-1][-1:].strip() and text[:1].strip() and text[0] not in ".,;:!?":
            pieces.append("\n")
        pieces.append(text)
    return "".join(pieces)


def _read_tool_result(part: dict[str, Any]) -> ToolUse:
    value = _first_of(part, "response", "result", "output", "content")
    failed = bool(part.get("is_error") or part.get("isError"))
    if isinstance(value, dict) and value.keys() == {"type", "value"}:
        failed, value = value["type"] in ("error-text", "error-json"), value["value"]
    elif isinstance(value, list) and all(dict_of(block).get("type") == "text" for block in value) and value:
        value = _joined([_text_in(block) or "" for block in value])
    result = written_out(value)
    name = name_of(part.get("name"), part.get("toolName"))
    return ToolUse(_call_id(part), name, result=result, error=(result or "failed") if failed else None)


def _call_id(part: dict[str, Any]) -> str | None:
    return name_of(_first_of(part, "call_id", "toolCallId", "tool_use_id", "id"))


def _first_of(fields: dict[str, Any], *names: str) -> Any:
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None
