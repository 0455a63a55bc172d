"""Cuts a text at its evidence, so that the terminal, the report and the dashboard can highlight it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from reportcard.model import Card, Evidence, Finding

Mark = Literal["supported", "undecided", "bad"]
_LEAST_URGENT_FIRST: tuple[Mark, ...] = ("supported", "undecided", "bad")


def mark_of(evidence: Evidence, finding: Finding) -> Mark | None:
    if evidence.supported is not None:
        return "supported" if evidence.supported else "bad"
    # An undecided claim has a score; other evidence is the very thing that the finding is about.
    if finding.status == "fail" and evidence.score is None and evidence.label != "undecided":
        return "bad"
    return "undecided" if finding.status in ("fail", "unverified") else None


def answer_pieces(card: Card) -> list[tuple[str, Mark | None]]:
    marks = [
        (item.start, item.end, mark)
        for finding in card.checks.values()
        for item in finding.evidence
        if item.start is not None and item.end is not None and (mark := mark_of(item, finding))
    ]
    return pieces(card.reply.answer or "", marks)


def pieces(text: str, marks: Iterable[tuple[int, int, Mark]]) -> list[tuple[str, Mark | None]]:
    """The whole text in order; where marks overlap, the most urgent shows."""
    urgency = bytearray(len(text))
    for start, end, mark in sorted(marks, key=lambda marked: _LEAST_URGENT_FIRST.index(marked[2])):
        urgency[start:end] = bytes([_LEAST_URGENT_FIRST.index(mark) + 1]) * len(urgency[start:end])
    cuts = [0, *(place for place in range(1, len(text)) if urgency[place] != urgency[place - 1]), len(text)]
    return [
        (text[start:end], (None, *_LEAST_URGENT_FIRST)[urgency[start]])
        for start, end in pairwise(cuts)
        if text
    ]
