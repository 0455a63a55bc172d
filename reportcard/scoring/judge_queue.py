"""Which stored replies wait for the judge, and what it has already said about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportcard.judging.docket import Docket
from reportcard.judging.hearing import Hearing
from reportcard.judging.verdicts import Answer
from reportcard.store.database import Store
from reportcard.store.judging import cached_answers, waiting_for_judge
from reportcard.store.selection import Selection

Stage = Literal["done", "partial", "error", "unsampled"]


@dataclass(frozen=True)
class JudgeQueue:
    docket: Docket

    def mark(self, stage: Stage) -> str:
        """The `judge_progress` of a reply that has reached this stage under today's settings."""
        judge = self.docket.settings.judge
        sample = f" {judge.sample} {judge.seed}" if stage == "unsampled" else ""
        return f"{self._version} {stage}{sample}"

    def waiting(self, store: Store, selection: Selection, *, retry: bool) -> dict[str, bool]:
        """Each key, and whether it is in the sample. Errors come last, so they cannot block the rest."""
        error = self.mark("error")
        with store.turn() as db:
            rows = waiting_for_judge(db, selection, [self.mark("done"), self.mark("unsampled")])
        return {
            row.key: row.origin != "production" or self.docket.in_sample(row.key)
            for row in sorted(rows, key=lambda row: row.judge_progress == error)
            if retry or row.judge_progress != error
        }

    @cached_property
    def _version(self) -> str:
        return self.docket.version


def recall_answers(store: Store, hearings: Sequence[Hearing]) -> None:
    """Fill in what the judge has already said about the same text."""
    asked = [
        (hearing, each.name, hearing.cache_key(each))
        for hearing in hearings
        for each in hearing.open_questions
    ]
    if not asked:
        return
    with store.turn() as db:
        cached = cached_answers(db, [key for _, _, key in asked])
    for hearing, name, key in asked:
        if key in cached:
            hearing.answers[name] = Answer.model_validate_json(cached[key])


def answers_to_cache(hearings: Iterable[Hearing]) -> dict[tuple[str, str], str]:
    return {
        (hearing.reply.key, hearing.cache_key(question)): answer.model_dump_json()
        for hearing in hearings
        for question in hearing.questions
        if (answer := hearing.answers.get(question.name))
    }
