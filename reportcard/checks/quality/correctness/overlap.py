"""How much of a reference an answer gives, by its words and its values."""

import re
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz, process

from reportcard.model import Reply
from reportcard.text.answer import without_reasoning
from reportcard.text.comparison import kind_of, roughly_same
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.terms import FUNCTION_STEMS, Term, stems, terms

_ASIDE = re.compile(r"\([^()]{0,80}\)")
_STATES = re.compile(r"\b(?:is|are|do|does|can|cannot|will|must|not|[Aa]void|never)\b|n['’]t\b")
_LONGEST_PHRASE = 6
_ROUNDING = 0.006
_CITATION_MARK = re.compile(r"\[\d{1,3}\]")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_NEAR_SPELLING = 84


class ParsedText:
    """A text with its words and values, each found once."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def values(self) -> list[Quantity]:
        return quantities(_CITATION_MARK.sub(lambda mark: " " * len(mark[0]), self.text))

    @cached_property
    def terms(self) -> list[Term]:
        return terms(self.text)

    @cached_property
    def words(self) -> list[Term]:
        """The words that carry meaning, apart from those of its values."""
        taken = {place for value in self.values for place in range(value.start, value.end)}
        return [term for term in self.terms if term.stem not in FUNCTION_STEMS and term.start not in taken]

    @cached_property
    def stems(self) -> set[str]:
        return {term.stem for term in self.terms} | set(stems(_RUN_TOGETHER.sub(" ", self.text)))

    def has(self, stem: str) -> bool:
        """Allows for a slip of spelling in a long word."""
        if stem in self.stems:
            return True
        return len(stem) > 4 and bool(
            process.extractOne(stem, self.stems, scorer=fuzz.ratio, score_cutoff=_NEAR_SPELLING)
        )

    def word_before(self, value: Quantity) -> str | None:
        return next((word.stem for word in reversed(self.words) if word.end <= value.start), None)

    def find(self, phrase: "ParsedText") -> tuple[int, int] | None:
        """Where the phrase stands word for word."""
        wanted = [term.stem for term in phrase.terms]
        wanted = wanted[1:] if len(wanted) > 1 and wanted[0] in ("the", "a", "an") else wanted
        if not wanted or not self.stems.issuperset(wanted):
            return None
        mine = [term.stem for term in self.terms]
        for first, stem in enumerate(mine):
            if stem == wanted[0] and mine[first : first + len(wanted)] == wanted:
                return self.terms[first].start, self.terms[first + len(wanted) - 1].end
        return None


@dataclass(frozen=True)
class Overlap:
    """An answer beside one reference. What the question already says counts for neither."""

    reference: ParsedText
    answer: ParsedText
    question: ParsedText

    @cached_property
    def key_words(self) -> list[Term]:
        new = [word for word in self.reference.words if word.stem not in self.question.stems]
        return new or ([] if self.key_values else self.reference.words)

    @cached_property
    def key_values(self) -> list[Quantity]:
        values = self.reference.values
        new = [value for value in values if not _among(value, self.question.values)]
        return new or ([] if self.reference.words else values)

    @cached_property
    def given_words(self) -> list[Term]:
        return [word for word in self.key_words if self.answer.has(word.stem)]

    @cached_property
    def missing_values(self) -> list[Quantity]:
        return [value for value in self.key_values if not _among(value, self.answer.values)]

    @cached_property
    def rivals(self) -> list[tuple[Quantity, Quantity]]:
        """Each missing value of the reference, with a value of its kind that the answer gives instead."""
        known = [*self.reference.values, *self.question.values]
        others = [value for value in self.answer.values[:200] if not _among(value, known)]
        return [
            (missing, rival)
            for missing in self.missing_values[:20]
            for rival in others
            if _kind(rival) == _kind(missing)
        ]

    @property
    def places(self) -> list[tuple[int, int]]:
        """Where the answer gives a part of the reference."""
        given = {word.stem for word in self.given_words}
        words = [word for word in self.answer.words if word.stem in given]
        values = [value for value in self.answer.values if _among(value, self.key_values)]
        return sorted({(part.start, part.end) for parts in (words, values) for part in parts})

    @property
    def respelt_reference(self) -> str:
        """With its values as the answer writes them, since a model takes 3pm to contradict 15:00."""
        text = self.reference.text
        for value in reversed(self.reference.values[:20]):
            alike = (other for other in self.answer.values if other.unit or value.unit == "time")
            equal = (other for other in alike if _among(other, [value]))
            if value.unit and (same := next(equal, None)):
                text = text[: value.start] + self.answer.text[same.start : same.end] + text[value.end :]
        return text

    @cached_property
    def recall(self) -> float:
        """The share of the reference that the answer gives. Values and names count double."""
        text = self.reference.text

        def weight(words: list[Term]) -> int:
            return sum(2 if word.start and text[word.start].isupper() else 1 for word in words)

        whole = weight(self.key_words) + 2 * len(self.key_values)
        given = weight(self.given_words) + 2 * (len(self.key_values) - len(self.missing_values))
        return given / whole if whole else float(self.answer.find(self.reference) is not None)

    @property
    def precision(self) -> float:
        """The share of what the answer adds to the question that is in the reference."""
        added = [word for word in self.answer.words[:200] if word.stem not in self.question.stems]
        values = [value for value in self.answer.values[:200] if not _among(value, self.question.values)]
        held = sum(self.reference.has(word.stem) for word in added)
        held += sum(_among(value, self.reference.values) for value in values)
        return held / (len(added) + len(values)) if added or values else 0.0

    @property
    def wrong_value(self) -> tuple[Quantity, Quantity] | None:
        """A value of the reference, and the one that plainly stands in its place."""
        given = {_kind(value) for value in self.key_values if value not in self.missing_values}
        for missing, rival in self.rivals:
            is_the_point = missing == self.key_values[0] and (missing.unit or not self.key_words)
            word = self.reference.word_before(missing)
            follows_same_word = word and word == self.answer.word_before(rival)
            if follows_same_word or (is_the_point and _kind(missing) not in given):
                return missing, rival
        return None

    @property
    def has_other_values(self) -> bool:
        """Whether the answer has several values that could be the reference's, so that words must decide."""
        kinds = {_kind(value) for value in self.key_values if value.unit != "date"} - {"date"}
        alike = [value for value in self.answer.values if _kind(value) in kinds]
        return len({(value.value, value.unit) for value in alike}) > len(kinds)

    @property
    def is_phrase(self) -> bool:
        """A name or a value, as opposed to a statement."""
        return len(self.reference.terms) <= _LONGEST_PHRASE and not _STATES.search(self.reference.text)


def overlaps(reply: Reply) -> list[Overlap]:
    """One for each reference, the best matched first. Words in brackets are optional."""
    answer, question = ParsedText(without_reasoning(reply.answer or "")), ParsedText(reply.question or "")
    readings = (text.strip() for full in reply.reference for text in (full, _ASIDE.sub("", full)))
    found = [Overlap(ParsedText(text), answer, question) for text in dict.fromkeys(readings) if text]
    return sorted(found, key=lambda overlap: -overlap.recall)


def _among(value: Quantity, others: list[Quantity]) -> bool:
    return any(
        roughly_same(value, other) or _same_in_short(value, other) or _rounded(value, other)
        for other in others
    )


def _same_in_short(one: Quantity, other: Quantity) -> bool:
    """A year stands for a date in it, and "eight" for 20:00."""
    bare, full = (other, one) if one.unit else (one, other)
    if full.unit == "time":
        return not bare.unit and bare.value <= 12 and bare.value * 60 % 720 == full.value % 720
    return full.unit == "date" and not bare.unit and bare.value == full.value // 10_000 > 0


def _rounded(one: Quantity, other: Quantity) -> bool:
    """A measure may be rounded or converted. A price, a rate or a year may not."""
    is_measure = kind_of(one) not in ("money", "%", "date", "time", "duration")
    is_exact = not one.unit and one.value % 1 == 0 and other.value % 1 == 0 and one.value < 100_000
    close = abs(one.value - other.value) <= _ROUNDING * abs(one.value)
    return one.unit == other.unit and is_measure and not is_exact and close


def _kind(value: Quantity) -> str:
    is_year = not value.unit and value.value % 1 == 0 and 1000 <= value.value <= 2100
    return "date" if is_year else kind_of(value)
