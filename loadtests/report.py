"""A load test's report: which stages held, and where the knee is."""

from collections import Counter
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import Any

import polars as pl

from reportcard.errors import InputError, did_you_mean
from reportcard.model import FAMILIES, Status, family_status
from reportcard.reports.budgets import BudgetResult, error_rate_result, latency_result
from reportcard.store.database import Store
from reportcard.store.loads import count_strays, requests_of, run_bodies

from .figures import StageFigures, figures_of, prepared, wait_growth
from .load_run import CUT_OFF, LoadRun


@dataclass(frozen=True)
class StageReport:
    number: int
    """From 1, in the order sent."""
    rate: float
    figures: StageFigures
    budgets: list[BudgetResult]
    wait_growth: float
    is_whole: bool

    @property
    def broken(self) -> list[BudgetResult]:
        return [budget for budget in self.budgets if budget.status == "fail"]

    @property
    def status(self) -> Status:
        """A growing queue fails a stage too: given time, it breaks any budget."""
        if self.broken or self.wait_growth:
            return "fail"
        return family_status(budget.status for budget in self.budgets) if self.is_whole else "unverified"


@dataclass(frozen=True)
class LoadReport:
    run: LoadRun
    stages: list[StageReport]
    overall: StageFigures
    commonest_error: str | None
    """The app's own words: mask them before they are shown."""
    claimed_strays: int
    production_meanwhile: int

    @property
    def by_rate(self) -> list[StageReport]:
        """Lowest first. Where a rate came twice, a sweep's second stage counts, and a spike's first."""
        ordered = self.stages if self.run.shape == "sweep" else self.stages[::-1]
        return sorted({stage.rate: stage for stage in ordered}.values(), key=lambda stage: stage.rate)

    @property
    def in_reading_order(self) -> list[StageReport]:
        return sorted(self.stages, key=lambda stage: stage.rate) if self.run.shape == "sweep" else self.stages

    @property
    def knee(self) -> StageReport | None:
        """The lowest rate that did not hold, unless the next rate held: load was then not the cause."""
        for stage, higher in zip_longest(self.by_rate, self.by_rate[1:]):
            if stage.status == "fail" and not (higher and higher.status == "pass"):
                return stage
        return None

    @property
    def held(self) -> StageReport | None:
        """The highest rate that held, below the knee."""
        below = (stage for stage in self.by_rate if not self.knee or stage.rate < self.knee.rate)
        return next((stage for stage in reversed(list(below)) if stage.status == "pass"), None)

    @property
    def status(self) -> Status:
        """Of the budgets. A sweep breaks them on purpose, and fails only if no rate keeps them."""
        if self.run.shape == "sweep":
            return "pass" if self.held else self.by_rate[0].status
        return family_status(budget.status for stage in self.stages for budget in stage.budgets)

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run.id,
            **self.run.model_dump(
                mode="json", include={"label", "service", "address", "shape", "started_at", "stopped"}
            ),
            "status": self.status,
            "held_rate": self.held and self.held.rate,
            "knee_rate": self.knee and self.knee.rate,
            "in_time_s": self.run.in_time_s,
            **asdict(self.overall),
            "stages": [
                {"stage": stage.number, "status": stage.status, "wait_growth": stage.wait_growth}
                | {"broken": list(map(str, stage.broken))}
                | asdict(stage.figures)
                for stage in self.stages
            ],
        }


def list_runs(store: Store) -> list[LoadRun]:
    """Newest first."""
    with store.transaction() as db:
        return [LoadRun.model_validate_json(body) for body in run_bodies(db)]


def find_run(store: Store, name: str | None = None) -> LoadRun:
    """The newest run with this id or label, or the newest of all."""
    if not (runs := list_runs(store)):
        raise InputError("No load test is stored here. Run one with `reportcard load URL`.")
    if found := next((run for run in runs if name is None or name in (run.id, run.label)), None):
        return found
    names = [known for run in runs[:10] for known in (run.id, run.label) if known]
    raise InputError(f'There is no load test "{name}". {did_you_mean(name or "", names)}')


def load_report(store: Store, run: LoadRun) -> LoadReport:
    """Of a run that has at least one stored request."""
    with store.transaction() as db:
        requests, strays = prepared(requests_of(db, run.id), run), count_strays(db, run.id)
    stages = requests.partition_by("stage")
    errors = Counter(requests.filter(pl.col("error_kind") != CUT_OFF)["error"])
    commonest = next((error for error, _ in errors.most_common(1)), None)
    return LoadReport(
        run, [_stage(rows, run) for rows in stages], figures_of(stages, run), commonest, *strays
    )


def _stage(rows: pl.DataFrame, run: LoadRun) -> StageReport:
    place, figures = rows["stage"][0], figures_of([rows], run)
    planned = run.stages[place]
    is_whole = not run.stopped or figures.requests - figures.cut_off == planned.requests
    return StageReport(place + 1, planned.rate, figures, _budgets(figures, run), wait_growth(rows), is_whole)


def _budgets(figures: StageFigures, run: LoadRun) -> list[BudgetResult]:
    budgets, requests = run.budgets, figures.requests
    results = [
        latency_result(figures.p95_s, requests, budgets),
        error_rate_result(figures.error_rate, requests, budgets),
    ]
    for family in FAMILIES:
        if (limit := getattr(budgets.fail_rate, family)) is None:
            continue
        # What rules found can show that a budget is broken. Only a finished grading can show that it is kept.
        found = figures.families[family]
        measured = None if found.basis == "rules" and (found.rate or 0) <= limit else found.rate
        of_decided = bool(found.undecided and not found.is_floor)
        results.append(
            BudgetResult(f"{family} fail rate", measured, limit, found.of, True, of_decided=of_decided)
        )
    return results
