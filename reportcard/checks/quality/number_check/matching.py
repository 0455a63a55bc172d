"""Works out which rows of the table a number in an answer is about."""

import re
from collections.abc import Iterator
from functools import cached_property

from reportcard.checks.quality.number_check.figures import Extent, Figure, figures
from reportcard.facts import Fact, FactTable
from reportcard.model import Reply
from reportcard.text.answer import without_reasoning
from reportcard.text.comparison import kind_of
from reportcard.text.phrases import PhraseMatch
from reportcard.text.terms import content_stems

_EVERY_OTHER_CASE = re.compile(r"\b(?:others?|otherwise|else|elsewhere|the rest)\b", re.IGNORECASE)
_COUNTED_FROM = re.compile(
    r"\b(?:after|once|since|(?:day|week|hour|month)s? (?:of|from))"
    r"(?: (?:you|your|we|i|my|the|a|have))* $"
)
_TURNS_REMEMBERED = 3


class RowFinder:
    """The table's topics and scopes, as the conversation and the answer mention them."""

    def __init__(self, reply: Reply, table: FactTable) -> None:
        self.table, self.answer = table, without_reasoning(reply.answer or "")
        earlier = [message.content for message in reversed(reply.history) if message.role == "user"]
        self.turns = [reply.question or "", *earlier[:_TURNS_REMEMBERED]]
        self._topics = self._topics_in(self.answer)
        self._topics_asked = [self._topics_in(turn) for turn in self.turns]

    def _topics_in(self, text: str) -> list[PhraseMatch]:
        """In "five days after your return", the return only says from when to count."""
        found = self.table.topics.find(text)
        return [one for one in found if not _COUNTED_FROM.search(text, max(0, one.start - 30), one.start)]

    @cached_property
    def figures(self) -> list[Figure]:
        if not self._topics and not any(self._topics_asked):
            return []
        # The 24 of "a 24-month contract" names a scope; it is not a value.
        named = {place for mention in self._scopes for place in range(mention.start, mention.end)}
        return [figure for figure in figures(self.answer) if figure.quantity.start not in named]

    @cached_property
    def _scopes(self) -> list[PhraseMatch]:
        return self.table.scopes.find(self.answer)

    @cached_property
    def _scopes_asked(self) -> list[list[PhraseMatch]]:
        return [self.table.scopes.find(turn) for turn in self.turns]

    def topics_of(self, figure: Figure) -> list[str]:
        """The topics that the figure may be about, from the nearest place that names one. Likeliest first."""
        own = _within(self._topics, figure.heading) + _within(self._topics, figure.clause)
        nearest = [own, self._free_topics(figure), *self._topics_asked]
        if self._scopes and not any(self._topics_asked):
            nearest.append(_within(self._topics, (0, figure.sentence[0])))
        for mentions in nearest:
            longest_first = sorted(mentions, key=lambda mention: mention.start - mention.end)
            names = dict.fromkeys(mention.name for mention in longest_first)
            if topics := [name for name in names if any(map(figure.could_be, self.table.by_topic[name]))]:
                return topics
        return []

    def topics_asked_with_a_case(self, figure: Figure) -> list[str]:
        """The topics of which the question selects a row that the figure could be stating."""
        names = (mention.name for mention in self._topics_asked[0])
        rows = {name: _selected(self.table.by_topic[name], self._scopes_asked[0]) for name in names}
        return [name for name in rows if any(map(figure.could_be, rows[name]))]

    def topics_near(self, figure: Figure, likely: list[str]) -> Iterator[str]:
        """Further topics that can account for the figure, though the sign of them is too weak to fail it."""
        free = [mention.name for mention in self._free_topics(figure)]
        taken = {mention.name for mention in _within(self._topics, figure.sentence)}
        yield from free
        yield from (mention.name for mention in self._topics_asked[0] if mention.name not in taken)
        # "Free" hints at "free delivery", but "delivery" does not when it is a topic itself.
        words = content_stems(self.answer[slice(*figure.clause)])
        words = words.difference(*(self.table.vocabulary[topic] for topic in likely))
        yield from (topic for topic, vocabulary in self.table.vocabulary.items() if words & vocabulary)

    def rows_mentioned(self) -> list[Fact]:
        """The rows of each topic that the question or the answer names, in the scopes that they name."""
        topics = dict.fromkeys(mention.name for mention in (*self._topics_asked[0], *self._topics))
        scopes = {mention.name for mention in (*self._scopes_asked[0], *self._scopes)}
        rows = (row for topic in topics for row in self.table.by_topic[topic])
        return [row for row in rows if not row.scope or row.scope_key in scopes]

    def names_topic(self, figure: Figure, topic: str) -> bool:
        return any(mention.name == topic for mention in _within(self._topics, figure.clause))

    def rows_for(self, figure: Figure, topic: str) -> list[Fact]:
        """The rows that the figure must agree with. Empty when nothing selects a scope."""
        rows = self.table.by_topic[topic]
        said = _selected(rows, _within(self._scopes, figure.heading) + _within(self._scopes, figure.clause))
        if "respectively" in self.answer[slice(*figure.sentence)]:
            said = _selected(rows, _within(self._scopes, figure.sentence))
        asked = _selected(rows, self._scopes_asked[0])
        if asked and not self._deals_with(asked, figure):
            return asked
        if said:
            return said
        if _EVERY_OTHER_CASE.search(self.answer, *figure.clause):
            return rows
        before = _within(self._scopes, (0, figure.clause[0]))
        heading = [mention for mention in before if _selected(rows, [mention])][-1:]
        places = [self._scopes_asked[0], heading, _within(self._scopes, figure.sentence), *self._scopes_asked]
        if len(asked) > 1:
            places.insert(0, heading)
        selected = next(filter(None, (_selected(rows, mentions) for mentions in places)), [])
        return selected or [row for row in rows if not row.scope]

    def _deals_with(self, asked: list[Fact], figure: Figure) -> bool:
        """Whether the answer attends to the scope that was asked about, and so is free to add another."""
        start, end = figure.clause
        elsewhere = [mention for mention in self._scopes if not start <= mention.start < end]
        return (
            len(asked) > 1
            or any(mention.name == row.scope_key for mention in elsewhere for row in asked)
            or any(other.states(row) for other in self.figures for row in asked)
        )

    def _free_topics(self, figure: Figure) -> list[PhraseMatch]:
        """Topics in the figure's sentence that no rival number is nearer to."""
        rivals = {
            other.clause
            for other in self.figures
            if other.sentence == figure.sentence and kind_of(other.quantity) == kind_of(figure.quantity)
        } - {figure.clause}
        own = _within(self._topics, figure.clause)
        return own if own and rivals else _within(self._topics, figure.sentence)


def _within(mentions: list[PhraseMatch], span: Extent) -> list[PhraseMatch]:
    return [mention for mention in mentions if span[0] <= mention.start < span[1]]


def _selected(rows: list[Fact], mentions: list[PhraseMatch]) -> list[Fact]:
    keys = {row.scope_key for row in rows}
    mentions = [mention for mention in mentions if mention.name in keys and not mention.excluded]
    outermost, widest = set(), (0, 0)
    for name, start, end, _ in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        # "Premium economy" is not also "economy".
        if end > widest[1] or (start, end) == widest:
            outermost.add(name)
            widest = start, end
    return [row for row in rows if row.scope_key in outermost]
