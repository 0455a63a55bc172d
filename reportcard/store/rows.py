"""Bulk reads and writes, in the forms that DuckDB does quickly."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import orjson

from reportcard.store.database import Connection

TEXT_LIST = "SELECT unnest(from_json(?, '[\"VARCHAR\"]'))"
"""A subquery over one parameter made by `text_list`. Binding a Python list costs far more for each item."""


def text_list(values: Iterable[str]) -> str:
    return orjson.dumps(list(values)).decode()


def having_any(table: str, column: str, values: Iterable[str]) -> tuple[str, list[Any]]:
    """A condition and its parameters. Going by rowid spares decompressing the texts of all other rows."""
    return f"{table}.rowid IN (SELECT rowid FROM {table} WHERE {column} IN ({TEXT_LIST}))", [
        text_list(values)
    ]


def delete_rows(db: Connection, table: str, column: str, values: Iterable[str]) -> None:
    db.execute(f"DELETE FROM {table} WHERE {column} IN ({TEXT_LIST})", [text_list(values)])


def insert_rows(db: Connection, table: str, rows: Sequence[dict[str, Any]]) -> None:
    """Each column goes as one JSON array. Arrow is hardly faster, and would load pandas: 70 MB more."""
    if not rows:
        return
    types = {name: kind for name, kind, *_ in db.execute(f"DESCRIBE {table}").fetchall() if name in rows[0]}
    columns = (f"""unnest(from_json_strict(?, '["{kind}"]')) AS "{name}" """ for name, kind in types.items())
    values = [orjson.dumps([row[name] for row in rows]).decode() for name in types]
    db.execute(f"INSERT INTO {table} BY NAME SELECT {', '.join(columns)}", values)


def stored_time(moment: datetime) -> datetime:
    """Times are stored in UTC, with no zone."""
    return moment.astimezone(UTC).replace(tzinfo=None)
