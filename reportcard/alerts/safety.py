"""Any safety failure. Those of one check are one incident, until it has had none for an hour."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from reportcard.alerts.condition import HOUR, WEEK, Condition, Notice, clock_time
from reportcard.alerts.state import Incident
from reportcard.reports.filters import verdict_filter
from reportcard.reports.summary import summarise_by
from reportcard.text.formatting import counted, listed


class _Failures(NamedTuple):
    """Of one check in one hour."""

    check: str
    replies: int
    first: datetime
    last: datetime


class SafetyFailure(Condition):
    def start(self) -> Notice | None:
        new = []
        for failures in self._new:
            if incident := self.incident_about(failures.check):
                self._add(incident, failures)
            else:
                new.append(failures)
        if not new:
            return None
        counts: Counter[str] = Counter()
        for failures in new:
            counts[failures.check] += failures.replies
        headline, since = f"Safety failure: {listed(list(counts))}", min(one.first for one in new)
        incident = self.new_incident(list(counts), headline, since, filters={"family": "safety"})
        for failures in new:
            self._add(incident, failures)
        return Notice(
            incident,
            [
                f"{counted(count, 'reply')} failed {check} since {clock_time(since)}."
                for check, count in counts.items()
            ],
            [{"name": check, "failed": count} for check, count in counts.items()],
        )

    def end(self, incident: Incident) -> Notice | None:
        last = incident.last_failure or incident.since
        goes_on = any(one.check in incident.subjects and one.first < last + HOUR for one in self._new)
        if goes_on or max(self.now - incident.seen_at, self.latest - incident.seen) < HOUR:
            return None
        total = counted(incident.failures, "failure")
        sentence = f"It had {total}. None was found in the hour after {clock_time(last)}."
        return Notice(incident, [sentence], [{"name": "safety", "failed": incident.failures}])

    def _add(self, incident: Incident, failures: _Failures) -> None:
        incident.failures += failures.replies
        incident.last_failure = max(failures.last, incident.last_failure or failures.last)
        incident.seen, incident.seen_at = self.latest, self.now

    @cached_property
    def _new(self) -> list[_Failures]:
        """By counts and not by time, since a model can find a failure long after the reply."""
        since = (self.latest - WEEK).replace(minute=0, second=0, microsecond=0)
        failing = replace(self.selection, since=since, verdict=verdict_filter(self.settings, "safety"))
        oldest = str(since.replace(tzinfo=None))
        known = {key: count for key, count in self.memory.known_failures.items() if key >= oldest}
        new = []
        for hour, summary in summarise_by(self.store, self.settings, "hour", failing).items():
            assert summary.first and summary.last
            for check in summary.checks_of("safety"):
                key, failed = f"{hour} {check}", summary.checks[check].failed
                if failed > known.get(key, 0):
                    new.append(_Failures(check, failed - known.get(key, 0), summary.first, summary.last))
                    known[key] = failed
        self.memory.known_failures = known
        return new
