"""Where failures gather: groups of replies in order of their failures, and the commonest causes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reportcard.store.database import Connection
from reportcard.store.dimensions import group_expression
from reportcard.store.outcomes import CAUSE_SEPARATOR, outcome_in
from reportcard.store.rows import TEXT_LIST, text_list
from reportcard.store.selection import Selection, StatusTest, condition

_EACH_CAUSE = f"unnest(string_split(causes, {CAUSE_SEPARATOR}))"


class Rank(NamedTuple):
    value: str | None
    sample_key: str
    """Of the group's first reply."""
    failed: int
    groups: int
    """How many there are in all."""
    signals: dict[str, int]


class ValueCount(NamedTuple):
    value: str | None
    replies: int
    latest_keys: list[str]


class CommonestValue(NamedTuple):
    value: str
    replies: int
    sample_key: str
    everywhere: int
    """The replies that have this value, with the cause or without."""


class CauseCount(NamedTuple):
    cause: str
    replies: int
    latest_keys: list[str]


def rank_groups(
    db: Connection, selection: Selection, by: str, failing: StatusTest, signals: Sequence[str], limit: int
) -> list[Rank]:
    """The groups with the most failing replies and signals; of equals, those that fail most often."""
    where, parameters = condition(db, selection)
    tests = {"failing": outcome_in(db, "statuses", failing)} | {
        f"has_{name}": f"key IN (SELECT key FROM signals WHERE name = '{name}')" for name in signals
    }
    counts = [f"count_if({name})" for name in tests]
    query = f"""
        SELECT value, min_by(key, happened_at), count(*) OVER (), {", ".join(counts)}
        FROM (
            SELECT key, happened_at, {group_expression(by)} AS value,
                {", ".join(f"{test} AS {name}" for name, test in tests.items())}
            FROM replies WHERE {where})
        GROUP BY value
        ORDER BY value IS NULL, {" + ".join(counts)} DESC,
            if(count_if(failing) > 0, count(*), -count(*)), value
        LIMIT ?"""
    return [
        Rank(value, key, failed, groups, dict(zip(signals, raised, strict=True)))
        for value, key, groups, failed, *raised in db.execute(query, [*parameters, limit]).fetchall()
    ]


def count_by(
    db: Connection, selection: Selection, by: str, limit: int | None, keys: int = 1
) -> list[ValueCount]:
    """The largest groups."""
    where, parameters = condition(db, selection)
    query = f"""
        SELECT value, count(*), max_by(key, happened_at, {keys:d})
        FROM (SELECT key, happened_at, {group_expression(by)} AS value FROM replies WHERE {where})
        GROUP BY value ORDER BY count(*) DESC, value LIMIT ?"""
    return [ValueCount(*row) for row in db.execute(query, [*parameters, limit]).fetchall()]


def count_causes(db: Connection, selection: Selection, keys: int) -> list[CauseCount]:
    """Commonest first."""
    where, parameters = condition(db, selection)
    query = f"""
        SELECT cause, count(*), max_by(key, (happened_at, key), {keys:d})
        FROM (
            SELECT {_EACH_CAUSE} AS cause, key, happened_at FROM replies
            WHERE {where} AND causes IS NOT NULL)
        GROUP BY cause ORDER BY count(*) DESC, cause LIMIT 1000"""
    return [CauseCount(*row) for row in db.execute(query, parameters).fetchall()]


def commonest_by_cause(
    db: Connection, selection: Selection, fewest: Mapping[str, float], by: str
) -> dict[str, CommonestValue]:
    """For each cause, the topic or source that most of its replies have, if at least `fewest` do.

    Of equals, it is the rarest elsewhere.
    """
    where, parameters = condition(db, selection)
    values = f"SELECT key, causes, {group_expression(by)} AS value FROM replies WHERE {where}"
    query = f"""
        SELECT cause, value, sum(replies), max(key) FROM (
            SELECT {_EACH_CAUSE} AS cause, * FROM (
                SELECT causes, value, count(*) AS replies, max(key) AS key
                FROM ({values} AND causes IS NOT NULL) WHERE value IS NOT NULL GROUP BY causes, value))
        WHERE cause IN ({TEXT_LIST}) GROUP BY cause, value
        QUALIFY rank() OVER (PARTITION BY cause ORDER BY sum(replies) DESC) = 1"""
    rows = db.execute(query, [*parameters, text_list(fewest)]).fetchall()
    if not (rows := [row for row in rows if row[2] >= fewest[row[0]]]):
        return {}
    query = f"SELECT value, count(*) FROM ({values}) WHERE value IN ({TEXT_LIST}) GROUP BY value"
    everywhere = dict(db.execute(query, [*parameters, text_list({row[1] for row in rows})]).fetchall())
    rows.sort(key=lambda row: (everywhere[row[1]], row[1]), reverse=True)
    return {cause: CommonestValue(value, count, key, everywhere[value]) for cause, value, count, key in rows}
