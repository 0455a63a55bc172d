"""Keeps the stored signals in step with the stored replies."""

from collections.abc import Sequence

from reportcard.backends.local import ModelUnavailable
from reportcard.checks.base import Check
from reportcard.checks.quality.number_check.check import number_check
from reportcard.checks.registry import why_off
from reportcard.checks.runner import fingerprints, run_checks
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.pipeline.executors import tuned_for_batches
from reportcard.pipeline.feedback import collect_feedback
from reportcard.signals.conversation import ConversationTurn, conversation_signals, signals_version
from reportcard.store.database import Store
from reportcard.store.feedback import match_feedback
from reportcard.store.grades import Grade, load_grades
from reportcard.store.replies import load_replies
from reportcard.store.signals import SessionTurn, save_signals, unread_turns

_BATCH = 2000
_NUMBER_SIGNALS = {"mismatch": "number_mismatch", "no_row": "number_no_row"}


def update_signals(
    store: Store, settings: Settings, limit: int | None = None, *, use_models: bool = False
) -> int:
    """Read the replies that are new or have a new next turn, and count them. `limit` takes the newest.

    With `use_models`, also those that only rules have read.
    """
    has_facts = any(settings.for_service(name).facts.table for name in (None, *settings.services))
    numbers = number_check if has_facts and not why_off(number_check, settings) else None
    version = digest(signals_version(), numbers and fingerprints(numbers, settings), size=4)
    version += " with models" if use_models else ""
    collect_feedback(store)
    with store.transaction() as db:
        match_feedback(db)
        turns = unread_turns(db, version, limit)[-(limit or 0) :]
    for start in range(0, len(turns), _BATCH):
        try:
            found = _read(store, settings, turns[start : start + _BATCH], numbers, use_models)
        except ModelUnavailable:
            return update_signals(store, settings, limit)
        with store.transaction() as db:
            save_signals(db, version, found)
    return len(turns)


@tuned_for_batches()
def _read(
    store: Store, settings: Settings, turns: Sequence[SessionTurn], numbers: Check | None, use_models: bool
) -> list[tuple[SessionTurn, list[str]]]:
    keys = {key for turn in turns for key in (turn.key, turn.next_key) if key}
    with store.transaction() as db:
        replies = {reply.key: reply for reply in load_replies(db, list(keys))}
        turns = [turn for turn in turns if turn.key in replies]
        stored = load_grades(db, [turn.key for turn in turns]) if numbers else []
    read = [ConversationTurn(replies[one.key], replies.get(one.next_key or ""), one.opens) for one in turns]
    found = conversation_signals(read, settings, use_models=use_models)
    if numbers:
        outcomes = _outcomes(numbers, [row.decode() for row in stored], settings)
        for names, outcome in zip(found, outcomes, strict=True):
            if outcome in _NUMBER_SIGNALS:
                names.append(_NUMBER_SIGNALS[outcome])
    return list(zip(turns, found, strict=True))


def _outcomes(check: Check, grades: Sequence[Grade], settings: Settings) -> list[str]:
    """From the stored findings. Where the check was not among those chosen, it runs here."""
    replies, earlier = [grade.reply for grade in grades], [grade.local for grade in grades]
    results = run_checks([check], replies, settings, earlier=earlier)
    return [(findings[check.name].details or {}).get("outcome", "") for findings in results]
