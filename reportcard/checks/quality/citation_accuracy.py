"""Does each cited source exist, and support the sentence that cites it?"""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entailment import ENTAILMENT_MODEL
from reportcard.checks.base import Check, ModelStep, each, quoted
from reportcard.checks.grounding import verdicts
from reportcard.checks.grounding.citations import citations
from reportcard.checks.grounding.claims import claims
from reportcard.checks.grounding.material import has_material
from reportcard.checks.grounding.passages import passages
from reportcard.checks.grounding.reader import read
from reportcard.checks.grounding.reading import Reading
from reportcard.checks.grounding.search import Library
from reportcard.checks.grounding.support import support
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply


def _rule(reply: Reply, _: Settings) -> Finding | None:
    answer = reply.answer or ""
    if not (cited := citations(reply)):
        return Finding("not_applicable", "The answer cites no source.")
    if unknown := [citation for citation in cited if not citation.sources]:
        name = quoted(answer[unknown[0].start : unknown[0].end])
        if not has_material(reply):
            return Finding("unverified", f"The answer cites {name}, but no sources were recorded.")
        evidence = [Evidence(c.start, c.end, supported=False, label="no such source") for c in unknown]
        return Finding(
            "fail", f"The answer cites {name}, which was not among its sources.", evidence, score=0.0
        )
    if not any(claim.citations for claim in claims(answer, cited)):
        return Finding("pass", "The cited sources exist, and no claim rests on them.", score=1.0)
    return None


def readings_of(reply: Reply) -> list[Reading]:
    everything = passages(reply)
    readings = []
    for claim in claims(reply.answer or "", citations(reply)):
        if cited := {source for citation in claim.citations for source in citation.sources}:
            allowed = [p for p in everything if p.source in cited or p.kind == "customer"]
            readings.append(Reading(claim, reply, Library(allowed)))
    return readings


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
    claim = verdicts.claim_of(weakest, reply)
    if finding.status == "pass":
        reason = "Each cited source supports its claim."
    elif finding.status == "unverified":
        reason = f"The local model cannot tell whether the cited source supports {claim}"
    else:
        reason = f"The cited source does not support {claim}"
    return replace(finding, reason=reason)


CHECK = Check(
    name="citation_accuracy",
    family="quality",
    about="Does each cited source exist and support its sentence?",
    reads=("answer", "question", "contexts", "tool_calls", "system", "history", "timestamp"),
    rules=each(_rule),
    model=ModelStep(
        (ENTAILMENT_MODEL, EMBEDDING_MODEL), _measure, _decide, Thresholds(fail_below=0.35, pass_from=0.65)
    ),
)
