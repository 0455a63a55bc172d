"""A month of a company's traffic: how long the dashboard's queries take, and how much memory `serve` needs.

python benchmarks/company.py FOLDER fill [--spans 10000000]
python benchmarks/company.py FOLDER pages [--rounds 3]
python benchmarks/company.py FOLDER serve [--arriving 100]

`fill` takes 8,192 replies through the pipeline, gives them made-up verdicts of the models, 5 services in 2
environments, 200 tenants and 60 topics, and then copies them with SQL under new ids and times.
"""

import argparse
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl

from servers import bytes_in, reportcard_server, wait_for_replies
from traffic import SPANS_A_REPLY, paced, requests

from reportcard.config import Settings
from reportcard.model import Finding
from reportcard.pipeline.batch import causes_of
from reportcard.pipeline.scoring import score_pending
from reportcard.pipeline.signals import update_signals
from reportcard.stats import percentile
from reportcard.store.database import Connection, Store
from reportcard.store.grades import grade_row, load_grades, save_grades
from reportcard.store.selection import PRODUCTION, count_replies, select_keys

SEED_REPLIES = 8192
DAYS = 30
SERVING_S = 15
SCRAPES = 10
ADDRESSES = {
    "overview": ["", "service=service-1&environment=production", "tag=tenant&tag.tenant=tenant-7"],
    "replies": ["", "status=fail&service=service-1", "since=24h&search=kayak", "view=causes&since=14d"],
    "conversations": [""],
    "topics": [""],
    "sources": [""],
    "latency_and_cost": [""],
    "versions": [""],
}

_DIMENSIONS = """
    UPDATE replies SET
        service = 'service-' || rowid // 3 % 5,
        environment = if(rowid // 15 % 20 = 0, 'staging', 'production'),
        tags = MAP {'tenant': 'tenant-' || hash(rowid // 3) % 200}, session_id = 's' || rowid // 3,
        topic = 'topic-' || hash(key) % 60;
    UPDATE signal_readings SET names = ['repeat'] WHERE hash(key) % 30 = 0;
    INSERT INTO topic_examples SELECT key, topic, body ->> 'question' FROM replies LIMIT 1800"""
_KEY, _TRACE = "md5($1::INT || key)[:16]", "md5($1::INT || trace_id)"
_COPIES = {
    "spans": f"{_TRACE} AS trace_id, start_ns - $2 * 1000 AS start_ns, end_ns - $2 * 1000 AS end_ns",
    "replies": f"""{_KEY} AS key, {_TRACE} AS id, {_TRACE} AS trace_id, md5($1 || session_id) AS session_id,
        happened_at - to_microseconds($2) AS happened_at, 'v' || 5 - $2 // 604800000000 AS version,
        replace(replace(body, key, {_KEY}), trace_id, {_TRACE}) AS body""",
    "grades": f"{_KEY} AS key",
    "signal_readings": f"{_KEY} AS key",
}


def fill(store: Store, spans: int) -> None:
    """If it is stopped, it goes on where it was."""
    copies = -(-spans // (SEED_REPLIES * SPANS_A_REPLY))
    seed = Store(store.folder / "seed")
    if not seed.path.exists():
        _make_seed(seed, DAYS / copies)
    with store.locked(), store.connect() as db:
        db.execute(f"ATTACH '{seed.path}' AS seed (READ_ONLY)")
        for table in ("outcomes", "topic_examples"):
            db.execute(f"DELETE FROM {table}; INSERT INTO {table} FROM seed.{table}")
        for table, changed in _COPIES.items():
            db.execute(f"CREATE OR REPLACE TEMP TABLE original AS FROM seed.{table}")
            [(done,)] = db.execute(
                f"SELECT count(*) // (SELECT count(*) FROM original) FROM {table}"
            ).fetchall()
            for copy in reversed(range(copies - done)):
                earlier_us = int(copy * DAYS / copies * 86_400e6)
                parameters = [copy, earlier_us][: 1 + ("$2" in changed)]
                db.execute(f"INSERT INTO {table} SELECT * REPLACE ({changed}) FROM original", parameters)
            print(f"  {table}: {time.process_time():.0f} CPU s so far", flush=True)
    print(f"{copies * SEED_REPLIES * SPANS_A_REPLY:,} spans, {bytes_in(store.folder) / 1e9:.1f} GB")


def _make_seed(seed: Store, days: float) -> None:
    with reportcard_server(seed.folder, "--no-score") as server:
        server.send(requests(SEED_REPLIES * SPANS_A_REPLY, days=days))
        wait_for_replies(seed, SEED_REPLIES)
    score_pending(seed, Settings(), rules_only=True)
    update_signals(seed, Settings())
    with seed.transaction() as db:
        _decide_the_rest(db)
        db.execute(_DIMENSIONS)


def _decide_the_rest(db: Connection) -> None:
    random, rows = Random(0), []
    for grade in (row.decode() for row in load_grades(db, select_keys(db, PRODUCTION))):
        for name, finding in grade.local.items():
            if finding.awaiting == "model":
                [status] = random.choices(["pass", "fail", "unverified"], [94, 3, 3])
                grade.local[name] = Finding(status, f"Reason {random.choice('ABCDE')}.", by="model")
                grade.progress[name] = grade.progress[name].split()[0]
        rows.append(grade_row(grade, causes_of(grade.findings)))
    save_grades(db, rows)


class TimedStore(Store):
    """Notes the seconds, and the CPU seconds of all threads, of each turn at the database."""

    turns: list[tuple[float, float]]

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        started, cpu_before = time.perf_counter(), time.process_time()
        with super().transaction() as db:
            yield db
        self.turns.append((time.perf_counter() - started, time.process_time() - cpu_before))


def time_pages(folder: Path, rounds: int) -> None:
    import streamlit as st
    from reportcard.dashboard import views
    from reportcard.dashboard.card.screen import show_reply

    logging.disable(logging.WARNING)  # Streamlit warns at every call that no browser is attached.
    store, every_turn = TimedStore(folder), []
    store.turns = []
    with store.transaction() as db:
        replies, [key] = count_replies(db, PRODUCTION), select_keys(db, PRODUCTION, "slowest", 1)
    pages = [
        (name, query, import_module(f"{views.__name__}.{name}").PAGE.show)
        for name, queries in ADDRESSES.items()
        for query in queries
    ]
    print(f"{replies:,} replies. For each page: its queries, the slowest of them, and the whole page.")
    for name, query, show in [*pages, ("a card", "", partial(show_reply, name=key))]:
        st.query_params.from_dict(parse_qsl(query))
        store.turns, started, cpu_before = [], time.perf_counter(), time.process_time()
        for _ in range(rounds):
            show(store, Settings())
        took_s, cpu_s = (time.perf_counter() - started) / rounds, (time.process_time() - cpu_before) / rounds
        every_turn += store.turns
        slowest = max(cpu_s for _, cpu_s in store.turns)
        counted = f"{len(store.turns) // rounds:2} queries, slowest {slowest:.2f} CPU s"
        print(f"  {name + '?' + query:52} {counted}; page {cpu_s:.2f} CPU s, {took_s:.2f} s", flush=True)
    wall, cpu = (
        [percentile(taken, share) for share in (0.5, 0.95)] for taken in zip(*every_turn, strict=True)
    )
    print(
        "All queries: p50 {:.2f} s, p95 {:.2f} s; in CPU seconds p50 {:.2f}, p95 {:.2f}".format(*wall, *cpu)
    )


def watch_serve(store: Store, spans_a_second: int) -> None:
    """Python is told that PyTorch is missing, as it is in an install without the models."""
    bodies = list(requests(spans_a_second * SERVING_S, seed=int(time.time())))
    (store.folder / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None")
    os.environ["PYTHONPATH"] = str(store.folder)
    with reportcard_server(store.folder) as server:
        server.send(paced(bodies, spans_a_second))
        while any(store.inbox.iterdir()):
            time.sleep(1)
        for _ in range(SCRAPES):
            time.sleep(SERVING_S / SCRAPES)
            answer = server.client.get("/metrics")
            age = re.search(r"^reportcard_database_age_seconds (.+)", answer.text, re.MULTILINE)
            reading = f"a reading {float(age[1]):.0f} s old" if age else "no reading"
            print(f"  /metrics: {reading}, after {answer.elapsed.total_seconds():.1f} s", flush=True)
        print(f"{spans_a_second} spans a second: peak {server.peak_mb:,.0f} MB, {server.cpu_s():.0f} CPU s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("step", choices=["fill", "pages", "serve"])
    parser.add_argument("--spans", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--arriving", type=int, default=100, help="spans a second")
    arguments = parser.parse_args()
    if arguments.step == "fill":
        fill(Store(arguments.folder), arguments.spans)
    elif arguments.step == "pages":
        time_pages(arguments.folder, arguments.rounds)
    else:
        watch_serve(Store(arguments.folder), arguments.arriving)
