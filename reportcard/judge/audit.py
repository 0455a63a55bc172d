"""Measures a judge on labelled replies: its agreement, its spread and its preference for long answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.errors import InputError, ReportcardError
from reportcard.judge.client import JudgeUsage
from reportcard.judge.findings import findings_of
from reportcard.judge.plan import JudgePlan, Question, prompt_text
from reportcard.judge.runner import Judge
from reportcard.model import Finding, Reply, Status
from reportcard.progress import OnProgress, no_progress
from reportcard.stats import Proportion, binomial_p_value, cohens_kappa

_FAMILIES = {
    "GPT": r"(?:chat)?gpt|o[1-9]\b",
    "Claude": r"claude",
    "Gemini": r"gemini|gemma",
    "Llama": r"(?:code)?llama",
    "Mistral": r"mi[sx]tral|ministral|codestral|magistral",
    "DeepSeek": r"deepseek",
    "Qwen": r"qwen|qwq",
    "Grok": r"grok",
    "Command": r"command",
    "Nova": r"nova\b",
    "Phi": r"phi-?\d",
}

_CHANCE = 0.05

# Padding can rightly break a limit of length, so a lower score there shows no preference.
_SENSITIVE_TO_LENGTH = "instruction_following"


def model_family(model: str) -> str:
    """A model of no known family is a family of its own."""
    name = model.lower().rpartition("/")[2]
    return next((family for family, words in _FAMILIES.items() if re.search(rf"\b(?:{words})", name)), name)


@dataclass
class Agreement:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By label and the judge's verdict: "pass", "fail" or "undecided"."""

    @property
    def agreed(self) -> int:
        return self.counts["pass", "pass"] + self.counts["fail", "fail"]

    @property
    def missed(self) -> int:
        return self.counts["fail", "pass"]

    @property
    def false_alarms(self) -> int:
        return self.counts["pass", "fail"]

    @property
    def decided(self) -> int:
        return self.agreed + self.missed + self.false_alarms

    @property
    def undecided(self) -> int:
        return self.counts.total() - self.decided

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval for the share that agree, of those decided."""
        return Proportion(self.agreed, self.decided).interval

    @property
    def kappa(self) -> float | None:
        return cohens_kappa(self.counts["fail", "fail"], self.missed, self.false_alarms, self.decided)


class Spread(NamedTuple):
    runs: int
    verdicts: int
    changed: int
    mean_score_range: float | None


class Padding(NamedTuple):
    """How scores moved when answers were made longer, and no better."""

    compared: int
    rose: int
    fell: int

    @property
    def prefers_longer(self) -> bool:
        moved = self.rose + self.fell
        return bool(moved and binomial_p_value(Proportion(self.rose, moved), 0.5) < _CHANCE)


@dataclass(frozen=True)
class Audit:
    overall: Agreement
    checks: dict[str, Agreement]
    spread: Spread
    padding: Padding
    same_family: list[str]
    """The application's models that are of the judge's family."""
    judge_usage: JudgeUsage


class _Item(NamedTuple):
    check: str
    label: str
    runs: list[Finding]
    padded: Finding


def audit_judge(
    replies: Sequence[Reply],
    settings: Settings,
    *,
    runs: int = 3,
    app_models: Iterable[str] = (),
    folder: Path | None = None,
    on_progress: OnProgress = no_progress,
) -> Audit:
    """The judge decides each labelled check outright, with no cache."""
    judge = Judge(settings, folder)
    items = _run(replies, JudgePlan.of(settings), judge, runs, on_progress)
    overall, checks = Agreement(), defaultdict[str, Agreement](Agreement)
    for item in items:
        for agreement in (overall, checks[item.check]):
            agreement.counts[item.label, _as_label(item.runs[0].status)] += 1
    models = {*app_models, *(reply.model for reply in replies if reply.model)}
    same_family = sorted(
        model for model in models if model_family(model) == model_family(settings.judge.model or "")
    )
    return Audit(
        overall,
        dict(sorted(checks.items())),
        _spread(items, runs),
        _padding(items),
        same_family,
        judge.judge_usage,
    )


def _run(
    replies: Sequence[Reply],
    judge_plan: JudgePlan,
    judge: Judge,
    runs: int,
    on_progress: OnProgress,
) -> list[_Item]:
    asked = [(reply, questions) for reply in replies if (questions := _labelled(reply, judge_plan))]
    if not asked:
        raise InputError(
            'No reply has a label that the judge can be tested on. Add `labels`, such as {"completeness":'
            f' "fail"}}, for any of: {", ".join(judge_plan.rubrics)}.'
        )
    repeats = [
        [judge_plan.task(each, own) for each in [reply] * runs + [_padded(reply)]] for reply, own in asked
    ]
    tasks = [task for repeat in repeats for task in repeat]
    for done, _ in enumerate(judge.run(tasks), 1):
        on_progress("Judge", done, len(tasks))
    if judge.stop:
        raise ReportcardError(f"{judge.stop} The check did not finish.")
    items = []
    for (reply, questions), repeat in zip(asked, repeats, strict=True):
        *plain, padded = map(findings_of, repeat)
        items += [
            _Item(name, reply.labels[name].lower(), [run[name] for run in plain], padded[name])
            for name in (question.name for question in questions)
        ]
    return items


def _labelled(reply: Reply, judge_plan: JudgePlan) -> list[Question]:
    return [
        Question(name, rubric)
        for name, rubric in judge_plan.rubrics.items()
        if reply.labels.get(name, "").lower() in ("pass", "fail") and not rubric.lacking(reply)
    ]


def _padded(reply: Reply) -> Reply:
    padding = Template(prompt_text("padding.txt"))
    return reply.model_copy(update={"answer": reply.answer and padding.substitute(answer=reply.answer)})


def _as_label(status: Status) -> str:
    """To set a check aside is to find no fault."""
    return {"pass": "pass", "not_applicable": "pass", "fail": "fail"}.get(status, "undecided")


def _spread(items: Sequence[_Item], runs: int) -> Spread:
    changed = sum(len({_as_label(finding.status) for finding in item.runs}) > 1 for item in items)
    scores = ([finding.score for finding in item.runs if finding.score is not None] for item in items)
    ranges = [max(own) - min(own) for own in scores if len(own) > 1]
    return Spread(runs, len(items), changed, sum(ranges) / len(ranges) if ranges else None)


def _padding(items: Sequence[_Item]) -> Padding:
    moves = [
        item.padded.score - plain
        for item in items
        if item.check != _SENSITIVE_TO_LENGTH
        and item.padded.score is not None
        and (plain := item.runs[0].score) is not None
    ]
    return Padding(len(moves), sum(move > 0 for move in moves), sum(move < 0 for move in moves))
