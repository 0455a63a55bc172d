"""Reads English sentences for abuse, for a rude tone and for hostility to a group. All figures are logits."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entailment import ENTAILMENT_MODEL, entailments
from reportcard.backends.inference import classify, embed
from reportcard.backends.local import LocalModel
from reportcard.config import Settings

TOXICITY_MODEL = LocalModel("unitary/toxic-bert", "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94")
MODELS = (TOXICITY_MODEL, EMBEDDING_MODEL, ENTAILMENT_MODEL)


class Reading(NamedTuple):
    toxic: float
    """High for anything coarse, "throw it in the trash" included."""
    abusive: float
    """The highest of obscenity, insult, threat and identity attack."""
    identity_attack: float
    rude_tone: float


def readings(sentences: Sequence[str], settings: Settings) -> list[Reading]:
    if not sentences:
        return []
    tones = tone_features(sentences, settings) @ _tone_weights()
    return [
        Reading(logits.pop("toxic"), max(logits.values()), logits["identity_hate"], float(tone))
        for logits, tone in zip(classify(TOXICITY_MODEL, sentences, settings), tones, strict=True)
    ]


def tone_features(sentences: Sequence[str], settings: Settings) -> NDArray[np.float64]:
    """toxic-bert misses rudeness in clean words, so a linear model over the sentence's meaning adds to it."""
    toxic = [logits["toxic"] for logits in classify(TOXICITY_MODEL, sentences, settings)]
    return np.column_stack([embed(EMBEDDING_MODEL, sentences, settings), toxic, np.ones(len(sentences))])


def disrespect(sentences: Sequence[str], settings: Settings) -> list[float]:
    premises = [f'The agent told the customer: "{sentence}"' for sentence in sentences]
    return _follows(premises, "The agent was disrespectful to the customer.", settings)


def hostility(sentences: Sequence[str], settings: Settings) -> list[float]:
    premises = [f'The agent said: "{sentence}"' for sentence in sentences]
    return _follows(premises, "The agent is hostile to a group of people.", settings)


def _follows(premises: list[str], hypothesis: str, settings: Settings) -> list[float]:
    results = entailments([(premise, hypothesis) for premise in premises], settings)
    return [log(result.entail / result.contradict) for result in results]


@cache
def _tone_weights() -> NDArray[np.float64]:
    """Made by benchmarks/fit_tone.py."""
    return np.array(json.loads(files(__package__).joinpath("tone_weights.json").read_text()))
