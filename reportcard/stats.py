"""Proportions, intervals, percentiles and tests, so that every figure is computed the same way everywhere."""

from collections.abc import Iterable, Mapping
from math import ceil, hypot, sqrt
from typing import Literal, NamedTuple, TypeVar

Z_95 = 1.959963984540054
"""How many standard deviations a 95% interval reaches to each side."""

Name = TypeVar("Name")


class Proportion(NamedTuple):
    part: int
    of: int

    @property
    def share(self) -> float | None:
        return self.part / self.of if self.of else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson_interval(self.part / self.of, self.of) if self.of else None


class Sample(NamedTuple):
    mean: float
    deviation: float
    size: int


def wilson_interval(share: float, size: float) -> tuple[float, float]:
    """The 95% interval for a share. `size` may be the effective size of a weighted sample."""
    spread = Z_95**2 / size
    centre = (share + spread / 2) / (1 + spread)
    reach = sqrt(share * (1 - share) * spread + spread**2 / 4) / (1 + spread)
    return max(min(centre - reach, share), 0.0), min(max(centre + reach, share), 1.0)


def difference_interval(before: Proportion, after: Proportion) -> tuple[float, float] | None:
    """Newcombe's 95% interval for how far a share rose."""
    if not (before.of and after.of):
        return None
    old, new = before.part / before.of, after.part / after.of
    (old_low, old_high), (new_low, new_high) = wilson_interval(old, before.of), wilson_interval(new, after.of)
    return new - old - hypot(new - new_low, old_high - old), new - old + hypot(new_high - new, old - old_low)


def jeffreys_interval(share: float, size: float) -> tuple[float, float]:
    """The 95% interval for a share, which suits a small group with few errors or none."""
    from scipy.special import betaincinv

    low, high = betaincinv(share * size + 0.5, (1 - share) * size + 0.5, [0.025, 0.975])
    return float(low), float(high)


def paired_difference_interval(rose: int, fell: int, pairs: int) -> tuple[float, float]:
    """Bonett and Price's 95% interval for how far a share rose, which is right even when few pairs change."""
    size = pairs + 2
    up, down = (rose + 1) / size, (fell + 1) / size
    margin = Z_95 * sqrt((up + down - (up - down) ** 2) / size)
    return max(up - down - margin, -1.0), min(up - down + margin, 1.0)


def nearest_rank(share: float, size: int) -> int:
    # In floating point, 0.07 * 100 is a little over 7.
    return ceil(round(share * size, 9))


def percentile(values: Iterable[float], share: float) -> float | None:
    """By nearest rank, like DuckDB's `quantile_disc`: the least value that `share` of all do not exceed."""
    ordered = sorted(values)
    return ordered[max(nearest_rank(share, len(ordered)), 1) - 1] if ordered else None


def fisher_p_value(
    one: Proportion, other: Proportion, alternative: Literal["two-sided", "greater"] = "two-sided"
) -> float:
    """Fisher's exact test of whether `one` differs from `other`, or is greater."""
    from scipy.stats import fisher_exact  # Takes most of a second, and few commands need it.

    counts = [[side.part, side.of - side.part] for side in (one, other)]
    return float(fisher_exact(counts, alternative=alternative).pvalue)


def binomial_p_value(found: Proportion, share: float) -> float:
    """The chance of finding at least as many, if the true share were `share`."""
    from scipy.stats import binom

    return float(binom.sf(found.part - 1, found.of, share))


def welch_p_value(one: Sample, other: Sample) -> float:
    """Welch's test of whether the mean of `one` is greater."""
    from scipy.stats import ttest_ind_from_stats

    if min(one.size, other.size) < 2:
        return 1.0
    if not (one.deviation or other.deviation):
        return float(one.mean <= other.mean)
    return float(ttest_ind_from_stats(*one, *other, equal_var=False, alternative="greater").pvalue)


def sign_p_value(wins: int, losses: int) -> float:
    """The two-sided sign test of whether wins and losses are equally likely."""
    from scipy.special import bdtr

    return min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1) if wins or losses else 1


def holm(p_values: Mapping[Name, float], false_alarm_rate: float) -> set[Name]:
    """The tests that are significant, when `false_alarm_rate` is the chance of any false alarm among them."""
    significant: set[Name] = set()
    for name in sorted(p_values, key=p_values.__getitem__):
        if p_values[name] > false_alarm_rate / (len(p_values) - len(significant)):
            break
        significant.add(name)
    return significant


def cohens_kappa(caught: int, missed: int, false_alarms: int, total: int) -> float | None:
    """0 is what guessing would reach, and 1 is full agreement."""
    labelled, judged, agreed = caught + missed, caught + false_alarms, total - missed - false_alarms
    by_chance = labelled * judged + (total - labelled) * (total - judged)
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None
