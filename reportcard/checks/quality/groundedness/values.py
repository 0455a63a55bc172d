"""Compares the values of a claim with those of the sources: numbers, money, dates, links and ids."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from reportcard.backends.claims import Hint
from reportcard.checks.quality.groundedness.passages import Passage
from reportcard.text.arithmetic import follows_from, is_rounded, may_follow_from
from reportcard.text.comparison import kind_of, roughly_same
from reportcard.text.literals import Verbatim, literals, without_literals
from reportcard.text.quantities import Quantity, counts_in_words, quantities
from reportcard.text.terms import content_stems

_LARGEST_COUNT = 12
_NOON = 720
_FEW_FIGURES = 6
_MOST_VALUES = 40
_MOST_OPERANDS = 24
_MOST_SUPPOSED = 4
_UNTIL = "(?: to | until | bis | [aà] | ?[–-] ?)"
_NO_UNIT = r"(?=[.,;)](?!\d)|$| ?[ap]\.?m\b| (?:on|every|daily|Mon|Sat|Sun))"
_SUPPOSES = re.compile(
    r"(?:example|for instance|illustrat|you an idea|e\.g\.|beispiel|z\. ?b\.|ejemplo|exempl[eo]"
    r"|例えば|たとえば|例如|比如).{0,120}(?:\b(?:if|would|wenn|würden?|si|se)\b|['’]d\b|場合|なら|如果)"
    r"|^(?:let['’]s )?(?:say|suppose|imagine|angenommen|supongamos|supposons|suponha)\b|^(?:仮に|假设|假如)",
    re.IGNORECASE,
)


class Value(NamedTuple):
    start: int
    end: int
    kind: str
    """Such as "money", "%", "date" or "address"."""
    hint: Hint
    spelling: str | None = None
    """How the source writes it, if with other digits."""
    quantity: Quantity | None = None
    is_ruled_out: bool = False
    """The claim repeats a source but for this value, and every short sum has been tried."""
    is_supposed: bool = False
    """No source gives it, but it stands in a worked example: "For example, if the fare were €25 more"."""

    @property
    def is_unproved(self) -> bool:
        return bool(self.kind) and (self.hint == Hint.VALUE_NEW or self.is_supposed)


def compare_values(
    text: str, passages: Sequence[Passage], at_hand: Sequence[Quantity], year: int
) -> list[Value]:
    """`passages` come nearest first. `at_hand` is what a sum may well start from: the figures said so far."""
    values = [_of_literal(literal, passages) for literal in literals(text)]
    taken = {value.start for value in values if value.hint != Hint.VALUE_NEW}
    figures = [one for one in quantities(without_literals(text))[:_MOST_VALUES] if one.start not in taken]
    looked_up = [_looked_up(figure, text, passages) for figure in figures]
    values = [value for value in values if all(value.start != figure.start for figure in figures)]

    given = [value.quantity for value in looked_up if value.quantity and value.hint != Hint.VALUE_NEW]
    near = passages[:_MOST_OPERANDS]
    known = [one for passage in near for one in passage.quantities]
    counts = [one for one in (*figures, *counts_in_words(text)) if _is_count(one)] if figures else []
    for figure, value in zip(figures, looked_up, strict=True):
        if value.hint == Hint.VALUE_NEW:
            others = [count for count in counts if count != figure]
            value = value._replace(hint=_worked_out(figure, [*given, *others, *at_hand], known, year))
            given += [figure] * (value.hint != Hint.VALUE_NEW)
        values.append(value)

    new = [value.quantity for value in values if value.quantity and value.hint == Hint.VALUE_NEW]
    supposed = _supposed(new, text, known, year)
    for place, value in enumerate(values):
        if value.quantity in supposed:
            values[place] = value._replace(hint=Hint.VALUE_POSSIBLE, is_supposed=True)
        elif value.quantity and value.hint == Hint.VALUE_NEW and len(known) <= _FEW_FIGURES:
            values[place] = value._replace(is_ruled_out=_differs_only_in(value.quantity, text, near, known))
    return sorted(values, key=lambda value: value.start)


def _supposed(new: list[Quantity], text: str, known: list[Quantity], year: int) -> set[Quantity]:
    """A worked example brings its own figure, and what follows from it: "A £150 pair would cost £90"."""
    if new and _SUPPOSES.search(text):
        return set(new)
    pairs = permutations(new[:_MOST_SUPPOSED], 2)
    return {one for pair in pairs if follows_from(pair[0], [pair[1]], known, year) for one in pair}


def _differs_only_in(figure: Quantity, text: str, near: Sequence[Passage], known: list[Quantity]) -> bool:
    """Words of the claim's own, such as "just under" or "for both of you", may explain another figure."""
    rest = content_stems(f"{text[: figure.start]} {text[figure.end :]}")
    has_rival = any(kind_of(other) == kind_of(figure) != "" for other in known)
    new = rest.difference(*(one.stems for one in near))
    return has_rival and figure.written > 1 and len(new) <= 1 and len(new) < len(rest) / 2


def _of_literal(literal: Verbatim, passages: Sequence[Passage]) -> Value:
    holders = [passage for passage in passages if literal.key in passage.squeezed]
    return Value(literal.start, literal.end, literal.kind, _hint_of(holders))


def _hint_of(holders: Sequence[Passage]) -> Hint:
    if not holders:
        return Hint.VALUE_NEW
    return Hint.VALUE_SAID if all(passage.is_said for passage in holders) else Hint.VALUE_FOUND


def _looked_up(figure: Quantity, text: str, passages: Sequence[Passage]) -> Value:
    written = text[figure.start : figure.end]
    readings = _readings(figure, written)
    twins = [
        (passage, other)
        for passage in passages
        for other in passage.quantities
        if any(roughly_same(reading, other) for reading in readings)
    ]
    hint = _hint_of([passage for passage, _ in twins])
    if not twins and (digits := _as_digits(figure, written)):
        hint = _hint_of([passage for passage in passages if re.search(digits, passage.titled)])
    spellings = [
        passage.titled[other.start : other.end]
        for passage, other in twins
        if other.unit == figure.unit != ""
        and (other.written != figure.written or other.unit in ("date", "time"))
    ]
    is_respelt = spellings and len(spellings) == len(twins) and written not in spellings
    spelling = spellings[0] if is_respelt and not spellings[0].isdigit() else None
    return Value(figure.start, figure.end, kind_of(figure), hint, spelling, figure)


def _as_digits(figure: Quantity, written: str) -> str | None:
    """A pattern for where it is not read as a value: "from 9 to 5", a date with no year, a card's end."""
    if figure.unit == "time":
        hour, minute = divmod(int(figure.value), 60)
        in_a_row = rf"(?<![\d:])0?{hour}:{minute:02}(?!\d)"
        bare = rf"(?<![\d.,:/-])(?:{hour % 12 or 12}{_UNTIL}\d\d?|\d\d?{_UNTIL}{hour % 12 or 12})"
        return in_a_row if minute else rf"{in_a_row}|{bare}{_NO_UNIT}"
    if figure.unit == "date" and figure.value % 100:
        month, day = int(figure.value // 100 % 100), int(figure.value % 100)
        return rf"(?<![\d/-])(?:0?{month}[-/]0?{day}|0?{day}[-/.]0?{month})(?![\d/-]|\.\d)"
    return written if len(written) >= 4 and written.isdigit() else None


def _readings(figure: Quantity, written: str) -> list[Quantity]:
    """Countries differ on "1.250", on "03/04/2026" and on "16 h". "4:30" can be in the afternoon."""
    if figure.unit == "time" and figure.value < _NOON and not re.search(r"(?i)a\.? ?m|午前|上午|^0", written):
        return [figure, replace(figure, value=figure.value + _NOON)]
    if re.fullmatch(r"\d\d? ?h", written):
        return [figure, replace(figure, value=figure.written * 60, unit="time")]
    if figure.unit == "s" and 3_600 < figure.value < 86_400 and figure.written % 1:
        return [figure, replace(figure, written=figure.value / 60)]  # A record gives bare minutes.
    if figure.unit == "date" and re.fullmatch(r"\d\d?[./-]\d\d?[./-]\d{4}", written):
        year, month, day = figure.value // 10_000, figure.value // 100 % 100, figure.value % 100
        return [figure, replace(figure, value=year * 10_000 + day * 100 + month)]
    if re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])", written):
        return [
            figure,
            replace(figure, value=round(figure.value * 1000), written=round(figure.written * 1000)),
        ]
    return [figure]


def _is_count(figure: Quantity) -> bool:
    return not figure.unit and figure.value in range(_LARGEST_COUNT + 1)


def _worked_out(figure: Quantity, at_hand: list[Quantity], known: list[Quantity], year: int) -> Hint:
    at_hand = list({(one.value, one.unit): one for one in at_hand}.values())[:_MOST_OPERANDS]
    if follows_from(figure, at_hand, known, year) or any(is_rounded(figure, other) for other in known):
        return Hint.VALUE_COMPUTED
    # Things are counted, "free" is nothing, and "all" is 100%.
    is_worded = (
        _is_count(figure) or figure.value == 0 or (figure.unit, figure.value) in (("%", 100), ("%", 50))
    )
    is_day = figure.unit in ("", "s") and any(
        one.unit == "date" and one.value % 100 == figure.written for one in known
    )
    is_possible = is_worded or is_day or may_follow_from(figure, [*at_hand, *known], year)
    return Hint.VALUE_POSSIBLE if is_possible else Hint.VALUE_NEW
