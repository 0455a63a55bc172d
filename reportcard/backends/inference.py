"""Runs a local model over many texts: repeats once, and texts of like length together."""

from collections.abc import Callable, Iterator, Sequence
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from reportcard.backends.local import Head, Loaded, LocalModel, load
from reportcard.config import Settings
from reportcard.digest import digest

Input = str | tuple[str, str]
Vector = NDArray[np.float32]

_TOKENS_PER_BATCH = 1024
_REMEMBERED = 20_000

_recent: LRUCache[tuple[Loaded, str], Vector] = LRUCache(_REMEMBERED)
_one_at_a_time = Lock()


def classify(
    model: LocalModel, inputs: Sequence[Input], settings: Settings, max_tokens: int = 512
) -> list[dict[str, float]]:
    """Each text's or pair's logits, by lower-case label. What lies past `max_tokens` is not read."""
    if not inputs:
        return []
    loaded, rows = _run(model, "classifier", inputs, settings, max_tokens, _logits)
    labels = [label.lower() for _, label in sorted(loaded.network.config.id2label.items())]
    return [dict(zip(labels, row.tolist(), strict=True)) for row in rows]


def embed(model: LocalModel, texts: Sequence[str], settings: Settings, max_tokens: int = 256) -> Vector:
    """A row of unit length for each text, so that a dot product is a cosine."""
    if not texts:
        return np.empty((0, 0), dtype=np.float32)
    _, rows = _run(model, "encoder", texts, settings, max_tokens, _means_of_tokens)
    return np.stack([last for last, _ in rows])


def embed_grammar(model: LocalModel, texts: Sequence[str], settings: Settings) -> Vector:
    """From the same pass as `embed`, but from a middle layer, which still shows person, tense and mood."""
    _, rows = _run(model, "encoder", texts, settings, 256, _means_of_tokens)
    return np.stack([middle for _, middle in rows])


def token_states(
    model: LocalModel, texts: Sequence[str], settings: Settings, layers: Sequence[int]
) -> list[tuple[list[tuple[int, int]], Vector]]:
    """For each text, where its tokens stand, and a row for each: its states in these layers, side by side."""
    import torch

    with _one_at_a_time:
        loaded = load(model, "encoder", settings.models.folder)
        encoded = [
            loaded.tokenizer(text, truncation=True, max_length=512, return_offsets_mapping=True)
            for text in texts
        ]
        offsets = [item.pop("offset_mapping") for item in encoded]
        rows: dict[int, Vector] = {}
        for places in _batches(list(map(len, offsets))):
            batch = loaded.tokenizer.pad([encoded[place] for place in places], return_tensors="pt")
            with torch.inference_mode():
                states = loaded.network(**batch.to(loaded.network.device), output_hidden_states=True)
            joined = torch.cat([states.hidden_states[layer] for layer in layers], dim=-1)
            rows.update(zip(places, joined.float().cpu().numpy(), strict=True))
    return [(spans, rows[place][: len(spans)]) for place, spans in enumerate(offsets)]


def inner_states(model: LocalModel, inputs: Sequence[Input], settings: Settings) -> Vector:
    """A row for each input, from inside a DeBERTa classifier: far more than its few logits tell."""
    return np.stack(_run(model, "classifier", inputs, settings, 128, _states)[1])


def _states(network: Any, batch: Any) -> Any:
    """The mean of the tokens after the sixth, the eleventh and the last layer, which keeps only one."""
    import torch

    means: list[Any] = []
    layers = (network.deberta.encoder.layer[depth].output.LayerNorm for depth in (5, 10, 11))
    hooks = [
        one.register_forward_hook(lambda *call: means.append(call[2].flatten(0, -2).mean(0)))
        for one in layers
    ]
    try:
        for ids, mask in zip(batch["input_ids"], batch["attention_mask"].bool(), strict=True):
            _logits(network, {"input_ids": ids[mask][None], "attention_mask": mask[mask][None]})
    finally:
        for hook in hooks:
            hook.remove()
    return torch.cat(means).view(len(batch["input_ids"]), -1)


def _logits(network: Any, batch: Any) -> Any:
    if network.config.model_type == "deberta-v2":
        from reportcard.backends.deberta import logits

        rows = zip(batch["input_ids"], batch["attention_mask"], strict=True)
        return logits(network, [ids[mask.bool()].tolist() for ids, mask in rows])
    return network(**batch).logits


def _means_of_tokens(network: Any, batch: Any) -> Any:
    import torch

    layers = network(**batch, output_hidden_states=True).hidden_states
    states = torch.stack([layers[-1], layers[len(layers) * 2 // 3]], dim=1).float()
    totals = (states * batch["attention_mask"][:, None, :, None]).sum(dim=2)
    return totals / totals.norm(dim=2, keepdim=True)


def _run(
    model: LocalModel,
    head: Head,
    inputs: Sequence[Input],
    settings: Settings,
    max_tokens: int,
    read: Callable[[Any, Any], Any],
) -> tuple[Loaded, list[Vector]]:
    with _one_at_a_time:
        loaded = load(model, head, settings.models.folder)
        keys = [(loaded, digest(item, max_tokens, read.__name__, size=16)) for item in inputs]
        rows = {key: _recent[key] for key in keys if key in _recent}
        new = {key: item for key, item in zip(keys, inputs, strict=True) if key not in rows}
        rows.update(zip(new, _forward(loaded, list(new.values()), max_tokens, read), strict=True))
        _recent.update(rows)
    return loaded, [rows[key] for key in keys]


def _forward(
    loaded: Loaded, inputs: list[Input], max_tokens: int, read: Callable[[Any, Any], Any]
) -> list[Vector]:
    import torch

    encoded = [
        loaded.tokenizer(*([item] if isinstance(item, str) else item), truncation=True, max_length=max_tokens)
        for item in inputs
    ]
    rows: dict[int, Vector] = {}
    for places in _batches([len(item["input_ids"]) for item in encoded]):
        batch = loaded.tokenizer.pad([encoded[place] for place in places], return_tensors="pt")
        batch = batch.to(loaded.network.device)
        with torch.inference_mode():
            output = read(loaded.network, batch).float().cpu().numpy()
        rows.update(zip(places, map(np.copy, output), strict=True))
    return [rows[place] for place in range(len(inputs))]


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Places of inputs, shortest first, grouped so that little is padding."""
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        too_many = (len(batch) + 1) * lengths[place] > _TOKENS_PER_BATCH
        if batch and (too_many or lengths[place] > 1.1 * lengths[batch[0]] + 4):
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
