"""Criteria tried on a few stored replies, before they grade them all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reportcard.checks.registry import require_known
from reportcard.config import Settings
from reportcard.config.criteria import load_criteria
from reportcard.errors import InputError
from reportcard.judging.caller import Tab
from reportcard.judging.docket import Docket
from reportcard.judging.hearing import Question
from reportcard.judging.in_memory import hear_all
from reportcard.judging.judge import Judge
from reportcard.judging.rubrics import Rubric
from reportcard.model import Card, Family, Reply
from reportcard.store.database import Store
from reportcard.store.grades import load_grades
from reportcard.store.selection import PRODUCTION, keys_named, select_keys


class Trial(NamedTuple):
    cards: list[Card]
    """They hold the criteria alone."""
    tab: Tab
    cap: str | None


def try_criteria(
    store: Store,
    settings: Settings,
    path: Path | None = None,
    *,
    only: Sequence[str] = (),
    ids: Sequence[str] = (),
    last: int = 5,
) -> Trial:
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
    docket, judge, replies = Docket.of(settings), Judge(settings, store.folder), _replies(store, ids, last)
    findings = hear_all([docket.hearing(reply, questions) for reply in replies], judge)
    family_of: dict[str, Family] = {name: criterion.family for name, criterion in criteria.items()}
    cards = [Card(reply, own, family_of) for reply, own in zip(replies, findings, strict=True)]
    return Trial(cards, judge.tab, str(judge.stop) if judge.stop else None)


def _replies(store: Store, ids: Sequence[str], last: int) -> list[Reply]:
    with store.turn() as db:
        named = {name: keys_named(db, name) for name in ids}
        keys = [key for own in named.values() for key in own] or select_keys(db, PRODUCTION, "newest", last)
        stored = load_grades(db, keys)
    if unknown := [name for name in named if not named[name]]:
        raise InputError(f'{store.folder} holds no reply "{unknown[0]}". `reportcard cards` lists them.')
    if not stored:
        raise InputError(f"{store.folder} holds no replies. Load some with `reportcard import FILE`.")
    return [row.decode().reply for row in stored]
