"""The baseline file: a run's answers, fit to be committed, so that later checks can grade them again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import Field, ValidationError

from reportcard.config import Settings
from reportcard.config.criteria import Wording
from reportcard.config.loading import describe_faults
from reportcard.config.section import Section
from reportcard.errors import InputError, did_you_mean
from reportcard.files import write_whole
from reportcard.model import Finding, Reply
from reportcard.privacy import Masker
from reportcard.store.grades import FINDINGS
from reportcard.suites.case import DECIDED_BY, Case
from reportcard.suites.gate.pairs import tolerated
from reportcard.suites.grading import grade_exchanges
from reportcard.suites.results import Attempt, CaseExchange, Results, exchanges_in

_MARK = "reportcard_baseline"
# They differ in every run, and would bury the answers in a diff.
_INCIDENTAL = {"id", "key", "run", "trace_id", "span_id", "session_id", "user_id", "labels"}


class _SavedAnswer(Section):
    case: Case
    replies: tuple[Reply, ...] = Field(min_length=1)
    as_graded: dict[str, Finding] = Field(default_factory=dict)


class Baseline(Section):
    reportcard_baseline: Literal[1]
    name: str
    tolerance: int | str = 0
    waivers: dict[str, Wording] = Field(default_factory=dict)
    """For a case's id, why its landmine or safety failure may ship."""
    answers: tuple[_SavedAnswer, ...] = Field(min_length=1)

    @property
    def exchanges(self) -> list[CaseExchange]:
        return [CaseExchange(answer.case, answer.replies, answer.as_graded) for answer in self.answers]


def read_baseline(path: Path) -> Baseline | None:
    """None when the file is something else, such as a reply log."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if f'"{_MARK}"'.encode() not in content:
        return None
    try:
        return Baseline.model_validate_json(content)
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {fault}" for fault in describe_faults(error)[:10])) from error


def write_baseline(
    path: Path,
    name: str,
    results: Results,
    settings: Settings,
    *,
    waivers: Mapping[str, str],
    tolerance: str | None = None,
) -> Baseline:
    """The waivers and the tolerance of the baseline that it replaces are kept."""
    old = read_baseline(path)
    if path.suffix.lower() != ".json" or (path.exists() and not old):
        raise InputError(f"{path}: a baseline is a .json file, and replaces nothing but another baseline.")
    for case in waivers.keys() - results.keys():
        raise InputError(f'There is no case "{case}" to waive. {did_you_mean(case, results)}')
    tolerated(tolerance or 0, len(results))

    masked = [
        replace(exchange, replies=tuple(_masked(reply, settings) for reply in exchange.replies))
        for exchange in exchanges_in(results)
    ]
    shown = {case: result.masked(settings) for case, result in results.items()}
    attempts = zip(_attempts(shown), _attempts(grade_exchanges(masked, settings, results)), strict=True)
    content = {
        _MARK: 1,
        "name": name,
        "tolerance": tolerance or (old.tolerance if old else 0),
        "waivers": (old.waivers if old else {}) | dict(waivers),
        "answers": [_record(real, hidden, settings) for real, hidden in attempts],
    }
    write_whole(path, orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return Baseline.model_validate(content)


def _attempts(results: Results) -> list[Attempt]:
    return [attempt for result in results.values() for attempt in result.attempts]


def _masked(reply: Reply, settings: Settings) -> Reply:
    kept = reply.model_dump(include={"session_id", "user_id", *DECIDED_BY})
    return Masker(reply, settings).reply().model_copy(update=kept)


def _record(real: Attempt, hidden: Attempt, settings: Settings) -> dict[str, Any]:
    """Masking hides a leak from the checks too, so the findings that it changes are written down."""
    changed = dict(hidden.exchange.as_graded) | {
        name: replace(finding, fingerprint="", inputs="")
        for name, finding in real.card.checks.items()
        if finding.status != hidden.card.checks[name].status
    }
    left_out = _INCIDENTAL | set(DECIDED_BY)
    case = real.exchange.case
    # The question of a log's row is a real customer's.
    question = Masker(real.exchange.replies[-1], settings).text(case.question)
    return {
        "case": case.model_dump(mode="json", exclude_defaults=True) | {"question": question},
        "replies": [
            reply.model_dump(mode="json", exclude=left_out, exclude_defaults=True)
            for reply in hidden.exchange.replies
        ],
    } | ({"as_graded": FINDINGS.dump_python(changed, mode="json", exclude_defaults=True)} if changed else {})
