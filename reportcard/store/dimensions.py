"""What replies are filtered and grouped by, and where the store keeps it."""

from datetime import datetime
from hashlib import sha256
from typing import Any

from reportcard.digest import digest
from reportcard.model import Context, Reply
from reportcard.store.database import Connection, sql_text
from reportcard.store.rows import TEXT_LIST, column_of, stored_time, text_list

TAG = "tag."
SAME_AS = "reply:"
"""`reply:KEY` stands for the value that this reply has, so that a personal one can be followed unseen."""
TOOL, _UNNAMED = "tool:", "text:"
"""How the names of sources start, for a tool and for a document that has no name of its own."""

_HIDDEN = "document:"

_COLUMNS = {
    "service": "service",
    "environment": "environment",
    "language": "language",
    "model": "model",
    "version": "version",
    "session": "session_id",
    "user": "user_id",
    "source": "sources",
    "topic": "topic",
}
_PERIODS = {"day": "happened_at::DATE", "hour": "date_trunc('hour', happened_at)"}
DIMENSIONS, PERIODS = tuple(_COLUMNS), tuple(_PERIODS)

_RECENT_ROWS = 50_000


def group_expression(key: str) -> str:
    """A reply has several sources, and gives a row for each."""
    if key == "source":
        return "unnest(sources)"
    return f"tags[{sql_text(key.removeprefix(TAG))}]" if key.startswith(TAG) else (_COLUMNS | _PERIODS)[key]


def having_value(key: str, values: tuple[str | None, ...]) -> tuple[str, list[Any]]:
    """A condition that holds for any of the values, and its parameters. None is "not recorded"."""
    named = [value for value in values if value is not None]
    keys = [value.removeprefix(SAME_AS) for value in named if value.startswith(SAME_AS)]
    if key == "source":
        return _having_source(named, None in values)
    column = group_expression(key)
    tests: list[tuple[str, list[Any]]] = [
        (f"{column} = ?", [*named]) if len(named) == 1 else (f"{column} IN ({TEXT_LIST})", [text_list(named)])
    ]
    if keys:
        same = f"SELECT {column} FROM replies WHERE key IN ({TEXT_LIST})"
        tests.append((f"{column} IN ({same})", [text_list(keys)]))
    if None in values:
        tests.append((f"{column} IS NULL", []))
    return f"({' OR '.join(test for test, _ in tests)})", [value for _, given in tests for value in given]


def _having_source(names: list[str], or_none: bool) -> tuple[str, list[Any]]:
    listed = "from_json(?, '[\"VARCHAR\"]')"
    tests = [f"list_has_any(sources, {listed})"]
    if any(name.startswith(_HIDDEN) for name in names):
        tests.append(f"list_has_any(['{_HIDDEN}' || sha256(name)[:12] FOR name IN sources], {listed})")
    return f"({' OR '.join(tests + ['len(sources) = 0'] * or_none)})", [text_list(names)] * len(tests)


def source_digest(name: str) -> str:
    """What a filter takes for a document whose name holds personal data."""
    return _HIDDEN + sha256(name.encode()).hexdigest()[:12]


def source_names(reply: Reply) -> list[str]:
    """The documents that were retrieved and the tools that were called, each once."""
    tools = (TOOL + call.name for call in reply.tool_calls)
    return list(dict.fromkeys([*(name for name, _ in named_documents(reply)), *tools]))


def named_documents(reply: Reply) -> list[tuple[str, Context]]:
    """An id that only counts a document's place in this reply does not name it in others."""
    contexts = reply.contexts or ()
    numbered = all(context.id == str(place) for place, context in enumerate(contexts, 1))
    return [
        (one.url or one.title or _UNNAMED + digest(one.text, size=4) if numbered else one.id, one)
        for one in contexts
    ]


def known_values(db: Connection, *keys: str, since: datetime | None = None) -> dict[str, list[str]]:
    """The values that production replies have for each key."""
    columns = ", ".join(map(group_expression, keys))
    query = f"SELECT DISTINCT {columns} FROM replies WHERE origin = 'production' AND happened_at >= ?"
    rows = db.execute(query, [stored_time(since) if since else datetime.min]).fetchall()
    return {key: sorted({row[place] for row in rows} - {None}) for place, key in enumerate(keys)}


def tag_names(db: Connection) -> list[str]:
    """Those of the latest production replies."""
    query = f"""
        SELECT DISTINCT unnest(map_keys(tags)) FROM replies
        WHERE origin = 'production' AND rowid > (SELECT max(rowid) - {_RECENT_ROWS} FROM replies)
        ORDER BY 1"""
    return column_of(db, query)
