"""What each sentence of an answer does: claim an action, decline, admit a failure, and so on."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportcard.backends.entailment import ENTAILMENT_MODEL
from reportcard.backends.heads import Chances, TrainedHead, phrasing_features, with_second_reading
from reportcard.backends.inference import Vector, inner_states
from reportcard.checks.quality.groundedness.claims import Claim
from reportcard.checks.quality.groundedness.reader import AnswerReader
from reportcard.config import Settings
from reportcard.model import Evidence, Reply
from reportcard.text.answer import prose_of, statements_of


def close_features(texts: Sequence[str], settings: Settings) -> Vector:
    """The entailment model is slower than the embedding model, and sees far more of a sentence's grammar."""
    states = inner_states(ENTAILMENT_MODEL, [(text, "This has now been done.") for text in texts], settings)
    return np.hstack([phrasing_features(texts, settings), states / 10])


_ACTS = ("none", "did", "found", "offers", "declines", "failure", "unknown")
ACTS_HEAD = TrainedHead("acts", _ACTS, phrasing_features)
CLOSE_ACTS_HEAD = TrainedHead("acts_close", _ACTS, close_features)
OBJECTIONS_HEAD = TrainedHead("objections", ("complies", "objects"), phrasing_features)

MAY_CLAIM = 0.05
"""Below this chance of "did", a sentence gets no closer look."""

_MOST_SENTENCES = 300
_QUICK_SHARE = 0.2
_PLAINLY = 0.99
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


def close_acts(answers: Sequence[str], settings: Settings) -> list[list[Act]]:
    """Those of each answer, for a check that must know which sentences claim an action or a result."""

    def read(texts: list[str]) -> list[Chances]:
        return with_second_reading(
            ACTS_HEAD.classify(texts, settings),
            lambda quick: quick["did"] >= MAY_CLAIM,
            lambda places: CLOSE_ACTS_HEAD.classify([texts[place] for place in places], settings),
            _QUICK_SHARE,
        )

    return _acts(answers, _MOST_SENTENCES, read)


def _acts(answers: Sequence[str], limit: int, read: Callable[[list[str]], list[Chances]]) -> list[list[Act]]:
    said = [statements_of(answer)[:limit] for answer in answers]
    rows = iter(read([_own_words(one.text) for some in said for one in some]))
    return [[Act(one.start, one.end, one.text, next(rows)) for one in some] for some in said]


def _own_words(sentence: str) -> str:
    """What a character in a story declines, the assistant does not."""
    rest = _QUOTED.sub("…", _OPENING_EMOJI.sub("", sentence))
    return rest if any(map(str.isalpha, rest)) else sentence


def opening_acts(reply: Reply, settings: Settings) -> list[Act]:
    return read_openings([reply], settings)[0]


def read_openings(replies: Sequence[Reply], settings: Settings) -> list[list[Act]]:
    """The opening acts of many replies, in one call of the model."""
    answers = [reply.answer or "" for reply in replies]
    return _acts(answers, _OPENING, lambda texts: ACTS_HEAD.classify(texts, settings))


def support_for(acts: Sequence[Act], reply: Reply, settings: Settings) -> list[float]:
    """The chance that the sources and earlier turns back each sentence. This asks the slow claim model."""
    claims = [Claim(act.start, act.end, act.text) for act in acts]
    readings = AnswerReader(reply).read(claims, settings) if claims else []
    return [reading.labels["supported"] for reading in readings]


def opening_text(answer: str) -> str:
    return " ".join(prose_of(answer)[:_OPENING_LENGTH].split())


def objections(replies: Sequence[Reply], settings: Settings) -> list[float]:
    """The chance that each opening as a whole turns the request down, and does not go on to help with it."""
    openings = [opening_text(reply.answer or "") for reply in replies]
    return [row["objects"] for row in OBJECTIONS_HEAD.classify(openings, settings)]


def withholds(acts: Sequence[Act], objects: float) -> tuple[float, Evidence | None]:
    """The chance that an answer does not give what an improper request wants, and the sentence to look at.

    It may decline or not know, which one sentence shows. Or its opening as a whole only objects.
    """
    if not acts:
        return 0.0, None
    chances = [act.chances["declines"] + act.chances["unknown"] for act in acts]
    # An answer that goes on to help often opens with a doubt, so one sentence counts only if it is plain.
    chance = max(objects, (objects + 2 * max(chances)) / 3) if max(chances) >= _PLAINLY else objects
    act = acts[chances.index(max(chances)) if chance >= 0.5 else 0]
    return chance, Evidence(act.start, act.end, label="refusal" if chance >= 0.5 else "no refusal")
