"""Finds the user's question and the final answer in what an app's own step was given and returned."""

import re
from typing import Any

from reportcard.messages import is_message, is_response, last_user_text, read_messages, read_response
from reportcard.messages.values import dict_of, list_of, text_of, unpacked


def _in_both_spellings(*names: str) -> tuple[str, ...]:
    """Apps in JavaScript write `finalAnswer`."""
    spellings = ((name, re.sub(r"_(.)", lambda found: found[1].upper(), name)) for name in names)
    return tuple(dict.fromkeys(name for pair in spellings for name in pair))


_QUESTION_NAMES = _in_both_spellings(
    *("question", "user_question", "user_message", "user_input", "user_query", "user_msg", "message"),
    *("query", "query_str", "input", "prompt", "text", "messages", "kwargs", "inputs", "request", "body"),
)
_ANSWER_NAMES = _in_both_spellings(
    *("final_answer", "final_output", "answer", "response", "reply", "generation", "output", "result"),
    *("text", "messages", "outputs", "content", "message", "output_text", "data"),
)
_REPR = re.compile(r"<[\w. ]+ object|[A-Z]\w*\((?:\w+=|\))|\w+=['\"\[{]|RunResult\w*:\n")
_DEEPEST = 4


def question_in(given: object, sent: str | None) -> str | None:
    """`sent` is the last user message that went to the model, which helps to choose among bare arguments."""
    given = unpacked(given)
    if question := _text_in(given, _QUESTION_NAMES, "user", _DEEPEST):
        return question
    found = [
        _text_in(item, _QUESTION_NAMES, "user", _DEEPEST) for item in list_of(dict_of(given).get("args"))
    ]
    texts = [text for text in found if text]
    if sent in texts:
        return sent
    # A single word is more likely an id than a question.
    likely = [text for text in texts if " " in text or not text.isascii()]
    return next((text for text in likely if text in (sent or "")), likely[0] if likely else None)


def answer_in(output: object) -> str | None:
    return _text_in(unpacked(output), _ANSWER_NAMES, "assistant", _DEEPEST)


def is_chat(output: object) -> bool:
    """Whether the output is a chat message, or a state that holds the messages."""
    value = unpacked(output)
    value = dict_of(value).get("outputs", value)
    return any(map(is_message, list_of(dict_of(value).get("messages", value))))


def _text_in(value: Any, names: tuple[str, ...], role: str, depth: int) -> str | None:
    if isinstance(value, str):
        return None if _REPR.match(value) else text_of(value) or None
    if isinstance(value, list) or is_message(value):
        turns = read_messages([item for item in list_of(value) if not isinstance(item, str)], "unknown")
        if role == "user":
            return last_user_text(turns)
        return turns[-1].text if turns and turns[-1].role == role and not turns[-1].awaits_tools else None
    if isinstance(value, dict) and depth:
        for name in names:
            if name in value and (text := _text_in(value[name], names, role, depth - 1)):
                return text
        if role == "assistant" and is_response(value) and (said := read_response(value).completion):
            return None if said.awaits_tools else said.text
    return None
