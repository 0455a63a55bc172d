"""A quicker pass through a DeBERTa-v3 classifier, with the same result.

Transformers projects all 512 relative positions for every batch and scores every token against each of them.
On short texts that is a third of the work. Here they are projected once, and only those in reach are scored.
"""

from functools import cache
from typing import Any


def logits(network: Any, tokens: Any, mask: Any) -> Any:
    import torch

    encoder, length = network.deberta.encoder, tokens.shape[1]
    hidden = network.deberta.embeddings(input_ids=tokens, mask=mask)
    distances = encoder.get_rel_pos(hidden)[0]
    reach, middle = min(int(distances.max()), encoder.position_buckets - 1), encoder.position_buckets
    in_reach = slice(middle - reach, middle + reach + 1)
    places = distances.clamp(-reach, reach) + reach
    padding = torch.zeros_like(mask, dtype=hidden.dtype).masked_fill(mask == 0, -1e4)[:, None, None, :]

    for layer in encoder.layer:
        attention = layer.attention.self
        # The classifier reads only the first token of the last layer.
        wanted = 1 if layer is encoder.layer[-1] else length
        query = _by_head(attention.query_proj(hidden[:, :wanted]), attention)
        key = _by_head(attention.key_proj(hidden), attention)
        value = _by_head(attention.value_proj(hidden), attention)
        position_queries, position_keys = (part[:, in_reach].mT for part in _positions(encoder, attention))

        to_position = (query @ position_keys).gather(-1, places[:wanted].expand(*query.shape[:3], length))
        from_position = (key @ position_queries).gather(
            -1, places.T[:, :wanted].expand(*key.shape[:3], wanted)
        )
        scores = (query @ key.mT + to_position + from_position.mT) * (3 * query.shape[-1]) ** -0.5 + padding
        mixed = (scores.softmax(dim=-1) @ value).transpose(1, 2).flatten(2)

        attended = layer.attention.output(mixed, hidden[:, :wanted])
        hidden = layer.output(layer.intermediate(attended), attended)
    return network.classifier(network.pooler(hidden))


@cache
def _positions(encoder: Any, attention: Any) -> tuple[Any, Any]:
    embeddings = encoder.get_rel_embedding()
    return _by_head(attention.query_proj(embeddings), attention), _by_head(
        attention.key_proj(embeddings), attention
    )


def _by_head(states: Any, attention: Any) -> Any:
    return states.unflatten(-1, (attention.num_attention_heads, -1)).transpose(-3, -2)
