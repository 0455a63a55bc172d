"""Why a number can differ from the table and still be right: it is the customer's, a sum, or another fact."""

import re
from functools import cached_property, lru_cache
from itertools import product
from math import isclose

from reportcard.checks.quality.number_check.figures import Figure
from reportcard.checks.quality.number_check.matching import RowFinder
from reportcard.facts import Fact
from reportcard.model import Reply
from reportcard.text.arithmetic import results_of
from reportcard.text.comparison import roughly_same
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.sentences import sentences
from reportcard.text.terms import content_stems

_AGREES = re.compile(r"\W*(?:yes|yep|correct|exactly|that['’]s (?:right|correct)|you['’]re right)\b", re.I)
_ASSERTS = re.compile(r"(?:\b(?:is|are|costs?|charge|of|have|get|takes?)|['’]s)(?: indeed| still)? \W{0,2}$")
_BOTH = re.compile(
    r"\b(?:both|pair|couple|twice|each way|there and back|my \w+ and (?:me|i))\b", re.IGNORECASE
)
_SHARES = {"half": 1 / 2, "double": 2, "month": 1 / 12}
_MOST_OPERANDS = 30
_MOST_ITEMS = 4
_UNIT_STEMS = content_stems("cost price fee hour day night week month year per")


class Exemptions:
    def __init__(self, reply: Reply, finder: RowFinder) -> None:
        self._reply, self._finder = reply, finder

    @cached_property
    def _customers_numbers(self) -> list[Quantity]:
        return quantities("\n".join(self._finder.turns))

    @cached_property
    def _tool_numbers(self) -> list[Quantity]:
        return quantities("\n".join(call.result or "" for call in self._reply.tool_calls))

    @cached_property
    def _source_sentences(self) -> list[tuple[set[str], list[Quantity]]]:
        texts = [self._reply.system or "", *(context.text for context in self._reply.contexts or ())]
        return [sentence for text in texts for sentence in _numbered_sentences(text)]

    def was_looked_up(self, figure: Figure) -> bool:
        return any(roughly_same(figure.quantity, number) for number in self._tool_numbers)

    def is_customers_own(self, figure: Figure) -> bool:
        """An amount from the customer or their records, unless the answer confirms it as the rule."""
        answer, start = self._finder.answer, figure.quantity.start
        if self.was_looked_up(figure) or self._is_their_amount_adjusted(figure):
            return True
        confirms = _AGREES.match(answer) and _ASSERTS.search(answer, max(0, start - 20), start)
        return not confirms and any(
            roughly_same(figure.quantity, number) for number in self._customers_numbers
        )

    def _is_their_amount_adjusted(self, figure: Figure) -> bool:
        """The customer's amount, with a percentage from the answer taken off or added."""
        rates = [other.quantity for other in self._finder.figures if other.quantity.unit == "%"]
        return any(
            isclose(figure.quantity.value, result, abs_tol=0.005)
            for amount in self._customers_numbers[:_MOST_OPERANDS]
            if amount.is_money
            for rate in rates[:_MOST_OPERANDS]
            for result in results_of(amount, rate)
        )

    def is_computed_from(self, figure: Figure, fact: Fact) -> bool:
        """Three items at the row's price, a bill with the fee added, or what is left of a limit."""
        others = [other.quantity for other in self._finder.figures if other is not figure]
        others += [value for row in self._finder.rows_mentioned() if row != fact for value in row.quantities]
        if _BOTH.search(f"{self._finder.turns[0]} {self._finder.answer}"):
            others += quantities("2")
        operands = [*self._customers_numbers, *others, *self._tool_numbers][:_MOST_OPERANDS]
        values = fact.quantities[:1]
        results = [result for value in values for one in operands for result in results_of(value, one)]
        if figure.quantity.is_money:
            sentence = self._finder.answer[slice(*figure.sentence)].lower()
            shares = [share for word, share in _SHARES.items() if word in sentence]
            results += [*(value.value * share for value in values for share in shares), *self._totals]
        return any(isclose(figure.quantity.value, result, abs_tol=0.005) for result in results)

    @cached_property
    def _totals(self) -> list[float]:
        """Each bill for two or more of the things mentioned, in the numbers that the customer named."""
        rows = self._finder.rows_mentioned()
        prices = [value.value for row in rows for value in row.quantities[:1] if value.is_money][:_MOST_ITEMS]
        named = [number.value for number in self._customers_numbers if not number.unit][:2]
        return [
            sum(count * price for count, price in zip(counts, prices, strict=True))
            for counts in product({0, 1, *named}, repeat=len(prices))
            if sum(map(bool, counts)) > 1
        ]

    def is_another_fact(self, figure: Figure, topic: str, rows: list[Fact]) -> bool:
        """Whether a source gives the number for something that the table does not cover.

        A source that gives it for the row's own subject is out of date, and excuses nothing.
        """
        holding = self._sentences_with([figure.quantity])
        if not holding or any(map(figure.states, self._finder.table.by_topic[topic])):
            return False
        words = content_stems(self._finder.answer[slice(*figure.clause)].replace(figure.text, " "))
        if not rows:
            words |= content_stems(self._finder.turns[0])
            return any(len(words & sentence - _UNIT_STEMS) >= 2 for sentence in holding)
        if agreeing := self._sentences_with([value for row in rows for value in row.quantities]):
            words |= content_stems(self._finder.turns[0])
            lead = max(len(words & one) for one in holding) - max(len(words & one) for one in agreeing)
            return lead > 0 if self._finder.names_topic(figure, topic) else lead >= 0
        scope = content_stems(" ".join(word for row in rows for word in row.scope_words))
        subject = scope or self._finder.table.vocabulary[topic]
        return not any(subject & sentence for sentence in holding)

    def _sentences_with(self, wanted: list[Quantity]) -> list[set[str]]:
        return [
            words
            for words, numbers in self._source_sentences
            if any(one.unit == other.unit and one.same_as(other) for one in numbers for other in wanted)
        ]


@lru_cache(maxsize=1024)
def _numbered_sentences(text: str) -> list[tuple[set[str], list[Quantity]]]:
    found = ((sentence.text, quantities(sentence.text)) for sentence in sentences(text))
    return [(content_stems(sentence), numbers) for sentence, numbers in found if numbers]
