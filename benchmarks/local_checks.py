"""CPU time for a reply, and peak memory, with every local check on.

    python benchmarks/local_checks.py benchmarks/replies/chat-english.jsonl --rows 40

It uses only the public API, so the Python of another version's environment can run it for a comparison.
"""

import argparse
import json
import resource
import time
from pathlib import Path

from reportcard import Reply, grade

LOADS_EVERY_MODEL = [
    Reply(question="Are you open?", answer=answer, contexts=["Open day and night."])
    for answer in ("We never close, says Maria Lopez.", "Wir schließen nie, auch nicht an Feiertagen.")
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("log", type=Path)
    parser.add_argument("--rows", type=int, default=40)
    options = parser.parse_args()

    # One reply to each question, since a twin would find its sources already read.
    rows = {row["question"]: row for row in map(json.loads, options.log.read_text().splitlines())}
    fields = Reply.model_fields.keys() - {"language"}
    replies = [Reply(**{name: row[name] for name in fields & row.keys()}) for row in rows.values()]
    replies = replies[: options.rows]

    grade(LOADS_EVERY_MODEL)
    loading_s = time.process_time()
    grade(replies)
    print(f"Start-up and loading: {loading_s:.1f} CPU s")
    print(f"{len(replies)} replies: {(time.process_time() - loading_s) / len(replies):.2f} CPU s each")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:,.0f} MB")


if __name__ == "__main__":
    main()
