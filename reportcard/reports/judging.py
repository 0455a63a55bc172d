"""What a judge adds to a summary: the axes of the criteria, and whose verdicts the rates rest on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from reportcard.checks.registry import enabled_checks
from reportcard.config import Settings
from reportcard.config.criteria import load_criteria
from reportcard.judge.plan import JudgePlan
from reportcard.model import Status, family_status
from reportcard.pipeline.judging import JudgeQueue
from reportcard.reports.cards import EnabledChecks
from reportcard.reports.tally import Tally
from reportcard.store.database import Store
from reportcard.store.judging import JudgeProgress, judge_progress
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.text.formatting import counted, percent


class Rates(NamedTuple):
    replies: int
    quality: Tally
    safety: Tally

    def __str__(self) -> str:
        return f"the fail rates are: quality {self.quality}, safety {self.safety}"

    def as_json(self) -> dict[str, Any]:
        return {"replies": self.replies, "quality": self.quality.as_json(), "safety": self.safety.as_json()}


def axis_tallies(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> dict[str, Tally]:
    """An axis is decided as a family is: one failed criterion fails it."""
    enabled = EnabledChecks.of(settings).family_of
    axes: dict[str, list[str]] = defaultdict(list)
    for name, criterion in load_criteria(settings).criteria.items():
        if criterion.axis and name in enabled:
            axes[criterion.axis].append(name)
    if not axes:
        return {}
    with store.transaction() as db:
        rows = judge_progress(db, selection)
    return {axis: _tally(rows, names) for axis, names in axes.items()}


def judge_notes(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> list[str]:
    if not settings.judge.model:
        return []
    queue = JudgeQueue(JudgePlan.of(settings))
    with store.transaction() as db:
        rows = judge_progress(db, selection)

    def replies(*marks: str) -> int:
        return sum(row.replies for row in rows if row.judge_progress in marks)

    total, notes = sum(row.replies for row in rows), []
    done, error, unsampled = queue.mark("done"), queue.mark("error"), queue.mark("unsampled")
    if (split := _split(rows, settings)).get("local") and split.get("judge"):
        notes.append(_about_both(split, settings, sampled=bool(replies(unsampled))))
    elif replies(unsampled):
        notes.append(
            f"No reply is in the judge's {percent(settings.judge.sample)} sample. Local verdicts are used."
        )
    if waiting := replies("", queue.mark("partial"), queue.mark("stopped")):
        notes.append(
            f"Waiting for the judge ({counted(waiting, 'reply')})."
            " Local verdicts are used. Run `reportcard score`."
        )
    if broke := replies(error):
        notes.append(
            f"The judge gave no readable answer ({counted(broke, 'reply')})."
            " Local verdicts are used, and the next run tries again. See `reportcard cards --status error`."
        )
    if outdated := total - replies(done, error, unsampled) - waiting:
        notes.append(
            f"These rates mix in another judge, prompt or sample ({counted(outdated, 'reply')})."
            " Run `reportcard score` to grade all replies the same way."
        )
    return notes


def rates_by_grader(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> dict[str, Rates]:
    """Under "judge" the replies that it has seen, and under "local" the others. Empty without a judge."""
    if not settings.judge.model:
        return {}
    with store.transaction() as db:
        rows = judge_progress(db, selection)
    return _split(rows, settings)


def _split(rows: Sequence[JudgeProgress], settings: Settings) -> dict[str, Rates]:
    """The local rates leave out what only a judge can decide, or no reply could pass."""
    checks = enabled_checks(settings)
    for_the_judge = {check.name for check in checks if check.needs_judge or check.also_needs_judge}
    seen = (" done", " partial")

    def without_judge(statuses: dict[str, Status]) -> dict[str, Status]:
        undecided = (name for name in for_the_judge if statuses.get(name, "unverified") == "unverified")
        return statuses | dict.fromkeys(undecided, "not_applicable")

    groups = {
        "judge": [row for row in rows if row.judge_progress.endswith(seen)],
        "local": [
            row._replace(statuses=without_judge(row.statuses))
            for row in rows
            if not row.judge_progress.endswith(seen)
        ],
    }
    return {
        grader: Rates(
            sum(row.replies for row in own),
            *(
                _tally(own, [check.name for check in checks if check.family == family])
                for family in ("quality", "safety")
            ),
        )
        for grader, own in groups.items()
        if own
    }


def _about_both(split: Mapping[str, Rates], settings: Settings, *, sampled: bool) -> str:
    judged, local, judge = split["judge"], split["local"], settings.judge
    which = f"its {percent(judge.sample)} sample (seed {judge.seed}): " if sampled else ""
    return (
        f"The judge graded {which}{judged.replies:,} of {counted(judged.replies + local.replies, 'reply')}."
        f" Of those, {judged}. On the other {local.replies:,} local verdicts are used."
        f" Without the checks that need a judge, {local}."
    )


def _tally(rows: Iterable[JudgeProgress], names: Sequence[str]) -> Tally:
    tally = Tally()
    for row in rows:
        tally.counts[family_status(row.statuses.get(name, "unverified") for name in names)] += row.replies
    return tally
