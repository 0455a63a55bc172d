"""The load generator's rate on one core, its p95 for a target that freezes, and the sweep's accuracy.

python benchmarks/load.py [rate] [frozen] [sweep]

All three take about three minutes, on an otherwise idle Linux machine. Exits 1 if one misses its mark.
"""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reportcard.loadtests.job import AppOptions, Job, new_run
from reportcard.loadtests.load_run import Stage
from reportcard.loadtests.questions import BUILT_IN
from reportcard.loadtests.report import LoadReport, load_report
from reportcard.loadtests.running import LoadTest
from reportcard.loadtests.schedule import Sweep

from reportcard.store.database import Store
from reportcard.text.formatting import seconds

FAST_TARGET = [sys.executable, str(Path(__file__).with_name("load_target.py"))]
SAMPLE_APP = [sys.executable, "-m", "reportcard", "sample-app", "--port", "0", "--otlp-endpoint", ""]
CAPACITY = 40


@contextmanager
def serving(*command: str) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def send(url: str, plan: Stage | Sweep, stream: bool = True) -> LoadReport:
    options = AppOptions(url=url, stream=stream)
    sweep, stages = (plan, []) if isinstance(plan, Sweep) else (None, [plan])
    run = new_run(options.app(), "sweep" if sweep else "steady", stages, timeout_s=30, seed=0)
    with TemporaryDirectory() as folder:
        store = Store(folder)
        return load_report(store, LoadTest(store, Job(app=options, run=run, questions=BUILT_IN)).send(sweep))


def children_cpu_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def rate() -> bool:
    held = []
    with serving(*FAST_TARGET) as url, on_one_core():
        for per_second, stream in ((1000, True), (1000, False), (2000, False)):
            before_s = children_cpu_s()
            found = send(url, Stage(rate=per_second, duration_s=20), stream).overall
            print(
                f"{per_second:,} a second for 20 s, {'20 events each' if stream else 'not streamed'}:"
                f" {found.answered:,} answered, p99 delay in sending {seconds(found.generator_lag_p99_s)},"
                f" {found.requests / (children_cpu_s() - before_s):,.0f} requests a CPU second with start-up"
            )
            held.append(per_second > 1000 or not (found.generator_behind or found.errors))
    return all(held)


def frozen() -> bool:
    """A fifth of the requests wait, evenly from 0 to 2 s. So the true p95 is 1.5 s and the p99 1.9 s."""
    with serving(*FAST_TARGET, "--freeze") as url:
        found = send(url, Stage(rate=50, duration_s=30)).overall
    print("Frozen 2 s in 10: p50, p95, p99:", *map(seconds, (found.p50_s, found.p95_s, found.p99_s)))
    return abs((found.p95_s or 0) - 1.5) < 0.15


def sweep() -> bool:
    with serving(*SAMPLE_APP, "--capacity", str(CAPACITY)) as url:
        report = send(url, Sweep.up_to(100, duration_s=10))
    miss = (report.held.rate if report.held else 0) / CAPACITY - 1
    print(f"Sweep: {miss:+.1%} from a capacity of {CAPACITY}, in {len(report.stages)} stages of 10 s")
    return abs(miss) <= 0.15


if __name__ == "__main__":
    benchmarks = {"rate": rate, "frozen": frozen, "sweep": sweep}
    missed = [name for name in sys.argv[1:] or benchmarks if not benchmarks[name]()]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
