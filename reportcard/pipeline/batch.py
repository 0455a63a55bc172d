"""What is due on a reply, and scoring one batch. It touches no database, so it can run in any process."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, Self

from reportcard.backends.entities import with_mentions_if_possible
from reportcard.backends.prices import cost_of
from reportcard.checks.base import Check
from reportcard.checks.registry import all_checks, enabled_checks
from reportcard.checks.runner import fields_read, fingerprints, hash_fields, hash_inputs, run_checks
from reportcard.checks.safety.pii import needs_mentions
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.judge.plan import JudgePlan
from reportcard.model import Finding, Reply
from reportcard.pipeline.executors import tuned_for_batches
from reportcard.privacy import Masker
from reportcard.store.grades import Grade, StoredGrade, grade_row
from reportcard.store.sampling import mark_if_drawn

Obstacle = Literal["", "error", "model_not_run", "model_unavailable", "judge_not_run"]

_QUOTATION = re.compile(r"“[^“”]*”")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_LONGEST = 200


@dataclass(frozen=True)
class ScoringPlan:
    settings: Settings
    versions: dict[str, str]
    """The checks to run, each with the version that its finding must have."""
    use_models: bool
    retries: frozenset[Obstacle]
    """The obstacles that are worth another try in this run."""
    judge_plan: JudgePlan | None

    @classmethod
    def of(cls, settings: Settings, checks: Iterable[str] | None, *, use_models: bool, retry: bool) -> Self:
        retries: set[Obstacle] = {"error"} if retry else set()
        if use_models:
            retries |= {"model_not_run", "model_unavailable"} if retry else {"model_not_run"}
        versions = {check.name: version_of(check, settings) for check in enabled_checks(settings, checks)}
        judge_plan = JudgePlan.of(settings) if settings.judge.model else None
        return cls(settings, versions, use_models, frozenset(retries), judge_plan)

    def unfinished(self, progress: Mapping[str, str]) -> bool:
        return any(self.is_due(name, progress) for name in self.versions)

    def is_due(self, name: str, progress: Mapping[str, str]) -> bool:
        state, _, skipped_under = progress.get(name, "").partition("@")
        version, obstacle = read_progress(state)
        return (
            version != self.versions[name]
            or obstacle in self.retries
            or skipped_under not in ("", self._skipping)
        )

    def skips_model(self, name: str, grade: Grade) -> bool:
        """A model waits for the judge. It then runs only if the judge did not decide, or to be compared."""
        judge_plan, reply = self.judge_plan, grade.reply
        if not (judge_plan and judge_plan.replaces_model(name, reply)):
            return False
        if judged := grade.judged.get(name):
            return judged.is_decided and not judge_plan.is_compared(reply)
        return judge_plan.in_sample(reply.key, reply.origin)

    def progress_of(self, name: str, grade: Grade) -> str:
        """VERSION OBSTACLE, and after an @ the settings under which a model was skipped for the judge."""
        finding, version = grade.local[name], self.versions[name]
        if finding.awaiting != "model":
            return f"{version} error" if finding.status == "error" else version
        if self.skips_model(name, grade):
            return f"{version} {'' if name in grade.judged else 'judge_not_run'}@{self._skipping}"
        return f"{version} {'model_unavailable' if self.use_models else 'model_not_run'}"

    @cached_property
    def _skipping(self) -> str:
        """Changes whenever a model that was skipped might have to run."""
        chosen = {"decide", "sample", "compare_sample", "seed"}
        return digest(bool(self.judge_plan), self.settings.judge.model_dump(include=chosen), size=3)


def version_of(check: Check, settings: Settings) -> str:
    """Changes whenever the same reply could get another verdict."""
    return digest(fingerprints(check, settings), check.thresholds_in(settings), size=3)


def read_progress(progress: str) -> tuple[str, str]:
    """The version of a check that ran on a reply, and the obstacle that it met, if any."""
    version, _, obstacle = progress.partition("@")[0].partition(" ")
    return version, obstacle


def causes_of(findings: Mapping[str, Finding]) -> list[str]:
    """For each failure, "check: reason", without what is particular to the reply."""
    return [
        f"{name}: {_masked(_NUMBER.sub('…', _QUOTATION.sub('“…”', finding.reason))[:_LONGEST])}"
        for name, finding in findings.items()
        if finding.status == "fail"
    ]


@lru_cache(maxsize=4096)
def _masked(text: str) -> str:
    return Masker(Reply(), Settings()).text(text)


@tuned_for_batches()
def score_batch(plan: ScoringPlan, stored: Sequence[StoredGrade]) -> list[dict[str, Any]]:
    """The new rows of these grades."""
    grades = [row.decode() for row in stored]
    checks = all_checks(plan.settings)
    for grade in grades:
        if not grade.current:
            _forget_what_changed(grade, checks)
        mark_if_drawn(grade.progress, plan.versions if plan.use_models else ())
    due = [name for name in plan.versions if any(plan.is_due(name, grade.progress) for grade in grades)]
    if plan.use_models and needs_mentions([checks[name] for name in plan.versions], plan.settings):
        read = with_mentions_if_possible([grade.reply for grade in grades], plan.settings)
        for grade, reply in zip(grades, read, strict=True):
            grade.reply = reply
    by_key = {grade.reply.key: grade for grade in grades}
    results = run_checks(
        [checks[name] for name in due],
        [grade.reply for grade in grades],
        plan.settings,
        use_models=plan.use_models,
        earlier=[grade.local for grade in grades],
        skip_model=lambda name, reply: plan.skips_model(name, by_key[reply.key]),
    )
    for grade, findings in zip(grades, results, strict=True):
        for name, finding in findings.items():
            before = grade.local.get(name)
            if finding != before and not (name in grade.judged and _model_followed(before, finding)):
                grade.judged.pop(name, None)
                grade.judge_progress = ""
            grade.local[name] = finding
            grade.progress[name] = plan.progress_of(name, grade)
        grade.cost_usd = cost_of(grade.reply, plan.settings).usd
    return [grade_row(grade, causes_of(grade.findings)) for grade in grades]


def _model_followed(before: Finding | None, finding: Finding) -> bool:
    """Whether all that changed is that the check's model has now run."""
    return bool(before and before.awaiting == "model" and before.fingerprint == finding.fingerprint)


def _forget_what_changed(grade: Grade, checks: Mapping[str, Check]) -> None:
    """After a late span, only the findings whose inputs are the same still hold."""
    if grade.local:
        hashes = hash_fields(grade.reply)
        grade.local = {
            name: finding
            for name, finding in grade.local.items()
            if name in checks and finding.inputs == hash_inputs(fields_read(checks[name]), hashes)
        }
    grade.progress = {name: progress for name, progress in grade.progress.items() if name in grade.local}
    grade.judged, grade.judge_progress, grade.current = {}, "", True
