"""Everything that people's reviews and labels say about the app, and about the checks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from reportcard.checks.registry import enabled_checks
from reportcard.config import Settings
from reportcard.model import Finding, Status
from reportcard.review.accuracy import (
    CheckAccuracy,
    ReviewerPair,
    Suggestion,
    VerdictPair,
    check_accuracy,
    reviewer_pairs,
    suggest_threshold,
)
from reportcard.review.error_rate import (
    CLAIM_CHECKS,
    ErrorRate,
    RoundResult,
    claims_verdict,
    error_rate,
    round_results,
)
from reportcard.review.judge_agreement import JudgeAgreement, judge_agreement
from reportcard.review.labels import counted_labels, majority, wrong_or_right
from reportcard.review.pruned import PrunedReviews
from reportcard.signals import WARNING_SIGNALS
from reportcard.store.database import Store
from reportcard.store.grades import load_grades
from reportcard.store.pruned_reviews import load_pruned
from reportcard.store.reviews import (
    Label,
    count_statuses,
    load_labels,
    load_reviews,
    load_rounds,
    logged_labels,
    times_of,
)
from reportcard.store.selection import PRODUCTION, count_replies
from reportcard.store.signals import signal_names

ANY_CLAIM_CHECK = "any check on claims"


@dataclass(frozen=True)
class AgreementReport:
    error_rate: ErrorRate
    production_replies: int
    rounds: list[RoundResult]
    standings: list[CheckAccuracy]
    thresholds: dict[str, Suggestion | None]
    """For each labelled check that has one. None when its labels are too few."""
    reviewers: list[ReviewerPair]
    judge: list[JudgeAgreement]


class _MachineVerdicts(NamedTuple):
    """What the machine made of a reply that people have seen."""

    findings: dict[str, Finding]
    signals: tuple[str, ...]
    week: date
    flagged: bool

    @property
    def statuses(self) -> dict[str, Status]:
        return {name: finding.status for name, finding in self.findings.items()}

    def by_check(self, check: str, bad: bool) -> VerdictPair:
        found = self.findings.get(check) or Finding.not_scored()
        score = found.score if found.by == "model" else None
        return VerdictPair(bad, found.status, self.week, self.flagged, score, found.fingerprint)

    def by_status(self, status: Status, bad: bool) -> VerdictPair:
        return VerdictPair(bad, status, self.week, self.flagged)


def measure_agreement(store: Store, settings: Settings, margin: float = 0.05) -> AgreementReport:
    """`margin` is how close to the error rate its interval should come, on each side."""
    with store.transaction() as db:
        pruned = PrunedReviews.of(load_pruned(db))
        reviews, labels = load_reviews(db) + pruned.reviews, counted_labels(load_labels(db) + pruned.labels)
        all_labels = labels + logged_labels(db, "")
        rounds, traffic = pruned.rounds_with(load_rounds(db)), count_statuses(db) + pruned.traffic
        times = times_of(db, {review.key for review in reviews} | {label.key for label in all_labels})
        stored, signals = load_grades(db, list(times)), signal_names(db, list(times))
        production_replies = count_replies(db, PRODUCTION)

    flagged, seen = {key for drawn in rounds for key in drawn.flagged}, {}
    times, signals = times | pruned.times, signals | pruned.signals
    graded = {grade.reply.key: grade.findings for grade in (row.decode() for row in stored)}
    for key, findings in (graded | pruned.findings).items():
        day = times[key].date()
        seen[key] = _MachineVerdicts(
            findings, signals.get(key, ()), day - timedelta(day.weekday()), key in flagged
        )
    wrong = wrong_or_right(review for review in reviews if review.key in seen)
    checks = {check.name for check in enabled_checks(settings)}
    labelled = _by_check(
        (label for label in all_labels if label.key in seen and label.check_name in checks), seen
    )
    return AgreementReport(
        error_rate(rounds, wrong, {key: seen[key].statuses for key in wrong}, traffic, margin),
        production_replies,
        round_results(rounds, wrong, {review.key for review in reviews}),
        [
            *_against_reviews([(seen[key], is_wrong) for key, is_wrong in wrong.items()]),
            *(
                check_accuracy(check, "check", "labels", list(labelled[check].values()))
                for check in sorted(labelled)
            ),
        ],
        _thresholds(labelled, wrong, seen, settings),
        reviewer_pairs(reviews, labels),
        judge_agreement(store),
    )


def _by_check(
    labels: Iterable[Label], seen: Mapping[str, _MachineVerdicts]
) -> dict[str, dict[str, VerdictPair]]:
    votes = defaultdict(list)
    for label in labels:
        votes[label.check_name, label.key].append(label.label == "fail")
    compared: dict[str, dict[str, VerdictPair]] = defaultdict(dict)
    for (check, key), cast in votes.items():
        compared[check][key] = seen[key].by_check(check, bool(majority(cast)))
    return dict(compared)


def _against_reviews(reviewed: list[tuple[_MachineVerdicts, bool]]) -> Iterator[CheckAccuracy]:
    """The checks on claims, and the signals, as ways of finding the replies that reviewers call wrong."""
    if not reviewed:
        return
    together = [one.by_status(claims_verdict(one.statuses), wrong) for one, wrong in reviewed]
    yield check_accuracy(ANY_CLAIM_CHECK, "check", "reviews", together)
    for check in CLAIM_CHECKS:
        if any(one.statuses.get(check, "not_applicable") != "not_applicable" for one, _ in reviewed):
            yield check_accuracy(
                check, "check", "reviews", [one.by_check(check, wrong) for one, wrong in reviewed]
            )
    for signal in WARNING_SIGNALS:
        if any(signal in one.signals for one, _ in reviewed):
            raised = [
                one.by_status("fail" if signal in one.signals else "pass", wrong) for one, wrong in reviewed
            ]
            yield check_accuracy(signal, "signal", "reviews", raised)


def _thresholds(
    labelled: Mapping[str, dict[str, VerdictPair]],
    wrong: Mapping[str, bool],
    seen: Mapping[str, _MachineVerdicts],
    settings: Settings,
) -> dict[str, Suggestion | None]:
    # The reviewers' first question is groundedness's own, so an answer to it stands in for a label.
    answered = {key: seen[key].by_check("groundedness", is_wrong) for key, is_wrong in wrong.items()}
    labelled = {**labelled, "groundedness": answered | labelled.get("groundedness", {})}
    return {
        check.name: suggest_threshold(list(compared.values()), thresholds.fail_below)
        for check in enabled_checks(settings)
        if check.model
        and (thresholds := check.thresholds_in(settings))
        and (compared := labelled.get(check.name))
    }
