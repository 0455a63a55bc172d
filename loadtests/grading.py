"""Grades a load test once it is over, so that grading takes no processor time from it."""

from time import monotonic, sleep

from reportcard.config import Settings
from reportcard.config.settings import JudgeSettings
from reportcard.pipeline.drain import INTAKE, drain, is_being_served
from reportcard.pipeline.judging import JudgeRun, judge_pending
from reportcard.pipeline.scoring import score_pending
from reportcard.progress import OnProgress
from reportcard.reports.cards import EnabledChecks
from reportcard.store.database import Store
from reportcard.store.loads import claim_strays, count_untraced, requests_of
from reportcard.store.rankings import count_by
from reportcard.store.selection import Selection

from .figures import prepared
from .load_run import LoadRun
from .recording import save_run

# OpenTelemetry's exporters send a batch every five seconds.
_QUIET_S = 7
_POLL_S = 0.5


def await_traces(store: Store, run: LoadRun, on_progress: OnProgress) -> None:
    """Until every request has its trace, or no more come. Without a receiver there is nothing to wait for."""
    fewest, quiet_since = None, monotonic()
    while monotonic() - quiet_since < _QUIET_S:
        drain(store)
        with store.transaction() as db:
            untraced, requests = count_untraced(db, run.id)
        if not untraced or (untraced == requests and not is_being_served(store)):
            return
        if untraced != fewest:
            fewest, quiet_since = untraced, monotonic()
        on_progress("The app's traces", requests - untraced, requests)
        sleep(_POLL_S)


def set_strays_apart(store: Store, run: LoadRun) -> None:
    """Only if no trace joined: otherwise the app honours `traceparent`, and a look-alike is a customer."""
    drain(store)
    with store.locked(INTAKE), store.transaction() as db:
        untraced, requests = count_untraced(db, run.id)
        if untraced == requests:
            claim_strays(db, run.id)


def take_service_from_traces(store: Store, settings: Settings, run: LoadRun) -> None:
    """A run that named no service is held to the budgets of the one that answered most of it."""
    with store.transaction() as db:
        counts = count_by(db, Selection("load", run.id), "service", 2)
    if not run.service and (service := next((one.value for one in counts if one.value), None)):
        run.service = service
        if service in settings.services:
            run.hold_to_budgets(settings, service)


def grade_run(
    store: Store, settings: Settings, run: LoadRun, sample: int, *, judge: bool, on_progress: OnProgress
) -> JudgeRun:
    """Rules on every reply; local models, and the judge if asked, on `sample` answers of each stage."""
    # The judge draws no second sample. Unasked, it is off, or its checks would let no reply pass.
    asked = settings.judge.model_copy(update={"sample": 1.0}) if judge else JudgeSettings()
    settings = settings.model_copy(update={"judge": asked})
    run.sample, run.checks = sample, EnabledChecks.of(settings).family_of
    save_run(store, run)

    score_pending(store, settings, Selection("load", run.id), rules_only=True, on_progress=on_progress)
    with store.transaction() as db:
        keys = prepared(requests_of(db, run.id), run).filter("sampled")["key"]
    if keys.is_empty():
        return JudgeRun()
    sampled = Selection("load", run.id, tuple(keys))
    score_pending(store, settings, sampled, on_progress=on_progress)
    return judge_pending(store, settings, sampled, on_progress=on_progress)
