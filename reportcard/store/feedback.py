"""Thumbs and agents' flags."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from reportcard.digest import digest
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, delete_rows, insert_rows, text_list

WAITS_FOR_ITS_REPLY_DAYS = 7


@dataclass(frozen=True)
class Feedback:
    reply: str
    """The reply's key, id or trace id."""
    signal: str
    correct: str | None = None
    """The answer to "what is correct?"."""
    note: str | None = None
    given_by: str | None = None
    user_id: str | None = None
    session_id: str | None = None

    @property
    def slot(self) -> str:
        """A thumb takes the place of the same person's earlier one. A flag replaces only its own copy."""
        return digest(self if self.signal == "agent_flag" else (self.reply, self.given_by or self.user_id))


def save_feedback(db: Connection, given: Iterable[Feedback]) -> None:
    latest = {feedback.slot: feedback for feedback in given}
    delete_rows(db, "feedback", "slot", latest)
    rows = [
        asdict(one) | {"slot": slot, "user_id": one.user_id or one.given_by, "trace_id": one.reply.lower()}
        for slot, one in latest.items()
    ]
    insert_rows(db, "feedback", rows)
    match_feedback(db)


def match_feedback(db: Connection) -> None:
    """Give waiting feedback the key of its reply: of several with its name, the latest."""
    # A reply's key can go when its trace is joined to another.
    kept = "SELECT key FROM replies WHERE key IN (SELECT key FROM feedback)"
    db.execute(f"UPDATE feedback SET key = NULL WHERE key NOT IN ({kept})")
    if not db.execute("SELECT 1 FROM feedback WHERE key IS NULL LIMIT 1").fetchall():
        return
    for named in ("replies.key = reply", "replies.id = reply", "replies.trace_id = lower(reply)"):
        db.execute(f"""
            UPDATE feedback SET key = found.key FROM (
                SELECT slot, arg_max(replies.key, happened_at) AS key
                FROM feedback JOIN replies ON {named} WHERE feedback.key IS NULL GROUP BY slot) found
            WHERE feedback.slot = found.slot""")
    # If it has no reply and names nobody, `forget` could never find it.
    db.execute(
        "DELETE FROM feedback WHERE key IS NULL AND received_at < timezone('UTC', now()) - to_days(?)",
        [WAITS_FOR_ITS_REPLY_DAYS],
    )


def load_feedback(db: Connection, keys: Sequence[str]) -> list[Feedback]:
    """Oldest first, each with the key as its `reply`."""
    query = f"""
        SELECT key, signal, correct, note, given_by FROM feedback WHERE key IN ({TEXT_LIST})
        ORDER BY received_at, rowid"""
    return [Feedback(*row) for row in db.execute(query, [text_list(keys)]).fetchall()]
