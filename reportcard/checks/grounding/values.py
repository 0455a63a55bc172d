"""Compares what must be exact in a claim with the sources: figures, codes, addresses and names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from reportcard.checks.grounding.arithmetic import follows_from
from reportcard.checks.grounding.passages import Passage
from reportcard.checks.grounding.talk import TALK_STEMS
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.terms import folded, stems

_LITERAL = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}"
    r"|(?:https?://)?(?:[a-z\d-]{2,63}\.){1,5}(?:com|org|net|gov|edu|io|uk|example)\b(?:/[^\s()]{0,300}(?<![.,;!]))?"
    r"|(?!\d{4}-\d\d-\d\d|\d{4}-\d{4}\b)\+?\(?\d(?:[ ()-]{0,2}\d){7,20}"
    r"|[A-Z]{1,6}[-_]?\d[A-Z\d-]{2,30}\b)"
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]{2,}")
_ROUGHLY = re.compile(
    r"(?i)(?:about|around|roughly|approximately|approx\.?|nearly|almost|over|under|than|some|~) ?$"
)


@dataclass
class Values:
    """Each list holds the claim's own spelling."""

    stated: list[str] = field(default_factory=list)
    worked_out: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """Figures with a unit, codes and addresses."""
    missing_counts: list[str] = field(default_factory=list)
    """Bare numbers, which are often a count of things that the source lists."""
    missing_names: list[str] = field(default_factory=list)


def compare_values(
    claim: str, passages: Sequence[Passage], operands: Sequence[Quantity], year: int
) -> Values:
    values = Values()
    if literals := _LITERAL.findall(claim):
        known = "|".join(_squeezed(f"{passage.heading} {passage.text}") for passage in passages)
        for literal in literals:
            # A telephone number may come with or without its country code.
            squeezed = _squeezed(literal)
            held = (squeezed[-9:] if literal.startswith(("+", "0")) else squeezed) in known
            (values.stated if held else values.missing).append(literal)
    held_figures = [quantity for passage in passages for quantity in passage.quantities]
    held_figures += [
        quantity for heading in {passage.heading for passage in passages} for quantity in quantities(heading)
    ]
    operands = list(operands)
    for figure in figures(claim):
        spelling = claim[figure.start : figure.end]
        roughly = bool(_ROUGHLY.search(claim[max(0, figure.start - 16) : figure.start]))
        if any(_agrees(figure, held, roughly) for held in held_figures):
            values.stated.append(spelling)
        elif follows_from(figure, operands, year):
            values.worked_out.append(spelling)
            operands.insert(0, figure)
        else:
            (values.missing if figure.unit else values.missing_counts).append(spelling)
    for name in _NAME.findall(claim):
        if not any(
            stem in TALK_STEMS or any(stem in passage.stems for passage in passages) for stem in stems(name)
        ):
            values.missing_names.append(name)
    return values


def figures(claim: str) -> list[Quantity]:
    return quantities(_LITERAL.sub(lambda literal: "#" * len(literal[0]), claim))


def respelt(passage: Passage, claim: str) -> str:
    """The passage with its figures spelt as the claim spells them: a model cannot tell that 16:00 is 4pm."""
    text, claimed = passage.text, figures(claim)
    for held in reversed(passage.quantities):
        for figure in claimed:
            differs = held.written != figure.written or held.unit == "time" or figure.is_money
            if (
                differs
                and figure.unit not in ("", "date")
                and figure.same_as(held)
                and (held.unit or passage.kind == "tool")
            ):
                text = text[: held.start] + claim[figure.start : figure.end] + text[held.end :]
                break
    return text


def _agrees(figure: Quantity, held: Quantity, roughly: bool) -> bool:
    if figure.same_as(held):
        return True
    if held.unit == "date":
        parts = (held.value // 10_000, held.value % 100)
        return not figure.unit and figure.value in parts  # "in 2026", "on the 26th"
    if figure.unit == "date" or "time" in (figure.unit, held.unit):
        return not figure.unit and figure.value % 12 == held.value / 60 % 12  # "until six"
    if figure.unit == "%" and not held.unit and abs(figure.value - 100 * held.value) < 1e-6:
        return True
    if {figure.unit, held.unit} == {"s", "working day"}:
        return figure.written == held.written
    mine, theirs = (figure.value, held.value) if figure.unit == held.unit else (figure.written, held.written)
    comparable = figure.unit == held.unit or not held.unit
    return comparable and abs(mine - theirs) <= abs(theirs) * (
        0.06 if roughly else 0 if figure.is_money else 0.002
    )


def _squeezed(text: str) -> str:
    return re.sub(r"https?://|www\.|[\W_]", "", folded(text))
