"""Fits the weights of `groundedness` and `citation_accuracy`, and writes them into the package.

    python benchmarks/fit_grounding.py "tests/data/grounding/fitting/*.jsonl" other-log.jsonl ...

Each argument is a pattern of JSONL reply logs, and the arguments count alike whatever their size; add `=2`
to count one twice. A row needs `labels`, such as {"groundedness": "fail"}. Its `spans`, where given, name the
parts of the answer that are at fault: {"groundedness": ["for free"]}.
"""

import json
import sys
from collections.abc import Iterator
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.inference import embed
from reportcard.checks.grounding.reader import read
from reportcard.checks.grounding.reading import Reading
from reportcard.checks.grounding.support import signals
from reportcard.checks.grounding.weights import WEIGHTS_FILE, weights
from reportcard.checks.quality import citation_accuracy, groundedness
from reportcard.config import Settings
from reportcard.model import Reply

SENTENCES = Path(__file__).parents[1] / "tests/data/grounding"
READINGS = {"groundedness": groundedness.readings_of, "citation_accuracy": citation_accuracy.readings_of}


class Example(NamedTuple):
    reading: Reading
    supported: bool


def rows_of(pattern: str) -> list[dict[str, Any]]:
    paths = sorted(glob(pattern))  # noqa: PTH207
    return [json.loads(line) for path in paths for line in Path(path).read_bytes().splitlines()]


def examples_of(row: dict[str, Any]) -> Iterator[Example]:
    """A failed reply gives examples only where it is known which claim is at fault."""
    reply = Reply(**{name: row[name] for name in Reply.model_fields if row.get(name) is not None})
    check = next((name for name in READINGS if name in reply.labels), None)
    if check is None:
        return
    readings, passed = READINGS[check](reply), reply.labels[check] == "pass"
    spans = row.get("spans", {}).get(check, [])
    spans = [spans] if isinstance(spans, str) else spans
    faults = [(start, start + len(span)) for span in spans if (start := row["answer"].find(span)) >= 0]
    at_fault = [r for r in readings if any(a < r.claim.end and r.claim.start < b for a, b in faults)]
    if passed or faults:
        yield from (Example(reading, reading not in at_fault) for reading in readings)
    elif len(readings) == 1:
        yield Example(readings[0], supported=False)


def fit_talk(examples: list[Example]) -> dict[str, Any]:
    talk = (SENTENCES / "talk.txt").read_text().splitlines()
    facts = (SENTENCES / "facts.txt").read_text().splitlines()
    passages = (p.text for e in examples for p in e.reading.library.passages if p.kind == "context")
    facts += [*dict.fromkeys(passages), *(e.reading.claim.text for e in examples if not e.supported)]
    model = LogisticRegression(C=20, class_weight="balanced", max_iter=1000)
    model.fit(embed(EMBEDDING_MODEL, talk + facts, Settings()), [True] * len(talk) + [False] * len(facts))
    return {
        "talk_bias": round(float(model.intercept_[0]), 3),
        "talk": [round(float(w), 3) for w in model.coef_[0]],
    }


def fit_support(groups: list[tuple[list[Example], float]]) -> dict[str, Any]:
    table, labels, shares = [], [], []
    for examples, share in groups:
        read([example.reading for example in examples], Settings())
        scored = [example for example in examples if example.reading.entailments]
        table += [signals(example.reading) for example in scored]
        labels += [example.supported for example in scored]
        shares += [share / len(scored)] * len(scored)
    model = LogisticRegression(C=3, max_iter=5000)
    model.fit([list(row.values()) for row in table], labels, sample_weight=np.array(shares) / np.mean(shares))
    support = dict(zip(table[0], model.coef_[0].round(3).tolist(), strict=True))
    return {"support_bias": round(float(model.intercept_[0]), 3), "support": support}


def save(fitted: dict[str, Any]) -> None:
    WEIGHTS_FILE.write_text(json.dumps(weights().model_dump() | fitted) + "\n")
    weights.cache_clear()


def main(arguments: list[str]) -> None:
    groups = []
    for argument in arguments:
        pattern, _, share = argument.partition("=")
        groups.append(([e for row in rows_of(pattern) for e in examples_of(row)], float(share or 1)))
    # Talk is set aside before claims are scored, so it is fitted first.
    save(fit_talk(groups[0][0]))
    save(fit_support(groups))
    print(json.dumps(weights().support, indent=2))


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
