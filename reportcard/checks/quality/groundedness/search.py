"""Chooses the few passages that the model reads a claim against: by words, values and meaning."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import chain
from math import log

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.inference import embed
from reportcard.checks.quality.groundedness.claims import Claim
from reportcard.checks.quality.groundedness.passages import Passage, size_of
from reportcard.config import Settings
from reportcard.text.terms import content_stems

Ranking = dict[Passage, float]

_SHORT_LIST = 12
_LONG_LIST = 120
_COMMON = 500
"""A word that more passages than this hold does not help to choose between them."""
_BIAS = {"context": 0.0, "tool": 0.12, "system": -0.08, "customer": -0.3, "assistant": -0.25}
_QUESTION_BYTES = 260
_FEW_WORDS = 4


class PassageIndex:
    """The passages that a claim may rest on."""

    def __init__(self, passages: Sequence[Passage], question: str) -> None:
        self.passages, self.question = passages, question[-400:]
        self.holders: dict[str, list[Passage]] = defaultdict(list)
        for passage in passages:
            for stem in passage.stems:
                self.holders[stem].append(passage)
        self._order = {passage: place for place, passage in enumerate(passages)}
        self.asked: list[Passage] = []
        """The end of the user's message."""
        for passage in (passage for passage in reversed(passages) if passage.source == "question"):
            if self.asked and sum(one.size for one in self.asked) + passage.size > _QUESTION_BYTES:
                break
            self.asked.append(passage)

    def nearest(self, claim: Claim) -> list[Passage]:
        """All passages, those first that share most words with the claim."""
        shared = self._shared(claim)
        return sorted(self.passages, key=lambda passage: -shared[passage])

    def choose(self, claim: Claim, ranking: Ranking, widely: bool) -> list[Passage]:
        """The best first, then those that are nearly as good or hold words that are still missing.

        Only a wide search takes in earlier answers, since they are no source.
        """
        left = {one: rank for one, rank in ranking.items() if one not in self.asked}
        left = {one: rank for one, rank in left.items() if widely or one.kind != "assistant"}
        weights, best = self._weights(claim.text), max(left.values(), default=0)
        few_words = len(weights) < _FEW_WORDS
        room, slack = 120 + 1.2 * size_of(claim.text), 0.22
        if widely:
            room, slack = room + 380, 0.7
        chosen: list[Passage] = []
        while left and room > 0:
            gains = {
                one: rank + sum(weights.get(stem, 0) for stem in one.stems) * bool(chosen)
                for one, rank in left.items()
            }
            one = max(gains, key=gains.__getitem__)
            if gains[one] < best - slack:
                break
            chosen.append(one)
            room -= one.size
            del left[one]
            weights = {stem: weight for stem, weight in weights.items() if stem not in one.stems}
            # A sentence often takes its subject from the one before, and its exceptions from the next.
            for other in left if len(chosen) == 1 else ():
                left[other] += 0.12 * (
                    other.source == one.source and abs(self._order[other] - self._order[one]) == 1
                )
        # A record shares few words with a sentence in another language, and so ranks too low.
        if widely and not any(one.kind == "tool" for one in chosen):
            chosen += nlargest(1, (one for one in left if one.kind == "tool"), key=left.__getitem__)
        needs_question = (
            widely or few_words or any(stem in one.stems for one in self.asked for stem in weights)
        )
        return [*chosen, *self.asked] if needs_question or not chosen else chosen

    def in_order(self, passages: Sequence[Passage]) -> list[Passage]:
        """The conversation first, so that the sources stand next to the claim."""
        return sorted(set(passages), key=lambda passage: (not passage.is_said, self._order[passage]))

    def shortlist(self, claim: Claim) -> Ranking:
        """By words alone. Long for a claim in other words, or in another language, than its source."""
        shared = self._shared(claim)
        is_paraphrase = max((share for one, share in shared.items() if not one.is_said), default=0) < 0.45
        length = _LONG_LIST if is_paraphrase else _SHORT_LIST
        best = nlargest(length, self.passages, key=lambda one: shared[one] + _BIAS[one.kind] / 2)
        return {one: 0.7 * shared[one] + _BIAS[one.kind] for one in best}

    def _shared(self, claim: Claim) -> Mapping[Passage, float]:
        """For each passage, about the share of the claim's words that it holds."""
        shared: dict[Passage, float] = defaultdict(float)
        for text, share in ((claim.text, 1.0), (claim.lead_in, 0.35), (self.question, 0.1)):
            for stem, weight in self._weights(text).items():
                for passage in self.holders.get(stem, [])[:_COMMON]:
                    shared[passage] += share * weight
        return shared

    def _weights(self, text: str) -> dict[str, float]:
        """They add up to 1. Rare words weigh more, and numbers most, since they survive translation."""
        weights = {
            stem: log(2 + len(self.passages) / (len(self.holders.get(stem, ())) or 1))
            * (2 if stem.isdigit() else 1)
            for stem in sorted(content_stems(text))
        }
        total = sum(weights.values())
        return {stem: weight / total for stem, weight in weights.items()}


def rankings(searches: Sequence[tuple[PassageIndex, Claim]], settings: Settings) -> list[Ranking]:
    """For each claim, how well the likeliest passages of its index bear on it."""
    lists = [index.shortlist(claim) for index, claim in searches]
    wanted = (
        (index.question, claim.text, *(passage.titled for passage in some))
        for (index, claim), some in zip(searches, lists, strict=True)
        if some
    )
    texts = list(dict.fromkeys(chain.from_iterable(wanted)))
    vectors = dict(zip(texts, embed(EMBEDDING_MODEL, texts, settings), strict=True))
    for (index, claim), some in zip(searches, lists, strict=True):
        # The less a claim says, the more it leans on the question: "Only five of them."
        lean = 0.1 + 0.6 / (1 + len(content_stems(claim.text))) if index.question else 0
        for one in some:
            some[one] += float(vectors[one.titled] @ (vectors[claim.text] + lean * vectors[index.question]))
    return lists
