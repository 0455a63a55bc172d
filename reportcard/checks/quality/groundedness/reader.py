"""Reads each sentence of an answer against the sources: code compares its values, the model its words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from reportcard.backends.claims import (
    CHAT_HEAD,
    LABELS,
    MULTILINGUAL,
    ClaimInput,
    Hint,
    LabelChances,
    classify_claims,
)
from reportcard.backends.heads import blended
from reportcard.checks.quality.groundedness.claims import Claim
from reportcard.checks.quality.groundedness.passages import Passage, as_premise, passages
from reportcard.checks.quality.groundedness.search import PassageIndex
from reportcard.checks.quality.groundedness.values import Value, compare_values
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.text.language import is_english, language_of
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.terms import FUNCTION_STEMS, terms

MOST_CLAIMS = 300

_LIKELY = 0.5
_PLAINLY_CHAT = 0.98
_SECOND_OPINION = 0.25
"""The weight of a second reading."""
_FIGURES_AT_HAND = 16
_ANY_YEAR = 2024
"""For dates that give none. It has a 29 February."""


@dataclass(frozen=True)
class Reading:
    claim: Claim
    values: list[Value]
    passages: list[Passage]
    """Those that the model read, the best first."""
    labels: LabelChances

    @property
    def support(self) -> float:
        """The chance that the sentence is supported, or needs no support."""
        # Asking does not make it so.
        only_asked = all(one.kind == "customer" and one.text.endswith(("?", "？")) for one in self.passages)
        if only_asked or any(value.is_ruled_out for value in self.values):
            trust = 0.02
        else:
            trust = 0.5 if any(value.hint == Hint.VALUE_NEW and value.kind for value in self.values) else 1
        return self.labels["chat"] + trust * self.labels["supported"]

    @property
    def is_doubtful(self) -> bool:
        return self.support < _LIKELY

    @property
    def is_chat(self) -> bool:
        return self.labels["chat"] > self.labels["supported"] and self.support >= _LIKELY

    @property
    def place(self) -> Passage | None:
        """The passage that the claim rests on, or comes closest to."""
        return self.passages[0] if self.passages else None


class AnswerReader:
    def __init__(self, reply: Reply, sources: Collection[str] | None = None) -> None:
        """With `sources`, a claim may rest only on those and on the user's words."""
        self.reply = reply
        allowed = [
            p for p in passages(reply) if sources is None or p.source in sources or p.kind == "customer"
        ]
        self.index = PassageIndex(allowed, reply.question or "")
        self._spoken = f"{(reply.answer or '')[:600]} {(reply.question or '')[:300]}"

    def read(self, some: Sequence[Claim], settings: Settings) -> list[Reading]:
        """Plain chat is settled at a glance, most claims by one reading, and doubtful ones by more."""
        values = dict(zip(some, self.values(some), strict=True))
        # An answer's only sentence, such as "Of course!", may be all that it claims.
        readings = _plain_chat([claim for claim in some if not values[claim] and len(some) > 1], settings)
        rest = [claim for claim in some if claim not in readings]
        rankings = dict(zip(rest, self.index.rankings(rest, settings), strict=True))

        def read_each(claims: list[Claim], widely: bool) -> list[Reading]:
            asked = [(one, values[one], self.index.choose(one, rankings[one], widely)) for one in claims]
            outputs = classify_claims([self.model_input(*one) for one in asked], settings)
            return [Reading(*one, output) for one, output in zip(asked, outputs, strict=True)]

        readings.update(zip(rest, read_each(rest, widely=False), strict=True))
        for wide in read_each([claim for claim in rest if readings[claim].is_doubtful], widely=True):
            readings[wide.claim] = self._weighed(readings[wide.claim], wide, settings)
        return [readings[claim] for claim in some]

    def _weighed(self, narrow: Reading, wide: Reading, settings: Settings) -> Reading:
        """The kinder reading counts most, as the other may lack the evidence or be misled by more text."""
        worse, better = sorted((wide, narrow), key=lambda reading: reading.support)
        labels = blended(better.labels, worse.labels, _SECOND_OPINION)
        shown = self.model_input(narrow.claim, narrow.values, narrow.passages)
        # The two models seldom make the same mistake.
        if shown.in_english and replace(better, labels=labels).is_doubtful:
            labels = blended(labels, MULTILINGUAL.classify([shown], settings)[0], _SECOND_OPINION)
        return replace(better, labels=labels)

    def values(self, some: Sequence[Claim]) -> list[list[Value]]:
        """Those of each claim. A figure that the answer has rightly given can be worked with elsewhere."""
        found: list[list[Value]] = []
        for claim in some:
            found.append(self._compared(claim, _right_figures(found[::-1])))
        # Answers often give the total first, and then its parts.
        for place, claim in reversed(list(enumerate(some))):
            if any(value.hint == Hint.VALUE_NEW for value in found[place]) and (
                later := _right_figures(found[place + 1 :])
            ):
                found[place] = min(found[place], self._compared(claim, later), key=_new_count)
        return found

    def _compared(self, claim: Claim, said: list[Quantity]) -> list[Value]:
        moment = self.reply.timestamp
        year = moment.year if moment else _ANY_YEAR
        return compare_values(claim.text, self.index.nearest(claim), [*said, *self._given_figures], year)

    @cached_property
    def _given_figures(self) -> list[Quantity]:
        """Those of the question, and today's date."""
        today = quantities(f"{self.reply.timestamp:%Y-%m-%d}") if self.reply.timestamp else []
        return [*quantities((self.reply.question or "")[-2_000:]), *today]

    def model_input(self, claim: Claim, values: list[Value], chosen: list[Passage]) -> ClaimInput:
        """Values are spelt as the source spells them, since a model takes 3pm to contradict 15:00."""
        text, done, hints = "", 0, []
        for value in values:
            text += claim.text[done : value.start]
            written = value.spelling or claim.text[value.start : value.end]
            hints.append((len(text), len(text) + len(written), value.hint))
            text, done = text + written, value.end
        text += claim.text[done:]
        premise = as_premise(self.index.in_order(chosen))
        if computed := [text[start:end] for start, end, hint in hints if hint == Hint.VALUE_COMPUTED]:
            premise += f" That makes {', '.join(computed)}."
        in_english = is_english(self._spoken) and is_english(premise)
        return ClaimInput(premise, text, (*self._word_hints(text, chosen), *hints), in_english)

    def _word_hints(self, text: str, chosen: list[Passage]) -> Iterator[tuple[int, int, Hint]]:
        for stem, start, end in terms(text):
            if any(stem in passage.stems for passage in chosen if not passage.is_said):
                yield start, end, Hint.WORD_FOUND
            elif self._shares_a_language and stem not in self.index.holders and stem not in FUNCTION_STEMS:
                yield start, end, Hint.WORD_NEW

    @cached_property
    def _shares_a_language(self) -> bool:
        """Only then does it mean anything that no source holds a word."""
        given = " ".join(
            passage.text for passage in self.index.passages[:24] if passage.kind in ("context", "tool")
        )
        return not given or (language_of(given) or "en") == (language_of(self._spoken) or "en")


def _plain_chat(some: Sequence[Claim], settings: Settings) -> dict[Claim, Reading]:
    outputs = CHAT_HEAD.classify([claim.text for claim in some], settings)
    return {
        claim: Reading(claim, [], [], dict.fromkeys(LABELS, 0.0) | {"chat": output["chat"]})
        for claim, output in zip(some, outputs, strict=True)
        if output["chat"] >= _PLAINLY_CHAT
    }


def _right_figures(nearest_first: Sequence[list[Value]]) -> list[Quantity]:
    values = (value for some in nearest_first for value in some if value.hint != Hint.VALUE_NEW)
    return list(islice((value.quantity for value in values if value.quantity), _FIGURES_AT_HAND))


def _new_count(values: list[Value]) -> int:
    return sum(value.hint == Hint.VALUE_NEW for value in values)
