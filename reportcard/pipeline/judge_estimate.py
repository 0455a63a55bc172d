"""What judging the waiting replies would cost, for `score --dry-run`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from reportcard.checks.registry import enabled_checks
from reportcard.checks.runner import run_checks
from reportcard.config import Settings
from reportcard.judge.client import JudgeUsage
from reportcard.judge.plan import JudgePlan, JudgeTask
from reportcard.judge.prompt import messages_for, prompt_tokens, rounds
from reportcard.judge.spending import SpendLimit
from reportcard.model import Usage
from reportcard.pipeline.judging import JudgeQueue, recall_answers
from reportcard.store.database import Store
from reportcard.store.grades import load_grades
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.text.formatting import counted

_REPLIES_READ = 500
_OUTPUT_TOKENS_A_VERDICT = 90


@dataclass(frozen=True)
class JudgeEstimate:
    replies: int = 0
    judge_usage: JudgeUsage = field(default_factory=JudgeUsage)
    spend_limit: str | None = None
    """None when there is no judge."""
    before_models: bool = False
    """Whether local models may yet decide some of what was counted."""

    def __str__(self) -> str:
        if self.spend_limit is None:
            return "No judge is set, so no call would be made and nothing would leave this machine."
        caveat = " The local models have not run; they may lower this." if self.before_models else ""
        replies = counted(self.replies, "reply")
        return f"Judging {replies} would take about {self.judge_usage}. So far {self.spend_limit}.{caveat}"


def estimate_judging(
    store: Store, settings: Settings, selection: Selection = PRODUCTION, checks: Iterable[str] | None = None
) -> JudgeEstimate:
    if not settings.judge.model:
        return JudgeEstimate()
    judge_plan, spend_limit = JudgePlan.of(settings), SpendLimit(settings, store.folder)
    waiting = JudgeQueue(judge_plan).waiting(store, selection, retry=True)
    keys = [key for key, in_sample in waiting.items() if in_sample]
    tasks = _tasks(store, judge_plan, Random(0).sample(keys, min(len(keys), _REPLIES_READ)), checks)
    calls = [
        Usage(
            input_tokens=prompt_tokens(messages_for(task, questions)),
            output_tokens=len(questions) * _OUTPUT_TOKENS_A_VERDICT,
        )
        for task in tasks
        for questions in rounds(task)
    ]
    scale = len(keys) / max(len(tasks), 1)
    priced = spend_limit.cost_usd(Usage()) is not None
    judge_usage = JudgeUsage(
        round(len(calls) * scale),
        round(sum(call.input_tokens or 0 for call in calls) * scale),
        round(sum(call.output_tokens or 0 for call in calls) * scale),
        sum(spend_limit.cost_usd(call) or 0 for call in calls) * scale if priced else None,
    )
    local = (
        question.local
        for task in tasks
        for question in task.open_questions
        if not settings.judge.decides(question.name)
    )
    return JudgeEstimate(
        len(keys), judge_usage, str(spend_limit), any(each and each.awaiting == "model" for each in local)
    )


def _tasks(
    store: Store, judge_plan: JudgePlan, keys: list[str], checks: Iterable[str] | None
) -> list[JudgeTask]:
    """Rules are cheap, so they run here on whatever has not been scored."""
    with store.transaction() as db:
        stored = load_grades(db, keys)
    grades = [row.decode() for row in stored]
    replies, earlier = [grade.reply for grade in grades], [grade.local for grade in grades]
    judged = [
        check for check in enabled_checks(judge_plan.settings, checks) if check.name in judge_plan.rubrics
    ]
    local = run_checks(judged, replies, judge_plan.settings, use_models=False, earlier=earlier)
    tasks = [
        judge_plan.task(reply, judge_plan.questions(reply, own))
        for reply, own in zip(replies, local, strict=True)
    ]
    recall_answers(store, tasks)
    return tasks
