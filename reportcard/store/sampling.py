"""When replies wait for the models, chance decides which go first, so that those graded stand for the rest.

Each hour is a sample of its own. A reply that waited and was then graded has `DRAWN` in its progress.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import orjson

from reportcard.store.database import Connection
from reportcard.store.outcomes import outcome_in
from reportcard.store.rows import column_of
from reportcard.store.selection import Selection, condition

DRAWN = "*"

Progress = Mapping[str, str]

_WAITING = " model_not_run"
_HOUR = "date_trunc('hour', happened_at)"


def _is_waiting(progress: Progress) -> bool:
    return any(_WAITING in state for state in progress.values())


def is_drawn(progress: Progress) -> bool:
    return DRAWN in progress and not any(" model_" in state for state in progress.values())


def is_any_drawn(db: Connection) -> bool:
    """Whether any reply was ever drawn. That is far quicker to find out than for a selection of replies."""
    return any(is_drawn(orjson.loads(one)) for one in column_of(db, "SELECT DISTINCT progress FROM outcomes"))


def mark_if_drawn(progress: dict[str, str], models_to_run: Collection[str]) -> None:
    """Call it before scoring. After rules alone, or only some models, the reply stands for no other."""
    waits_for = [name for name, state in progress.items() if _WAITING in state]
    if not models_to_run or any(name not in models_to_run for name in waits_for):
        progress.pop(DRAWN, None)
    elif waits_for:
        progress[DRAWN] = ""


def keys_by_chance(
    db: Connection, selection: Selection, unfinished: Callable[[Progress], bool], limit: int | None = None
) -> list[str]:
    """The unfinished replies, in random order."""
    where, parameters = condition(db, selection)
    due = outcome_in(db, "progress", unfinished)
    at_most = "" if limit is None else f"LIMIT {limit:d}"
    query = f"SELECT key FROM replies WHERE {where} AND {due} ORDER BY hash(key) {at_most}"
    return column_of(db, query, parameters)


def keys_of_sample(
    db: Connection, selection: Selection, unfinished: Callable[[Progress], bool], size: float
) -> list[str]:
    """Those that each hour's sample still lacks. `size` is a share or, above 1, a number of replies."""
    where, parameters = condition(db, selection)
    due, drawn = (outcome_in(db, "progress", accepts) for accepts in (unfinished, is_drawn))
    wanted = f"{size:f}" if size > 1 else f"ceil({size!r} * count(*) OVER hour)"
    query = f"""
        SELECT key FROM (
            SELECT key, {_HOUR} AS start, {due} AS due, {drawn} AS drawn FROM replies WHERE {where})
        WHERE due OR drawn
        WINDOW hour AS (PARTITION BY start)
        QUALIFY due AND (drawn OR row_number() OVER (hour ORDER BY drawn DESC, hash(key)) <= {wanted})
        ORDER BY hash(key)"""
    return column_of(db, query, parameters)


def weighted_replies(db: Connection, selection: Selection) -> tuple[str, list[Any]]:
    """A query for the selected replies, each with its `weight`: how many it stands for.

    The drawn replies of an hour also stand for those that still wait. Any other reply stands for itself.
    """
    waiting, drawn = (outcome_in(db, "progress", accepts) for accepts in (_is_waiting, is_drawn))
    period, of_period = condition(
        db, Selection(selection.origin, since=selection.since, until=selection.until)
    )
    where, parameters = condition(db, selection)
    query = f"""
        SELECT *, {drawn} AS drawn,
            CASE WHEN stands_for IS NULL THEN 1 WHEN {waiting} THEN 0 WHEN {drawn} THEN stands_for ELSE 1 END
                AS weight
        FROM (FROM replies WHERE {where}) LEFT JOIN (
            SELECT {_HOUR} AS start, 1 + count_if({waiting}) / nullif(count_if({drawn}), 0) AS stands_for
            FROM replies WHERE {period} GROUP BY start) ON start = {_HOUR}"""
    return query, [*parameters, *of_period]
