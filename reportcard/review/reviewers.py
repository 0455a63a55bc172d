"""How far reviewers agree with each other. No check can be shown to do better than that."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from reportcard.review.accuracy import Share, kappa
from reportcard.review.questions import QUESTIONS
from reportcard.store.reviews import Label, Review


class Pair(NamedTuple):
    reviewers: tuple[str, str]
    about: str
    """One of the three questions by name, or "labels" for all checks together."""
    agreed: Share
    kappa: float | None


def reviewer_pairs(reviews: Iterable[Review], labels: Iterable[Label]) -> list[Pair]:
    votes: dict[tuple[str, ...], dict[str, bool]] = defaultdict(dict)
    for review in reviews:
        for question in QUESTIONS:
            if (answer := getattr(review, question)) is not None:
                votes[question, review.key][review.reviewer] = answer
    for label in labels:
        votes["labels", label.key, label.check_name][label.reviewer] = label.label == "fail"

    shared = defaultdict(list)
    for (about, *_), cast in votes.items():
        for one, other in combinations(sorted(cast), 2):
            shared[(one, other), about].append((cast[one], cast[other]))
    return [
        Pair(names, about, Share(sum(one == other for one, other in answers), len(answers)), kappa(answers))
        for names in sorted({names for names, _ in shared})
        for about in (*QUESTIONS, "labels")
        if (answers := shared.get((names, about)))
    ]
