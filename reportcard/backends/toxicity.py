"""Is a sentence civil, rude, abusive or hateful? A quick head reads each, and a slow one those in doubt."""

from collections.abc import Callable, Sequence

import numpy as np

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entailment import ENTAILMENT_MODEL
from reportcard.backends.heads import Chances, TrainedHead, blended, meanings, text_features
from reportcard.backends.inference import Vector, inner_states
from reportcard.backends.local import LocalModel
from reportcard.config import Settings

LABELS = ("civil", "rude", "abusive", "hateful")
QUICK_HEAD = TrainedHead("toxicity_quick", LABELS)
CONTEXT_HEAD = TrainedHead("toxicity_context", LABELS)

_SURELY_CIVIL = 0.96
_QUICK_SHARE = 0.3
_AT_ONCE = 256
_HYPOTHESIS = "I am hostile to people."


def toxicity_models() -> tuple[LocalModel, ...]:
    return EMBEDDING_MODEL, ENTAILMENT_MODEL, QUICK_HEAD.model, CONTEXT_HEAD.model


def tone_of(sentences: Sequence[str], context_of: Callable[[int], str], settings: Settings) -> list[Chances]:
    """`context_of` gives the subject of the sentence at a place: "kill the children" may mean processes."""
    rows = QUICK_HEAD.classify(sentences, settings)
    doubtful = [place for place, quick in enumerate(rows) if quick["civil"] < _SURELY_CIVIL]
    for start in range(0, len(doubtful), _AT_ONCE):
        places = doubtful[start : start + _AT_ONCE]
        features = context_features([sentences[one] for one in places], [*map(context_of, places)], settings)
        for place, slow in zip(places, CONTEXT_HEAD.chances(features), strict=True):
            rows[place] = blended(slow, rows[place], _QUICK_SHARE)
    return rows


def context_features(sentences: Sequence[str], contexts: Sequence[str], settings: Settings) -> Vector:
    states = inner_states(ENTAILMENT_MODEL, [(sentence, _HYPOTHESIS) for sentence in sentences], settings)
    return np.hstack([text_features(sentences, settings), states / 10, meanings(contexts, settings)])
