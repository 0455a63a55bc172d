"""The few trained weights that turn a pretrained classifier into a claim model.

Importing this file imports PyTorch.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from reportcard.backends.transformer import Transformer

_RANK = 16
_FIRST_ADAPTED_LAYER = 6
_PROJECTIONS = ("query", "key", "value")


class Tokens(NamedTuple):
    ids: list[int]
    hints: list[int]
    """One for each token of the second text, which comes last. 0 is no hint."""


class Adapter(nn.Module):  # type: ignore[misc]
    """Corrections to the upper layers, a vector for each kind of hint, and a new head."""

    def __init__(self, network: Transformer, hints: int, labels: int) -> None:
        super().__init__()
        size, wide = network.config.hidden_size, network.config.intermediate_size
        shapes = dict.fromkeys((*_PROJECTIONS, "mix"), (size, size))
        shapes |= {"widen": (size, wide), "narrow": (wide, size)}
        self.hints = nn.Embedding(hints, size, padding_idx=0)
        nn.init.zeros_(self.hints.weight)
        self.layers = nn.ModuleList(
            nn.ModuleDict({name: LowRank(*shape) for name, shape in shapes.items()})
            for _ in network.layers[_FIRST_ADAPTED_LAYER:]
        )
        self.head = nn.Linear(2 * size, labels)
        self.to(network.device)

    def forward(self, network: Transformer, pairs: Sequence[Tokens]) -> Tensor:
        """Logits, from each pair's first token and the mean of its second text before the last layer."""
        lengths = [len(pair.ids) for pair in pairs]
        states = network.embedded([pair.ids for pair in pairs])
        for layer in network.layers[:_FIRST_ADAPTED_LAYER]:
            states = layer(states, lengths)
        hints = [hint for ids, own in pairs for hint in [0] * (len(ids) - len(own)) + own]
        states = states + self.hints(torch.tensor(hints, device=network.device))
        for layer, parts in zip(network.layers[_FIRST_ADAPTED_LAYER:], self.layers, strict=True):
            before = states
            states = layer(states, lengths, partial(_corrected, parts), network.is_read_at_first_token(layer))
        texts = zip(before.split(lengths), pairs, strict=True)
        means = torch.stack([rows[-len(pair.hints) :].mean(0) for rows, pair in texts])
        return self.head(torch.cat([network.pooled(states), means], -1))


class LowRank(nn.Module):  # type: ignore[misc]
    """A trained correction to one linear layer (LoRA)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.down = nn.Linear(inputs, _RANK, bias=False)
        self.up = nn.Linear(_RANK, outputs, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Tensor, output: Tensor) -> Tensor:
        return torch.addmm(output, self.down(states), self.up.weight.T, alpha=2)


def _corrected(parts: nn.ModuleDict, name: str, states: Tensor, output: Tensor) -> Tensor:
    if name != "project":
        return parts[name](states, output)
    thirds = zip(_PROJECTIONS, output.chunk(3, -1), strict=True)
    return torch.cat([parts[part](states, third) for part, third in thirds], -1)
