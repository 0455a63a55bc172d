"""The parts of `groundedness` and `citation_accuracy`: claims, the passages that bear on them, and support."""
