"""The signals that a reply earns from its conversation."""

from reportcard.model import Reply
from reportcard.signals.corrections import corrects
from reportcard.signals.handoffs import asks_for_a_person, passes_to_a_person
from reportcard.signals.repeats import repeats

VERSION = 1
"""Raise it with each change of behaviour, so that stored replies are read again."""
REPEAT_WITHIN_S = 120


def conversation_signals(reply: Reply, following: Reply | None, *, opens: bool = True) -> list[str]:
    """`following` is the session's next reply. `opens` says that none came before this one."""
    question, answer = reply.question or "", reply.answer or ""
    message = following.question if following and _same_customer(reply, following) else None
    names = []
    if message and answer and corrects(message, question, answer):
        names.append("correction")
    if (message and asks_for_a_person(message, answer)) or _hands_over(reply, opens):
        names.append("handoff")
    # A complaint or a call for a person often restates the question, and is the stronger sign.
    if (
        not names
        and following
        and message
        and _is_prompt(reply, following)
        and repeats(message, question, answer)
    ):
        names.append("repeat")
    return names


def _hands_over(reply: Reply, opens: bool) -> bool:
    """When the customer asked for it, the cause is the reply before, which has the signal."""
    if not passes_to_a_person(reply):
        return False
    said_before = next((said.content for said in reversed(reply.history) if said.role == "assistant"), "")
    return opens or not asks_for_a_person(reply.question or "", said_before)


def _same_customer(reply: Reply, following: Reply) -> bool:
    return not (reply.user_id and following.user_id) or reply.user_id == following.user_id


def _is_prompt(reply: Reply, following: Reply) -> bool:
    """The time runs from when the customer had the answer."""
    if not (reply.timestamp and following.timestamp):
        return False
    return (following.timestamp - reply.timestamp).total_seconds() - (reply.latency_s or 0) <= REPEAT_WITHIN_S
