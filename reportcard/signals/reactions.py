"""Does the customer's next message dispute the answer, or ask the same thing again?"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from reportcard.backends.heads import TrainedHead, meanings, phrasing_features
from reportcard.backends.inference import Vector
from reportcard.config import Settings
from reportcard.text.comparison import kind_of, roughly_same
from reportcard.text.quantities import quantities
from reportcard.text.terms import content_stems, stems

REACTIONS_HEAD = TrainedHead("reactions", ("none", "correction", "repeat"))

_SURE = 0.7
_CALLS_IT_WRONG = re.compile(
    r"\W*(?:no\W+)?(?:that|this|you)(?:['’]?s|['’]?re| is| are)\s+"
    r"(?:wrong|incorrect|not (?:right|true|correct))\b",
    re.IGNORECASE,
)
_WORDS_OF_A_QUESTION = 3


class Exchange(NamedTuple):
    question: str
    answer: str
    message: str
    """What the customer said next."""


def plain_reaction(exchange: Exchange) -> str | None:
    """The cases that need no model."""
    if _CALLS_IT_WRONG.match(exchange.message):
        return "correction"
    asked = stems(exchange.question)
    return "repeat" if len(asked) >= _WORDS_OF_A_QUESTION and asked == stems(exchange.message) else None


def reactions(exchanges: Sequence[Exchange], settings: Settings) -> list[str | None]:
    rows = REACTIONS_HEAD.chances(reaction_features(exchanges, settings)) if exchanges else []
    return [next((name for name in ("correction", "repeat") if row[name] >= _SURE), None) for row in rows]


def reaction_features(exchanges: Sequence[Exchange], settings: Settings) -> Vector:
    """The message, and how it stands to the turn before. What that turn was about plays no part."""
    questions, answers, messages = zip(*exchanges, strict=True)
    asked, answered, said = (_unit(meanings(texts, settings)) for texts in (questions, answers, messages))
    pairs = ((asked, said), (answered, said), (asked, answered))
    cosines = np.column_stack([(one * other).sum(axis=1) for one, other in pairs])
    relations = np.hstack([2 * cosines, np.array([_relations(*one) for one in exchanges], dtype=np.float32)])
    return np.hstack([phrasing_features(messages, settings) / 2, 2 * relations])


def _unit(rows: Vector) -> Vector:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def _relations(question: str, answer: str, message: str) -> list[float]:
    asked, answered, said = map(content_stems, (question, answer, message))
    return [
        len(asked & said) / (len(asked) or 1),
        len(said - asked - answered) / (len(said) or 1),
        len(said & answered - asked) / (len(said) or 1),
        # A follow-up keeps the frame of a question and changes its subject.
        SequenceMatcher(None, stems(question), stems(message), autojunk=False).ratio(),
        stems(question)[:2] == stems(message)[:2],
        said <= asked,
        answer.endswith(("?", "？")),
        message.endswith(("?", "？")),
        _gives_another_value(question, answer, message),
    ]


def _gives_another_value(question: str, answer: str, message: str) -> bool:
    """A value of a kind that the answer gave, which neither side has named before."""
    stated = quantities(answer)
    known, kinds = [*stated, *quantities(question)], {kind_of(value) for value in stated}
    return any(
        (kind_of(value) in kinds or (kinds and not value.unit))
        and not any(value.value == other.value or roughly_same(value, other) for other in known)
        for value in quantities(message)
    )
