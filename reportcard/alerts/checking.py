"""Checks every alert in every deployment, and delivers what there is to say."""

from collections.abc import Iterator
from datetime import UTC, datetime
from time import sleep
from typing import Any

import httpx

from reportcard.alerts.budget import BrokenBudget
from reportcard.alerts.condition import WEEK, Checker, Condition
from reportcard.alerts.messages import message_of, without_explanation
from reportcard.alerts.safety import SafetyFailure
from reportcard.alerts.silence import Silence
from reportcard.alerts.state import AlertState, ConditionState, Outbox
from reportcard.alerts.webhook import post, url_of
from reportcard.alerts.worse import GotWorse
from reportcard.backends.retry import Retries, RetryableError
from reportcard.config import Settings
from reportcard.config.alerts import Alert, When
from reportcard.digest import digest
from reportcard.errors import InputError, ReportcardError
from reportcard.reports.changes import CLOCK_SKEW
from reportcard.reports.deployments import Deployment
from reportcard.reports.filters import parse_where
from reportcard.store.activity import activities
from reportcard.store.database import Store
from reportcard.store.selection import Selection

_CONDITIONS: dict[When, type[Condition]] = {
    "safety": SafetyFailure,
    "budget": BrokenBudget,
    "worse": GotWorse,
    "silence": Silence,
}
_FIRST_PAUSE_S = 2


def require_valid_filters(settings: Settings) -> None:
    for number, alert in enumerate(settings.alerts, 1):
        try:
            parse_where(alert.where)
        except InputError as error:
            raise InputError(f"Alert {number} in the settings: {error}") from error


def check_alerts(
    store: Store, settings: Settings, checker: Checker, now: datetime | None = None
) -> list[str]:
    """Returns what went wrong. One alert's trouble never holds up another."""
    now, troubles = now or datetime.now(UTC), []
    with store.locked("alerts"):
        for number, alert in enumerate(settings.alerts, 1):
            for step in (_check, _deliver):
                try:
                    step(store, settings, alert, checker, now)
                except ReportcardError as error:
                    troubles.append(f"Alert {number}: {error}")
    return list(dict.fromkeys(troubles))


def forget_explanations(store: Store) -> None:
    """A message that still waits for its receiver may name a topic in an erased customer's words."""
    with store.locked("alerts"):
        if (state := AlertState.load(store)).outboxes:
            for outbox in state.outboxes.values():
                outbox.messages = list(map(without_explanation, outbox.messages))
            state.save(store)


def _check(store: Store, settings: Settings, alert: Alert, checker: Checker, now: datetime) -> None:
    """An incident and its message are saved together, before anything is sent."""
    url_of(alert)
    state = AlertState.load(store)
    outbox = state.outboxes.setdefault(_receiver(alert), Outbox())
    selection = Selection(until=now + CLOCK_SKEW, where=parse_where(alert.where))
    with store.transaction() as db:
        found = activities(db, selection, now)
    newest = max((activity.latest for activity in found), default=now)
    for activity in (one for one in found if one.latest > min(newest, now) - WEEK):
        deployment = Deployment(activity.service, activity.environment)
        for when in dict.fromkeys(alert.when):
            name = digest(_receiver(alert), sorted(alert.where), when, *deployment)
            memory = state.memories.setdefault(name, ConditionState())
            within = deployment.within(selection)
            condition = _CONDITIONS[when](store, settings, alert, within, activity, memory, now, checker)
            outbox.messages += _messages(condition, when)
    state.save(store)


def _messages(condition: Condition, when: When) -> Iterator[dict[str, Any]]:
    incidents = condition.memory.incidents
    for incident in list(incidents):
        if notice := condition.end(incident):
            incidents.remove(incident)
            yield message_of(condition, when, notice, "resolved")
    if notice := condition.start():
        incidents.append(notice.incident)
        yield message_of(condition, when, notice, "firing")


def _deliver(store: Store, settings: Settings, alert: Alert, checker: Checker, now: datetime) -> None:
    """In order, so that an incident's end never comes before its start."""
    url, state = url_of(alert), AlertState.load(store)
    outbox = state.outboxes.get(_receiver(alert), Outbox())
    if checker != "score" and outbox.next_try and now < outbox.next_try:
        return
    outbox.messages = [one for one in outbox.messages if datetime.fromisoformat(one["time"]) > now - WEEK]
    while outbox.messages:
        # Saved first: on a full disk, a message that cannot be marked as sent would go again and again.
        outbox.put_off(now, _FIRST_PAUSE_S * 2**outbox.tries)
        outbox.tries += 1
        state.save(store)
        try:
            (_post_with_retries if checker == "score" else post)(url, outbox.messages[0])
        except RetryableError as error:
            if error.wait_s:
                outbox.put_off(now, error.wait_s)
                state.save(store)
            raise ReportcardError(f"{error}. The message is kept, and will be tried again.") from error
        outbox.messages, outbox.tries, outbox.next_try = outbox.messages[1:], 0, None
        state.save(store)


def _post_with_retries(url: httpx.URL, message: dict[str, Any]) -> None:
    """The next try of `score` is a day away."""
    retries = Retries()
    while True:
        try:
            return post(url, message)
        except RetryableError as error:
            if (wait_s := retries.wait_after(error)) is None:
                raise
            sleep(wait_s)


def _receiver(alert: Alert) -> str:
    return digest(alert.url, alert.url_env)
