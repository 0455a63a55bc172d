"""Did retrieval find the sources that the question needs?"""

from reportcard.checks.base import SOURCE_FIELDS, check, quoted
from reportcard.config import Settings
from reportcard.model import Context, Evidence, Finding, Reply
from reportcard.text.terms import folded

_SHORTEST_PASSAGE = 5
"""An expected source of this many words may be a passage, not a name."""


def _nothing_expected(reply: Reply, _: Settings) -> str | None:
    return None if reply.expected_sources else "No expected sources were given."


def rank_of(expected: str, contexts: tuple[Context, ...]) -> int | None:
    """Where the source with this id, title, address or passage was retrieved, counting from 1."""
    wanted = _plain(expected)
    for rank, context in enumerate(contexts, 1):
        names = (context.id, context.id.partition("#")[0], context.title, context.url)
        if wanted in (_plain(name) for name in names if name):
            return rank
        if _is_passage(wanted) and wanted in _plain(context.text):
            return rank
    return None


def _unnamed(contexts: tuple[Context, ...]) -> bool:
    return bool(contexts) and all(
        context.id == str(place) and not context.title and not context.url
        for place, context in enumerate(contexts, 1)
    )


def _is_passage(expected: str) -> bool:
    return len(expected.split()) >= _SHORTEST_PASSAGE


def _plain(text: str) -> str:
    return " ".join(folded(text).split())


@check(family="quality", reads=("expected_sources", *SOURCE_FIELDS), nothing_to_check=_nothing_expected)
def retrieval_recall(reply: Reply) -> Finding:
    """Did retrieval find the sources that the question needs?"""
    if reply.contexts is None:
        return Finding("unverified", "Sources were expected, but no retrieval was recorded.")
    ranks = {expected: rank_of(expected, reply.contexts) for expected in reply.expected_sources}
    found = sorted({rank for rank in ranks.values() if rank})
    missing = [expected for expected, rank in ranks.items() if not rank]
    if _unnamed(reply.contexts) and not all(name.isdigit() or _is_passage(name) for name in missing):
        return Finding("unverified", "The retrieved sources have no ids or titles to compare.")

    if missing:
        reason = f"Retrieval is to blame: it did not find {', '.join(map(quoted, missing))}."
    else:
        reason = f"Retrieval found every expected source, the first at rank {found[0]}."
    sources = reply.sources()
    return Finding(
        "fail" if missing else "pass",
        reason,
        [Evidence(source=sources[rank - 1].id, label=f"expected, at rank {rank}") for rank in found],
        score=1 - len(missing) / len(ranks),
        details={"hit": bool(found), "reciprocal_rank": 1 / found[0] if found else 0.0},
    )
