"""The chance that an answer is right, from its words and from what the entailment model makes of it."""

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

from reportcard.backends.entailment import Entailment, entailments
from reportcard.checks.quality.correctness.overlap import Overlap
from reportcard.config import Settings
from reportcard.text.sentences import sentences
from reportcard.text.stance import is_negative, stance

_QUESTION_WORDS = 30
_ANSWER_WORDS = 60
_MOST_WORDS = 170
_OPENING = 40
_SURE = 0.001


class MeaningScores(NamedTuple):
    recall: float
    precision: float
    missing_value: float
    same_stance: float
    entails: float
    contradicts: float
    contradicts_sentence: float
    """A contradiction counts for more when the reference is a statement, not a name."""


# Fitted by benchmarks/fit_correctness.py.
_WEIGHTS = MeaningScores(
    recall=2.33,
    precision=1.16,
    missing_value=-0.22,
    same_stance=1.24,
    entails=0.29,
    contradicts=-0.14,
    contradicts_sentence=-0.42,
)
_BIAS = -0.24


def chance_of_right(scores: MeaningScores) -> float:
    total = _BIAS + sum(weight * score for weight, score in zip(_WEIGHTS, scores, strict=True))
    return 1 / (1 + exp(-total))


def meaning_scores(overlaps: Sequence[Overlap], settings: Settings) -> list[MeaningScores]:
    pairs = [_pairs(overlap) for overlap in overlaps]
    readings = iter(entailments([pair for some in pairs for pair in some], settings))
    return [
        _scores(overlap, [next(readings) for _ in some])
        for overlap, some in zip(overlaps, pairs, strict=True)
    ]


def _pairs(overlap: Overlap) -> list[tuple[str, str]]:
    """A text means something only after its question. A statement may say more than was asked for."""
    question = " ".join(overlap.question.text.split()[-_QUESTION_WORDS:])
    question += "" if not question or question[-1] in "?.!？。" else "?"
    reference, answer = _first_words(overlap.respelt_reference, _MOST_WORDS), _answer_excerpt(overlap)
    given, wanted = f"{question} {answer}", f"{question} {reference}"
    return [(given, wanted)] if overlap.is_phrase else [(given, wanted), (wanted, answer)]


def _answer_excerpt(overlap: Overlap) -> str:
    """As much as the model should read: the first sentence, then those that hold most of the reference."""
    room = min(_MOST_WORDS, max(_ANSWER_WORDS, 2 * len(overlap.reference.terms)))
    places = overlap.places[:200]
    found = sentences(overlap.answer.text)
    by_worth = sorted(found[1:], key=lambda one: -sum(one.start <= start < one.end for start, _ in places))
    kept = []
    for sentence in found[:1] + by_worth:
        if room > 0:
            kept.append((sentence.start, _first_words(sentence.text, max(room, _ANSWER_WORDS))))
            room -= len(sentence.text.split())
    return " ".join(text for _, text in sorted(kept)).replace("*", "")


def _scores(overlap: Overlap, readings: list[Entailment]) -> MeaningScores:
    said = _yes_or_no(overlap.answer.text)
    contradicts = sum(_log_odds(reading.contradict) for reading in readings) / len(readings)
    return MeaningScores(
        recall=overlap.recall,
        precision=overlap.precision,
        missing_value=bool(overlap.missing_values),
        same_stance=said is not None and said == _yes_or_no(overlap.reference.text),
        entails=max(_log_odds(reading.entail) for reading in readings),
        contradicts=contradicts,
        contradicts_sentence=0 if overlap.is_phrase else contradicts,
    )


def _yes_or_no(text: str) -> bool | None:
    """A text that opens on a negation says no, even without the word."""
    return False if stance(text) is None and is_negative(text.lstrip()[:_OPENING]) else stance(text)


def _log_odds(chance: float) -> float:
    return log(max(chance, _SURE) / max(1 - chance, _SURE))


def _first_words(text: str, count: int) -> str:
    return " ".join(text.split()[:count])
