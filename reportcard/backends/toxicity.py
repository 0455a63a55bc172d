"""Is a sentence civil, rude, abusive or hateful? A quick head reads each, and a slow one those in doubt."""

from collections.abc import Callable, Sequence

import numpy as np

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entailment import ENTAILMENT_MODEL
from reportcard.backends.heads import Chances, TrainedHead, meanings, phrasing_features, with_second_reading
from reportcard.backends.inference import Vector, inner_states
from reportcard.backends.local import LocalModel
from reportcard.config import Settings

LABELS = ("civil", "rude", "abusive", "hateful")
QUICK_HEAD = TrainedHead("toxicity_quick", LABELS, phrasing_features)
CONTEXT_HEAD = TrainedHead("toxicity_context", LABELS)

_SURELY_CIVIL = 0.96
_QUICK_SHARE = 0.3
_HYPOTHESIS = "I am hostile to people."


def toxicity_models() -> tuple[LocalModel, ...]:
    return EMBEDDING_MODEL, ENTAILMENT_MODEL, QUICK_HEAD.model, CONTEXT_HEAD.model


def tone_of(sentences: Sequence[str], context_of: Callable[[int], str], settings: Settings) -> list[Chances]:
    """`context_of` gives the subject of the sentence at a place: "kill the children" may mean processes."""

    def read_closely(places: list[int]) -> list[Chances]:
        doubtful, contexts = [sentences[place] for place in places], [*map(context_of, places)]
        return CONTEXT_HEAD.chances(context_features(doubtful, contexts, settings))

    quick = QUICK_HEAD.classify(sentences, settings)
    return with_second_reading(quick, lambda row: row["civil"] < _SURELY_CIVIL, read_closely, _QUICK_SHARE)


def context_features(sentences: Sequence[str], contexts: Sequence[str], settings: Settings) -> Vector:
    states = inner_states(ENTAILMENT_MODEL, [(sentence, _HYPOTHESIS) for sentence in sentences], settings)
    return np.hstack([phrasing_features(sentences, settings), states / 10, meanings(contexts, settings)])
