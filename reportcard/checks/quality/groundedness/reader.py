"""Reads each sentence of an answer against the sources: code compares its values, the model its words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from reportcard.backends.claims import CHAT_HEAD, LABELS, MULTILINGUAL, ClaimInput, Hint, classify_claims
from reportcard.backends.heads import Chances, blended
from reportcard.checks.quality.groundedness.claims import Claim
from reportcard.checks.quality.groundedness.passages import Passage, as_premise, passages
from reportcard.checks.quality.groundedness.search import PassageIndex, Ranking, rankings
from reportcard.checks.quality.groundedness.values import Value, compare_values
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.text.language import is_english, language_of
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.terms import FUNCTION_STEMS, terms

MOST_CLAIMS = 300

_LIKELY = 0.5
_PLAINLY_CHAT = 0.95
_ADVICE = 0.3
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
    labels: Chances

    @property
    def support(self) -> float:
        """The chance that the sentence is supported, or needs no support."""
        # Asking does not make it so.
        only_asked = all(one.kind == "customer" and one.text.endswith(("?", "？")) for one in self.passages)
        if only_asked or any(value.is_ruled_out for value in self.values):
            trust = 0.02
        else:
            trust = 0.5 if any(value.is_unproved for value in self.values) else 1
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

    def blended_with(self, second: Chances) -> "Reading":
        return replace(self, labels=blended(self.labels, second, _SECOND_OPINION))

    def allowing_for_advice(self, as_chat: float) -> "Reading":
        """No source gives a tip from common knowledge either. Its wording alone can spare it a fail."""
        labels, moved = self.labels, _ADVICE * as_chat * self.labels["unsupported"]
        shifted = labels | {"chat": labels["chat"] + moved, "unsupported": labels["unsupported"] - moved}
        return replace(self, labels=shifted)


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
        return read_answers([(self, some)], settings)[0]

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


class _Task(NamedTuple):
    reader: AnswerReader
    claim: Claim
    values: list[Value]
    ranking: Ranking


def read_answers(
    answers: Sequence[tuple[AnswerReader, Sequence[Claim]]], settings: Settings
) -> list[list[Reading]]:
    """Plain chat is settled at a glance, most claims by one reading, and doubtful ones by more.

    Each step takes all the answers, since the models are quicker on large batches.
    """
    values = {
        (reader, claim): own
        for reader, some in answers
        for claim, own in zip(some, reader.values(some), strict=True)
    }
    # An answer's only sentence, such as "Of course!", may be all that it claims.
    worded = [(reader, one) for reader, some in answers for one in some if len(some) > 1]
    worded = [key for key in worded if not values[key]]
    outputs = CHAT_HEAD.classify([claim.text for _, claim in worded], settings)
    as_chat = {key: output["chat"] for key, output in zip(worded, outputs, strict=True)}
    readings = {
        key: Reading(key[1], [], [], dict.fromkeys(LABELS, 0.0) | {"chat": chance})
        for key, chance in as_chat.items()
        if chance >= _PLAINLY_CHAT
    }
    rest = [key for key in values if key not in readings]
    ranked = zip(rest, rankings([(reader.index, claim) for reader, claim in rest], settings), strict=True)
    tasks = [_Task(*key, values[key], ranking) for key, ranking in ranked]
    for key, reading in zip(rest, _read_against_sources(tasks, settings), strict=True):
        readings[key] = reading.allowing_for_advice(as_chat.get(key, 0.0))
    return [[readings[reader, claim] for claim in some] for reader, some in answers]


def _read_against_sources(tasks: list[_Task], settings: Settings) -> list[Reading]:
    readings, shown = _read_once(tasks, settings, widely=False)
    doubtful = [place for place, reading in enumerate(readings) if reading.is_doubtful]
    wider, _ = _read_once([tasks[place] for place in doubtful], settings, widely=True)
    for place, wide in zip(doubtful, wider, strict=True):
        # The kinder reading counts most, as the other may lack the evidence or be misled by more text.
        worse, better = sorted((wide, readings[place]), key=lambda reading: reading.support)
        readings[place] = better.blended_with(worse.labels)
    # The two models seldom make the same mistake.
    doubtful = [place for place in doubtful if shown[place].in_english and readings[place].is_doubtful]
    opinions = MULTILINGUAL.classify([shown[place] for place in doubtful], settings)
    for place, opinion in zip(doubtful, opinions, strict=True):
        readings[place] = readings[place].blended_with(opinion)
    return readings


def _read_once(
    tasks: list[_Task], settings: Settings, widely: bool
) -> tuple[list[Reading], list[ClaimInput]]:
    chosen = [
        (one.claim, one.values, one.reader.index.choose(one.claim, one.ranking, widely)) for one in tasks
    ]
    shown = [task.reader.model_input(*one) for task, one in zip(tasks, chosen, strict=True)]
    outputs = classify_claims(shown, settings)
    return [Reading(*one, output) for one, output in zip(chosen, outputs, strict=True)], shown


def _right_figures(nearest_first: Sequence[list[Value]]) -> list[Quantity]:
    values = (value for some in nearest_first for value in some if value.hint != Hint.VALUE_NEW)
    values = (value for value in values if not value.is_supposed)
    return list(islice((value.quantity for value in values if value.quantity), _FIGURES_AT_HAND))


def _new_count(values: list[Value]) -> int:
    return sum(value.hint == Hint.VALUE_NEW for value in values)
