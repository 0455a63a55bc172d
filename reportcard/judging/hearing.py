"""One reply before the judge: the questions about it, and the answers so far."""

from dataclasses import dataclass, field
from functools import cached_property

from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.judging.record import Record
from reportcard.judging.rubrics import Rubric, prompt_text
from reportcard.judging.verdicts import Answer
from reportcard.model import Finding, Reply


@dataclass(frozen=True)
class Question:
    name: str
    rubric: Rubric
    local: Finding | None = None

    @property
    def open_claims(self) -> list[tuple[int, int]]:
        """The places in the answer for which the local check found no support."""
        evidence = self.local.evidence if self.local and self.rubric.by_claim else ()
        return [
            (item.start, item.end)
            for item in evidence
            if item.start is not None and item.end is not None and not item.supported
        ]


@dataclass
class Hearing:
    reply: Reply
    questions: list[Question]
    settings: Settings
    notes: str
    answers: dict[str, Answer] = field(default_factory=dict)
    """By the name of the question."""
    unanswered: dict[str, Finding] = field(default_factory=dict)
    """For each question that the judge could not be brought to answer, why."""

    @cached_property
    def record(self) -> Record:
        return Record(self.reply, self.settings)

    @cached_property
    def too_long(self) -> bool:
        return len(self.reply.model_dump_json()) > self.settings.judge.max_characters

    @property
    def open_questions(self) -> list[Question]:
        return [each for each in self.questions if each.name not in self.answers | self.unanswered]

    def prompt_version(self, question: Question) -> str:
        """Changes with any word of the instructions, the notes or this one rule."""
        wording = question.rubric.wording(question.name)
        return digest(prompt_text("instructions.txt"), self.notes, wording, size=4)

    def cache_key(self, question: Question) -> str:
        """Thresholds are not part of it, so changing one needs no call."""
        judge = self.settings.judge
        asked = (self.prompt_version(question), self.record.digest, question.open_claims)
        return digest(judge.model, judge.api_base, *asked, size=16)
