"""Runs a local model over many texts, in batches, and remembers recent results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from reportcard.backends.local import Head, LocalModel, load
from reportcard.config import Settings
from reportcard.digest import digest

if TYPE_CHECKING:
    from torch import Tensor

    from reportcard.backends.transformer import Transformer

Input = str | tuple[str, str]
Vector = NDArray[np.float32]
Item = TypeVar("Item")
Result = TypeVar("Result")
Read = Callable[["Transformer", list[list[int]]], Iterable["Tensor"]]

_TOKENS_PER_BATCH = 512
_MOST_TOKENS = 512

_recent: LRUCache[str, Any] = LRUCache(30_000)
_one_at_a_time = RLock()


def classify(model: LocalModel, inputs: Sequence[Input], settings: Settings) -> list[dict[str, float]]:
    """Each text's or pair's logits, by lower-case label. What lies past 512 tokens is not read."""
    if not (rows := _run(model, "classifier", inputs, settings, _MOST_TOKENS, _logits)):
        return []
    names = load(model, "classifier", settings.models.folder).network.config.id2label
    return [{names[place].lower(): logit for place, logit in enumerate(row.tolist())} for row in rows]


def inner_states(model: LocalModel, inputs: Sequence[Input], settings: Settings) -> Vector:
    """A row for each input, from inside a classifier: far more than its few logits tell."""
    return np.stack(_run(model, "classifier", inputs, settings, 128, _inner_states))


def embed(model: LocalModel, texts: Sequence[str], settings: Settings, grammar: bool = False) -> Vector:
    """A row of unit length for each text, so that a dot product is a cosine.

    With `grammar` it comes from a middle layer, which still shows person, tense and mood.
    """
    rows = _run(model, "encoder", texts, settings, 256, _embeddings)
    return np.stack([both[int(grammar)] for both in rows]) if rows else np.empty((0, 0), dtype=np.float32)


def token_states(
    model: LocalModel, texts: Sequence[str], settings: Settings, layers: Sequence[int]
) -> list[tuple[list[tuple[int, int]], Vector]]:
    """For each text, where its tokens stand, and a row for each: its states in these layers, side by side."""
    import torch

    def read(network: "Transformer", batch: list[list[int]]) -> Iterable["Tensor"]:
        states = network(batch)
        return torch.cat([states[layer] for layer in layers], -1).split(list(map(len, batch)))  # type: ignore[no-any-return]

    with _one_at_a_time:
        loaded = load(model, "encoder", settings.models.folder)
        encoded = [loaded.encode(text, _MOST_TOKENS) for text in texts]
        rows = _forward(loaded.network, [one["input_ids"] for one in encoded], read)
    return [(one["offset_mapping"], states) for one, states in zip(encoded, rows, strict=True)]


def remembered(
    job: object, items: Sequence[Item], compute: Callable[[list[Item]], Iterable[Result]]
) -> list[Result]:
    """Several checks ask about the same texts, so `compute` gets only those that are new to this job."""
    keys = [digest(str(job), item, size=16) for item in items]
    with _one_at_a_time:
        results = {key: _recent[key] for key in keys if key in _recent}
        if new := {key: item for key, item in zip(keys, items, strict=True) if key not in results}:
            results.update(zip(new, compute(list(new.values())), strict=True))
            _recent.update(results)
    return [results[key] for key in keys]


def batches(items: Iterable[Item], tokens: Callable[[Item], int]) -> Iterator[list[Item]]:
    """In order. Each pass has a fixed cost, so a few short texts cost far more for each token."""
    batch, size = list[Item](), 0
    for item in items:
        batch.append(item)
        size += tokens(item)
        if size >= _TOKENS_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _run(
    model: LocalModel, head: Head, inputs: Sequence[Input], settings: Settings, most_tokens: int, read: Read
) -> list[Vector]:
    def compute(new: list[Input]) -> list[Vector]:
        loaded = load(model, head, settings.models.folder)
        return _forward(loaded.network, [loaded.encode(one, most_tokens)["input_ids"] for one in new], read)

    return remembered((model, settings.models.folder, read.__name__), inputs, compute)


def _forward(network: "Transformer", texts: list[list[int]], read: Read) -> list[Vector]:
    import torch

    with torch.inference_mode():
        return [row.cpu().numpy().copy() for batch in batches(texts, len) for row in read(network, batch)]


def _logits(network: "Transformer", batch: list[list[int]]) -> "Tensor":
    return network.classifier(network.pooled(network(batch)[-1]))


def _inner_states(network: "Transformer", batch: list[list[int]]) -> "Tensor":
    import torch

    states = network(batch)
    return torch.cat([_means(states[6], batch), _means(states[-2], batch), states[-1]], -1)


def _embeddings(network: "Transformer", batch: list[list[int]]) -> "Tensor":
    import torch

    states = network(batch)
    both = torch.stack([_means(states[-1], batch), _means(states[len(states) * 2 // 3], batch)], 1)
    return torch.nn.functional.normalize(both, dim=-1)


def _means(states: "Tensor", batch: list[list[int]]) -> "Tensor":
    import torch

    return torch.stack([rows.mean(0) for rows in states.split(list(map(len, batch)))])
