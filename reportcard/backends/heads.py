"""Small classifiers that we train on what the local models make of a text.

training/heads/README.md is their model card.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.inference import Item, Vector, embed
from reportcard.backends.local import LocalModel, revision_of
from reportcard.config import Settings
from reportcard.text.terms import folded

Chances = dict[str, float]

_WORD = re.compile(r"[\w*']+|[?!]")
_SPELLING_FEATURES = 8192
_WORD_WEIGHT = 0.5
_GRAMMAR_WEIGHT = 6.5
_ROWS_AT_ONCE = 512


def text_features(texts: Sequence[str], settings: Settings) -> Vector:
    """A text's meaning carries over to other languages. Its spelling shows the words that meaning blurs."""
    return np.hstack([meanings(texts, settings), np.stack([_spelling(text) for text in texts])])


def phrasing_features(texts: Sequence[str], settings: Settings) -> Vector:
    """For a head that must tell "I have cancelled it" from "I can cancel it", whose meanings are close."""
    grammar = _GRAMMAR_WEIGHT * embed(EMBEDDING_MODEL, texts, settings, grammar=True)
    return np.hstack([grammar, text_features(texts, settings)])


@dataclass(frozen=True)
class TrainedHead:
    """A network with one hidden layer."""

    name: str
    labels: tuple[str, ...]
    features: Callable[[Sequence[str], Settings], Vector] = text_features

    @property
    def file(self) -> Path:
        return Path(__file__).with_name(f"{self.name}_head.safetensors")

    @cached_property
    def model(self) -> LocalModel:
        """What stands for it in a fingerprint."""
        return LocalModel(self.name, revision_of(self.file))

    def chances(self, features: Vector) -> list[Chances]:
        weights = self._weights
        hidden = np.maximum(features @ weights["0.weight"].T + weights["0.bias"], 0)
        logits = hidden @ weights["2.weight"].T + weights["2.bias"]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return [dict(zip(self.labels, (row / row.sum()).tolist(), strict=True)) for row in odds]

    def classify(self, texts: Sequence[str], settings: Settings) -> list[Chances]:
        """For a head that reads a text by itself."""
        return [row for some in _batches(texts) for row in self.chances(self.features(some, settings))]

    @cached_property
    def _weights(self) -> dict[str, Vector]:
        from safetensors.numpy import load_file

        return {name: weights.astype(np.float32) for name, weights in load_file(self.file).items()}


def blended(main: Chances, other: Chances, share: float) -> Chances:
    """A geometric mean, in which a model that is sure counts for more. `share` is the weight of `other`."""
    means = {label: main[label] ** (1 - share) * other[label] ** share for label in main}
    return {label: mean / sum(means.values()) for label, mean in means.items()}


def with_second_reading(
    quick: Sequence[Chances],
    is_doubtful: Callable[[Chances], bool],
    read_closely: Callable[[list[int]], list[Chances]],
    quick_share: float,
) -> list[Chances]:
    """A slow head reads only what a quick one leaves in doubt. `read_closely` gets those rows' places."""
    rows = list(quick)
    for places in _batches([place for place, row in enumerate(rows) if is_doubtful(row)]):
        for place, close in zip(places, read_closely(places), strict=True):
            rows[place] = blended(close, rows[place], quick_share)
    return rows


def _batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    """A row of features is large, so only so many are held at once."""
    return (list(items[start : start + _ROWS_AT_ONCE]) for start in range(0, len(items), _ROWS_AT_ONCE))


def meanings(texts: Sequence[str], settings: Settings) -> Vector:
    """Embeddings, of a length that weighs them fairly against the other features."""
    return 4 * embed(EMBEDDING_MODEL, texts, settings)


def _spelling(text: str) -> Vector:
    """Which words the text has, and which runs of three to five letters, hashed."""
    words = [f" {word} " for word in _WORD.findall(folded(text).replace("’", "'"))]
    runs = {
        word[at : at + size] for word in words for size in (3, 4, 5) for at in range(len(word) - size + 1)
    }
    features = np.zeros(_SPELLING_FEATURES, dtype=np.float32)
    features[_places(runs)] = max(len(runs), 20) ** -0.5
    features[_places(word for word in words if len(word) > 5)] = _WORD_WEIGHT
    return features


def _places(pieces: Iterable[str]) -> list[int]:
    return [crc32(piece.encode()) % _SPELLING_FEATURES for piece in pieces]
