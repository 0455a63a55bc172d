"""Replies a CPU second, and peak memory, with every local check on.

python benchmarks/local_checks.py [DESK...]
"""

import resource
import sys
import time
from pathlib import Path

from reportcard import Reply, grade
from reportcard.ingest.reply_logs import read_reply_log

DESKS = Path(__file__).parents[1] / "tests" / "data" / "desks"
LOADS_EVERY_MODEL = Reply(
    question="Are you open?", answer="We never close.", contexts=["Open day and night."]
)


def grade_desk(desk: Path) -> int:
    replies = [reply for reply in read_reply_log(desk / "replies.jsonl") if isinstance(reply, Reply)]
    return len(grade(replies, desk / "reportcard.toml"))


if __name__ == "__main__":
    grade([LOADS_EVERY_MODEL])
    loading_s, started = time.process_time(), time.perf_counter()
    replies = sum(map(grade_desk, [*map(Path, sys.argv[1:])] or [DESKS / "shop", DESKS / "broker"]))
    cpu_s, wall_s = time.process_time() - loading_s, time.perf_counter() - started
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"Start-up and loading: {loading_s:.1f} CPU s")
    print(f"{replies} replies: {replies / cpu_s:.1f} a CPU second, {replies / wall_s:.1f} a second")
    print(f"Peak memory: {peak_mb:,.0f} MB")
