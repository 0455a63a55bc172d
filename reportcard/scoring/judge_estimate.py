"""What judging the pending replies would take, worked out without a call."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from reportcard.checks.registry import enabled_checks
from reportcard.checks.runner import run_checks
from reportcard.config import Settings
from reportcard.judging.caller import Tab
from reportcard.judging.docket import Docket
from reportcard.judging.hearing import Hearing
from reportcard.judging.prompt import messages_for, prompt_tokens, rounds
from reportcard.judging.spending import Allowance
from reportcard.model import Usage
from reportcard.scoring.judge_queue import JudgeQueue, recall_answers
from reportcard.store.database import Store
from reportcard.store.grades import load_grades
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.text.figures import counted

_REPLIES_READ = 500
_OUTPUT_TOKENS_A_VERDICT = 90


@dataclass(frozen=True)
class Estimate:
    replies: int = 0
    tab: Tab = field(default_factory=Tab)
    allowance: str | None = None
    """None when there is no judge."""
    before_models: bool = False
    """Whether local models may yet decide some of what was counted."""

    def __str__(self) -> str:
        if self.allowance is None:
            return "No judge is set, so no call would be made and nothing would leave this machine."
        caveat = " The local models have not run; they would leave it less." if self.before_models else ""
        replies = counted(self.replies, "reply", "replies")
        return f"Judging {replies} would take about {self.tab}. So far {self.allowance}.{caveat}"


def estimate_judging(
    store: Store, settings: Settings, selection: Selection = PRODUCTION, checks: Iterable[str] | None = None
) -> Estimate:
    if not settings.judge.model:
        return Estimate()
    docket, allowance = Docket.of(settings), Allowance(settings, store.folder)
    waiting = JudgeQueue(docket).waiting(store, selection, retry=True)
    keys = [key for key, in_sample in waiting.items() if in_sample]
    hearings = _hearings(store, docket, Random(0).sample(keys, min(len(keys), _REPLIES_READ)), checks)
    calls = [
        Usage(
            input_tokens=prompt_tokens(messages_for(hearing, questions)),
            output_tokens=len(questions) * _OUTPUT_TOKENS_A_VERDICT,
        )
        for hearing in hearings
        for questions in rounds(hearing)
    ]
    scale = len(keys) / max(len(hearings), 1)
    priced = allowance.cost_usd(Usage()) is not None
    tab = Tab(
        round(len(calls) * scale),
        round(sum(call.input_tokens or 0 for call in calls) * scale),
        round(sum(call.output_tokens or 0 for call in calls) * scale),
        sum(allowance.cost_usd(call) or 0 for call in calls) * scale if priced else None,
    )
    local = (question.local for hearing in hearings for question in hearing.open_questions)
    return Estimate(len(keys), tab, str(allowance), any(each and each.awaiting == "model" for each in local))


def _hearings(store: Store, docket: Docket, keys: list[str], checks: Iterable[str] | None) -> list[Hearing]:
    """Rules are cheap, so they run here on whatever has not been scored."""
    with store.turn() as db:
        stored = load_grades(db, keys)
    grades = [row.decode() for row in stored]
    replies, earlier = [grade.reply for grade in grades], [grade.local for grade in grades]
    judged = [check for check in enabled_checks(docket.settings, checks) if check.name in docket.rubrics]
    local = run_checks(judged, replies, docket.settings, use_models=False, earlier=earlier)
    hearings = [
        docket.hearing(reply, docket.questions(reply, own)) for reply, own in zip(replies, local, strict=True)
    ]
    recall_answers(store, hearings)
    return hearings
