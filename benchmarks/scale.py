"""A large store beside one a tenth its size: time, memory, bytes on disk, and queries while spans arrive.

python benchmarks/scale.py [--spans 1000000] [--arriving 2000] [--data FOLDER]
"""

import argparse
import os
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from servers import REPORTCARD, bytes_in, reportcard_server, wait_for_replies
from traffic import SPANS_A_REPLY, paced, requests

from reportcard.config import Settings
from reportcard.reports.cards import find_cards, select_cards
from reportcard.reports.causes import commonest_causes
from reportcard.reports.filters import verdict_filter
from reportcard.reports.summary import summarise, summarise_by
from reportcard.stats import percentile
from reportcard.store.database import Store
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.store.spans import spans_of

DAYS = 30
QUERYING_S = 40
PAGE = 25


def fill(folder: Path, spans: int) -> None:
    """Through the receiver. The requests are made while it works, and share the machine with it."""
    with reportcard_server(folder, "--no-score") as server:
        started, cpu_before = time.perf_counter(), server.cpu_s()
        server.send(requests(spans, days=DAYS))
        wait_for_replies(Store(folder), spans // SPANS_A_REPLY)
        took_s, cpu_s = time.perf_counter() - started, server.cpu_s() - cpu_before
    print(f"{spans:,} spans")
    print(f"  received and readable: {took_s:.1f} s, {cpu_s:.1f} CPU s, peak {server.peak_mb:,.0f} MB")
    print(f"  score --rules-only: {score(folder)}")
    print(f"  the same with nothing new: {score(folder)}")
    print(f"  on disk, with replies and rule findings: {bytes_in(folder) / spans:,.0f} bytes a span")


def score(folder: Path) -> str:
    started = time.perf_counter()
    command = [*REPORTCARD, "score", "--rules-only", "--data", str(folder)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return (
        f"{time.perf_counter() - started:.1f} s, {used.ru_utime + used.ru_stime:.1f} CPU s,"
        f" largest process {used.ru_maxrss / 1000:,.0f} MB"
    )


def dashboard_queries(store: Store) -> dict[str, Callable[[], object]]:
    """What its overview, list and card ask for, over all time."""
    settings = Settings()
    [oldest] = select_cards(store, settings, PRODUCTION, "oldest", 1)

    def page(selection: Selection) -> object:
        return list(select_cards(store, settings, selection, "newest", PAGE))

    def waterfall() -> object:
        with store.transaction() as db:
            return spans_of(db, oldest.reply.trace_id or "")

    return {
        "summary": lambda: summarise(store, settings),
        "trend by day": lambda: summarise_by(store, settings, "day"),
        "commonest causes": lambda: commonest_causes(store, settings),
        "newest replies": lambda: page(PRODUCTION),
        "failing replies": lambda: page(Selection(verdict=verdict_filter(settings, status="fail"))),
        "text search": lambda: page(Selection(search="kayak to norway")),
        "one card": lambda: find_cards(store, settings, oldest.reply.key),
        "its spans": waterfall,
    }


def query_while_receiving(folder: Path, spans_a_second: int) -> None:
    queries, bodies = dashboard_queries(Store(folder)), list(requests(spans_a_second * QUERYING_S, seed=1))
    times: defaultdict[str, list[float]] = defaultdict(list)
    with reportcard_server(folder, "--no-score") as server, ThreadPoolExecutor(1) as sender:
        sending = sender.submit(server.send, paced(bodies, spans_a_second))
        while not sending.done():
            for name, query in queries.items():
                started = time.perf_counter()
                query()
                times[name].append(time.perf_counter() - started)
        sending.result()
    print(f"Dashboard queries while {spans_a_second:,} spans a second arrive (serve --no-score)")
    times["all"] = [taken for each in times.values() for taken in each]
    for name, taken in times.items():
        p50, p95 = percentile(taken, 0.5), percentile(taken, 0.95)
        print(f"  {name}: p50 {p50:.2f} s, p95 {p95:.2f} s, of {len(taken)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--spans", type=int, default=1_000_000)
    parser.add_argument("--arriving", type=int, default=2000, help="spans a second during the queries")
    parser.add_argument("--data", type=Path, help="keep the large store in this new folder")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        large = arguments.data or Path(scratch, "large")
        fill(Path(scratch, "small"), arguments.spans // 10)
        fill(large, arguments.spans)
        query_while_receiving(large, arguments.arriving)
