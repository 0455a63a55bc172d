"""Stored runs: finding one by name, grading it, and reading its results."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.errors import InputError, did_you_mean
from reportcard.model import Card
from reportcard.pipeline.judging import judge_pending
from reportcard.pipeline.scoring import score_pending
from reportcard.progress import OnProgress, no_progress
from reportcard.reports.cards import cards_of
from reportcard.store.database import Store
from reportcard.store.selection import Selection
from reportcard.store.suites import Run, answers_of, list_runs, save_case_findings
from reportcard.suites.case import Case
from reportcard.suites.grading import Findings, attempt_of, case_findings
from reportcard.suites.results import CaseExchange, Results, by_case, shows_inside


class _Stored(NamedTuple):
    exchange: CaseExchange
    cards: list[Card]
    own: Findings


def stored_runs(store: Store) -> list[Run]:
    """Newest first."""
    if not store.path.exists():
        return []
    with store.transaction() as db:
        return list_runs(db)


def find_run(store: Store, name: str, *, suite: str | None = None) -> Run:
    """The run with this id, else the newest with this label, of `suite` if it has one. Or "latest"."""
    runs = stored_runs(store)
    matches = [run for run in runs if name in (run.id, run.label)] or (runs if name == "latest" else [])
    if not matches:
        advice = did_you_mean(name, {run.name for run in runs[:20]}) if runs else "It holds no runs yet."
        raise InputError(
            f'"{name}" is not a file, and no run in {store.folder} has that id or label. {advice}'
        )
    return next((run for run in matches if run.suite == suite), matches[0])


def grade_run(
    store: Store,
    settings: Settings,
    run: Run,
    on_progress: OnProgress = no_progress,
    *,
    rules_only: bool = False,
) -> Results:
    """Bring the run's findings up to today's checks and settings."""
    selection = Selection(origin="suite", run=run.id)
    score_pending(store, settings, selection, rules_only=rules_only, on_progress=on_progress)
    if not rules_only:
        judge_pending(store, settings, selection, on_progress=on_progress)

    stored = list(_load(store, settings, run))
    found = case_findings([one.exchange for one in stored], [one.own for one in stored], settings, rules_only)
    pairs = list(zip(stored, found, strict=True))
    with store.transaction() as db:
        save_case_findings(db, {one.cards[-1].reply.key: own for one, own in pairs if own != one.own})
    return _results([one._replace(own=own) for one, own in pairs], settings)


def results_of(store: Store, settings: Settings, run: Run) -> Results:
    """As they were last graded. It calls no model."""
    return _results(list(_load(store, settings, run)), settings)


def shortfall(run: Run, results: Results) -> str | None:
    """What to say of a run that lacks some of its answers."""
    held, asked = sum(len(result.attempts) for result in results.values()), run.cases * run.repeats
    if held == asked:
        return None
    return f"{run.id} has only {held:,} of its {asked:,} answers: it was interrupted, or some were erased."


def _load(store: Store, settings: Settings, run: Run) -> Iterator[_Stored]:
    with store.transaction() as db:
        answers = answers_of(db, run.id)
    cards = {card.reply.key: card for card in cards_of(store, settings, [answer.key for answer in answers])}
    for _, grouped in groupby(answers, key=lambda answer: answer.attempt):
        turns = [answer for answer in grouped if answer.key in cards]
        # A conversation whose last reply was erased has no result.
        if turns and not turns[-1].turns_left:
            own = [cards[answer.key] for answer in turns]
            case = Case.model_validate_json(turns[-1].case)
            yield _Stored(CaseExchange(case, tuple(card.reply for card in own)), own, turns[-1].findings)


def _results(stored: list[_Stored], settings: Settings) -> Results:
    traced = any(shows_inside(card.reply) for one in stored for card in one.cards)
    return by_case(attempt_of(*one, settings, traced=traced) for one in stored)
