"""Signals: reasons to look at a reply."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, column_of, delete_rows, insert_rows, text_list
from reportcard.store.selection import Selection, condition

TimeStep = Literal["hour", "day", "week"]


class SessionTurn(NamedTuple):
    """A reply's place in its session."""

    key: str
    session_id: str | None
    content: str
    opens: bool
    next_content: str | None
    next_key: str | None


def signal_names(db: Connection, keys: Sequence[str]) -> dict[str, tuple[str, ...]]:
    query = f"SELECT key, list_sort(list(name)) FROM signals WHERE key IN ({TEXT_LIST}) GROUP BY key"
    return {key: tuple(names) for key, names in db.execute(query, [text_list(keys)]).fetchall()}


def unread_turns(db: Connection, version: str, limit: int | None = None) -> list[SessionTurn]:
    """The production replies that are new or changed (the newest `limit`), or whose neighbours are.

    Each stays unread until its reading is saved, whichever of its neighbours is saved first. A reading whose
    version only begins with `version` is a fuller one, and counts.
    """
    query = """
        SELECT key, session_id FROM replies
        WHERE origin = 'production' AND NOT starts_with(signals_version, ?) ORDER BY rowid DESC LIMIT ?"""
    if not (changed := dict(db.execute(query, [version, limit]).fetchall())):
        return []
    query = f"""
        WITH turns AS MATERIALIZED (
            SELECT rowid AS place, key, session_id, content, lag(key) OVER session IS NULL AS opens,
                lead(content) OVER session AS next_content, lead(key) OVER session AS next_key,
                starts_with(signals_version, ?) AS is_read
            FROM replies
            WHERE origin = 'production' AND coalesce(session_id, key) IN ({TEXT_LIST})
            WINDOW session AS (PARTITION BY coalesce(session_id, key) ORDER BY happened_at, rowid))
        SELECT turns.* EXCLUDE (place, is_read) FROM turns
        ANTI JOIN (FROM signal_readings SEMI JOIN turns USING (key)) AS read
        ON is_read AND (turns.key, turns.opens) = (read.key, read.opens)
            AND turns.next_content IS NOT DISTINCT FROM read.next_content
        ORDER BY place"""
    sessions = text_list({key if session is None else session for key, session in changed.items()})
    turns = [SessionTurn(*row) for row in db.execute(query, [version, sessions]).fetchall()]
    if neighbours := [turn.key for turn in turns if turn.key not in changed]:
        db.execute(
            f"UPDATE replies SET signals_version = '' WHERE key IN ({TEXT_LIST})", [text_list(neighbours)]
        )
    return turns


def forget_signals(db: Connection, keys: Collection[str]) -> None:
    """Call it before these replies go. Their neighbours then have new ones."""
    sessions = f"SELECT session_id FROM replies WHERE key IN ({TEXT_LIST})"
    db.execute(f"UPDATE replies SET signals_version = '' WHERE session_id IN ({sessions})", [text_list(keys)])
    delete_rows(db, "signal_readings", "key", keys)


def save_signals(db: Connection, version: str, found: Sequence[tuple[SessionTurn, list[str]]]) -> None:
    """Of a reply that was erased or changed meanwhile, nothing is saved."""
    query = f"SELECT key, content FROM replies WHERE key IN ({TEXT_LIST})"
    live = dict(db.execute(query, [text_list(turn.key for turn, _ in found)]).fetchall())
    rows = [
        {"key": turn.key, "opens": turn.opens, "next_content": turn.next_content, "names": names}
        for turn, names in found
        if live.get(turn.key) == turn.content
    ]
    keys = [str(row["key"]) for row in rows]
    delete_rows(db, "signal_readings", "key", keys)
    insert_rows(db, "signal_readings", rows)
    db.execute(
        f"UPDATE replies SET signals_version = ? WHERE key IN ({TEXT_LIST})", [version, text_list(keys)]
    )


def keys_after(db: Connection, keys: Sequence[str], limit: int) -> dict[str, list[str]]:
    """For each of these replies, those that follow it in its session."""
    query = f"""
        SELECT own.key, min_by(later.key, (later.happened_at, later.rowid), {limit:d})
        FROM replies own JOIN replies later USING (session_id, origin)
        WHERE own.key IN ({TEXT_LIST}) AND (later.happened_at, later.rowid) > (own.happened_at, own.rowid)
        GROUP BY own.key"""
    return dict(db.execute(query, [text_list(keys)]).fetchall())


def session_keys(db: Connection, key: str) -> list[str]:
    """In the order of their turns. A reply with no session is alone."""
    if not (own := db.execute("SELECT session_id, origin FROM replies WHERE key = ?", [key]).fetchone()):
        return []
    query = "SELECT key FROM replies WHERE session_id = ? AND origin = ? ORDER BY happened_at, rowid"
    return column_of(db, query, own) or [key]


def count_signals(
    db: Connection, selection: Selection, step: TimeStep
) -> list[tuple[datetime, str | None, int]]:
    """For each step of time, its replies under the name None, and those with each signal under its name."""
    where, parameters = condition(db, selection)
    # A plain join would build its hash table of the replies, which are many, and not of the signals.
    query = f"""
        WITH steps AS MATERIALIZED (
            SELECT date_trunc('{step}', happened_at)::TIMESTAMP AS start, count(*) AS replies,
                list(key) FILTER (key IN (SELECT key FROM signals)) AS keys
            FROM replies WHERE {where} GROUP BY start)
        SELECT start, NULL, replies FROM steps
        UNION ALL SELECT start, name, count(*)
        FROM (SELECT start, unnest(keys) AS key FROM steps) JOIN signals USING (key) GROUP BY start, name
        ORDER BY start"""
    return db.execute(query, parameters).fetchall()
