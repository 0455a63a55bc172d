"""How alike in meaning two English texts are."""

from collections.abc import Sequence

from reportcard.backends.inference import embed
from reportcard.backends.local import LocalModel
from reportcard.config import Settings

EMBEDDING_MODEL = LocalModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)

Comparison = tuple[Sequence[str], Sequence[str]]


def similarities(comparisons: Sequence[Comparison], settings: Settings) -> list[list[float]]:
    """For each (queries, texts), every text's cosine with the query nearest to it, from 0 to 1."""
    unique = list(dict.fromkeys(text for queries, texts in comparisons for text in (*queries, *texts)))
    vectors = dict(zip(unique, embed(EMBEDDING_MODEL, unique, settings), strict=True))
    return [
        [min(1.0, max(0.0, *(float(vectors[query] @ vectors[text]) for query in queries))) for text in texts]
        for queries, texts in comparisons
    ]
