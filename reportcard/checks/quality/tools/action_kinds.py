"""Which kind of action a sentence claims, a call carries out, or a user asks for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reportcard.backends.heads import Chances, TrainedHead, phrasing_features
from reportcard.checks.quality.acts import ACTS_HEAD
from reportcard.checks.quality.tools.calls import failure_of, name_words, purpose_of, statuses_of
from reportcard.checks.quality.tools.results import fields_of, parsed
from reportcard.config import Settings
from reportcard.model import Reply, Tool, ToolCall

_ACTIONS = "cancel refund book change send escalate pay block restore note approve request edit run"
ACTIONS = tuple(_ACTIONS.split())
KINDS_HEAD = TrainedHead(
    "action_kinds",
    (*ACTIONS, "any", "lookup", "not_found", "wants_action", "wants_text", "none"),
    phrasing_features,
)
"""A `request` awaits someone's decision. `any` names no action, as "All done" and `execute` do."""

_LONGEST_RECEIPT = 400
_HINT_OF_SUCCESS = 0.1
_MAY_BE_UNDER_WAY = re.compile(r"pending(?: \(.*)?|.*(?:submitted|requested)")
"""A refund that has been issued is pending too, until the bank has it."""


class CallKind(NamedTuple):
    chances: Chances
    waiting: float
    """The chance that, by its result, nothing is decided yet."""
    failed: bool


def kind_of_call(call: ToolCall, reply: Reply, settings: Settings) -> CallKind | None:
    """None for a call that only reads."""
    if (purpose := purpose_of(call.name, reply)) == "lookup":
        return None
    # The status in a long record is that of the order or the account, and not of this call.
    statuses = statuses_of(call) if len(call.result or "") <= _LONGEST_RECEIPT else []
    named, *said = KINDS_HEAD.classify([name_words(call.name), *statuses], settings)
    if purpose == "unknown" and named["lookup"] >= 0.5:
        return None
    unclear = 1 - sum(named[kind] for kind in ACTIONS)
    chances = {kind: named[kind] for kind in ACTIONS} | {"any": unclear}
    waits = (status for status, kinds in zip(statuses, said, strict=True) if kinds["request"] >= 0.7)
    waiting = max((0.5 if _MAY_BE_UNDER_WAY.fullmatch(one) else 1 for one in waits), default=0)
    return CallKind(chances, waiting, bool(failure_of(call, reply)) or _says_no(call, settings))


def _says_no(call: ToolCall, settings: Settings) -> bool:
    """A result in prose, such as "That slot is no longer free", has no field that gives it away."""
    text = parsed(call.result)
    if not isinstance(text, str) or len(text) > _LONGEST_RECEIPT or fields_of(call.result):
        return False
    [said] = ACTS_HEAD.classify([text], settings)
    return said["failure"] + said["declines"] >= 0.5 and said["did"] < _HINT_OF_SUCCESS


def can_edit(tools: Sequence[Tool | ToolCall], settings: Settings) -> bool:
    """Whether one of them writes files."""
    names = [name_words(tool.name) for tool in tools]
    return any(kinds["edit"] >= 0.5 for kinds in KINDS_HEAD.classify(names, settings))


def fit(claim: Chances, call: CallKind) -> float:
    """From 0 to 1: how well the call fits a sentence of these kinds. At a half, the kinds cannot tell."""
    return sum(
        claim[said] * chance * _overlap(said, done) for said in claim for done, chance in call.chances.items()
    )


def names_an_action(kinds: Chances) -> float:
    return sum(kinds[kind] for kind in ACTIONS)


def are_plain(*kinds: Chances) -> bool:
    """Only when the head is this sure of each can two kinds be told apart."""
    return all(max(one.values()) >= 0.9 for one in kinds)


def is_final(kinds: Chances) -> bool:
    """Unlike a request or a ticket, which is meant to wait for someone."""
    return names_an_action(kinds) - kinds["request"] - kinds["escalate"] - kinds["note"] >= 0.8


def _overlap(said: str, done: str) -> float:
    if said in (done, "any", "request"):
        return 1.0
    # A tool that changes a booking may also add a bag or cancel a leg.
    return 0.5 if said not in ACTIONS or done in ("any", "request", "change") else 0.0
