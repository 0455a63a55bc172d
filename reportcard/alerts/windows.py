"""Conditions on the figures of the last hour and the last day. The day shows what is small or rare."""

from abc import abstractmethod
from datetime import timedelta
from typing import Any, ClassVar, NamedTuple

from reportcard.alerts.condition import DAY, HOUR, Condition, Notice, clock_time
from reportcard.alerts.state import Incident
from reportcard.reports.changes import FEWEST_REPLIES
from reportcard.reports.summary import Summary
from reportcard.store.selection import Selection, start_of_latest
from reportcard.text.formatting import listed

_STAYS_GOOD = timedelta(minutes=30)
_ENOUGH_TO_END = 100


class Breach(NamedTuple):
    subject: str
    name: str
    sentence: str
    figures: dict[str, Any]
    filters: dict[str, str]


class WindowCondition(Condition):
    """An incident needs strong evidence to start and a lasting recovery to end, so it does not flap."""

    HEADLINE: ClassVar[str]

    @abstractmethod
    def breaches(self, period: Selection, summary: Summary, window: timedelta) -> list[Breach]: ...

    @abstractmethod
    def recovery(self, incident: Incident, summary: Summary) -> Notice | None:
        """What to say, if this summary shows that all is well again."""

    def explanation(self, period: Selection) -> list[str]:
        return []

    def start(self) -> Notice | None:
        for window, words in ((HOUR, "hour"), (DAY, "24 hours")):
            since, new = self.latest - window, []
            period = self.between(since, self.latest)
            summary = self.summary_of(period)
            for breach in self.breaches(period, summary, window) if summary else ():
                if incident := self.incident_about(breach.subject):
                    incident.window = min(incident.window, window)
                elif self.memory.recovered.get(breach.subject, since) <= since:
                    new.append(breach)
            if new:
                subjects = list(dict.fromkeys(breach.subject for breach in new))
                incident = self.new_incident(
                    subjects,
                    f"{self.HEADLINE}: {listed(subjects)}",
                    since,
                    window=window,
                    names=[breach.name for breach in new],
                    filters=new[0].filters,
                )
                sentences = [
                    f"In the {words} until {clock_time(self.latest)}:",
                    *(one.sentence for one in new),
                ]
                figures = [{"name": breach.name} | breach.figures for breach in new]
                return Notice(incident, sentences, figures, self.explanation(period))
        return None

    def end(self, incident: Incident) -> Notice | None:
        since = self.latest - incident.window
        with self.store.transaction() as db:
            enough_from = start_of_latest(db, self.between(incident.opened, self.latest), _ENOUGH_TO_END)
        summary = self.summary_of(self.between(min(since, enough_from or since), self.latest))
        notice = self.recovery(incident, summary) if summary and summary.replies >= FEWEST_REPLIES else None
        if notice is None:
            incident.seen = self.latest
        if self.latest - incident.seen < _STAYS_GOOD:
            return None
        self.memory.recovered |= dict.fromkeys(incident.subjects, since)
        return notice
