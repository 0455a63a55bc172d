"""Finds the question, the answer and the rest in chat messages: OpenAI's, Anthropic's or LangChain's."""

import re
from dataclasses import dataclass, field
from typing import Any

from reportcard.ingest.reply_logs.parts import first_of, read_tool_call, whole_list
from reportcard.tables import BadCell, parse_structure, parse_text, shown

_ROLES = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "agent", "model", "gpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_SPEAKER = re.compile(rf"^({'|'.join(_ROLES)}):", re.IGNORECASE | re.MULTILINE)


@dataclass
class Turn:
    role: str
    text: str
    calls: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    results: dict[str, dict[str, str]] = field(default_factory=dict)
    """The result or the error of earlier calls, by their id."""


def as_turns(value: object) -> list[Turn] | None:
    """The messages in a question or an answer cell, or None when it is simply text."""
    parsed = parse_structure(value)
    if isinstance(parsed, dict) and isinstance(parsed.get("choices"), list):
        parsed = parsed["choices"][:1]
    items = parsed if isinstance(parsed, list) else [parsed]
    messages = [_message(item) for item in items if isinstance(item, dict)]
    if not items or len(messages) < len(items) or not all(map(_is_message, messages)):
        return None
    return [_turn(message) for message in messages]


def read_turns(value: object) -> list[Turn]:
    """A conversation: messages, pairs of question and answer, texts in turn, or a "User: …" transcript."""
    turns: list[Turn] = []
    for item in whole_list(value):
        if isinstance(item, list | tuple) and len(item) == 2 and str(item[0]) in _ROLES:
            turns.append(_turn({"role": item[0], "content": item[1]}))
        elif isinstance(item, list | tuple):
            turns += read_turns(item)
        elif not isinstance(item, dict):
            speaker = "assistant" if turns and turns[-1].role == "user" else "user"
            turns += _transcript(parse_text(item), speaker)
        elif _role(message := _message(item)) or isinstance(message.get("role"), str):
            turns.append(_turn(message))
        elif item and all(name in _ROLES for name in item):
            turns += [Turn(_ROLES[name], parse_text(text)) for name, text in item.items()]
        else:
            raise BadCell(f'{shown(item)} is not a message, as {{"role": "user", "content": "…"}}.')
    return turns


def exchange_in(turns: list[Turn]) -> dict[str, Any]:
    """The last thing that the user said is the question, and what follows it is the reply."""
    asked = max((place for place, turn in enumerate(turns) if turn.role == "user"), default=-1)
    before, after = turns[: max(asked, 0)], turns[asked + 1 :]
    results = {call_id: result for turn in after for call_id, result in turn.results.items()}
    said = [turn.text for turn in after if turn.role == "assistant"]
    return {
        "system": "\n\n".join(turn.text for turn in turns if turn.role == "system") or None,
        "history": [{"role": t.role, "content": t.text} for t in before if t.role != "system" and t.text],
        "question": turns[asked].text if asked >= 0 else None,
        "answer": said[-1] if said else None,
        "tool_calls": [call | results.get(call_id, {}) for turn in after for call_id, call in turn.calls],
    }


def _transcript(text: str, speaker: str) -> list[Turn]:
    opening, *rest = _SPEAKER.split(text)
    turns = [Turn(speaker, opening)] if opening.strip() else []
    return turns + [
        Turn(_ROLES.get(role.lower(), speaker), said.strip())
        for role, said in zip(rest[::2], rest[1::2], strict=True)
    ]


def _message(item: dict[str, Any]) -> dict[str, Any]:
    inner = first_of(item, "message", "kwargs", "data")
    return item | inner if isinstance(inner, dict) else item


def _role(message: dict[str, Any]) -> str | None:
    return _ROLES.get(str(first_of(message, "role", "from", "speaker", "sender", "type")).lower())


def _is_message(message: dict[str, Any]) -> bool:
    return bool(_role(message)) and not message.keys().isdisjoint({"content", "parts", "value", "tool_calls"})


def _turn(message: dict[str, Any]) -> Turn:
    content = first_of(message, "content", "parts", "text", "value", "message", "refusal")
    turn = Turn(_role(message) or message["role"], _text_of(content))
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    calls = whole_list(
        message.get("tool_calls") or [part for part in parts if part.get("type") == "tool_use"]
    )
    turn.calls = [(str(call.get("id")), read_tool_call(call)) for call in calls if isinstance(call, dict)]
    results = [message] if turn.role == "tool" else [p for p in parts if p.get("type") == "tool_result"]
    for result in results:
        outcome = "error" if result.get("is_error") or result.get("status") == "error" else "result"
        call_id = str(first_of(result, "tool_call_id", "tool_use_id"))
        turn.results[call_id] = {outcome: _text_of(result.get("content"))}
    if results and not turn.text:
        turn.role = "tool"
    return turn


def _text_of(content: object) -> str:
    if not isinstance(content, list):
        return "" if content is None else parse_text(content)
    return "\n".join(text for part in content if (text := _text_of_part(part)))


def _text_of_part(part: object) -> str:
    """Images, reasoning and tool calls are parts too, but nothing that was said."""
    if not isinstance(part, dict) or not part.keys() & {"type", "text"}:
        return parse_text(part)
    is_text = str(part.get("type", "text")).endswith("text")
    return _text_of(first_of(part, "text", "content")) if is_text else ""
