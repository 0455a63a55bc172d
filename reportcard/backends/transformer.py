"""A quick pass through a pretrained BERT or DeBERTa-v3.

Transformers pads each batch, and projects all of DeBERTa's relative positions every time. On short texts that
is much of the work. Here the texts lie end to end, and the positions are projected once.
Importing this file imports PyTorch.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from reportcard.backends import int8

Correction = Callable[[str, Tensor, Tensor], Tensor]
"""Takes a linear layer's name, input and output, and gives the output to go on with."""


def _unchanged(_name: str, _states: Tensor, output: Tensor) -> Tensor:
    return output


class Transformer(nn.Module):  # type: ignore[misc]
    """States have a row for each token of each text, in order."""

    def __init__(self, pretrained: Any, in_int8: bool = False) -> None:
        """Takes the parts out of `pretrained`, so that its large ones are never held in 32-bit floats."""
        super().__init__()
        base, self.config = pretrained.base_model, pretrained.config
        words, layers = base.embeddings.word_embeddings, base.encoder.layer
        base.embeddings.word_embeddings = base.encoder.layer = None
        pretrained.float()
        self.embeddings, self.pooler = base.embeddings, pretrained.pooler
        self.classifier: Any = getattr(pretrained, "classifier", None)
        self.layers = nn.ModuleList(Layer(layer, base.encoder) for layer in layers)
        if in_int8:
            int8.quantize(self.layers)
        self.float()
        # A multilingual vocabulary is most of a model. Left as in its file, only the rows in use are read.
        self.words = words

    @property
    def device(self) -> torch.device:
        return self.words.weight.device

    def forward(self, texts: Sequence[list[int]]) -> list[Tensor]:
        """The states before the first layer, and after each."""
        states, lengths = [self.embedded(texts)], list(map(len, texts))
        for layer in self.layers:
            states.append(layer(states[-1], lengths, firsts_only=self.is_read_at_first_token(layer)))
        return states

    def embedded(self, texts: Sequence[list[int]]) -> Tensor:
        states = self.words(
            torch.tensor([token for ids in texts for token in ids], device=self.device)
        ).float()
        if positions := self.embeddings.position_embeddings:
            states += torch.cat([positions.weight[: len(ids)] for ids in texts])
            states += self.embeddings.token_type_embeddings.weight[0]
        return self.embeddings.LayerNorm(states)

    def is_read_at_first_token(self, layer: "Layer") -> bool:
        """A classifier needs only one row for each text from its last layer."""
        return self.classifier is not None and layer is self.layers[-1]

    def pooled(self, firsts: Tensor) -> Tensor:
        return self.pooler(firsts[:, None])


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, pretrained: Any, encoder: Any) -> None:
        super().__init__()
        attention = pretrained.attention
        self.heads = attention.self.num_attention_heads
        query, key, value = [one for one in attention.self.children() if isinstance(one, nn.Linear)]
        self.linears = nn.ModuleDict(
            {
                "project": _joined(query, key, value),
                "mix": attention.output.dense,
                "widen": pretrained.intermediate.dense,
                "narrow": pretrained.output.dense,
            }
        )
        self.after_attention, self.after_all = attention.output.LayerNorm, pretrained.output.LayerNorm
        is_relative = getattr(encoder, "relative_attention", False)
        self.attend = RelativeAttention(encoder, query, key, self.heads) if is_relative else _attention

    def forward(
        self, states: Tensor, lengths: list[int], correct: Correction = _unchanged, firsts_only: bool = False
    ) -> Tensor:
        def linear(name: str, given: Tensor) -> Tensor:
            return correct(name, given, self.linears[name](given))

        texts = _by_head(linear("project", states), 3 * self.heads).split(lengths, 1)
        mixed = [
            self.attend(query[:, :1] if firsts_only else query, key, value).transpose(0, 1)
            for query, key, value in (text.chunk(3) for text in texts)
        ]
        if firsts_only:
            states = states[[0, *accumulate(lengths[:-1])]]
        states = self.after_attention(linear("mix", torch.cat(mixed).flatten(1)).add_(states))
        return self.after_all(linear("narrow", gelu(linear("widen", states))).add_(states))


class RelativeAttention(nn.Module):  # type: ignore[misc]
    """DeBERTa scores content with content, content with distance, and distance with content."""

    def __init__(self, encoder: Any, query: nn.Linear, key: nn.Linear, heads: int) -> None:
        super().__init__()
        self.buckets, self.farthest = encoder.position_buckets, encoder.max_relative_positions
        for name, linear in (("queries", query), ("keys", key)):
            projected = encoder.get_rel_embedding() @ linear.weight.float().T + linear.bias
            self.register_buffer(name, _by_head(projected, heads).contiguous())

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        in_reach, places = _distances(key.shape[1], self.buckets, self.farthest, key.device)
        places = places[: query.shape[1]].expand(len(query), -1, -1)
        by_distance = (query @ self.keys[:, in_reach].mT).gather(-1, places)
        by_distance += (key @ self.queries[:, in_reach].mT).gather(-1, places.mT).mT
        scale = (3 * query.shape[-1]) ** -0.5
        return torch.baddbmm(by_distance, query, key.mT, beta=scale, alpha=scale).softmax(-1) @ value


def _attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return scaled_dot_product_attention(query[None], key[None], value[None])[0]


@lru_cache(maxsize=64)
def _distances(length: int, buckets: int, farthest: int, device: torch.device) -> tuple[slice, Tensor]:
    """Which relative positions a text of this length reaches, and which of them each pair of tokens has."""
    places = torch.arange(length)
    distances = make_log_bucket_position(places[:, None] - places, buckets, farthest).long()
    reach = min(int(distances.max()), buckets - 1)
    return slice(buckets - reach, buckets + reach + 1), (distances.clamp(-reach, reach) + reach).to(device)


def _joined(*linears: nn.Linear) -> nn.Linear:
    """One product in place of several with the same input."""
    joined = nn.Linear(linears[0].in_features, sum(one.out_features for one in linears), device="meta")
    joined.weight = nn.Parameter(torch.cat([one.weight for one in linears]), requires_grad=False)
    joined.bias = nn.Parameter(torch.cat([one.bias for one in linears]), requires_grad=False)
    return joined


def _by_head(states: Tensor, heads: int) -> Tensor:
    return states.unflatten(-1, (heads, -1)).transpose(0, 1)
