"""Conversations written as an attribute or two per message, which outgrow a span's attribute limit."""

from typing import Any

from reportcard.replies.messages import Turn
from reportcard.replies.step import Step
from reportcard.replies.values import dict_of, unpacked


def content_of(value: object) -> Any:
    """A message's text, or its list of parts where that was written as JSON."""
    parts = unpacked(value)
    is_parts = isinstance(parts, list) and parts and all("type" in dict_of(part) for part in parts)
    return parts if is_parts else value


def surviving_prompt(step: Step, lost_start: bool) -> list[Turn]:
    """The prompt, or only its system messages if its end was dropped and an old question would seem the last.

    An SDK drops either the oldest attributes or the newest, and the response is written after the prompt.
    """
    if not step.span.dropped_attributes or not step.prompt:
        return step.prompt
    kept_newest = lost_start or step.completion or step.tokens
    if kept_newest and step.prompt[-1].role != "assistant":
        return step.prompt
    return [turn for turn in step.prompt if turn.role == "system"]
