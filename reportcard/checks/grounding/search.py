"""Finds the few passages that bear on a claim: by words first, then by meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from math import log
from typing import NamedTuple

from reportcard.backends.inference import embed
from reportcard.backends.local import LocalModel
from reportcard.checks.grounding.passages import Passage
from reportcard.config import Settings
from reportcard.text.terms import content_stems

SEARCH_MODEL = LocalModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)

_SHORTLIST = 16
_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|Th[ie]se?|That|Those|Both|He|She|His|Her|There is no|Otherwise|Yes|No|If so)\b"
)


class Hit(NamedTuple):
    passage: Passage
    similarity: float
    """The cosine between passage and claim."""
    asked: float
    """The cosine between passage and question."""
    rank: float


class Library:
    """The passages that a claim may rest on."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.places = {passage: place for place, passage in enumerate(passages)}
        self.holders: dict[str, list[Passage]] = defaultdict(list)
        for passage in passages:
            for stem in passage.stems:
                self.holders[stem].append(passage)

    def weight(self, stems: set[str]) -> float:
        """Rare words weigh more."""
        return sum(
            log(1 + (len(self.passages) + 1) / (len(self.holders.get(stem, ())) + 1)) for stem in stems
        )

    def shortlist(self, claim: str, question: str) -> list[Passage]:
        shared = Counter({passage: 0.0 for passage in self.passages[: 2 * _SHORTLIST]})
        for stems, share in ((content_stems(claim), 1.0), (content_stems(question), 0.3)):
            for stem in sorted(stems):
                shared.update(dict.fromkeys(self.holders.get(stem, ()), share * self.weight({stem})))
        return nlargest(
            _SHORTLIST, (passage for passage in shared if passage.asserts), key=shared.__getitem__
        )

    def hits(self, claim: str, question: str, settings: Settings) -> list[Hit]:
        """The best first."""
        if not (shortlist := self.shortlist(claim, question)):
            return []
        vectors = embed(SEARCH_MODEL, texts_to_embed(claim, question, shortlist), settings)
        wanted = content_stems(claim)
        hits = []
        for passage, similarity, asked in zip(
            shortlist, (vectors[2:] @ vectors[0]).tolist(), (vectors[2:] @ vectors[1]).tolist(), strict=True
        ):
            covered = self.weight(wanted & passage.stems) / (self.weight(wanted) or 1)
            rank = similarity + 0.7 * covered + 0.25 * asked - 0.3 * (passage.kind == "customer")
            hits.append(Hit(passage, similarity, asked, rank))
        return sorted(hits, key=lambda hit: -hit.rank)

    def covering(self, claim: str, hits: Sequence[Hit], limit: int) -> list[Passage]:
        """The best passage, and then those that add most of what the claim says."""
        chosen = [hits[0].passage]
        wanted = content_stems(claim)
        missing = wanted - chosen[0].stems
        while missing and len(chosen) < limit:
            useful = [hit for hit in hits if missing & hit.passage.stems]
            if not useful:
                break
            best = max(
                useful,
                key=lambda hit: (
                    self.weight(missing & hit.passage.stems) / self.weight(wanted) + 0.3 * hit.rank
                ),
            )
            chosen.append(best.passage)
            missing -= best.passage.stems
        return chosen

    def in_context(self, chosen: Sequence[Passage]) -> list[Passage]:
        """In the order of the sources, and with the sentence that an "it" or a list item leans on."""
        places = {self.places[passage] for passage in chosen}
        for passage in chosen:
            before = self.passages[max(0, self.places[passage] - 1)]
            if before.source == passage.source and (
                _LEANS_BACK.match(passage.text) or before.text.endswith((":", "?"))
            ):
                places.add(self.places[before])
        return [self.passages[place] for place in sorted(places)]


def texts_to_embed(claim: str, question: str, shortlist: Sequence[Passage]) -> list[str]:
    return [
        claim,
        question,
        *(f"{passage.heading}: {passage.text}".removeprefix(": ") for passage in shortlist),
    ]
