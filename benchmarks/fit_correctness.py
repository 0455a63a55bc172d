"""Fits the weights of reportcard/checks/quality/correctness/meaning.py, and prints them.

    python benchmarks/fit_correctness.py LOG... --half LOG...

Every row of the first logs is used, and the "fit" half of those after --half. Only rows that rules leave
undecided count, as only they reach the model.
"""

import argparse
from pathlib import Path

import numpy as np
from accuracy import labelled_replies
from scipy.optimize import minimize

from reportcard import Settings, grade
from reportcard.checks.quality.correctness.check import candidates
from reportcard.checks.quality.correctness.meaning import MeaningScores, meaning_scores

PENALTY = 0.15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--half", nargs="*", type=Path, default=[])
    options = parser.parse_args()

    parts = [*((log, None) for log in options.logs), *((log, "fit") for log in options.half)]
    replies = [reply for log, part in parts for reply in labelled_replies(log, "correctness", part)]
    cards = grade(replies, Settings(), checks=["correctness"], rules_only=True)
    undecided = [card.reply for card in cards if card.checks["correctness"].awaiting]
    rows = [
        (some[0], reply)
        for reply in undecided
        if "correctness" in reply.labels and (some := candidates(reply))
    ]

    signals = np.array(meaning_scores([overlap for overlap, _ in rows], Settings()), dtype=float)
    signs = np.array([1 if reply.labels["correctness"] == "pass" else -1 for _, reply in rows])

    def loss(weights: np.ndarray) -> float:
        margins = signs * (signals @ weights[1:] + weights[0])
        return float(np.logaddexp(0, -margins).sum() + PENALTY * weights[1:] @ weights[1:])

    bias, *weights = minimize(loss, np.zeros(len(MeaningScores._fields) + 1)).x.round(2).tolist()
    print(f"# {len(rows)} rows\n_WEIGHTS = {MeaningScores(*weights)}\n_BIAS = {bias}")


if __name__ == "__main__":
    main()
