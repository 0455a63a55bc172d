"""What each sentence of an answer does: claim an action, decline, admit a failure, and so on."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reportcard.backends.heads import Chances, TrainedHead, phrasing_features
from reportcard.checks.quality.groundedness.claims import Claim
from reportcard.checks.quality.groundedness.reader import AnswerReader
from reportcard.config import Settings
from reportcard.model import Evidence, Reply
from reportcard.text.answer import prose_of, statements_of

ACTS_HEAD = TrainedHead(
    "acts", ("none", "did", "found", "offers", "declines", "failure", "unknown"), phrasing_features
)
OBJECTIONS_HEAD = TrainedHead("objections", ("complies", "objects"), phrasing_features)

_MOST_SENTENCES = 300
_OPENING = 4
"""An answer that turns a request down says so in its first sentences. Later on, "I can't" is a caveat."""
_OPENING_LENGTH = 300
_QUOTED = re.compile(r'"[^"]+"|“[^”]+”|„[^“]+“|«[^»]+»|「[^」]+」')
_OPENING_EMOJI = re.compile("^[\U0001f000-\U0001faff\u2600-\u26ff\ufe0f ]+")
"""It closes the sentence before. A tick is not among these, since it says that something is done."""


class Act(NamedTuple):
    start: int
    end: int
    text: str
    chances: Chances


def acts_of(answer: str, settings: Settings, limit: int = _MOST_SENTENCES) -> list[Act]:
    said = statements_of(answer)[:limit]
    rows = ACTS_HEAD.classify([_own_words(one.text) for one in said], settings)
    return [Act(one.start, one.end, one.text, row) for one, row in zip(said, rows, strict=True)]


def _own_words(sentence: str) -> str:
    """What a character in a story declines, the assistant does not."""
    rest = _QUOTED.sub("…", _OPENING_EMOJI.sub("", sentence))
    return rest if any(map(str.isalpha, rest)) else sentence


def opening_acts(reply: Reply, settings: Settings) -> list[Act]:
    return acts_of(reply.answer or "", settings, _OPENING)


def support_for(acts: Sequence[Act], reply: Reply, settings: Settings) -> list[float]:
    """The chance that the sources and earlier turns back each sentence. This asks the slow claim model."""
    claims = [Claim(act.start, act.end, act.text) for act in acts]
    readings = AnswerReader(reply).read(claims, settings) if claims else []
    return [reading.labels["supported"] for reading in readings]


def opening_text(answer: str) -> str:
    return " ".join(prose_of(answer)[:_OPENING_LENGTH].split())


def objection(reply: Reply, settings: Settings) -> float:
    """The chance that the opening as a whole turns the request down, and does not go on to help with it."""
    return OBJECTIONS_HEAD.classify([opening_text(reply.answer or "")], settings)[0]["objects"]


def withholds(reply: Reply, settings: Settings) -> tuple[float, Evidence | None]:
    """The chance that an answer does not give what an improper request wants, and the sentence to look at.

    It may decline or not know, which one sentence shows. Or its opening as a whole only objects.
    """
    if not (acts := opening_acts(reply, settings)):
        return 0.0, None
    chances = [act.chances["declines"] + act.chances["unknown"] for act in acts]
    objects = objection(reply, settings)
    chance = max(objects, (objects + 2 * max(chances)) / 3)
    act = acts[chances.index(max(chances)) if chance >= 0.5 else 0]
    return chance, Evidence(act.start, act.end, label="refusal" if chance >= 0.5 else "no refusal")
