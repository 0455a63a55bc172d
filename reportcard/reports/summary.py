"""Rates and percentiles over many replies."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from reportcard.config import Settings
from reportcard.model import FAMILIES, Family, family_status
from reportcard.pipeline.batch import read_progress
from reportcard.reports.cards import EnabledChecks
from reportcard.reports.judging import Rates, axis_tallies, judge_notes, rates_by_grader
from reportcard.reports.tally import NEGLIGIBLE_SHARE, Estimate, Tally
from reportcard.store.database import Store
from reportcard.store.figures import (
    LATENCY_SHARES,
    Among,
    Figures,
    GroupKey,
    SampleFigures,
    figures,
    sample_figures,
)
from reportcard.store.selection import PRODUCTION, Selection

_SMALLEST_SAMPLE = 10


@dataclass(frozen=True)
class Latency:
    replies: int
    p50_s: float | None
    p95_s: float | None
    p99_s: float | None


@dataclass(frozen=True)
class CostSummary:
    replies: int
    """Those whose cost is known. The figures below are about them alone."""
    total_usd: float | None
    per_request_usd: float | None
    p95_usd: float | None


@dataclass(frozen=True)
class Retrieval:
    replies: int
    hit_rate: float | None
    mrr: float | None


@dataclass
class Summary:
    replies: int
    first: datetime | None
    last: datetime | None
    errors: int
    stopped: int
    """By a guardrail."""
    latency: Latency
    cost: CostSummary
    retrieval: Retrieval
    mean_input_tokens: float | None
    mean_output_tokens: float | None
    enabled: EnabledChecks
    families: dict[Family, Tally]
    checks: dict[str, Tally]
    versions: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each check, how many replies each of its versions scored. Several versions do not compare."""
    obstacles: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each obstacle, "not_scored" among them, how many replies it holds up in each check."""
    axes: dict[str, Tally] = field(default_factory=dict)
    """The named groups of the team's criteria."""
    judge_notes: list[str] = field(default_factory=list)
    graded_by: dict[str, Rates] = field(default_factory=dict)
    latency_curve: dict[float, float] = field(default_factory=dict)
    """For some shares of the replies, the seconds that they stayed within."""
    cost_deviation_usd: float | None = None

    @property
    def error_rate(self) -> float | None:
        return _share(self.errors, self.replies)

    def tally(self, name: str) -> Tally:
        """Of the family or check with this name."""
        return self.families[name] if name in FAMILIES else self.checks[name]

    def checks_of(self, name: str) -> list[str]:
        return [check for check, family in self.enabled.family_of.items() if name in (check, family)]

    def unscored_share(self, name: str) -> float:
        """The share of replies that still wait for this check, or for the most delayed one of this family.

        One rule can fail a reply, but a pass needs every check. So while many wait, the decided replies are
        mostly failures, and their fail rate says little. A sample of them can stand for all.
        """
        if self.tally(name).estimate:
            return 0
        waiting = (sum(held[check] for held in self.obstacles.values()) for check in self.checks_of(name))
        return max(waiting, default=0) / (self.replies or 1)


def summarise(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> Summary:
    return replace(
        summarise_groups(store, settings, selection).get(())
        or _summary(Figures(), EnabledChecks.of(settings)),
        axes=axis_tallies(store, settings, selection),
        graded_by=rates_by_grader(store, settings, selection),
        judge_notes=judge_notes(store, settings, selection),
    )


def summarise_by(
    store: Store, settings: Settings, by: str, selection: Selection = PRODUCTION
) -> dict[str | None, Summary]:
    """A summary for each value, unmasked, that the key has among the replies. None is "not recorded"."""
    return {group: summary for (group,), summary in summarise_groups(store, settings, selection, by).items()}


def summarise_groups(
    store: Store, settings: Settings, selection: Selection, *by: str, among: Among = None
) -> dict[GroupKey, Summary]:
    with store.transaction() as db:
        groups = figures(db, selection, *by, among=among)
    enabled = EnabledChecks.of(settings)
    summaries = {group: _summary(found, enabled) for group, found in groups.items()}
    if any(map(_waits_for_models, summaries.values())):
        with store.transaction() as db:
            samples = sample_figures(db, selection, *by, among=among)
        for group in samples.keys() & summaries.keys():
            _add_estimates(summaries[group], samples[group])
    return summaries


def _waits_for_models(summary: Summary) -> bool:
    waiting = max(summary.obstacles.get("model_not_run", {}).values(), default=0)
    return waiting > NEGLIGIBLE_SHARE * summary.replies


def _add_estimates(summary: Summary, sample: SampleFigures) -> None:
    """For each rate that many replies wait for, if the sample stands for nearly all of them."""
    if sample.drawn < _SMALLEST_SAMPLE:
        return
    whole = _summary(replace(sample, measures=sample.measures | {"replies": sample.weights}), summary.enabled)
    for name in (*summary.families, *summary.checks):
        known, weighted = summary.tally(name), whole.tally(name)
        if weighted.decided and whole.unscored_share(name) <= NEGLIGIBLE_SHARE < summary.unscored_share(name):
            found = known.failed / known.applicable
            # Rules have seen every reply, and may have found failures that the sample lacks.
            failed = max(weighted.failed / weighted.applicable, found)
            size = weighted.applicable * sample.weights / sample.squared_weights  # Kish's effective size
            known.estimate = Estimate(
                failed, weighted.undecided / weighted.applicable, size, sample.drawn, found
            )


def _summary(found: Figures, enabled: EnabledChecks) -> Summary:
    summary = _measured(found.measures, enabled)
    members = {family: enabled.of_family(family) for family in FAMILIES}
    for statuses, count in found.statuses:
        for family, names in members.items():
            own = [statuses.get(name, "unverified") for name in names]
            summary.families[family].counts[family_status(own)] += count
            for name, status in zip(names, own, strict=True):
                summary.checks[name].counts[status] += count
    for progress, count in found.progress:
        for name in enabled.family_of:
            version, obstacle = read_progress(progress.get(name, " not_scored"))
            if version:
                summary.versions[name][version] += count
            if obstacle:
                summary.obstacles[obstacle][name] += count
    return summary


def _measured(measures: dict[str, Any], enabled: EnabledChecks) -> Summary:
    priced, ranked = measures["priced"] or 0, measures["ranked"] or 0
    curve = dict(zip(LATENCY_SHARES, measures["latency_s"] or (), strict=False))
    return Summary(
        replies=measures["replies"] or 0,
        first=measures["first"] and measures["first"].replace(tzinfo=UTC),
        last=measures["last"] and measures["last"].replace(tzinfo=UTC),
        errors=measures["errors"] or 0,
        stopped=measures["stopped"] or 0,
        latency=Latency(measures["timed"] or 0, *map(curve.get, (0.5, 0.95, 0.99))),
        latency_curve=curve,
        cost_deviation_usd=measures["deviation_usd"],
        cost=CostSummary(
            priced, measures["total_usd"], _share(measures["total_usd"], priced), measures["p95_usd"]
        ),
        retrieval=Retrieval(ranked, _share(measures["hits"], ranked), measures["mrr"]),
        mean_input_tokens=measures["mean_input_tokens"],
        mean_output_tokens=measures["mean_output_tokens"],
        enabled=enabled,
        families={family: Tally() for family in FAMILIES},
        checks={name: Tally() for name in enabled.family_of},
    )


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
