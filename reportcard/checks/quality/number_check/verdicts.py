"""Compares each number of an answer with the rows that it is about."""

import re
from itertools import chain
from typing import Literal, NamedTuple

from reportcard.checks.quality.number_check.exemptions import Exemptions
from reportcard.checks.quality.number_check.figures import Figure
from reportcard.checks.quality.number_check.matching import RowFinder
from reportcard.facts import Fact, FactTable
from reportcard.model import Reply
from reportcard.text.dates import MONTHS
from reportcard.text.terms import FUNCTION_STEMS, stem, stems

_CASE = re.compile(r"\b(\w+) (?:to|in|for|on) (?:the (?=[A-Z]))?([^\W\d_]{2,})|\b(?:buy|sell)\w* ([A-Z]\w+)")


class NumberVerdict(NamedTuple):
    outcome: Literal["match", "mismatch", "no_row"]
    figure: Figure
    fact: Fact
    """The row that applies; with no such row, another of the topic."""
    case: str | None = None
    """The word of the question that no row lists, when the figure is another case's value."""


def verdicts_on(reply: Reply, table: FactTable) -> list[NumberVerdict]:
    """One for each number on a topic of the table, in order."""
    finder = RowFinder(reply, table)
    exemptions = Exemptions(reply, finder)
    found = [_match(figure, finder, exemptions) for figure in finder.figures]
    matches = list(filter(None, found))
    return [
        verdict
        for match, figure in zip(found, finder.figures, strict=True)
        if (verdict := match or _fault(figure, finder, exemptions, matches))
    ]


def _match(figure: Figure, finder: RowFinder, exemptions: Exemptions) -> NumberVerdict | None:
    likely = finder.topics_of(figure)
    for topic in chain(likely, finder.topics_near(figure, likely)):
        # A bare 3 is not the row's £3, but a bare 3.95 is its £3.95.
        stated = [
            row
            for row in finder.table.by_topic[topic]
            if figure.states(row) and (figure.could_be(row) or figure.quantity.written % 1)
        ]
        rows = finder.rows_for(figure, topic) if stated else []
        for row in stated:
            if row in rows or (not rows and topic in likely):
                is_sure = rows or exemptions.was_looked_up(figure)
                case = None if is_sure else _unlisted_case(figure, finder, topic)
                return NumberVerdict("no_row" if case else "match", figure, row, case)
    return None


def _fault(
    figure: Figure, finder: RowFinder, exemptions: Exemptions, matches: list[NumberVerdict]
) -> NumberVerdict | None:
    topics = finder.topics_of(figure)
    if not topics or exemptions.is_customers_own(figure):
        return None
    # "It costs" may name another topic, but an answer's only number replies to the case asked about.
    if len(finder.figures) == 1:
        topics += finder.topics_asked_with_a_case(figure)
    topic = next((topic for topic in topics if finder.rows_for(figure, topic)), topics[0])
    rows, all_rows = finder.rows_for(figure, topic), finder.table.by_topic[topic]
    if not any(map(figure.states, all_rows)):
        for row in (*(rows or all_rows), *(match.fact for match in matches)):
            if figure.could_be(row) and exemptions.is_computed_from(figure, row):
                return NumberVerdict("match", figure, row)
    # Once the value is given, a further number is about something else, unless it opens a new case.
    given = [_is_given(row, matches) for row in rows or all_rows]
    is_settled = all(given) if rows else any(given) and not finder.names_topic(figure, topic)
    # With no row selected, a sum worked out from another fact is about that fact too.
    beside = [figure] if rows else [one for one in finder.figures if one.sentence == figure.sentence]
    if is_settled or any(exemptions.is_another_fact(one, topic, rows) for one in beside):
        return None
    return NumberVerdict("mismatch" if rows else "no_row", figure, (rows or all_rows)[0])


def _is_given(row: Fact, matches: list[NumberVerdict]) -> bool:
    """A range is given only with both its ends."""
    return sum(match.fact is row for match in matches) >= max(1, len(row.quantities[:2]))


def _unlisted_case(figure: Figure, finder: RowFinder, topic: str) -> str | None:
    """The case that a question names, as in "delivery to Toronto" and "the fee on bonds"."""
    topic_words = set().union(*finder.table.vocabulary.values())
    repeated = stems(finder.answer[slice(*figure.sentence)])
    # Where the cases are sizes or plans, "in Leeds" names a branch and not a case.
    by_name = any(word[:1].isupper() for row in finder.table.by_topic[topic] for word in row.scope_words)
    for before, word, traded in _CASE.findall(finder.turns[0]):
        word = word or traded
        is_date = word.lower() in MONTHS or word.endswith(("day", "days"))
        if is_date or stem(word) in FUNCTION_STEMS | topic_words:
            continue
        is_name = word.istitle() and (by_name or f"in {word}" not in finder.turns[0])
        if is_name or (not word.istitle() and stem(before) in topic_words and stem(word) in repeated):
            return str(word)
    return None
