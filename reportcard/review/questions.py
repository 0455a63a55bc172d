"""The three questions that a reviewer answers, and what several reviewers' answers come to."""

from collections import defaultdict
from collections.abc import Iterable

from reportcard.store.reviews import Review

QUESTIONS = {
    "false_claim": "Is a claim false or without a source?",
    "acted": "Did the customer act on it?",
    "covered": "Does the test suite cover this kind of question?",
}
ANSWERS = {"yes": True, "no": False, "unsure": None}


def majority(votes: Iterable[bool | None]) -> bool | None:
    """A tie is a yes, since a fault is more easily missed than imagined. None is no vote."""
    cast = [vote for vote in votes if vote is not None]
    return 2 * sum(cast) >= len(cast) if cast else None


def by_reply(reviews: Iterable[Review]) -> dict[str, list[Review]]:
    grouped = defaultdict(list)
    for review in reviews:
        grouped[review.key].append(review)
    return dict(grouped)


def wrong_or_right(reviews: Iterable[Review]) -> dict[str, bool]:
    """For each reply that anyone was sure about, whether it has a false or unsourced claim."""
    verdicts = {key: majority(review.false_claim for review in own) for key, own in by_reply(reviews).items()}
    return {key: wrong for key, wrong in verdicts.items() if wrong is not None}
