"""How soon `serve` is ready, what it holds in memory, and how long a span takes to become a card.

python benchmarks/serve_latency.py [--replies 20]
"""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from servers import reportcard_server, wait_for_replies
from traffic import SPANS_A_REPLY, requests

from reportcard.config import Settings
from reportcard.pipeline.scoring import count_pending
from reportcard.store.database import Store

STARTS = 5


def time_start() -> None:
    ready_s = []
    for _ in range(STARTS):
        with TemporaryDirectory() as folder, reportcard_server(Path(folder), "--no-score") as server:
            ready_s.append(server.ready_s)
            time.sleep(2)
            idle_mb = server.memory_mb()
            server.send(requests(100 * SPANS_A_REPLY))
            wait_for_replies(Store(folder), 100)
            working_mb = server.memory_mb()
    print(f"serve --no-ui --no-score: ready in {median(ready_s):.2f} s (median of {STARTS} starts)")
    print(f"  all its processes: {idle_mb:.0f} MB when ready, {working_mb:.0f} MB after 100 replies")


def time_cards(replies: int) -> None:
    waits: dict[str, list[float]] = {"rules": [], "models": []}
    with TemporaryDirectory() as folder, reportcard_server(Path(folder)) as server:
        store = Store(folder)
        for number in range(replies + 1):
            [body] = requests(SPANS_A_REPLY, seed=number)
            started = time.perf_counter()
            server.send([body])
            wait_for_replies(store, number + 1)
            for stage, times in waits.items():
                while count_pending(store, Settings())[stage]:
                    time.sleep(0.1)
                times.append(time.perf_counter() - started)
        print(f"serve --no-ui, one reply at a time: {server.memory_mb():,.0f} MB with models loaded")
    for stage, (first, *times) in waits.items():
        print(
            f"  span to card with {stage} done: median {median(times):.2f} s, at worst {max(times):.2f} s"
            f" of {replies}; the first, before anything was loaded, {first:.1f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--replies", type=int, default=20)
    arguments = parser.parse_args()
    time_start()
    time_cards(arguments.replies)
