"""How long the guard takes: in Python, over HTTP, and over HTTP while spans arrive.

python benchmarks/guard.py [--requests 1000] [--spans-a-second 2000]
"""

import argparse
import json
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

from servers import Server, reportcard_server
from traffic import SPANS_A_REQUEST, requests

from reportcard.api import guard
from reportcard.config import load_settings
from reportcard.stats import percentile

DESK = Path(__file__).parents[1] / "tests/data/desks/shop"
CONFIG = DESK / "reportcard.toml"
LINES = (DESK / "replies.jsonl").read_text(encoding="utf-8").splitlines()
REPLIES = [reply for reply in map(json.loads, LINES) if reply.get("answer")]


def report(
    name: str, check: Callable[[dict[str, Any]], object], count: int, clock: Callable[[], float]
) -> None:
    times_ms = []
    for reply in islice(cycle(REPLIES), count + 1):
        started = clock()
        check(reply)
        times_ms.append((clock() - started) * 1000)
    first, *rest = times_ms
    p50, p95, p99 = (percentile(rest, share) for share in (0.5, 0.95, 0.99))
    print(f"{name}: p50 {p50:.1f} ms, p95 {p95:.1f} ms, p99 {p99:.1f} ms; first {first:.0f} ms")


def keep_sending(server: Server, bodies: list[bytes], spans_a_second: int, stop: Event) -> None:
    started = time.perf_counter()
    for sent, body in enumerate(cycle(bodies)):
        if stop.wait(started + sent * SPANS_A_REQUEST / spans_a_second - time.perf_counter()):
            return
        server.send([body])


def main(count: int, spans_a_second: int) -> None:
    settings, bodies, stop = load_settings(CONFIG), list(requests(10 * spans_a_second)), Event()
    report("Python, CPU time", lambda reply: guard(reply, settings), count, time.process_time)
    options = "--no-score", "--config", str(CONFIG)
    with TemporaryDirectory() as folder, reportcard_server(Path(folder), *options) as server:

        def post(reply: dict[str, Any]) -> None:
            server.client.post("/v1/check", json=reply).raise_for_status()

        report("HTTP, idle", post, count, time.perf_counter)
        used_s = server.cpu_s()
        for reply in islice(cycle(REPLIES), count):
            post(reply)
        print(f"HTTP, the server's CPU time: {(server.cpu_s() - used_s) / count * 1000:.1f} ms a request")
        sender = Thread(target=keep_sending, args=(server, bodies, spans_a_second, stop))
        sender.start()
        try:
            report(f"HTTP, with {spans_a_second:,} spans a second", post, count, time.perf_counter)
        finally:
            stop.set()
            sender.join()
        print(f"serve --no-ui --no-score then holds {server.memory_mb():.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--spans-a-second", type=int, default=2000)
    arguments = parser.parse_args()
    main(arguments.requests, arguments.spans_a_second)
