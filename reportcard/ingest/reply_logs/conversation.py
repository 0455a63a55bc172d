"""Finds the question, the answer and the rest in cells that hold chat messages or a transcript."""

import re
from typing import Any

from reportcard.ingest.reply_logs.parts import whole_list
from reportcard.messages import (
    ROLES,
    Turn,
    history_of,
    is_message,
    is_response,
    last_user_text,
    read_messages,
    read_response,
    tool_uses_of,
)
from reportcard.messages.values import dict_of, list_of
from reportcard.tables import BadCellError, masked, parse_structure, parse_text

_SPEAKER = re.compile(rf"^({'|'.join(ROLES)}):", re.IGNORECASE | re.MULTILINE)


def as_turns(value: object) -> list[Turn] | None:
    """The messages in a question or an answer cell, or None when it is simply text."""
    if isinstance(parsed := parse_structure(value), str):
        return None
    if is_response(parsed):
        return [read_response(dict_of(parsed)).completion or Turn("assistant")]
    items = list_of(parsed)
    # The Responses API lists tool calls beside the messages.
    if any(map(is_message, items)) and all(is_message(item) or "type" in dict_of(item) for item in items):
        return read_messages(items)
    return None


def read_turns(value: object) -> list[Turn]:
    """A conversation: messages, pairs of question and answer, texts in turn, or a "User: …" transcript."""
    turns: list[Turn] = []
    for item in whole_list(value):
        if is_message(item) or isinstance(dict_of(item).get("role"), str) or "type" in dict_of(item):
            turns += read_messages([item], "unknown")
        elif isinstance(item, list | tuple):
            turns += read_turns(item)
        elif not isinstance(item, dict):
            speaker = "assistant" if turns and turns[-1].role == "user" else "user"
            turns += _transcript(parse_text(item), speaker)
        elif item and all(name in ROLES for name in item):
            turns += [Turn(ROLES[name], parse_text(text)) for name, text in item.items()]
        else:
            raise BadCellError(f'{masked(item)} is not a message, as {{"role": "user", "content": "…"}}.')
    return turns


def exchange_in(turns: list[Turn]) -> dict[str, Any]:
    """The last thing that the user said is the question, and what follows it is the reply."""
    asked = max((place for place, turn in enumerate(turns) if turn.role == "user"), default=-1)
    said = [turn for turn in turns[asked + 1 :] if turn.role == "assistant"]
    texts = [text for turn in said for text in (*turn.other_texts, turn.text) if text]
    answer = (said[-1].text or "") if said else None
    return {
        "system": "\n\n".join(turn.text for turn in turns if turn.role == "system" and turn.text) or None,
        "history": history_of(turns),
        "question": (last_user_text(turns) or "") if asked >= 0 else None,
        "answer": answer,
        "finish_reason": said[-1].finish_reason if said else None,
        "other_outputs": [text for text in texts if text != answer],
        "tool_calls": [use.as_tool_call() for use in tool_uses_of(turns) if use.name],
    }


def _transcript(text: str, speaker: str) -> list[Turn]:
    opening, *rest = _SPEAKER.split(text)
    turns = [Turn(speaker, opening)] if opening.strip() else []
    return turns + [
        Turn(ROLES.get(role.lower(), speaker), said.strip())
        for role, said in zip(rest[::2], rest[1::2], strict=True)
    ]
