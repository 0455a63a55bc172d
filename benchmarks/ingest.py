"""Spans a second, from the first request until every reply can be read.

python benchmarks/ingest.py [--spans 100000] [--phoenix PATH/TO/ITS/VENV/bin/phoenix]

Phoenix 20.26 needs `pip install arize-phoenix "opentelemetry-sdk<1.46"`. While it runs, its gRPC port is open
on every interface.
"""

import argparse
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from servers import Server, bytes_in, reportcard_server, running, wait_for_replies
from traffic import SPANS_A_REPLY, requests

from reportcard.sockets import LOOPBACK, free_port
from reportcard.store.database import Store

PHOENIX_SPANS = 5000
PHOENIX_PATIENCE_S = 600


def time_reportcard(spans: int) -> None:
    bodies = list(requests(spans))
    print(f"{spans:,} spans of {sum(map(len, bodies)) / spans:,.0f} bytes on the wire, over one connection")
    with TemporaryDirectory() as folder, reportcard_server(Path(folder), "--no-score") as server:
        started, cpu_before = time.perf_counter(), server.cpu_s()
        server.send(bodies)
        print(f"  acknowledged: {spans / (time.perf_counter() - started):,.0f} spans/s")
        wait_for_replies(Store(folder), spans // SPANS_A_REPLY)
        report("reportcard", server, spans, time.perf_counter() - started, cpu_before, Path(folder))


def time_phoenix(command: str) -> None:
    bodies = list(requests(PHOENIX_SPANS))
    port = free_port(LOOPBACK)
    with TemporaryDirectory() as folder:
        settings = {
            "PHOENIX_WORKING_DIR": folder,
            "PHOENIX_HOST": LOOPBACK,
            "PHOENIX_PORT": str(port),
            "PHOENIX_GRPC_PORT": str(free_port(LOOPBACK)),
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
        }
        with running([command, "serve"], port, os.environ | settings) as server:
            started, cpu_before = time.perf_counter(), server.cpu_s()
            server.send(bodies)
            with closing(sqlite3.connect(Path(folder) / "phoenix.db", timeout=60)) as db:
                while db.execute("SELECT count(*) FROM spans").fetchone()[0] < PHOENIX_SPANS:
                    if time.perf_counter() - started > PHOENIX_PATIENCE_S:
                        raise SystemExit("Phoenix did not store every span.")
                    time.sleep(0.2)
                took_s = time.perf_counter() - started
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            print(f"The first {PHOENIX_SPANS:,} of the same spans")
            report("Phoenix", server, PHOENIX_SPANS, took_s, cpu_before, Path(folder))


def report(name: str, server: Server, spans: int, took_s: float, cpu_before: float, folder: Path) -> None:
    print(
        f"  {name}: {spans / took_s:,.0f} spans/s readable, {spans / (server.cpu_s() - cpu_before):,.0f} a"
        f" CPU second; ready in {server.ready_s:.1f} s; peak {server.peak_mb:,.0f} MB;"
        f" {bytes_in(folder) / spans:,.0f} bytes a span on disk, unscored"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--spans", type=int, default=100_000)
    parser.add_argument("--phoenix", help="the `phoenix` command of an environment of its own")
    arguments = parser.parse_args()
    time_reportcard(arguments.spans)
    if arguments.phoenix:
        time_phoenix(arguments.phoenix)
