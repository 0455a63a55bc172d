"""Is every claim of the answer supported by what the model was given?"""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entailment import ENTAILMENT_MODEL
from reportcard.checks.base import Check, ModelStep, each
from reportcard.checks.grounding import verdicts
from reportcard.checks.grounding.citations import citations
from reportcard.checks.grounding.claims import Claim, claims
from reportcard.checks.grounding.material import has_material
from reportcard.checks.grounding.passages import passages
from reportcard.checks.grounding.reader import read
from reportcard.checks.grounding.reading import Reading
from reportcard.checks.grounding.search import Library
from reportcard.checks.grounding.short_answers import short_answer
from reportcard.checks.grounding.support import support
from reportcard.config import Settings, Thresholds
from reportcard.model import Finding, Reply


def _nothing_to_check(reply: Reply, _: Settings) -> str | None:
    if has_material(reply) or reply.content_hint:
        return None
    return "The reply had no retrieval, tool result or reference material to be grounded in."


def _claims(reply: Reply) -> list[Claim]:
    found = list(claims(reply.answer or "", citations(reply)))
    short = None if found else short_answer(reply.answer or "", reply.question or "")
    return [short] if short else found


def _rule(reply: Reply, _: Settings) -> Finding | None:
    if not _claims(reply):
        return Finding("pass", "The answer makes no factual claim.", score=1.0)
    return None


def readings_of(reply: Reply) -> list[Reading]:
    library = Library(passages(reply))
    return [Reading(claim, reply, library) for claim in _claims(reply)]


def _measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    by_reply = [readings_of(reply) for reply in replies]
    read([reading for readings in by_reply for reading in readings], settings)
    return [
        verdicts.measured(
            [verdicts.evidence_of(reading, support(reading)) for reading in readings if not reading.is_talk]
        )
        for readings in by_reply
    ]


def _decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    finding, weakest = verdicts.with_statuses(finding, thresholds)
    claim, count = verdicts.claim_of(weakest, reply), len(finding.evidence)
    if finding.status == "pass":
        reason = (
            "The sources support the answer's claim."
            if count == 1
            else f"The sources support all {count} claims."
        )
    elif finding.status == "unverified":
        reason = f"The local model cannot tell whether the sources support {claim}"
    elif weakest.label == verdicts.CONTRADICTED:
        reason = f"The answer says {claim}, but the source says {verdicts.passage_of(weakest, reply)}"
    else:
        reason = f"No source supports {claim}"
    return replace(finding, reason=reason)


CHECK = Check(
    name="groundedness",
    family="quality",
    about="Is every claim supported by the sources?",
    reads=("answer", "question", "contexts", "tool_calls", "system", "history", "timestamp"),
    nothing_to_check=_nothing_to_check,
    rules=each(_rule),
    model=ModelStep(
        (ENTAILMENT_MODEL, EMBEDDING_MODEL), _measure, _decide, Thresholds(fail_below=0.35, pass_from=0.65)
    ),
)
