"""Are the retrieved sources about the question?"""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.claims import claim_model
from reportcard.backends.embeddings import EMBEDDING_MODEL, similarities
from reportcard.checks.base import SOURCE_FIELDS, ModelStep, check, not_recorded, status_of
from reportcard.checks.quality import topics
from reportcard.checks.quality.acts import ACTS_HEAD
from reportcard.checks.quality.retrieval_recall import rank_of
from reportcard.checks.quality.topics import CLOSE, ON_TOPIC, source_texts, source_used, subject_of
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.answer import prose_of
from reportcard.text.language import is_readable

_THRESHOLDS = Thresholds(fail_below=0.25, pass_from=0.25)
_UNRELATED = 0.1
_VERY_MANY = 25
_OF_THE_BEST = 0.45


def _nothing_to_compare(reply: Reply, _: Settings) -> str | None:
    if reply.error and not reply.answer:
        return "The call failed, so no answer used the sources."
    if not reply.contexts:
        return "There was no retrieval." if reply.contexts is None else "Retrieval found nothing."
    if reply.question is not None and not topics.names_a_subject(reply.question):
        return "The customer's message names no subject to search for."
    if topics.is_task_on_sources(reply):
        return "The sources were given with the task, and not found by a search."
    return None


def _plainly_relevant(reply: Reply) -> set[int]:
    """The places of the sources that were expected, hold the reference or repeat the question's words."""
    contexts, asked = reply.contexts or (), subject_of(reply.question or "")
    expected = {rank - 1 for name in reply.expected_sources if (rank := rank_of(name, contexts))}
    if reply.expected_sources and not expected:
        return set()
    enough = max(1, min(2, len(asked)), len(asked) / 3)
    shared = (len(asked & subject_of(text)) for text in source_texts(reply))
    relevant = expected | {place for place, count in enumerate(shared) if count >= enough}
    return relevant | {
        place for text in reply.reference[:3] if (place := source_used(text, reply)) is not None
    }


def _measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    comparisons = [(topics.wordings_of_question(one), source_texts(one)) for one in replies]
    nearness = similarities(comparisons, settings)
    return [_measured(reply, near, settings) for reply, near in zip(replies, nearness, strict=True)]


def _measured(reply: Reply, of_sources: list[float], settings: Settings) -> Finding:
    # A question can be too short to show its language, so the answer is read with it.
    if not all(map(is_readable, (f"{reply.question} {reply.answer or ''}", *source_texts(reply)))):
        return Finding(
            "unverified", "The local model does not read the language of the question or a source."
        )
    relevant = _plainly_relevant(reply)
    missed = bool(reply.expected_sources) and not relevant
    # Among very many texts of one business, several are loosely on topic by chance.
    is_strict = missed or len(of_sources) >= _VERY_MANY
    bar = max(CLOSE if is_strict else ON_TOPIC, _OF_THE_BEST * max(of_sources))
    relevant |= {place for place, near in enumerate(of_sources) if near >= bar}
    if not missed and reply.answer:
        relevant |= _proven_by_answer(reply, of_sources, settings)
        if not relevant and any(call.result for call in reply.tool_calls):
            return Finding("not_applicable", "The request needed a tool, not the retrieved sources.")
        # The knowledge base may simply hold nothing on this; only an expectation says that it does.
        if not relevant and not reply.reference and topics.declines(reply, settings):
            reason = "No retrieved source covers this, and the answer uses none."
            return Finding("not_applicable", reason, details={"uncovered": True})
        if not relevant and not reply.reference and not topics.is_explicit(reply.question or ""):
            return Finding("not_applicable", "The customer made a remark, not a question to search for.")
    return replace(_finding(reply, relevant), by="model")


def _proven_by_answer(reply: Reply, of_sources: list[float], settings: Settings) -> set[int]:
    """The source that the answer came from, given any further sign that it fits the question."""
    question, answer = reply.question or "", prose_of(reply.answer or "")
    if (used := source_used(answer, reply)) is None:
        return set()
    fits = (
        of_sources[used] == max(_UNRELATED, *of_sources)
        or subject_of(question) & subject_of(source_texts(reply)[used])
        or not topics.is_explicit(question)
        or similarities([(topics.wordings_of_question(reply), [answer])], settings)[0][0] >= ON_TOPIC
    )
    return {used} if fits else set()


def _finding(reply: Reply, relevant: set[int]) -> Finding:
    sources, count = reply.sources(), len(reply.contexts or ())
    evidence = [Evidence(source=sources[place].id, label="about the question") for place in sorted(relevant)]
    # A search returns a fixed number of hits. It did well if one of the first is right, whatever follows.
    by_rank = 1 / (min(relevant) + 2) if relevant and count < _VERY_MANY else 0
    return Finding("unverified", "", evidence, score=max(len(relevant) / count, by_rank))


def _decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    status, found = status_of(finding.score or 0.0, thresholds), len(finding.evidence)
    share = f"{found} of {len(reply.contexts or ())} retrieved sources matched the question."
    if status == "fail":
        reason = f"Retrieval is mostly noise: only {share}" if found else f"Retrieval is to blame: {share}"
    else:
        reason = share if found == len(reply.contexts or ()) else f"At least {share}"
    return replace(finding, status=status, reason=reason)


@check(
    family="quality",
    reads=("answer", "expected_sources", "reference", "timestamp", *SOURCE_FIELDS),
    needs_answer=False,
    nothing_to_check=_nothing_to_compare,
    parameters=lambda settings: settings.thresholds.get("context_relevance"),
    model=ModelStep(_measure, _decide, (EMBEDDING_MODEL, claim_model(), ACTS_HEAD.model)),
    thresholds=_THRESHOLDS,
    rubric=Rubric(
        rule="At least one context block bears on the question.",
        when="the question needs looking up",
        needs=("question", "contexts", "sources"),
        fault="Nothing retrieved bears on the question",
    ),
)
def context_relevance(reply: Reply, settings: Settings) -> Finding | None:
    """Are the retrieved sources about the question?"""
    if reply.question is None:
        return not_recorded("question", reply)
    if not any(context.text for context in reply.contexts or ()):
        return Finding("unverified", "The texts of the retrieved sources were not recorded.")
    finding = _finding(reply, _plainly_relevant(reply))
    decided = _decide(finding, reply, settings.thresholds.get(context_relevance.name, _THRESHOLDS))
    return decided if decided.status == "pass" else None
