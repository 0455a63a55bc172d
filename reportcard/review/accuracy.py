"""How far a check or signal agrees with people, and how far people agree with each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

from reportcard.model import Status
from reportcard.review.labels import QUESTIONS
from reportcard.stats import Proportion, cohens_kappa, fisher_p_value
from reportcard.store.reviews import Label, Review

FEWEST_OF_EACH_LABEL = 10
"""A threshold fitted to fewer would fit their accidents."""
_WORTH_A_CHANGE = 0.05
# Many checks are tested every week, and at 5% one of them would always seem to drift.
_CHANCE = 0.01


class VerdictPair(NamedTuple):
    """What people and the machine said about one reply."""

    bad: bool
    status: Status
    week: date
    flagged: bool = False
    """Whether people saw the reply because the machine had objected to it."""
    score: float | None = None
    """The local model's, where a threshold decided the status."""
    fingerprint: str = ""


class Accuracy(NamedTuple):
    precision: Proportion
    recall: Proportion
    """An undecided reply was not caught."""
    kappa: float | None
    compared: int
    undecided: int


class Suggestion(NamedTuple):
    """A value for `fail_below`, with the kappa that each value has on the labels."""

    current: float
    suggested: float
    current_kappa: float
    suggested_kappa: float
    labels: int


@dataclass(frozen=True)
class CheckAccuracy:
    name: str
    kind: Literal["check", "signal"]
    against: Literal["reviews", "labels"]
    """The reviewers' first question, or the labels that were given to this very check."""
    overall: Accuracy
    weeks: dict[date, Accuracy]
    drifted: list[str]
    """The measures in which the latest week differs from those before by more than chance."""
    versions: int
    """How many versions of the check graded these replies."""


def check_accuracy(
    name: str,
    kind: Literal["check", "signal"],
    against: Literal["reviews", "labels"],
    compared: Sequence[VerdictPair],
) -> CheckAccuracy:
    by_week = defaultdict(list)
    for one in compared:
        by_week[one.week].append(one)
    weeks = {week: accuracy(by_week[week]) for week in sorted(by_week)}
    latest = max(weeks)
    now, before = weeks[latest], accuracy([one for one in compared if one.week < latest])
    drifted = [
        measure
        for measure in ("precision", "recall")
        if _differ(getattr(now, measure), getattr(before, measure))
    ]
    versions = len({one.fingerprint for one in compared} - {""})
    return CheckAccuracy(name, kind, against, accuracy(compared), weeks, drifted, versions)


def accuracy(compared: Sequence[VerdictPair]) -> Accuracy:
    """The flagged sample holds only what was caught, so it counts for precision alone."""
    raised = [one.bad for one in compared if one.status == "fail"]
    fair = [one for one in compared if not one.flagged]
    caught = [one.status == "fail" for one in fair if one.bad]
    decided = [one for one in fair if one.status not in ("unverified", "error")]
    return Accuracy(
        precision=Proportion(sum(raised), len(raised)),
        recall=Proportion(sum(caught), len(caught)),
        kappa=kappa((one.bad, one.status == "fail") for one in decided),
        compared=len(decided),
        undecided=len(fair) - len(decided),
    )


def kappa(pairs: Iterable[tuple[bool, bool]]) -> float | None:
    return _kappa_of(Counter(pairs))


def suggest_threshold(compared: Sequence[VerdictPair], current: float) -> Suggestion | None:
    """The cut that agrees best with the labels. It is the current one unless another is clearly better."""
    scored = sorted((one.score, one.bad) for one in compared if one.score is not None and not one.flagged)
    bad = sum(is_bad for _, is_bad in scored)
    if min(bad, len(scored) - bad) < FEWEST_OF_EACH_LABEL:
        return None
    now = kappa((is_bad, score < current) for score, is_bad in scored) or 0
    counts, cuts = Counter((is_bad, False) for _, is_bad in scored), {current: now}
    for (score, is_bad), (next_score, _) in pairwise(scored):
        counts[is_bad, False] -= 1
        counts[is_bad, True] += 1
        if score < (cut := round((score + next_score) / 2, 3)) <= next_score:
            cuts[cut] = _kappa_of(counts) or 0
    best = max(cuts, key=lambda cut: (cuts[cut], -abs(cut - current)))
    best = best if cuts[best] - now >= _WORTH_A_CHANGE else current
    return Suggestion(current, best, now, cuts[best], len(scored))


def _kappa_of(counts: Counter[tuple[bool, bool]]) -> float | None:
    return cohens_kappa(counts[True, True], counts[True, False], counts[False, True], counts.total())


def _differ(one: Proportion, other: Proportion) -> bool:
    return bool(one.of and other.of and fisher_p_value(one, other) < _CHANCE)


class ReviewerPair(NamedTuple):
    reviewers: tuple[str, str]
    about: str
    """One of the three questions by name, or "labels" for all checks together."""
    agreed: Proportion
    kappa: float | None


def reviewer_pairs(reviews: Iterable[Review], labels: Iterable[Label]) -> list[ReviewerPair]:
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
        ReviewerPair(
            names,
            about,
            Proportion(sum(a == b for a, b in answers), len(answers)),
            kappa(answers),
        )
        for names in sorted({names for names, _ in shared})
        for about in (*QUESTIONS, "labels")
        if (answers := shared.get((names, about)))
    ]
