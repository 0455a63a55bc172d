"""Remembers what was erased without its ids, so that a file or an exporter cannot bring it back."""

import secrets
from collections.abc import Iterable, Mapping
from datetime import datetime
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from reportcard.model.span import unix_ns
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, insert_rows, text_list

NEVER = -1
"""The moment until which something that was not erased is erased."""
ALWAYS = 2**63 - 1


class ErasureMark(NamedTuple):
    kind: Literal[
        "user",
        "session",
        "session of a user",
        "trace of a user",
        "trace of a session",
        "row",
        "pruned trace",
        "pruned row",
    ]
    name: str | None


class ErasureMarks:
    """Use it within one transaction."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        query = (
            "SELECT (SELECT list(DISTINCT secret) FROM erasure_marks), (SELECT max(horizon_ns) FROM pruning)"
        )
        [(stored, horizon_ns)] = db.execute(query).fetchall()
        self._secrets: list[str] = sorted(stored or ())
        self._until: dict[ErasureMark, int] = {}
        self.horizon_ns: int = horizon_ns or 0
        """What happened before this moment was pruned."""

    def __bool__(self) -> bool:
        return self.has_any or bool(self.horizon_ns)

    @property
    def has_any(self) -> bool:
        return bool(self._secrets)

    def until_ns(self, mark: ErasureMark) -> int:
        """Until when it is erased. Many marks are much quicker after `load`."""
        self.load([mark])
        return self._until.get(mark, NEVER)

    def load(self, marks: Iterable[ErasureMark]) -> None:
        if not self._secrets:
            return
        if not (asked := {mark for mark in marks if mark.name is not None and mark not in self._until}):
            return
        self._until |= dict.fromkeys(asked, NEVER)
        by_hash = {_hashed(mark, secret): mark for mark in asked for secret in self._secrets}
        query = f"SELECT mark, until_ns FROM erasure_marks WHERE mark IN ({TEXT_LIST}) ORDER BY until_ns"
        for hashed, until_ns in self._db.execute(query, [text_list(by_hash)]).fetchall():
            self._until[by_hash[hashed]] = until_ns

    def add(self, until_ns: Mapping[ErasureMark, int]) -> None:
        self.load(until_ns)
        new = {mark: until for mark, until in until_ns.items() if until > self._until.get(mark, NEVER)}
        secret = (self._secrets or [secrets.token_hex(16)])[0]
        rows = [
            {
                "secret": secret,
                "mark": _hashed(mark, secret),
                "until_ns": until,
                "pruned": "pruned" in mark.kind,
            }
            for mark, until in new.items()
        ]
        insert_rows(self._db, "erasure_marks", rows)
        self._secrets = self._secrets or [secret]
        self._until |= new

    def move_horizon(self, horizon_ns: int) -> None:
        self.horizon_ns = max(self.horizon_ns, horizon_ns)
        self._db.execute("DELETE FROM pruning")
        self._db.execute("INSERT INTO pruning VALUES (?)", [self.horizon_ns])


def marks_of_forget(db: Connection) -> list[dict[str, Any]]:
    """As rows for `add_marks`, which can give them to another store."""
    found = db.execute("FROM erasure_marks WHERE NOT pruned")
    names = [name for name, *_ in found.description]
    return [dict(zip(names, row, strict=True)) for row in found.fetchall()]


def add_marks(db: Connection, rows: list[dict[str, Any]]) -> None:
    insert_rows(db, "erasure_marks", rows)
    latest = "SELECT arg_max(rowid, until_ns) FROM erasure_marks GROUP BY mark"
    db.execute(f"DELETE FROM erasure_marks WHERE rowid NOT IN ({latest})")


def in_ns(moment: datetime) -> int:
    """A time before 1970 is the earliest there is, and one after 2262 the latest."""
    return min(max(unix_ns(moment), 1), ALWAYS)


def _hashed(mark: ErasureMark, secret: str) -> str:
    named = f"{mark.kind}\n{mark.name}".encode(errors="replace")
    return blake2b(named, key=secret.encode(), digest_size=16).hexdigest()
