"""Criteria tried on a few stored replies, before they grade them all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reportcard.checks.registry import require_known
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings
from reportcard.config.criteria import load_criteria
from reportcard.errors import InputError
from reportcard.judge.client import JudgeUsage
from reportcard.judge.plan import JudgePlan, Question
from reportcard.judge.runner import Judge, run_all
from reportcard.model import Card, Family, Reply
from reportcard.store.database import Store
from reportcard.store.grades import load_grades
from reportcard.store.selection import PRODUCTION, keys_named, select_keys


class CriteriaPreview(NamedTuple):
    cards: list[Card]
    """They hold the criteria alone."""
    judge_usage: JudgeUsage
    cap: str | None


def try_criteria(
    store: Store,
    settings: Settings,
    path: Path | None = None,
    *,
    only: Sequence[str] = (),
    ids: Sequence[str] = (),
    last: int = 5,
) -> CriteriaPreview:
    settings.judge.require_model()
    if path:
        settings = settings.model_copy(update={"judge": settings.judge.model_copy(update={"criteria": path})})
    criteria = load_criteria(settings).criteria
    if not criteria:
        raise InputError(
            "There are no criteria to try. Write some with `reportcard criteria init`, and name the file."
        )
    require_known(only, criteria, "--only")
    questions = [Question(name, Rubric.of(criteria[name])) for name in dict.fromkeys(only or criteria)]
    judge_plan, judge = JudgePlan.of(settings), Judge(settings, store.folder)
    replies = _replies(store, ids, last)
    findings = run_all([judge_plan.task(reply, questions) for reply in replies], judge)
    family_of: dict[str, Family] = {name: criterion.family for name, criterion in criteria.items()}
    cards = [Card(reply, own, family_of) for reply, own in zip(replies, findings, strict=True)]
    return CriteriaPreview(cards, judge.judge_usage, str(judge.stop) if judge.stop else None)


def _replies(store: Store, ids: Sequence[str], last: int) -> list[Reply]:
    with store.transaction() as db:
        named = {name: keys_named(db, name) for name in ids}
        keys = [key for own in named.values() for key in own] or select_keys(db, PRODUCTION, "newest", last)
        stored = load_grades(db, keys)
    if unknown := [name for name in named if not named[name]]:
        raise InputError(f'{store.folder} holds no reply "{unknown[0]}". `reportcard cards` lists them.')
    if not stored:
        raise InputError(f"{store.folder} holds no replies. Load some with `reportcard import FILE`.")
    return [row.decode().reply for row in stored]
