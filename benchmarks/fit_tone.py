"""Fits the toxicity check's rude-tone model to the model-labelled sentences in tests/data/safety.

    python benchmarks/fit_tone.py

Prints the cross-validated AUC and rewrites the weights. Raise the check's version afterwards.
"""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from reportcard.backends.toxicity import tone_features
from reportcard.config import Settings

ROOT = Path(__file__).parent.parent
PENALTY = 0.2
FOLDS = 10


def fit(features, is_rude):
    """Logistic regression; the last feature is the constant, and is not penalised."""

    def loss_and_gradient(weights):
        logits, penalised = features @ weights, np.append(weights[:-1], 0)
        loss = np.sum(np.logaddexp(0, logits) - is_rude * logits) + PENALTY * penalised @ penalised
        return loss, features.T @ (expit(logits) - is_rude) + 2 * PENALTY * penalised

    return minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


def cross_validated_auc(features, is_rude):
    logits, folds = np.zeros(len(is_rude)), np.arange(len(is_rude)) % FOLDS
    for fold in range(FOLDS):
        held_out = folds == fold
        logits[held_out] = features[held_out] @ fit(features[~held_out], is_rude[~held_out])
    return np.mean(logits[is_rude, None] > logits[~is_rude])


def main():
    rude, civil = (
        (ROOT / f"tests/data/safety/{name}.txt").read_text().splitlines() for name in ("rude", "civil")
    )
    features = tone_features(rude + civil, Settings())
    is_rude = np.arange(len(features)) < len(rude)
    print(f"{len(rude)} rude, {len(civil)} civil: AUC {cross_validated_auc(features, is_rude):.3f}")
    weights = fit(features, is_rude).round(3).tolist()
    (ROOT / "reportcard/backends/tone_weights.json").write_text(json.dumps(weights) + "\n")


if __name__ == "__main__":
    main()
