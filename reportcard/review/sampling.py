"""Draws a round's two samples: a random one to measure by, and a flagged one to learn from."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from reportcard.config import Settings
from reportcard.errors import InputError
from reportcard.pipeline.signals import update_signals
from reportcard.reports.cards import EnabledChecks
from reportcard.signals import WARNING_SIGNALS
from reportcard.store import reviews
from reportcard.store.database import Connection, Store
from reportcard.store.reviews import Candidate, Round, load_reviews
from reportcard.store.selection import PRODUCTION, Selection

USUAL_RANDOM = 50
USUAL_FLAGGED = 25


def draw(
    store: Store,
    settings: Settings,
    period: Selection = PRODUCTION,
    *,
    random: int | None = None,
    flagged: int | None = None,
    seed: int | None = None,
    number: int | None = None,
) -> Round:
    """Open a round for the period's replies that are in none yet, and draw from it.

    With no such replies it is the period's latest round again, as it is round `number` when that is given.
    Its samples then grow to the sizes that are given, and never shrink.
    """
    update_signals(store, settings)
    content_checks = {
        name for name, family in EnabledChecks.of(settings).family_of.items() if family != "operational"
    }
    with store.transaction() as db:
        number = number or reviews.open_round(db, period, seed or 0) or reviews.latest_round(db, period)
        if number is None:
            raise InputError("There is no production reply with an answer to draw from, in that period.")
        before = _seeded(db, number, seed)
        random = random or len(before.random) or USUAL_RANDOM
        if flagged is None:
            flagged = len(before.flagged) if before.random else USUAL_FLAGGED
        shuffled = reviews.candidates(db, number)
        # Every reply has the same chance, flagged or not: one that the flagged sample has moves over.
        by_chance = {candidate.key for candidate in shuffled[:random]} | set(before.random)
        kept = set(before.flagged) - by_chance
        drawn = by_chance | kept
        in_turn = _flagged_in_turn(
            [candidate for candidate in shuffled if candidate.key not in drawn], content_checks
        )
        reviews.put_in_sample(db, by_chance, "random")
        reviews.put_in_sample(db, in_turn[: max(flagged - len(kept), 0)], "flagged")
        return reviews.load_rounds(db)[number]


def _seeded(db: Connection, number: int, seed: int | None) -> Round:
    known = reviews.load_rounds(db)
    if number not in known:
        raise InputError(
            f"There is no round {number}. Rounds so far: {', '.join(map(str, known)) or 'none'}."
        )
    found = known[number]
    if seed in (None, found.seed):
        return found
    # Drawing until the sample looks good would bias the error rate.
    if {review.key for review in load_reviews(db)} & {*found.random, *found.flagged}:
        raise InputError(f"Round {number} has reviews, so it keeps its seed, {found.seed}.")
    reviews.reseed(db, number, seed)
    return reviews.load_rounds(db)[number]


def _flagged_in_turn(shuffled: Sequence[Candidate], checks: set[str]) -> list[str]:
    """Each signal and each failed check takes its turn, so that a common one cannot crowd out the rest."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    for key, statuses, signals in shuffled:
        for reason in chain(signals, (name for name, status in statuses.items() if status == "fail")):
            by_reason[reason].append(key)
    turns = zip_longest(*(by_reason[reason] for reason in (*WARNING_SIGNALS, *sorted(checks))))
    return list(dict.fromkeys(key for keys in turns for key in keys if key))
