"""Error rates with 95% intervals, from a few labelled replies that stand for many.

The corrected rate is stratified prediction-powered inference. The checks sort all replies into groups whose
sizes are known exactly, so labels have only to tell how often each group is really wrong. A biased check
cannot move the estimate: it can only fail to narrow the interval.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, hypot, sqrt
from typing import NamedTuple, TypeVar

FEWEST_LABELS = 30
"""With fewer, most groups have next to none, and the corrected rate is not given."""

_Z = 1.959964

Group = TypeVar("Group", bound=str)


class Labelled(NamedTuple):
    """A reply of a random sample."""

    wrong: bool
    group: str
    """What the checks made of it."""
    weight: float = 1
    """How many replies it stands for."""


@dataclass(frozen=True)
class Rate:
    share: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


def labelled_rate(labels: Sequence[Labelled]) -> Rate:
    """From the labels alone, with Wilson's interval."""
    share, size = _weighted_share(labels)
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    reach = _Z * sqrt(share * (1 - share) / size + (_Z / size) ** 2 / 4) / (1 + _Z**2 / size)
    return Rate(share, max(min(centre - reach, share), 0), min(max(centre + reach, share), 1))


def corrected_rate(labels: Sequence[Labelled], replies: Mapping[Group, int]) -> Rate:
    """From the labels and the number of `replies` in each group."""
    total = sum(replies.values())
    unknown = Rate(_weighted_share(labels)[0], 0, 1)
    parts = []
    for group, count in replies.items():
        own = [label for label in labels if label.group == group]
        parts.append((count / total, _group_rate(own) if own else unknown))
    share = sum(weight * rate.share for weight, rate in parts)
    # The groups' sizes would differ a little in other traffic of the same kind.
    sizes = _Z * sqrt(sum(weight * (rate.share - share) ** 2 for weight, rate in parts) / total)
    # Each side is combined by itself (Zou and Donner's MOVER), since rare errors give lopsided intervals.
    below = hypot(sizes, *(weight * max(rate.share - rate.low, 0) for weight, rate in parts))
    above = hypot(sizes, *(weight * max(rate.high - rate.share, 0) for weight, rate in parts))
    return Rate(share, max(share - below, 0), min(share + above, 1))


def labels_needed(labelled: int, rate: Rate | None, margin: float) -> int:
    """About how many more labels bring the interval within ± `margin`. Four times as many halve it."""
    wanted = ceil(labelled * (rate.margin / margin) ** 2) if rate else 0
    return max(wanted, FEWEST_LABELS, labelled) - labelled


def _group_rate(labels: Sequence[Labelled]) -> Rate:
    """Jeffreys' interval."""
    from scipy.special import betaincinv

    share, size = _weighted_share(labels)
    low, high = betaincinv(share * size + 0.5, (1 - share) * size + 0.5, [0.025, 0.975])
    return Rate(share, float(low), float(high))


def _weighted_share(labels: Sequence[Labelled]) -> tuple[float, float]:
    """The share that is wrong, and how many labels of equal weight would tell as much (Kish)."""
    total = sum(label.weight for label in labels)
    share = sum(label.weight for label in labels if label.wrong) / total
    return share, total**2 / sum(label.weight**2 for label in labels)
