"""A blind review of two runs: a person picks the better answer without knowing whose it is."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from scipy.special import bdtr

from reportcard.digest import digest
from reportcard.model import Card
from reportcard.store.database import Store
from reportcard.store.suites import Vote, save_vote, votes_among
from reportcard.suites.results import Results

Choice = Literal["left", "right", "tie"]


@dataclass(frozen=True)
class Duel:
    left: Card
    right: Card

    @property
    def keys(self) -> frozenset[str]:
        return frozenset((self.left.reply.key, self.right.reply.key))


@dataclass(frozen=True)
class Review:
    waiting: list[Duel]
    for_base: int
    for_candidate: int
    ties: int

    @property
    def votes(self) -> int:
        return self.for_base + self.for_candidate + self.ties

    @property
    def within_noise(self) -> bool:
        """By a two-sided sign test at 5%."""
        decided = self.for_base + self.for_candidate
        return not decided or bool(2 * bdtr(min(self.for_base, self.for_candidate), decided, 0.5) > 0.05)


def review_of(store: Store, base: Results, candidate: Results) -> Review:
    """Over the cases whose answers differ. Keys are random, so their hashes shuffle sides and order."""
    duels = []
    winners: dict[str, str] = {}
    for name in base.keys() & candidate.keys():
        old, new = base[name].attempts[0].card, candidate[name].attempts[0].card
        if old.reply.answer and new.reply.answer and old.reply.answer.split() != new.reply.answer.split():
            keys = sorted((old.reply.key, new.reply.key))
            duels.append(Duel(*sorted((old, new), key=lambda card: digest(card.reply.key, keys))))
            winners |= {old.reply.key: "base", new.reply.key: "candidate"}
    with store.turn() as db:
        votes = votes_among(db, list(winners))
    voted = {frozenset((vote.preferred, vote.other)) for vote in votes}
    counts = Counter("tie" if vote.tie else winners[vote.preferred] for vote in votes)
    waiting = sorted(
        (duel for duel in duels if duel.keys not in voted), key=lambda duel: digest(sorted(duel.keys))
    )
    return Review(waiting, counts["base"], counts["candidate"], counts["tie"])


def vote(store: Store, duel: Duel, choice: Choice) -> None:
    preferred, other = (duel.right, duel.left) if choice == "right" else (duel.left, duel.right)
    with store.turn() as db:
        save_vote(db, Vote(preferred.reply.key, other.reply.key, choice == "tie"))
