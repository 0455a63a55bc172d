"""Bulk reads and writes, in the forms that DuckDB does quickly."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

import orjson

from reportcard.store.database import Connection

TEXT_LIST = "SELECT unnest(from_json(?, '[\"VARCHAR\"]'))"
"""A subquery over one parameter made by `text_list`. Binding a Python list costs far more for each item."""
_LONG_TEXT = 100


def text_list(values: Iterable[str]) -> str:
    return orjson.dumps(list(values)).decode()


def column_of(db: Connection, query: str, parameters: Sequence[Any] = ()) -> list[Any]:
    """The result of a query for one column."""
    return [value for (value,) in db.execute(query, parameters).fetchall()]


def value_of(db: Connection, query: str, parameters: Sequence[Any] = ()) -> Any:
    """The result of a query for one value."""
    [value] = column_of(db, query, parameters)
    return value


def having_any(table: str, column: str, values: Iterable[str]) -> tuple[str, list[Any]]:
    """A condition and its parameters. With rowids, DuckDB does not decompress the texts of other rows."""
    where = f"{table}.rowid IN (SELECT rowid FROM {table} WHERE {column} IN ({TEXT_LIST}))"
    return where, [text_list(values)]


def delete_rows(db: Connection, table: str, column: str, values: Iterable[str]) -> None:
    db.execute(f"DELETE FROM {table} WHERE {column} IN ({TEXT_LIST})", [text_list(values)])


def insert_rows(db: Connection, table: str, rows: Sequence[dict[str, Any]]) -> None:
    """Each column goes as one parameter. Arrow is no faster, and would load pandas: 70 MB more."""
    if not rows:
        return
    types = {name: kind for name, kind, *_ in db.execute(f"DESCRIBE {table}").fetchall() if name in rows[0]}
    packed = {name: _packed(name, kind, [*map(itemgetter(name), rows)]) for name, kind in types.items()}
    columns = ", ".join(f'unnest({cells}) AS "{name}"' for name, (cells, _) in packed.items())
    # Without the subquery, the planner would unpack each text itself, which takes half as long again.
    given = ", ".join(f'? AS "{name}"' for name in packed)
    query = f"INSERT INTO {table} BY NAME SELECT {columns} FROM (SELECT {given}) AS packed"
    db.execute(query, [parameter for _, parameter in packed.values()])


def _packed(name: str, kind: str, cells: list[Any]) -> tuple[str, str | list[str]]:
    """The expression that unpacks a column, and its parameter. Only long texts are quicker as a list."""
    is_text = kind == "VARCHAR" and set(map(type, cells)) == {str}
    if is_text and sum(map(len, cells)) > _LONG_TEXT * len(cells):
        return f'packed."{name}"', cells
    return f"""from_json_strict(packed."{name}", '["{kind}"]')""", orjson.dumps(cells).decode()


def stored_time(moment: datetime) -> datetime:
    """Times are stored in UTC, with no zone."""
    return moment.astimezone(UTC).replace(tzinfo=None)
