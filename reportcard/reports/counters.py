"""Running totals of verdicts, latency, tokens and cost.

A total taken from the stored replies would fall whenever one is graded or pruned, and Prometheus takes any
fall for a restart from zero. So each reply is added once, when its verdict is final.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import inf

from reportcard.config import Settings
from reportcard.model import STATUSES, Family, Status, family_status
from reportcard.reports.cards import EnabledChecks
from reportcard.reports.final_verdicts import final_families
from reportcard.store.database import DiskFullError, Store
from reportcard.store.reporting import Series, UncountedGroup, load_counters, save_counters, take_uncounted

LATENCY_BOUNDS_S = (0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 7.5, 10, 15, 20, 30, 60, 120, inf)
MOST_DEPLOYMENTS = 100
"""An app that puts a request's id in its service name must not flood Prometheus."""
_OTHERS = "(other)", ""


def updated_counters(store: Store, settings: Settings, *, keeps_scoring: bool) -> dict[Series, float]:
    family_of = EnabledChecks.of(settings).family_of
    with suppress(DiskFullError), store.transaction() as db:
        counters = load_counters(db)
        deployments = {series[:2] for series in counters}
        final = final_families(store, settings, keeps_scoring=keeps_scoring)
        if new := take_uncounted(db, final, LATENCY_BOUNDS_S):
            for replies in new:
                fits = replies[:2] in deployments or len(deployments) < MOST_DEPLOYMENTS
                deployments.add(deployment := replies[:2] if fits else _OTHERS)
                for name, labels, amount in _amounts(replies, family_of):
                    series = Series(*deployment, name, labels)
                    counters[series] = counters.get(series, 0) + amount
            save_counters(db, counters)
        return counters
    with store.transaction() as db:
        return load_counters(db)


def _amounts(
    new: UncountedGroup, family_of: Mapping[str, Family]
) -> Iterator[tuple[str, tuple[str, ...], float]]:
    """Zeros are given too: `rate` misses the first failure of a series that starts at 1."""
    for family in new.families:
        checks: dict[str, Status] = {
            name: new.statuses.get(name, "unverified") for name, of in family_of.items() if of == family
        }
        verdict = family_status(checks.values())
        for status in STATUSES:
            if status != "error":
                yield "replies_total", (family, status), new.replies * (status == verdict)
            for name, found in checks.items():
                yield "checks_total", (family, name, status), new.replies * (status == found)
    if "operational" in new.families:
        yield "cost_usd_total", (), new.cost_usd
        yield "unpriced_replies_total", (), new.replies - new.priced
    if new.with_usage:
        yield "tokens_total", ("input",), new.input_tokens
        yield "tokens_total", ("output",), new.output_tokens
        for bound, replies in zip(LATENCY_BOUNDS_S, new.within, strict=True):
            yield "latency_seconds_bucket", ("+Inf" if bound == inf else str(float(bound)),), replies
        yield "latency_seconds_count", (), new.within[-1]
        yield "latency_seconds_sum", (), new.latency_s
