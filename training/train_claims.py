"""Trains a claim model's adapter on a CPU. After a stop it goes on from its checkpoint."""

import argparse
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy

from reportcard.backends.adapter import Adapter
from reportcard.backends.claims import ENGLISH, LABELS, MULTILINGUAL, new_adapter, token_batches
from reportcard.backends.local import Loaded, load
from reportcard.digest import digest
from training.claim_examples import Example, examples_of, examples_of_reply, labelled_replies
from training.scenarios import CLAIMS_FOLDER, Scenario, scenarios

_EXAMPLES_PER_STEP = 16
_WARM_UP = 0.02
_SAVE_EVERY_S = 120
_MODELS = {model.name: model for model in (ENGLISH, MULTILINGUAL)}
_FINE = torch.tensor([label in ("supported", "chat") for label in LABELS])

Unit = Scenario | dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=_MODELS)
    parser.add_argument("--claims", type=Path, default=CLAIMS_FOLDER, help="the folder of labelled sentences")
    parser.add_argument("--public", type=Path, nargs="*", default=[], help="labelled reply logs to add")
    parser.add_argument("--share", type=float, default=1.0, help="the share of the sentences to train on")
    parser.add_argument("--start-from", type=Path, help="an adapter to train further")
    parser.add_argument("--rate", type=float, default=4e-4, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--checkpoint", type=Path, help="by default build/MODEL.pt")
    parser.add_argument("--output", type=Path, help="by default the adapter that is shipped")
    options = parser.parse_args()
    model = _MODELS[options.model]
    checkpoint = options.checkpoint or Path(f"build/{model.name}.pt")

    torch.manual_seed(options.seed)
    base = load(model.base, "classifier", None)
    adapter = _first_adapter(base, options.start_from)
    optimizer = torch.optim.AdamW(_parameter_groups(adapter, options.rate), betas=(0.9, 0.98))
    peaks, done = [group["lr"] for group in optimizer.param_groups], list[str]()
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        adapter.load_state_dict(saved["adapter"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["done"]

    data: list[Unit] = [one for one in scenarios(options.claims) if model is MULTILINGUAL or one.is_english]
    data += labelled_replies(sorted(options.claims.glob("*.jsonl")), options.public)
    # Keyed by content, so that data can be added between a stop and the next start.
    units = {digest(_text_of(unit), options.seed): unit for unit in data}
    left = sorted(units.keys() - set(done))
    Random(len(done)).shuffle(left)
    losses, saved_at = list[float](), time.monotonic()
    for keys, examples in _steps({key: units[key] for key in left}, options.share):
        done += keys
        progress = min(len(done) / len(units), 1.0)
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * min(progress / _WARM_UP, 1.0, 1.3 * (1.01 - progress))
        losses += _backward(base, adapter, examples)
        torch.nn.utils.clip_grad_norm_(adapter.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - saved_at > _SAVE_EVERY_S:
            state = {"adapter": adapter.state_dict(), "optimizer": optimizer.state_dict(), "done": done}
            _save(state, checkpoint)
            print(
                f"{progress:.1%}: loss {sum(losses) / len(losses):.3f} on {len(losses)} new examples",
                flush=True,
            )
            losses, saved_at = [], time.monotonic()
    weights = {name: weight.half().cpu() for name, weight in adapter.state_dict().items()}
    save_file(weights, options.output or model.file)
    checkpoint.unlink(missing_ok=True)


def _first_adapter(base: Loaded, start_from: Path | None) -> Adapter:
    """A new one starts with entailment, neutral and contradiction as its first three labels."""
    adapter, pretrained = new_adapter(base), base.network.classifier
    torch.nn.init.zeros_(adapter.head.weight)
    adapter.head.weight.data[:3, : pretrained.in_features] = 0.7 * pretrained.weight
    if start_from:
        adapter.load_state_dict(load_file(start_from))
    return adapter


def _parameter_groups(adapter: Adapter, rate: float) -> list[dict[str, object]]:
    """The hints and the head start from nothing, and so have further to go."""
    parts = ((adapter.layers, 1), (adapter.head, 2), (adapter.hints, 10))
    return [{"params": part.parameters(), "lr": factor * rate} for part, factor in parts]


def _text_of(unit: Unit) -> list[str]:
    return [line.text for line in unit.lines] if isinstance(unit, Scenario) else [unit["answer"]]


def _steps(units: dict[str, Unit], share: float) -> Iterator[tuple[list[str], list[Example]]]:
    """For each step, the units that it finishes and their examples."""
    keys, examples = list[str](), list[Example]()
    for key, unit in units.items():
        keys.append(key)
        examples += (
            examples_of(unit, share, Random(key))
            if isinstance(unit, Scenario)
            else examples_of_reply(unit, share, Random(key))
        )
        if len(examples) >= _EXAMPLES_PER_STEP:
            yield keys, examples
            keys, examples = [], []
    if examples:
        yield keys, examples


def _backward(base: Loaded, adapter: Adapter, examples: list[Example]) -> list[float]:
    """Adds to the gradients, and gives each example's loss on the question that matters: fine or at fault?"""
    losses, remaining = [], iter(examples)
    for batch in token_batches([example.input for example in examples], base):
        some = list(islice(remaining, len(batch)))
        chances = adapter(base.network, batch).log_softmax(-1).cpu()
        is_fine = torch.tensor([example.label in ("supported", "chat", "no fault") for example in some])
        verdict = -chances.masked_fill(is_fine[:, None] != _FINE, -torch.inf).logsumexp(-1)
        label = cross_entropy(chances, _targets(some), reduction="sum")
        ((verdict.sum() + 0.5 * label) / len(examples)).backward()
        losses += verdict.tolist()
    return losses


def _targets(examples: Sequence[Example]) -> torch.Tensor:
    """An example that is only known to be at fault, or not, adds nothing to this loss."""
    return torch.tensor([LABELS.index(one.label) if one.label in LABELS else -100 for one in examples])


def _save(state: dict[str, object], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


if __name__ == "__main__":
    main()
