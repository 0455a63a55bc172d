"""How often a reply has a false or unsourced claim. Only the random samples count."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reportcard.model import Status, family_status
from reportcard.reports.tally import Tally
from reportcard.review.rates import (
    FEWEST_LABELS,
    Labelled,
    Rate,
    corrected_rate,
    labelled_rate,
    labels_needed,
)
from reportcard.store.rounds import Round

CLAIM_CHECKS = ("groundedness", "number_check", "citation_accuracy", "correctness", "task_completion")
"""The checks that look for what the reviewers' first question asks about."""


class RoundResult(NamedTuple):
    drawn: Round
    random: list[bool]
    """For each reviewed reply of the sample, whether it is wrong."""
    flagged: list[bool]

    @property
    def rate(self) -> Rate | None:
        return labelled_rate([Labelled(wrong, "") for wrong in self.random]) if self.random else None


@dataclass(frozen=True)
class ErrorRate:
    replies: int
    """All those of the rounds that have labels. The rates are about these."""
    labelled: int
    wrong: int
    by_checks: Tally
    from_labels: Rate | None
    corrected: Rate | None
    wanted_margin: float
    more_labels_needed: int

    @property
    def narrower_by(self) -> float | None:
        return (
            1 - self.corrected.margin / self.from_labels.margin
            if self.corrected and self.from_labels
            else None
        )


def claims_verdict(statuses: Mapping[str, Status]) -> Status:
    """What the checks on claims come to, of those that have run."""
    found: list[Status] = [statuses[name] for name in CLAIM_CHECKS if name in statuses]
    return family_status([*found, "pass"]) if found else "unverified"


def round_results(rounds: Iterable[Round], wrong: Mapping[str, bool]) -> list[RoundResult]:
    return [
        RoundResult(
            drawn, *([wrong[key] for key in keys if key in wrong] for keys in (drawn.random, drawn.flagged))
        )
        for drawn in rounds
    ]


def error_rate(
    rounds: Iterable[Round],
    wrong: Mapping[str, bool],
    statuses_of: Mapping[str, Mapping[str, Status]],
    traffic: Sequence[tuple[int, Mapping[str, Status], int]],
    margin: float,
) -> ErrorRate:
    """`traffic` counts each round's replies by their statuses."""
    labels: list[Labelled] = []
    covered = set()
    for drawn in rounds:
        if keys := [key for key in drawn.random if key in wrong]:
            covered.add(drawn.number)
            # A busy week must weigh more than a quiet one with as many labels.
            weight = drawn.replies / len(keys)
            labels += [Labelled(wrong[key], claims_verdict(statuses_of[key]), weight) for key in keys]
    groups: Counter[Status] = Counter()
    for number, statuses, count in traffic:
        if number in covered:
            groups[claims_verdict(statuses)] += count
    corrected = corrected_rate(labels, groups) if len(labels) >= FEWEST_LABELS else None
    return ErrorRate(
        replies=groups.total(),
        labelled=len(labels),
        wrong=sum(label.wrong for label in labels),
        by_checks=Tally(groups),
        from_labels=labelled_rate(labels) if labels else None,
        corrected=corrected,
        wanted_margin=margin,
        more_labels_needed=labels_needed(len(labels), corrected, margin),
    )
