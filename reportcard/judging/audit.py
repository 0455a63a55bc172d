"""Whether to believe a judge: it is asked about labelled replies, several times, and once padded."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.errors import InputError, ReportcardError
from reportcard.judging.caller import Tab
from reportcard.judging.docket import Docket
from reportcard.judging.families import family_of
from reportcard.judging.findings import findings_of
from reportcard.judging.hearing import Question
from reportcard.judging.judge import Judge
from reportcard.judging.measures import Agreement, Padding, Spread
from reportcard.judging.rubrics import prompt_text
from reportcard.model import Finding, Reply, Status

# Padding can rightly break a limit of length, so a lower score there shows no preference.
_SENSITIVE_TO_LENGTH = "instruction_following"


@dataclass(frozen=True)
class Audit:
    overall: Agreement
    checks: dict[str, Agreement]
    spread: Spread
    padding: Padding
    kin: list[str]
    """The application's models that are of the judge's family."""
    tab: Tab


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
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> Audit:
    """The judge decides each labelled check outright, with no cache."""
    judge = Judge(settings, folder)
    items = _hear(replies, Docket.of(settings), judge, runs, on_progress)
    overall, checks = Agreement(), defaultdict[str, Agreement](Agreement)
    for item in items:
        for agreement in (overall, checks[item.check]):
            agreement.counts[item.label, _as_label(item.runs[0].status)] += 1
    models = {*app_models, *(reply.model for reply in replies if reply.model)}
    kin = sorted(model for model in models if family_of(model) == family_of(settings.judge.model or ""))
    return Audit(overall, dict(sorted(checks.items())), _spread(items, runs), _padding(items), kin, judge.tab)


def _hear(
    replies: Sequence[Reply],
    docket: Docket,
    judge: Judge,
    runs: int,
    on_progress: Callable[[str, int, int], None],
) -> list[_Item]:
    asked = [(reply, questions) for reply in replies if (questions := _labelled(reply, docket))]
    if not asked:
        raise InputError(
            'No reply has a label that the judge can be tested on. Add `labels`, such as {"completeness":'
            f' "fail"}}, for any of: {", ".join(docket.rubrics)}.'
        )
    retrials = [
        [docket.hearing(each, own) for each in [reply] * runs + [_padded(reply)]] for reply, own in asked
    ]
    hearings = [hearing for retrial in retrials for hearing in retrial]
    for done, _ in enumerate(judge.hear(hearings), 1):
        on_progress("Judge", done, len(hearings))
    if judge.stop:
        raise ReportcardError(f"{judge.stop} The check did not finish.")
    items = []
    for (reply, questions), retrial in zip(asked, retrials, strict=True):
        *plain, padded = map(findings_of, retrial)
        items += [
            _Item(name, reply.labels[name].lower(), [run[name] for run in plain], padded[name])
            for name in (question.name for question in questions)
        ]
    return items


def _labelled(reply: Reply, docket: Docket) -> list[Question]:
    return [
        Question(name, rubric)
        for name, rubric in docket.rubrics.items()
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
