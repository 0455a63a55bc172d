"""Finds numbers, amounts, durations, dates and times, and compares them by value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isclose

from reportcard.text.dates import dates, times
from reportcard.text.numerals import (
    COUNTING_WORDS,
    DIGITS,
    FULL_WIDTH,
    HAN_NUMBER,
    HAN_WORDS,
    IN_WORDS,
    LATIN,
    SCALES,
    value_of_digits,
    value_of_han,
    value_of_words,
)
from reportcard.text.units import CURRENCIES, UNITS, Unit

_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "bn": 1e9, "b": 1e9}
_CURRENCY = (
    r"(?:\b(?:us|ca?|au?|r|nz|s|hk))?\$|[£€¥₹₺₩₦₽]|(?<![\w%])(?<!\d )%(?=\d)"
    rf"|\b(?:(?-i:{'|'.join(sorted(CURRENCIES))}|TL)|rs\.?)"
)
_SPELLINGS = sorted(UNITS, key=len, reverse=True)
_HAN_UNIT = "|".join(spelling for spelling in _SPELLINGS if spelling >= "\u3000")
_SPACED_UNIT = "|".join(re.escape(spelling) for spelling in _SPELLINGS if spelling < "\u3000")
_UNIT = rf"(?:{_SPACED_UNIT})(?![{LATIN}])|{_HAN_UNIT}"
_QUANTITY = re.compile(
    rf"(?:(?P<currency>{_CURRENCY}) ?|(?<![{LATIN}.]))(?:(?P<han>{HAN_NUMBER})|(?P<digits>{DIGITS}))"
    rf"(?:[ -](?P<scale>{'|'.join(SCALES)})\b"
    r"|(?P<short>(?(currency)(?:k|mn?|bn?)|(?:k|bn)))\b|(?:st|nd|rd|th)\b)?"
    rf"(?:(?:[\s-]|(?(scale) d(?:e |')|(?!)))?(?P<unit>{_UNIT}))?"
    rf"|\b(?P<words>{IN_WORDS})(?:[ -](?P<worded_unit>{_UNIT}))?"
    rf"|(?:\b(?P<counted>{'|'.join(COUNTING_WORDS)}) |(?<![第同统])(?P<han_words>{HAN_WORDS}))"
    rf"(?P<counted_unit>{_UNIT})"
    r"|\b(?P<one>half an?|(?:a )?quarter of an?|three[ -]quarters of an?|an?) "
    r"(?P<period>minute|hour|(?:working |business )?day|week|fortnight|month|year)\b",
    re.IGNORECASE,
)
_COUNT = re.compile(rf"(?i)\b(?:{'|'.join(COUNTING_WORDS)})\b|(?P<han>{HAN_WORDS})")
_RANGE = re.compile(r" ?[-–—~〜至到] ?|から| (?:to|or|and|bis|oder|a|à|y|e|et|o|ou) ")
# In running text, a wide comma separates clauses and never groups digits.
_FULL_WIDTH = FULL_WIDTH | {ord("，"): ord("，")}
_LATEX_GROUPING = re.compile(r"\d{1,3}(?:(?:\{,\}|\\,|,\\!)\d{3})+(?:\.\d+)?")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d{1,9})\}\{([1-9]\d{0,8})\}")
_LATEX_DOLLARS = re.compile(r"(?<!\\)\$(?=\\[a-z]|\d[^$\n]{0,40}[\\{^][^$\n]{0,40}\$)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_RATE = re.compile(r"(?:\S*[\d%]\S*|once|twice|times)(?: [a-z]+)? $")
_AND_A_SHARE = re.compile(r" and (?:a half|a quarter|three[ -]quarters)\b(?![ -](?:of|day|hour|price))")
_IN_CODE = re.compile(r"[A-Z]-$")


@dataclass(frozen=True, slots=True)
class Quantity:
    start: int
    end: int
    value: float
    """In the base unit. A time is minutes after midnight; a date is YYYYMMDD, with 0 for a part left out."""
    unit: str
    """A base unit such as "s", "month", "g" or "%", a currency code, "date", "time", or "" for none."""
    written: float
    """The number as it was written: 48 in "48 hours"."""

    @property
    def is_money(self) -> bool:
        return self.unit in CURRENCIES

    def same_as(self, other: "Quantity") -> bool:
        """Equal in value. A number with no unit equals any quantity that is written with that number."""
        if "date" in (self.unit, other.unit) or "time" in (self.unit, other.unit):
            return self.unit == other.unit and (
                _same_date(self.value, other.value) if self.unit == "date" else self.value == other.value
            )
        if self.unit == other.unit:
            return isclose(self.value, other.value, rel_tol=1e-14, abs_tol=1e-9)
        if not self.unit or not other.unit or {self.unit, other.unit} in _WRITTEN_ALIKE:
            return isclose(self.written, other.written, rel_tol=1e-14)
        return False


# "$" and "¥" each stand for several currencies, and a pound is also a weight.
_WRITTEN_ALIKE = [
    {"GBP", "g"},
    {"JPY", "CNY"},
    *({"USD", other} for other in ("CAD", "AUD", "NZD", "SGD", "HKD", "MXN")),
]


def quantities(text: str) -> list[Quantity]:
    """Every quantity, in order. Digits inside a code such as AB-1234 are none."""
    text = _in_plain_spelling(text)
    found = [Quantity(start, end, value, "date", value) for start, end, value in dates(text)]
    found += [Quantity(start, end, value, "time", value) for start, end, value in times(text)]
    characters = list(text)
    for quantity in found:
        characters[quantity.start : quantity.end] = "\0" * (quantity.end - quantity.start)
    found += _with_shared_units(_joined(_numbers("".join(characters)), text), text)
    return sorted(found, key=lambda quantity: quantity.start)


def counts_in_words(text: str) -> list[Quantity]:
    """As in "cinco etapas" or "三件". `quantities` leaves them out, since many are other words too."""
    counts = (
        (match, COUNTING_WORDS.get(match[0].lower()) or value_of_han(match["han"] or ""))
        for match in _COUNT.finditer(text)
    )
    return [Quantity(*match.span(), count, "", count) for match, count in counts]


def _in_plain_spelling(text: str) -> str:
    """Without full-width digits and LaTeX. Every offset stays as it was."""
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    if "\\" not in text and "{,}" not in text:
        return text
    text = _LATEX_DOLLARS.sub(" ", text)
    text = _LATEX_GROUPING.sub(lambda number: re.sub(r"[^\d.]", "", number[0]).zfill(len(number[0])), text)
    text = _LATEX_FRACTION.sub(lambda one: f"{int(one[1]) / int(one[2]):.30f}"[: len(one[0])], text)
    return text.replace("\\%", " %")


def _numbers(text: str) -> Iterator[Quantity]:
    for match in _QUANTITY.finditer(text):
        before = text[max(0, match.start() - 24) : match.start()]
        if match["han"] or match["han_words"]:
            written = value_of_han(match["han"] or match["han_words"])
        elif match["counted"]:
            written = COUNTING_WORDS.get(match["counted"].lower(), 1)
        elif match["digits"]:
            if _IN_CODE.search(before):
                continue
            scale = (match["scale"] or match["short"] or "").casefold()
            written = value_of_digits(match["digits"]) * (SCALES | _SHORT_SCALES).get(scale, 1)
            if not scale and _groups_with_a_dot(match):
                written = round(written * 1000)
        elif match["words"]:
            written = value_of_words(match["words"]) if match["words"].isascii() else 1
            if written == 1 and not match["worded_unit"]:
                continue  # Mostly a pronoun: "the blue one".
        elif _RATE.search(before):
            continue  # "£5 a month" names no length of time.
        else:
            written = _share(match["one"])
        spellings = match.group("currency", "unit", "worded_unit", "counted_unit", "period")
        unit = UNITS.get(next(filter(None, spellings), "").lower(), Unit(""))
        if unit.name == "month" and written > 1000:
            unit = Unit("")  # 2026年 is a year, not a length of time.
        if (
            match["currency"]
            and (code := UNITS.get((match["unit"] or "").lower()))
            and code.name in CURRENCIES
        ):
            unit = code if code.size == 1 else unit
        end = match.end()
        if match["currency"] and match["unit"] and UNITS.get(match["unit"].lower()) != unit:
            end = max(map(match.end, ("digits", "han", "scale", "short")))
        yield Quantity(match.start(), end, written * unit.size, unit.name, written)


def _groups_with_a_dot(match: re.Match[str]) -> bool:
    """As in "1.250 €". Prices have two decimals, except those of fuel, which are written "$3.499"."""
    unit = UNITS.get((match["currency"] or match["unit"] or "").lower(), Unit(""))
    is_continental = unit.name in ("EUR", "BRL", "TRY") or not match["currency"]
    return unit.name in CURRENCIES and is_continental and bool(_THOUSANDS.fullmatch(match["digits"]))


def _share(words: str) -> float:
    words = words.lower()
    return 0.5 if "half" in words else 0.75 if "three" in words else 0.25 if "quarter" in words else 1


def _joined(numbers: Iterator[Quantity], text: str) -> list[Quantity]:
    """Makes one duration of "1 hour 15 minutes", and of "a year and a half"."""
    joined: list[Quantity] = []
    for number in numbers:
        if number.unit in ("s", "month") and number.written:
            size, last = number.value / number.written, joined[-1] if joined else None
            if share := _AND_A_SHARE.match(text, number.end):
                written = number.written + _share(share[0])
                number = Quantity(number.start, share.end(), written * size, number.unit, written)
            elif last and last.unit == number.unit and text[last.end : number.start] in (" ", " and "):
                larger = last.value / (last.written or 1)
                if number.value < larger:
                    value = joined.pop().value + number.value
                    number = Quantity(last.start, number.end, value, number.unit, value / larger)
        joined.append(number)
    return joined


def _with_shared_units(numbers: list[Quantity], text: str) -> list[Quantity]:
    """In "3 to 5 days" and "£10-20", both ends have the unit."""
    for place in range(len(numbers) - 1):
        low, high = numbers[place], numbers[place + 1]
        if low.written >= high.written or not _RANGE.fullmatch(text, low.end, high.start):
            continue
        if high.unit and not low.unit:
            numbers[place] = replace(low, unit=high.unit, value=low.written * high.value / high.written)
        elif low.is_money and not high.unit and " and " not in text[low.end : high.start]:
            numbers[place + 1] = replace(high, unit=low.unit)
    return numbers


def _same_date(one: float, other: float) -> bool:
    parts = [(int(date) // 10_000, int(date) // 100 % 100, int(date) % 100) for date in (one, other)]
    return all(mine == theirs or not mine or not theirs for mine, theirs in zip(*parts, strict=True))
