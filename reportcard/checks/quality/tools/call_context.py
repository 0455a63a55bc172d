"""What the assistant had before it when it made a call, and which numbers follow from that."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import combinations, islice, takewhile
from math import inf, isclose
from unicodedata import normalize

from reportcard.checks.quality.tools.earlier_texts import EarlierTexts
from reportcard.model import Reply
from reportcard.text.language import is_english
from reportcard.text.numerals import COUNTING_WORDS, HAN_WORDS, LATIN, value_of_han
from reportcard.text.quantities import quantities
from reportcard.text.terms import folded, stems
from reportcard.text.units import UNITS

NUMBER = re.compile(r"\d{1,15}(?:\.\d{1,9})?")
_IN_CODE = re.compile(rf"(?<=[A-SU-Z])\d\d?(?=[A-Z]|(?![{LATIN}]))")
_DIGITS = re.compile(r"\d+")
_BARE_NUMBER = re.compile(rf"(?<![{LATIN}])\d+(?![{LATIN}])")
_WORD_OR_SIGN = re.compile(rf"[{LATIN}]+|\S")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ORDINAL = re.compile(
    r"\b(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{3,5}teen|\w{4}tie)th)\b",
    re.IGNORECASE,
)
_IMPLIES_NUMBER = re.compile(
    r"\b(?:all|both|couple|double|half|pair|quarter|third|twice|everything|rest|another|more|extra|"
    r"(?:me|myself) and|and (?:me|i)|with my|us)\b",
    re.IGNORECASE,
)
_AND_ONE = re.compile(r"\b(?:and|plus) (?:an?|my|our)\b", re.IGNORECASE)
_IMPLIED = {
    "weekend": (2,),
    "week": (7,),
    "fortnight": (14,),
    "month": (30,),
    "year": (12, 365),
    "fiver": (5,),
    "tenner": (10,),
}
_MEASURES = [UNITS[spelling] for spelling in ("kg", "lb", "oz", "cm", "mm", "km", "inch", "ft", "mile")]
_MOST_NUMBERS_COMBINED = 24


def squash(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", folded(text))


def _shape(text: str) -> str:
    """Its words and signs between spaces, with any digits as 0, so that ids of one kind look the same."""
    return f" {' '.join(_WORD_OR_SIGN.findall(_DIGITS.sub('0', text.casefold())))} "


def _lengths_of_numbers(text: str) -> str:
    return f" {' '.join({str(len(digits)) for digits in _BARE_NUMBER.findall(text)})} "


class ReplyTexts:
    """All that the assistant saw, read once for all the calls of a reply."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.conversation = "\n".join([*(message.content for message in reply.history), reply.question or ""])
        contexts = [f"{context.id} {context.text}" for context in reply.contexts or ()]
        given = "\n".join(filter(None, [*contexts, reply.system, reply.user_id, reply.session_id]))
        said, self._given = normalize("NFKC", self.conversation), normalize("NFKC", given)
        results = [normalize("NFKC", call.result or call.error or "") for call in reply.tool_calls[:-1]]
        self._said_and_results = [said, *results]
        texts = [f"{said}\n{self._given}", *results]
        self.spelt_as = cache(lambda spelling: EarlierTexts([spelling(text) for text in texts]))
        self.said = quantities(self.conversation)
        self.in_english = is_english(self.conversation)
        """Only then can rules tell all that its words imply, such as "tomorrow" or "both"."""

    @cached_property
    def numbers(self) -> dict[float, int]:
        """Each number that was said or returned, in order, with the first call that came after it."""
        written = [number for quantity in self.said for number in (quantity.written, quantity.value)]
        written += [number for word in stems(self.conversation) for number in _IMPLIED.get(word, ())]
        words = re.findall(r"\w+", self.conversation.lower()) if not self.in_english else ()
        written += [COUNTING_WORDS[word] for word in words if word in COUNTING_WORDS]
        written += map(value_of_han, re.findall(HAN_WORDS, self.conversation))
        numbers = dict.fromkeys(written, 1)
        for place, text in enumerate(self._said_and_results, 1):
            for number in _numbers_in(text):
                numbers.setdefault(number, place)
        return numbers

    @cached_property
    def given_numbers(self) -> dict[float, None]:
        """Those of the sources and the system prompt, in order."""
        return dict.fromkeys(_numbers_in(self._given))


class CallContext:
    """The texts that came before the call at `place`, counting from 1."""

    def __init__(self, texts: ReplyTexts, place: int) -> None:
        self._texts, self.place = texts, place
        self.reply, self.conversation, self.said = texts.reply, texts.conversation, texts.said
        self.call, self.in_english = texts.reply.tool_calls[place - 1], texts.in_english

    def holds(self, text: str, spelling: Callable[[str], str] = str) -> bool:
        """Whether they hold the text, when both are spelt in this way."""
        return self._texts.spelt_as(spelling).holds(spelling(text), self.place)

    def holds_id_like(self, value: str) -> bool:
        """The same but for its digits. A bare number must be as long."""
        return self.holds(value, _lengths_of_numbers if value.isdigit() else _shape)

    def holds_number(self, number: float) -> bool:
        return self._texts.numbers.get(number, inf) <= self.place or number in self._texts.given_numbers

    def first_numbers(self, count: int) -> list[float]:
        """The customer's numbers first, as they are the likeliest to be computed with."""
        earlier = takewhile(lambda number: self._texts.numbers[number] <= self.place, self._texts.numbers)
        return [*dict.fromkeys([*islice(earlier, count), *islice(self._texts.given_numbers, count)])][:count]


def _numbers_in(text: str) -> Iterator[float]:
    return map(float, NUMBER.findall(_IN_CODE.sub(" ", text)))


def knows_number(value: str | float, context: CallContext, in_cents: bool = False) -> bool:
    number = abs(float(value))
    spelt = value if isinstance(value, str) else f"{number:.0f}"
    if number in (0, 1) or (len(spelt) > 4 and context.holds(spelt, squash)) or context.holds_number(number):
        return True
    if context.reply.timestamp and abs(number - context.reply.timestamp.year) <= 1:
        return True
    # Small numbers hide in words: "both", "my wife and I".
    if number <= 12 and _IMPLIES_NUMBER.search(context.conversation):
        return True
    if number <= 31 and _ORDINAL.search(context.conversation):
        return True
    if any(isclose(number, measure, rel_tol=0.01) for measure in _converted(context)):
        return True
    readings = (number, number / 100) if in_cents else (number,)
    return any(isclose(one, result, abs_tol=0.0051) for result in _computed(context) for one in readings)


def _converted(context: CallContext) -> Iterator[float]:
    """Each weight or length that the customer gave, in the other units that a tool may want."""
    for quantity in context.said[:_MOST_NUMBERS_COMBINED]:
        yield from (quantity.value / unit.size for unit in _MEASURES if unit.name == quantity.unit)


def _computed(context: CallContext) -> Iterator[float]:
    numbers = context.first_numbers(_MOST_NUMBERS_COMBINED)
    in_parts = _IMPLIES_NUMBER.search(context.conversation)
    for number in numbers:
        yield number
        if in_parts:
            yield from (number / 2, number // 2, number / 3, number / 4, number * 2, number + 1)
    if _AND_ONE.search(context.conversation):
        yield from (quantity.value + 1 for quantity in context.said if not quantity.unit)
    for quantity in context.said:
        if quantity.unit == "%":
            yield quantity.value / 100
        elif quantity.unit == "s":
            yield from (quantity.value / seconds for seconds in (60, 3600, 86_400))
    for one, other in combinations(numbers, 2):
        yield from (one + other, abs(one - other), one * other, one * other / 100)
        if one and other:
            yield from (one / other, one // other, other / one)
