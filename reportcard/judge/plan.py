"""What the judge is asked about each reply."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Self

from reportcard.backends.entities import with_mentions_if_possible
from reportcard.checks.base import Check
from reportcard.checks.registry import all_checks, why_off
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings
from reportcard.config.criteria import load_criteria
from reportcard.digest import digest
from reportcard.errors import InputError, did_you_mean
from reportcard.judge.evidence import JudgeInput
from reportcard.judge.verdicts import Answer
from reportcard.model import Finding, Origin, Reply

_SAMPLE_BYTES = 6


@cache
def prompt_text(name: str) -> str:
    return files("reportcard.judge").joinpath("prompts", name).read_text(encoding="utf-8")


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
class JudgeTask:
    reply: Reply
    questions: list[Question]
    settings: Settings
    notes: str
    answers: dict[str, Answer] = field(default_factory=dict)
    """By the name of the question."""
    unanswered: dict[str, Finding] = field(default_factory=dict)
    """For each question that the judge did not answer, why."""

    @cached_property
    def record(self) -> JudgeInput:
        return JudgeInput(self.reply, self.settings)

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
        """Thresholds and local findings are not part of it, so a change in them needs no call."""
        judge = self.settings.judge
        return digest(judge.model, judge.api_base, self.prompt_version(question), self.record.digest, size=16)


@dataclass(frozen=True)
class JudgePlan:
    settings: Settings
    notes: str
    rubrics: dict[str, Rubric]
    """Those of the checks that are on."""
    before_models: frozenset[str]
    """The checks whose local model need not run on a reply that the judge decides."""
    only_when_open: frozenset[str]
    """The checks whose rules demand what the judge is not shown, so that it cannot review them."""

    @classmethod
    def of(cls, settings: Settings, extra: Sequence[Check] = ()) -> Self:
        checks = all_checks(settings, extra)
        rubrics = {name: check.rubric for name, check in checks.items() if check.rubric}
        only_when_open = frozenset(name for name, check in checks.items() if check.also_needs_judge)
        known = rubrics.keys() - only_when_open
        for setting in ("confirm", "decide"):
            for name in set(getattr(settings.judge, setting) or ()) - known:
                raise InputError(
                    f'[judge] {setting} names "{name}", which the judge cannot decide.'
                    f" {did_you_mean(name, known)}"
                )
        rubrics = {name: rubric for name, rubric in rubrics.items() if not why_off(checks[name], settings)}
        # Safety models always run, and first: a provider may refuse to read just the replies that they fail.
        before_models = frozenset(
            name
            for name in rubrics.keys() - only_when_open
            if checks[name].model and checks[name].family == "quality" and settings.judge.decides(name)
        )
        return cls(settings, load_criteria(settings).notes, rubrics, before_models, only_when_open)

    @property
    def version(self) -> str:
        """Changes whenever the judge could give some reply another finding."""
        pacing = {"concurrency", "requests_per_minute", "timeout_s", "daily_cap_usd", "daily_cap_tokens"}
        samples = {"sample", "compare_sample", "seed"}
        judge = self.settings.judge.model_dump(exclude={*pacing, *samples, "api_key_env", "criteria"})
        rubrics = {name: rubric.model_dump(exclude={"axis"}) for name, rubric in self.rubrics.items()}
        return digest(prompt_text("instructions.txt"), self.notes, rubrics, judge, size=4)

    def in_sample(self, key: str, origin: Origin) -> bool:
        """It depends on the reply and the seed alone, and a larger sample holds a smaller one."""
        judge = self.settings.judge
        return origin != "production" or _drawn(judge.sample, judge.seed, key)

    def is_compared(self, reply: Reply) -> bool:
        """Whether the local models also grade this reply, so that `agreement` can compare them."""
        judge = self.settings.judge
        return reply.origin == "production" and _drawn(judge.compare_sample, judge.seed, reply.key, "compare")

    def replaces_model(self, name: str, reply: Reply) -> bool:
        return name in self.before_models and not self.rubrics[name].lacking(reply)

    def questions(self, reply: Reply, local: Mapping[str, Finding]) -> list[Question]:
        return [
            Question(name, rubric, local[name])
            for name, rubric in self.rubrics.items()
            if name in local and self._is_asked(name, local[name], reply)
        ]

    def task(self, reply: Reply, questions: Iterable[Question]) -> JudgeTask:
        questions = list(questions)
        if questions and self.settings.judge.mask:
            # Masking comes first, also where no check has had the entity model read the reply.
            [reply] = with_mentions_if_possible([reply], self.settings)
        task = JudgeTask(reply, questions, self.settings, self.notes)
        for question in task.questions:
            if lacking := question.rubric.lacking(reply):
                why = f"The judge cannot decide this, as the record lacks the {' and '.join(lacking)}."
            elif task.too_long:
                why = "The reply and its sources are longer than [judge] max_characters, so it was not sent."
            else:
                continue
            task.unanswered[question.name] = Finding("unverified", why, by="judge")
        return task

    def _is_asked(self, name: str, finding: Finding, reply: Reply) -> bool:
        judge = self.settings.judge
        if finding.awaiting == "judge":
            return True
        if finding.final or finding.status == "not_applicable":
            return False
        if name in self.only_when_open or self.rubrics[name].lacking(reply):
            return False
        if judge.decides(name):
            return True
        return finding.status == "unverified" or (finding.status == "fail" and name in judge.confirm)


def _drawn(share: float, *lot: object) -> bool:
    return int(digest(*lot, size=_SAMPLE_BYTES), 16) < share * (1 << 8 * _SAMPLE_BYTES)
