"""Judges replies that are in no store. Nothing is cached or sampled, and the cap holds for each call."""

from collections import deque
from collections.abc import Mapping, Sequence

from reportcard.backends.judge import JudgeStopped
from reportcard.config import Settings
from reportcard.config.criteria import Criterion
from reportcard.judging.docket import Docket
from reportcard.judging.findings import findings_of
from reportcard.judging.hearing import Hearing, Question
from reportcard.judging.judge import Judge
from reportcard.judging.rubrics import Rubric
from reportcard.model import Finding, Reply


def judge_findings(
    replies: Sequence[Reply], local: Sequence[Mapping[str, Finding]], settings: Settings
) -> list[dict[str, Finding]]:
    """The local findings of each reply, with the judge's in place of those that it decides."""
    docket = Docket.of(settings)
    pairs = list(zip(replies, local, strict=True))
    hearings = [docket.hearing(reply, docket.questions(reply, found)) for reply, found in pairs]
    return [
        {**found, **judged} for found, judged in zip(local, hear_all(hearings, Judge(settings)), strict=True)
    ]


def judge_rules(
    replies: Sequence[Reply], rules: Sequence[Sequence[str]], settings: Settings
) -> list[list[Finding]]:
    """For each reply, a finding on each of its own criteria, which are sentences."""
    if not settings.judge.model:
        reason = "Only a judge can decide this, and [judge] model is not set."
        return [[Finding("unverified", reason, awaiting="judge") for _ in own] for own in rules]
    docket = Docket.of(settings)
    hearings = [
        docket.hearing(
            reply, (Question(f"rule_{n}", Rubric.of(Criterion(rule=rule))) for n, rule in enumerate(own, 1))
        )
        for reply, own in zip(replies, rules, strict=True)
    ]
    return [list(findings.values()) for findings in hear_all(hearings, Judge(settings))]


def hear_all(hearings: Sequence[Hearing], judge: Judge) -> list[dict[str, Finding]]:
    """The findings of each hearing, in order. What the cap left open is unverified."""
    deque(judge.hear(hearings), maxlen=0)
    if isinstance(judge.stop, JudgeStopped):
        raise judge.stop
    for hearing in hearings:
        for question in hearing.open_questions:
            hearing.unanswered[question.name] = Finding("unverified", str(judge.stop), awaiting="judge")
    return [findings_of(hearing) for hearing in hearings]
