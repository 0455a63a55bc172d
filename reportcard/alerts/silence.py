"""Traffic stopped, or scoring fell behind. Either way no other alert could be raised."""

from datetime import timedelta

from reportcard.alerts.condition import DAY, HOUR, WEEK, Condition, Notice, clock_time
from reportcard.alerts.state import Incident
from reportcard.reports.summary import Summary
from reportcard.text.formatting import counted, percent

_LIVE_WAIT = timedelta(minutes=10)
_NIGHTLY_WAIT = timedelta(hours=26)
_USUAL_REPLIES = 20
"""Where this many replies are usual, getting none is not chance."""
_CATCHING_UP = timedelta(minutes=2)
_BEHIND, _CAUGHT_UP = 0.5, 0.1


class Silence(Condition):
    def start(self) -> Notice | None:
        if not self.incident_about("traffic") and (notice := self._stopped()):
            return notice
        return None if self.incident_about("scoring") else self._behind()

    def end(self, incident: Incident) -> Notice | None:
        if "traffic" in incident.subjects:
            sentence = f"Replies arrive again. The latest is from {clock_time(self.latest)}."
            return Notice(incident, [sentence], []) if self.latest > incident.opened else None
        if (share := self._waiting_share()) is None or share > _CAUGHT_UP:
            return None
        return Notice(incident, ["Scoring has caught up."], [{"name": "waiting share", "measured": share}])

    def _stopped(self) -> Notice | None:
        is_live = self.checker != "score" and not self.activity.from_logs
        wait = _LIVE_WAIT if is_live else _NIGHTLY_WAIT
        if self.alert.silence_minutes:
            wait = timedelta(minutes=self.alert.silence_minutes)
        if (gap := self.now - self.latest) < wait:
            return None
        # The same hours of an earlier day, so that a night or a weekend is no incident.
        history = self.latest - self.activity.first
        earlier = (WEEK, "a week earlier"), (DAY, "a day earlier")
        back, words = next((one for one in earlier if history >= one[0]), (gap, "before"))
        if (usual := self.count(self.between(self.latest - back, self.now - back))) < _USUAL_REPLIES:
            return None
        sentence = (
            f"No reply has been stored since {clock_time(self.latest)}."
            f" An equally long period {words} had {counted(usual, 'reply')}."
        )
        figures = {"name": "silence", "seconds": round(gap.total_seconds()), "usual_replies": usual}
        return Notice(
            self.new_incident(["traffic"], "Traffic stopped", self.latest - HOUR), [sentence], [figures]
        )

    def _behind(self) -> Notice | None:
        if (share := self._waiting_share()) is None:
            return None
        self.memory.behind_since = (self.memory.behind_since or self.now) if share > _BEHIND else None
        if not self.memory.behind_since or self.now - self.memory.behind_since < _CATCHING_UP:
            return None
        self.memory.behind_since = None
        sentence = f"{percent(share)} of an hour's replies are overdue for scoring. Run `reportcard doctor`."
        since = self.latest - self._scoring_wait - HOUR
        incident = self.new_incident(
            ["scoring"], "Scoring fell behind", since, filters={"status": "unverified"}
        )
        return Notice(incident, [sentence], [{"name": "waiting share", "measured": share}])

    @property
    def _scoring_wait(self) -> timedelta:
        return _LIVE_WAIT if self.checker == "serve" else _NIGHTLY_WAIT

    def _waiting_share(self) -> float | None:
        """Of the last hour that should be scored by now. `score` has just done all that it was asked to."""
        if self.checker == "score":
            return None
        last = min(self.latest, self.now - self._scoring_wait)
        summary = self.summary_of(self.between(last - HOUR, last))
        return (
            max(self._waiting(summary, check) for check in summary.checks)
            if summary and summary.checks
            else None
        )

    def _waiting(self, summary: Summary, check: str) -> float:
        """A backlog for the models is no trouble while a sample stands for it."""
        obstacles = ["not_scored"]
        if self.checker == "serve" and not summary.checks[check].estimate:
            obstacles += ["model_not_run", "judge_not_run"]
        return sum(summary.obstacles[obstacle][check] for obstacle in obstacles) / summary.replies
