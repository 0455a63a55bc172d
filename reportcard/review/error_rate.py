"""Error rates with 95% intervals, from a few labelled replies that stand for many.

The corrected rate is stratified prediction-powered inference. The checks sort all replies into groups whose
sizes are known exactly, so labels have only to tell how often each group is really wrong. A biased check
cannot move the estimate: it can only fail to narrow the interval.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, hypot, sqrt
from typing import NamedTuple, TypeVar

from reportcard.model import Status, family_status
from reportcard.reports.tally import Tally
from reportcard.stats import Z_95, jeffreys_interval, wilson_interval
from reportcard.store.reviews import Round

FEWEST_LABELS = 30
"""With fewer, most groups have next to none, and the corrected rate is not given."""

_Stratum = TypeVar("_Stratum", bound=str)

CLAIM_CHECKS = ("groundedness", "number_check", "citation_accuracy", "correctness", "task_completion")
"""The checks that look for what the reviewers' first question asks about."""


class LabelledReply(NamedTuple):
    """A reply of a random sample."""

    wrong: bool
    group: str
    """What the checks made of it."""
    weight: float = 1
    """How many replies it stands for."""


@dataclass(frozen=True)
class RateEstimate:
    share: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


def labelled_rate(labels: Sequence[LabelledReply]) -> RateEstimate:
    """From the labels alone, with Wilson's interval."""
    share, size = _weighted_share(labels)
    return RateEstimate(share, *wilson_interval(share, size))


def corrected_rate(labels: Sequence[LabelledReply], replies: Mapping[_Stratum, int]) -> RateEstimate:
    """From the labels and the number of `replies` in each group."""
    total = sum(replies.values())
    unknown = RateEstimate(_weighted_share(labels)[0], 0, 1)
    parts = []
    for group, count in replies.items():
        own = [label for label in labels if label.group == group]
        parts.append((count / total, _group_rate(own) if own else unknown))
    share = sum(weight * rate.share for weight, rate in parts)
    # The groups' sizes would differ a little in other traffic of the same kind.
    sizes = Z_95 * sqrt(sum(weight * (rate.share - share) ** 2 for weight, rate in parts) / total)
    # Each side is combined by itself (Zou and Donner's MOVER), since rare errors give lopsided intervals.
    below = hypot(sizes, *(weight * max(rate.share - rate.low, 0) for weight, rate in parts))
    above = hypot(sizes, *(weight * max(rate.high - rate.share, 0) for weight, rate in parts))
    return RateEstimate(share, max(share - below, 0), min(share + above, 1))


def labels_needed(labelled: int, rate: RateEstimate | None, margin: float) -> int:
    """About how many more labels bring the interval within ± `margin`. Four times as many halve it."""
    wanted = ceil(labelled * (rate.margin / margin) ** 2) if rate else 0
    return max(wanted, FEWEST_LABELS, labelled) - labelled


def _group_rate(labels: Sequence[LabelledReply]) -> RateEstimate:
    share, size = _weighted_share(labels)
    return RateEstimate(share, *jeffreys_interval(share, size))


def _weighted_share(labels: Sequence[LabelledReply]) -> tuple[float, float]:
    """The share that is wrong, and how many labels of equal weight would tell as much (Kish)."""
    total = sum(label.weight for label in labels)
    share = sum(label.weight for label in labels if label.wrong) / total
    return share, total**2 / sum(label.weight**2 for label in labels)


class RoundResult(NamedTuple):
    drawn: Round
    random: list[bool]
    """For each reply of the sample that a reviewer was sure about, whether it is wrong."""
    flagged: list[bool]
    reviewed: set[str]
    """The keys of both samples that have a review, even an unsure one."""

    @property
    def rate(self) -> RateEstimate | None:
        return labelled_rate([LabelledReply(wrong, "") for wrong in self.random]) if self.random else None


@dataclass(frozen=True)
class ErrorRate:
    replies: int
    """All those of the rounds that have labels. The rates are about these."""
    labelled: int
    wrong: int
    by_checks: Tally
    from_labels: RateEstimate | None
    corrected: RateEstimate | None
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


def round_results(
    rounds: Iterable[Round], wrong: Mapping[str, bool], reviewed: set[str]
) -> list[RoundResult]:
    def answers(keys: list[str]) -> list[bool]:
        return [wrong[key] for key in keys if key in wrong]

    return [
        RoundResult(one, answers(one.random), answers(one.flagged), reviewed & {*one.random, *one.flagged})
        for one in rounds
    ]


def error_rate(
    rounds: Iterable[Round],
    wrong: Mapping[str, bool],
    statuses_of: Mapping[str, Mapping[str, Status]],
    traffic: Sequence[tuple[int, Mapping[str, Status], int]],
    margin: float,
) -> ErrorRate:
    """`traffic` counts each round's replies by their statuses."""
    labels: list[LabelledReply] = []
    covered = set()
    for drawn in rounds:
        if keys := [key for key in drawn.random if key in wrong]:
            covered.add(drawn.number)
            # A busy week must weigh more than a quiet one with as many labels.
            weight = drawn.replies / len(keys)
            labels += [LabelledReply(wrong[key], claims_verdict(statuses_of[key]), weight) for key in keys]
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
