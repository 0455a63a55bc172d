"""Whether a wrong answer is the fault of retrieval or of generation."""

from dataclasses import replace
from typing import Literal

from reportcard.checks.quality.correctness.overlap import Overlap
from reportcard.checks.quality.correctness.text import Text
from reportcard.checks.quality.retrieval_recall import rank_of
from reportcard.model import Reply

FailedStage = Literal["retrieval", "generation"]

_HOLDS = 0.6
_LACKS = 0.3


def blame_for(overlap: Overlap, reply: Reply) -> FailedStage | None:
    """Generation, if the model had the reference before it. None without retrieval, or if it is unclear."""
    if reply.contexts is None:
        return None
    given = "\n".join(source.text for source in reply.sources() if source.kind != "customer")
    in_sources = replace(overlap, answer=Text(given))
    found = [rank_of(expected, reply.contexts) for expected in reply.expected_sources]
    if in_sources.recall >= _HOLDS or (found and all(found)):
        return "generation"
    return "retrieval" if found or in_sources.recall <= _LACKS else None
