"""From scored claims to a finding."""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.checks.base import quoted, status_of
from reportcard.checks.grounding.reading import Reading
from reportcard.config import Thresholds
from reportcard.model import Evidence, Finding, Reply

NOT_ENGLISH = "not in English"
CONTRADICTED = "contradicted"
_RELATED = 0.35
_KEPT_LABELS = (NOT_ENGLISH, CONTRADICTED)


def evidence_of(reading: Reading, score: float) -> Evidence:
    """The claim with its score, and the passage that comes closest to it."""
    claim = reading.claim
    if not (reading.readable or reading.verbatim):
        return Evidence(claim.start, claim.end, label=NOT_ENGLISH)
    evidence = Evidence(claim.start, claim.end, score=round(score, 4))
    if not reading.hits:
        return evidence
    nearest = reading.hits[0]
    denied = (
        nearest.similarity >= _RELATED and min((e.contradict for e in reading.entailments), default=0) > 0.8
    )
    return replace(
        evidence,
        source=nearest.passage.source,
        source_start=nearest.passage.start,
        source_end=nearest.passage.end,
        label=CONTRADICTED if denied else None,
    )


def measured(evidence: list[Evidence]) -> Finding:
    """A reply is as well supported as its weakest claim."""
    scores = [claim.score for claim in evidence if claim.score is not None]
    if not evidence:
        return Finding("pass", "The answer makes no factual claim.", by="model")
    if not scores:
        return unreadable(evidence)
    return Finding("unverified", "", evidence, score=min(scores), by="model")


def unreadable(evidence: Sequence[Evidence] = ()) -> Finding:
    reason = "The answer or its source is not in English, the only language that the local model reads."
    return Finding("unverified", reason, list(evidence), awaiting="judge")


def with_statuses(finding: Finding, thresholds: Thresholds) -> tuple[Finding, Evidence]:
    """The finding with a status for itself and each claim, and the claim that settles it."""
    evidence = [_decided(claim, thresholds) for claim in finding.evidence]
    weakest = min(
        evidence, key=lambda claim: ({False: 0, None: 1, True: 2}[claim.supported], claim.score or 0)
    )
    status = {False: "fail", None: "unverified", True: "pass"}[weakest.supported]
    return replace(finding, status=status, evidence=evidence), weakest


def _decided(claim: Evidence, thresholds: Thresholds) -> Evidence:
    if claim.score is None:
        return claim
    status = status_of(claim.score, thresholds)
    supported = False if status == "fail" else True if status == "pass" and claim.source else None
    return replace(claim, supported=supported)


def claim_of(evidence: Evidence, reply: Reply) -> str:
    return quoted((reply.answer or "")[evidence.start : evidence.end])


def passage_of(evidence: Evidence, reply: Reply) -> str:
    text = next(source.text for source in reply.sources() if source.id == evidence.source)
    return quoted(text[evidence.source_start : evidence.source_end])
