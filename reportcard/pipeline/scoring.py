"""Finds the replies that need scoring, has them scored, and saves batch by batch, so a kill loses little."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Future
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from reportcard.config import Settings
from reportcard.errors import ReportcardError
from reportcard.pipeline.batch import ScoringPlan, score_batch
from reportcard.pipeline.executors import Workers, local_workers
from reportcard.progress import OnProgress, no_progress
from reportcard.store.database import Connection, Store
from reportcard.store.grades import count_unfinished, load_grades, pending_keys, save_grades
from reportcard.store.sampling import keys_by_chance, keys_of_sample
from reportcard.store.selection import PRODUCTION, Selection

_RULES_BATCH = 1500
_MODELS_BATCH = 48
_WORTH_A_PROCESS = 3000


def score_pending(
    store: Store,
    settings: Settings,
    selection: Selection = PRODUCTION,
    *,
    checks: Iterable[str] | None = None,
    rules_only: bool = False,
    retry: bool = True,
    limit: int | None = None,
    sample: float | None = None,
    workers: Workers | None = None,
    on_progress: OnProgress = no_progress,
) -> int:
    """Run rules on all that is pending, then local models. Returns how many replies were worked on.

    A loop that calls this again and again turns `retry` off, or it would repeat every error at once.
    With `limit`, each stage takes only that many replies: rules the newest, and models a random choice.
    With `sample`, models take only that share of each hour's replies or, above 1, that many.
    """
    checks = None if checks is None else list(checks)
    scored: set[str] = set()
    for use_models in (False,) if rules_only else (False, True):
        # Errors are retried in the last stage, where their checks can finish.
        plan = ScoringPlan.of(
            settings, checks, use_models=use_models, retry=retry and use_models != rules_only
        )
        with store.transaction() as db:
            if not use_models:
                keys = pending_keys(db, selection, plan.unfinished, limit)
            elif sample:
                keys = keys_of_sample(db, selection, plan.unfinished, sample)
            else:
                keys = _by_chance(db, selection, plan, limit)
        if keys:
            with nullcontext(workers) if workers else local_workers(_worker_count(plan, len(keys))) as chosen:
                _run_stage(store, plan, keys, chosen, on_progress)
            scored.update(keys)
    return len(scored)


def _by_chance(db: Connection, selection: Selection, plan: ScoringPlan, limit: int | None) -> list[str]:
    """Half of a limit goes to the last hour, so that a backlog never hides what is happening now."""
    keys = keys_by_chance(db, selection, plan.unfinished, limit)
    if len(keys) != limit or selection.since:
        return keys
    lately = replace(selection, since=datetime.now(UTC) - timedelta(hours=1))
    return list(dict.fromkeys(keys_by_chance(db, lately, plan.unfinished, limit // 2) + keys))[:limit]


def count_pending(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> dict[str, int]:
    """How many replies wait for rules, and how many for rules or local models."""
    plans = {
        "rules": ScoringPlan.of(settings, None, use_models=False, retry=False),
        "models": ScoringPlan.of(settings, None, use_models=True, retry=False),
    }
    with store.transaction() as db:
        return {stage: count_unfinished(db, selection, plan.unfinished) for stage, plan in plans.items()}


def _worker_count(plan: ScoringPlan, replies: int) -> int:
    """Models use every core from one process, and each further process would load them again."""
    return 1 if plan.use_models else max(min(os.cpu_count() or 1, replies // _WORTH_A_PROCESS, 8), 1)


def _run_stage(
    store: Store, plan: ScoringPlan, keys: list[str], workers: Workers, on_progress: OnProgress
) -> None:
    stage, size = ("Local models", _MODELS_BATCH) if plan.use_models else ("Rules", _RULES_BATCH)
    waiting = deque(keys[start : start + size] for start in range(0, len(keys), size))
    running: deque[tuple[int, Future[list[dict[str, Any]]]]] = deque()
    done = 0
    while waiting or running:
        on_progress(stage, done, len(keys))
        # One batch more than there are workers keeps them busy while this process reads and saves.
        while waiting and len(running) <= workers.count:
            batch = waiting.popleft()
            with store.transaction() as db:
                stored = load_grades(db, batch)
            running.append((len(batch), workers.executor.submit(score_batch, plan, stored)))
        count, future = running.popleft()
        try:
            rows = future.result()
        except BrokenExecutor as error:
            raise ReportcardError(
                "A scoring process died, perhaps for lack of memory. What was scored is saved;"
                " run the command again, with fewer --workers."
            ) from error
        with store.transaction() as db:
            overtaken = save_grades(db, rows)
        if overtaken:
            waiting.append(overtaken)
        done += count - len(overtaken)
    on_progress(stage, done, len(keys))
