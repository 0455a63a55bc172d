"""What every kind of alert has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from reportcard.alerts.state import ConditionState, Incident
from reportcard.config import Settings
from reportcard.config.alerts import Alert
from reportcard.reports.deployments import Deployment
from reportcard.reports.summary import Summary, summarise_groups
from reportcard.store.activity import Activity
from reportcard.store.database import Store
from reportcard.store.selection import Selection, count_replies

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)
INSTANT = timedelta(microseconds=1)

Checker = Literal["serve", "serve --no-score", "score"]


class Notice(NamedTuple):
    """The start or the end of an incident."""

    incident: Incident
    sentences: list[str]
    figures: list[dict[str, Any]]
    explanation: Sequence[str] = ()
    """Sentences that name a topic or a document, whose words can come from a customer."""


@dataclass
class Condition(ABC):
    """One `when` of one alert, in one deployment, at one moment."""

    store: Store
    settings: Settings
    alert: Alert
    selection: Selection
    activity: Activity
    memory: ConditionState
    now: datetime
    checker: Checker

    @abstractmethod
    def start(self) -> Notice | None:
        """What is wrong, and is not part of an open incident."""

    @abstractmethod
    def end(self, incident: Incident) -> Notice | None: ...

    @property
    def deployment(self) -> Deployment:
        return Deployment(self.activity.service, self.activity.environment)

    @property
    def latest(self) -> datetime:
        """Periods end here and not now, so that a log from last night is checked like live traffic."""
        return self.activity.latest

    def incident_about(self, subject: str) -> Incident | None:
        return next((one for one in self.memory.incidents if subject in one.subjects), None)

    def new_incident(self, subjects: list[str], headline: str, since: datetime, **more: Any) -> Incident:
        times = {"opened": self.latest, "seen": self.latest, "seen_at": self.now}
        return Incident(subjects=subjects, headline=headline, since=since, **times | more)

    def between(self, since: datetime, last: datetime) -> Selection:
        """A reply at `last` is in it."""
        return replace(self.selection, since=since, until=last + INSTANT)

    def summary_of(self, period: Selection) -> Summary | None:
        return summarise_groups(self.store, self.settings, period).get(())

    def count(self, period: Selection) -> int:
        with self.store.transaction() as db:
            return count_replies(db, period)


def clock_time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
