"""The numbers of an answer, each with the words that belong to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from reportcard.facts import Fact
from reportcard.text.comparison import days_in, kind_of, roughly_same
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.sentences import sentences
from reportcard.text.terms import FUNCTION_STEMS, stems

Extent = tuple[int, int]

MOST_FIGURES = 300

_FAR_APART = 60
_RANGE_MARKS = ("-", "–", "to")
_MARKUP = re.compile(r"\[\d{1,3}(?:, ?\d{1,3}){0,9}\]|https?://\S+|[\u00a0\u202f](?=\D)")
_BREAKS = [
    re.compile(mark, re.IGNORECASE)
    for mark in (
        r";|\. ",
        r", (?:and|but|or|while|so)\b",
        r"\b(?:but|while|whereas|versus|vs|compared|against|unless|otherwise)\b",
        r"\b(?:and|or|plus|less|minus)\b",
        r"[,(—–]",
    )
]
_DISOWNED = re.compile(
    r"(?:\bnot|n['’]t|\bno longer|\binstead of|\brather than|\bused to be|\b(?:up|down) from) \W{0,2}$", re.I
)
_PER = re.compile(r"\b(?:per|for (?:each|every)) \W{0,2}$")
_PAST = re.compile(r" (?:ago|old)\b")


class TooManyFiguresError(Exception):
    """Each figure is weighed against the others, so their number is limited."""


@dataclass(frozen=True)
class Figure:
    quantity: Quantity
    text: str
    counted: list[str]
    """The stems after it, which say what a bare number counts."""
    clause: Extent
    sentence: Extent
    heading: Extent
    """The heading of its column, when it stands in a table; otherwise empty."""

    def could_be(self, fact: Fact) -> bool:
        """Whether this is the kind of number that the fact is: money, a duration, a count of guests."""
        for value in fact.quantities:
            if value.unit:
                fits = kind_of(value) == kind_of(self.quantity) and not _far_apart(value, self.quantity)
            elif noun := [word for word in stems(fact.value[value.end :])[:1] if word not in FUNCTION_STEMS]:
                fits = not self.quantity.unit and noun[0] in self.counted
            elif value.written:
                # A spreadsheet keeps the sign of a currency or a percentage in the cell's format.
                fits = kind_of(self.quantity) in ("", "money", "%")
            else:
                fits = kind_of(self.quantity) in ("money", "%")
            if fits:
                return True
        return False

    def states(self, fact: Fact) -> bool:
        mine = self.quantity
        return any(
            roughly_same(mine, value)
            or (mine.unit == "%" and not value.unit and abs(mine.value / 100 - value.value) < 1e-12)
            for value in fact.quantities
        )


def _far_apart(one: Quantity, other: Quantity) -> bool:
    """Nobody writes "a minute" by mistake for "30 days", so that number is about something else."""
    if kind_of(one) != "duration":
        return False
    shorter, longer = sorted(map(days_in, (one, other)))
    return 0 < shorter * _FAR_APART < longer


def figures(answer: str) -> list[Figure]:
    """Every number that the answer states as a fact. "Not £5", "ten days ago" and "per £100" do not."""
    text = _MARKUP.sub(lambda markup: " " * len(markup[0]), answer)
    waiting = quantities(text)[::-1]
    if len(waiting) > MOST_FIGURES:
        raise TooManyFiguresError
    found = []
    for sentence in sentences(text) if waiting else ():
        inside = []
        while waiting and waiting[-1].start < sentence.end:
            quantity = waiting.pop()
            is_base = quantity.is_money and _PER.search(text, max(0, quantity.start - 12), quantity.start)
            if quantity.start >= sentence.start and not is_base:
                inside.append(quantity)
        whole = sentence.start, sentence.end
        for quantity, clause in _with_clauses(inside, text, whole):
            start, end = quantity.start, quantity.end
            if not _DISOWNED.search(text, max(0, start - 16), start) and not _PAST.match(text, end):
                counted = stems(text[end : min(end + 40, clause[1])])[:2]
                found.append(Figure(quantity, text[start:end], counted, clause, whole, _heading(text, start)))
    return found


def _heading(text: str, place: int) -> Extent:
    top = text.rfind("\n", 0, place) + 1
    column = text.count("|", top, place)
    if not column:
        return 0, 0
    while top and "|" in text[(above := text.rfind("\n", 0, top - 1) + 1) : top]:
        top = above
    cells = text[top:place].partition("\n")[0].split("|")
    start = top + sum(len(cell) + 1 for cell in cells[:column])
    return (start, start + len(cells[column])) if column < len(cells) else (0, 0)


def _with_clauses(numbers: list[Quantity], text: str, sentence: Extent) -> Iterator[tuple[Quantity, Extent]]:
    """A sentence is cut between numbers of one kind: "0.2% for these, and 0.1% for those"."""
    for kind in dict.fromkeys(map(kind_of, numbers)):
        alike = [quantity for quantity in numbers if kind_of(quantity) == kind]
        start, group = sentence[0], [alike[0]]
        for one, other in pairwise(alike):
            if text[one.end : other.start].strip() not in _RANGE_MARKS:
                cut = _cut(text, one.end, other.start)
                yield from ((quantity, (start, cut)) for quantity in group)
                start, group = cut, []
            group.append(other)
        yield from ((quantity, (start, sentence[1])) for quantity in group)


def _cut(text: str, start: int, end: int) -> int:
    return next((found.start() for mark in _BREAKS if (found := mark.search(text, start, end))), start)
