"""Signals: reasons to look at a reply."""

from collections.abc import Sequence

from reportcard.store.database import Connection
from reportcard.store.rows import having_any


def signal_names(db: Connection, keys: Sequence[str]) -> dict[str, tuple[str, ...]]:
    where, values = having_any("signals", "key", keys)
    query = f"SELECT key, list_sort(list(DISTINCT name)) FROM signals WHERE {where} GROUP BY key"
    return {key: tuple(names) for key, names in db.execute(query, values).fetchall()}
