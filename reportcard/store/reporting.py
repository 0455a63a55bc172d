"""Marks which parts of a reply were counted for Prometheus or sent to a backend, so that each goes once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

import orjson

from reportcard.model import FAMILIES, Family, Status
from reportcard.store.database import Connection, sql_text
from reportcard.store.rows import TEXT_LIST, insert_rows, stored_time, text_list

FinalFamilies = Callable[[Mapping[str, str], str], Collection[Family]]
"""Takes a reply's progress and judge's progress, and gives the families whose verdict will stay."""

_BITS = {family: 1 << place for place, family in enumerate(FAMILIES)}
_USAGE_BIT = 1 << len(FAMILIES)
_WAIT_FOR_ROOT = timedelta(seconds=60)
_WAIT_FOR_MESSAGES = timedelta(seconds=10)


class Series(NamedTuple):
    service: str
    environment: str
    name: str
    labels: tuple[str, ...] = ()


class UncountedGroup(NamedTuple):
    """Replies that are alike in the first five fields."""

    service: str
    environment: str
    statuses: dict[str, Status]
    families: list[Family]
    with_usage: bool
    """Whether their latency and tokens are new. Those need no scoring."""
    replies: int
    input_tokens: int
    output_tokens: int
    priced: int
    cost_usd: float
    latency_s: float
    within: list[int]
    """For each bound, the replies that took no longer."""


def take_uncounted(db: Connection, final: FinalFamilies, bounds_s: Sequence[float]) -> list[UncountedGroup]:
    due, where = _due(db, "counted", final, _USAGE_BIT)
    within = ", ".join(f"count(*) FILTER (latency_s <= '{bound}'::DOUBLE)" for bound in bounds_s)
    query = f"""
        SELECT coalesce(service, ''), coalesce(environment, ''), outcome, {due}, count(*),
            coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0),
            count(cost_usd), coalesce(sum(cost_usd), 0), coalesce(sum(latency_s), 0), [{within}]
        FROM replies WHERE {where} GROUP BY 1, 2, 3, 4"""
    if not (rows := db.execute(query).fetchall()):
        return []
    db.execute(f"UPDATE replies SET counted = counted | {due} WHERE {where}")
    statuses = dict(db.execute("SELECT outcome, statuses FROM outcomes").fetchall())
    return [
        UncountedGroup(
            service,
            environment,
            orjson.loads(statuses.get(outcome, "{}")),
            _families(bits),
            bool(bits & _USAGE_BIT),
            *sums,
        )
        for service, environment, outcome, bits, *sums in rows
    ]


def load_counters(db: Connection) -> dict[Series, float]:
    rows = db.execute("SELECT service, environment, name, labels, value FROM counters").fetchall()
    return {
        Series(service, environment, name, tuple(labels)): value
        for service, environment, name, labels, value in rows
    }


def save_counters(db: Connection, counters: Mapping[Series, float]) -> None:
    db.execute("DELETE FROM counters")
    insert_rows(db, "counters", [series._asdict() | {"value": value} for series, value in counters.items()])


def unsent(db: Connection, final: FinalFamilies, limit: int) -> dict[str, list[Family]]:
    """By key, newest first."""
    due, where = _due(db, "sent", final)
    query = f"SELECT key, {due} FROM replies WHERE {where} ORDER BY happened_at DESC LIMIT {limit:d}"
    return {key: _families(bits) for key, bits in db.execute(query).fetchall()}


def mark_sent(db: Connection, sent: Mapping[str, Collection[Family]]) -> None:
    keys = defaultdict(list)
    for key, families in sent.items():
        keys[sum(_BITS[family] for family in families)].append(key)
    for bits, some in keys.items():
        db.execute(f"UPDATE replies SET sent = sent | {bits} WHERE key IN ({TEXT_LIST})", [text_list(some)])


def _due(
    db: Connection, mark: Literal["counted", "sent"], final: FinalFamilies, always: int = 0
) -> tuple[str, str]:
    """An expression for the bits that a reply is ready for and lacks, and a condition that it has any."""
    query = "SELECT progress, judge_progress, list(outcome) FROM outcomes GROUP BY ALL"
    outcomes: dict[int, list[int]] = defaultdict(list)
    for progress, judge_progress, numbers in db.execute(query).fetchall():
        outcomes[sum(_BITS[family] for family in final(orjson.loads(progress), judge_progress))] += numbers
    cases = [f"if(outcome IN ({', '.join(map(str, some))}), {bits}, 0)" for bits, some in outcomes.items()]
    due = f"(({' | '.join([str(always), *cases])}) & ~{mark}::INTEGER)"
    everything = sum(_BITS.values()) | always
    return due, f"origin = 'production' AND {mark} < {everything} AND {due} > 0 AND NOT {_is_growing()}"


def _is_growing() -> str:
    """A trace comes in batches. Its root span ends last, and its messages can follow as log records."""
    now = stored_time(datetime.now(UTC))
    root, messages, started = (
        f"TIMESTAMP {sql_text(now - wait)}"
        for wait in (_WAIT_FOR_ROOT, _WAIT_FOR_MESSAGES, timedelta(hours=1))
    )
    return f"""coalesce(trace_id, '') IN (
        SELECT trace_id FROM spans WHERE received_at > {root} GROUP BY trace_id
        HAVING min(parent_id) != '' OR max(received_at) > {messages} AND trace_id IN (
            SELECT trace_id FROM replies WHERE happened_at > {started} AND searchable = chr(10)))"""


def _families(bits: int) -> list[Family]:
    return [family for family, bit in _BITS.items() if bits & bit]
