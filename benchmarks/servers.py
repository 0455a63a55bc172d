"""Starts a server on loopback, sends to it, and watches what its processes use."""

import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread

import httpx
import psutil

from reportcard.sockets import LOOPBACK, free_port
from reportcard.store.database import Store
from reportcard.store.selection import PRODUCTION, count_replies

REPORTCARD = [sys.executable, "-m", "reportcard"]
PROTOBUF = {"content-type": "application/x-protobuf"}


@dataclass
class Server:
    process: psutil.Process
    client: httpx.Client
    ready_s: float
    peak_mb: float = 0
    stopping: Event = field(default_factory=Event)

    def send(self, bodies: Iterable[bytes]) -> None:
        """One request after another, waiting when told to, as an exporter does."""
        for body in bodies:
            while (
                answer := self.client.post("/v1/traces", content=body, headers=PROTOBUF)
            ).status_code == 503:
                time.sleep(float(answer.headers.get("retry-after", 1)))
            answer.raise_for_status()

    def memory_mb(self) -> float:
        """Resident memory, added up over its processes. Pages that they share count in each."""
        return sum(process.memory_info().rss for process in self._processes()) / 1e6

    def cpu_s(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._processes())

    def watch_memory(self) -> None:
        while not self.stopping.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                self.peak_mb = max(self.peak_mb, self.memory_mb())

    def _processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


@contextmanager
def running(command: list[str], port: int, env: Mapping[str, str] | None = None) -> Iterator[Server]:
    started = time.perf_counter()
    with (
        httpx.Client(base_url=f"http://{LOOPBACK}:{port}", timeout=120, trust_env=False) as client,
        subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            while not _answers(client):
                if process.poll() is not None:
                    raise SystemExit(f"This did not start: {' '.join(command)}")
                time.sleep(0.02)
            server = Server(psutil.Process(process.pid), client, time.perf_counter() - started)
            Thread(target=server.watch_memory, daemon=True).start()
            yield server
            server.stopping.set()
        finally:
            process.terminate()


@contextmanager
def reportcard_server(data: Path, *options: str) -> Iterator[Server]:
    port = free_port(LOOPBACK)
    command = [*REPORTCARD, "serve", "--no-ui", "--data", str(data), "--port", str(port), "--grpc-port", "0"]
    with running([*command, *options], port) as server:
        yield server


def wait_for_replies(store: Store, expected: int) -> None:
    """Until the server has emptied its inbox, and a query finds every reply."""
    while any(store.inbox.iterdir()):
        time.sleep(0.02)
    with store.transaction() as db:
        if (found := count_replies(db, PRODUCTION)) != expected:
            raise SystemExit(f"{found:,} replies are readable, and {expected:,} were sent.")


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _answers(client: httpx.Client) -> bool:
    try:
        return client.get("/healthz").is_success
    except httpx.TransportError:
        return False
