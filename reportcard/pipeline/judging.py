"""The judge's stage of scoring. It saves as it goes, and hands what it cannot decide to the local models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import monotonic
from typing import Any, Literal

from filelock import FileLock, Timeout

from reportcard.config import Settings
from reportcard.judge.client import JudgeUsage
from reportcard.judge.findings import findings_of
from reportcard.judge.model import JudgeFatalError
from reportcard.judge.plan import JudgePlan, JudgeTask
from reportcard.judge.runner import Judge
from reportcard.judge.verdicts import Answer
from reportcard.model import Finding
from reportcard.pipeline.batch import ScoringPlan, causes_of, read_progress
from reportcard.pipeline.executors import Workers
from reportcard.pipeline.scoring import score_pending
from reportcard.progress import OnProgress, no_progress
from reportcard.store.database import Store
from reportcard.store.grades import Grade, grade_row, load_grades, pending_keys, save_grades
from reportcard.store.judging import cache_answers, cached_answers, unseen_keys, waiting_for_judge
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.text.formatting import counted, percent

JudgeState = Literal["done", "partial", "error", "unsampled", "stopped"]

_BATCH = 100
_UNJUDGED_BATCH = 2000
_SAVE_EVERY_S = 1


@dataclass(frozen=True)
class JudgeQueue:
    judge_plan: JudgePlan

    def mark(self, stage: JudgeState) -> str:
        """The `judge_progress` of a reply that has reached this stage under today's settings."""
        judge = self.judge_plan.settings.judge
        sample = f" {judge.sample} {judge.seed}" if stage == "unsampled" else ""
        return f"{self._version} {stage}{sample}"

    def waiting(self, store: Store, selection: Selection, *, retry: bool) -> dict[str, bool]:
        """Each key, and whether it is in the sample. Errors come last, so they cannot block the rest."""
        error = self.mark("error")
        with store.transaction() as db:
            rows = waiting_for_judge(db, selection, [self.mark("done"), self.mark("unsampled")])
        return {
            row.key: self.judge_plan.in_sample(row.key, row.origin)
            for row in sorted(rows, key=lambda row: row.judge_progress == error)
            if retry or row.judge_progress != error
        }

    @cached_property
    def _version(self) -> str:
        return self.judge_plan.version


def recall_answers(store: Store, tasks: Sequence[JudgeTask]) -> None:
    """Fill in what the judge has already said about the same text."""
    asked = [(task, each.name, task.cache_key(each)) for task in tasks for each in task.open_questions]
    if not asked:
        return
    with store.transaction() as db:
        cached = cached_answers(db, [key for _, _, key in asked])
    for task, name, key in asked:
        if key in cached:
            task.answers[name] = Answer.model_validate_json(cached[key])


def _answers_to_cache(tasks: Iterable[JudgeTask]) -> dict[tuple[str, str], str]:
    return {
        (task.reply.key, task.cache_key(question)): answer.model_dump_json()
        for task in tasks
        for question in task.questions
        if (answer := task.answers.get(question.name))
    }


@dataclass(frozen=True)
class JudgeRun:
    judged: int = 0
    left: int = 0
    judge_usage: JudgeUsage = field(default_factory=JudgeUsage)
    cap: str | None = None
    """How the spending stands, if the run stopped at the cap."""

    @property
    def at_cap(self) -> bool:
        return self.cap is not None

    def __bool__(self) -> bool:
        return bool(self.judged or self.left)

    def __str__(self) -> str:
        done = f"Judged {counted(self.judged, 'reply')}: {self.judge_usage}."
        if not self.cap:
            return done
        return f"{done} {self.cap} {self.left:,} left: raise the cap, or score again after midnight UTC."


def judge_pending(
    store: Store,
    settings: Settings,
    selection: Selection = PRODUCTION,
    *,
    checks: Iterable[str] | None = None,
    retry: bool = True,
    limit: int | None = None,
    sample: float | None = None,
    workers: Workers | None = None,
    on_progress: OnProgress = no_progress,
) -> JudgeRun:
    """Judge the replies that `score_pending` has done, newest first. Then run the local models still needed.

    With `limit`, as in a loop, it takes only that many, and none while another process is judging.
    The models are then left to their own loop. `sample` is what `score_pending` was given.
    A wrong key or a dead server raises JudgeFatalError, once what was done is saved.
    """
    checks = None if checks is None else list(checks)
    plan = ScoringPlan.of(settings, checks, use_models=True, retry=False)
    if not plan.judge_plan:
        return JudgeRun()
    judge_pass = _JudgePass(store, JudgeQueue(plan.judge_plan), replace(plan, use_models=False))
    store.create_folder()
    try:
        # Two processes that judged at once would pay for the same replies.
        turn = FileLock(store.folder / "judge.lock", mode=0o600).acquire(blocking=limit is None)
    except Timeout:
        return JudgeRun()
    with turn:
        waiting = judge_pass.queue.waiting(store, selection, retry=retry)
        with store.transaction() as db:
            unready = set(pending_keys(db, selection, plan.unfinished))
        ready = [key for key in waiting if key not in unready]
        judge_pass.pass_over([key for key in ready if not waiting[key]])
        sampled = [key for key in ready if waiting[key]]
        judge = Judge(settings, store.folder)
        judge_pass.run(judge, sampled[:limit], on_progress)
    if judge.stop:
        leave_to_models(store, settings, selection)
    if limit is None:
        score_pending(
            store,
            settings,
            selection,
            checks=checks,
            retry=False,
            sample=sample,
            workers=workers,
            on_progress=on_progress,
        )

    run = JudgeRun(judge_pass.finished, len(sampled) - judge_pass.finished, judge.judge_usage)
    if isinstance(judge.stop, JudgeFatalError):
        raise JudgeFatalError(f"{judge.stop} {run.judged:,} judged and saved, {run.left:,} left.")
    return replace(run, cap=str(judge.stop)) if judge.stop else run


def leave_to_models(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> int:
    """While the judge is stopped, nothing waits for it. Returns how many replies were waiting."""
    plan = ScoringPlan.of(settings, None, use_models=False, retry=False)
    stopped = JudgeQueue(JudgePlan.of(settings)).mark("stopped")

    def waiting(progress: Mapping[str, str]) -> list[str]:
        return [name for name in plan.versions if read_progress(progress.get(name, ""))[1] == "judge_not_run"]

    with store.transaction() as db:
        keys = pending_keys(db, selection, lambda progress: bool(waiting(progress)))
        keys = list(dict.fromkeys(keys + unseen_keys(db, selection)))
    not_asked = Finding("unverified", "The judge stopped before it reached this reply.", awaiting="judge")
    for grades in _load(store, keys, _UNJUDGED_BATCH):
        for grade in grades:
            grade.judged |= dict.fromkeys(waiting(grade.progress), not_asked)
            grade.judge_progress = grade.judge_progress or stopped
        rows = [_row(grade, plan) for grade in grades]
        with store.transaction() as db:
            save_grades(db, rows)
    return len(keys)


def _load(store: Store, keys: Sequence[str], size: int) -> Iterator[list[Grade]]:
    for start in range(0, len(keys), size):
        with store.transaction() as db:
            stored = load_grades(db, keys[start : start + size])
        yield [grade for row in stored if (grade := row.decode()).current]


def _row(grade: Grade, plan: ScoringPlan) -> dict[str, Any]:
    """What the judge said, or did not, settles which of the skipped models have to run."""
    for name, version in plan.versions.items():
        progress = grade.progress.get(name, "")
        if "@" in progress and read_progress(progress)[0] == version:
            grade.progress[name] = plan.progress_of(name, grade)
    return grade_row(grade, causes_of(grade.findings))


class _JudgePass:
    def __init__(self, store: Store, queue: JudgeQueue, plan: ScoringPlan) -> None:
        self.queue = queue
        self.finished = 0
        self._store, self._judge_plan, self._plan = store, queue.judge_plan, plan
        self._chosen = plan.versions.keys()
        self._grades: dict[str, Grade] = {}

    def pass_over(self, keys: Sequence[str]) -> None:
        share = percent(self._judge_plan.settings.judge.sample)
        left_out = f"This reply is not in the {share} sample that the judge sees."
        for grades in _load(self._store, keys, _UNJUDGED_BATCH):
            for grade in grades:
                grade.judged = {
                    name: replace(finding, reason=f"{finding.reason} {left_out}")
                    for name, finding in grade.local.items()
                    if finding.awaiting == "judge"
                }
                grade.judge_progress = self.queue.mark("unsampled")
            rows = [_row(grade, self._plan) for grade in grades]
            with self._store.transaction() as db:
                save_grades(db, rows)

    def run(self, judge: Judge, keys: Sequence[str], on_progress: OnProgress) -> None:
        unsaved: list[JudgeTask] = []
        saved_at = monotonic()
        try:
            for done, task in enumerate(judge.run(self._tasks(keys)), 1):
                unsaved.append(task)
                if monotonic() - saved_at > _SAVE_EVERY_S:
                    self._save(unsaved)
                    unsaved, saved_at = [], monotonic()
                on_progress("Judge", done, len(keys))
        finally:
            self._save(unsaved)

    def _tasks(self, keys: Sequence[str]) -> Iterator[JudgeTask]:
        for grades in _load(self._store, keys, _BATCH):
            tasks = []
            for grade in grades:
                self._grades[grade.reply.key] = grade
                chosen = {name: finding for name, finding in grade.local.items() if name in self._chosen}
                tasks.append(
                    self._judge_plan.task(grade.reply, self._judge_plan.questions(grade.reply, chosen))
                )
            recall_answers(self._store, tasks)
            yield from tasks

    def _save(self, tasks: Sequence[JudgeTask]) -> None:
        """A reply that changed meanwhile stays pending, and finds its answers in the cache."""
        graded = [
            (self._grades.pop(task.reply.key), task) for task in tasks if task.reply.key in self._grades
        ]
        updated = [self._updated(grade, task) for grade, task in graded if not task.open_questions]
        rows, answers = [_row(grade, self._plan) for grade in updated], _answers_to_cache(tasks)
        if rows or answers:
            with self._store.transaction() as db:
                cache_answers(db, answers)
                self.finished += len(rows) - len(save_grades(db, rows))

    def _updated(self, grade: Grade, task: JudgeTask) -> Grade:
        kept = {name: finding for name, finding in grade.judged.items() if name not in self._chosen}
        judged = kept | findings_of(task)
        stage: JudgeState = "done" if self._judge_plan.rubrics.keys() <= self._chosen else "partial"
        if any(finding.status == "error" for finding in task.unanswered.values()):
            stage = "error"
        return replace(grade, judged=judged, judge_progress=self.queue.mark(stage))
