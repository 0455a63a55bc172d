"""Does each cited source exist, and support the sentence that cites it?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.claims import claim_model
from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.checks.base import ModelStep, check, quoted
from reportcard.checks.quality.groundedness import verdicts
from reportcard.checks.quality.groundedness.citations import citations
from reportcard.checks.quality.groundedness.claims import Claim, citing_clauses, claims
from reportcard.checks.quality.groundedness.material import has_material
from reportcard.checks.quality.groundedness.reader import AnswerReader
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply

_ELSEWHERE = "in another source"
_CLEARLY_BETTER = 0.15


def _measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    return [_measured(reply, settings) for reply in replies]


def _measured(reply: Reply, settings: Settings) -> Finding:
    """Each claim that cites has only its cited sources and the user's own words to rest on."""
    citing = [claim for claim in claims(reply) if claim.citations]
    if too_long := verdicts.too_long(citing):
        return too_long
    by_sources: dict[frozenset[str], list[Claim]] = defaultdict(list)
    for clause in (clause for claim in citing for clause in citing_clauses(claim, reply.answer or "")):
        by_sources[frozenset(source for cited in clause.citations for source in cited.sources)].append(clause)
    evidence = [
        _compared(found, reading.claim, cited, reply, settings)
        for cited, some in by_sources.items()
        for reading in AnswerReader(reply, cited).read(some, settings)
        for found in verdicts.evidence_of([reading], reply)
    ]
    if not evidence:
        return Finding(
            "pass", "The cited sources exist, and no factual claim needs them.", score=1.0, by="model"
        )
    return verdicts.measured(sorted(evidence, key=lambda found: found.start or 0), reply)


def _compared(
    found: Evidence, claim: Claim, cited: frozenset[str], reply: Reply, settings: Settings
) -> Evidence:
    """Doubt about the cited source grows when one that was not cited plainly says it."""
    here = found.score
    if here is None or here >= 1 - _CLEARLY_BETTER or len(cited) >= len(reply.contexts or ()):
        return found
    for anywhere in verdicts.evidence_of(AnswerReader(reply).read([claim], settings), reply):
        there = anywhere.score or 0
        if anywhere.source and anywhere.source not in cited and there >= max(0.5, here + _CLEARLY_BETTER):
            return replace(anywhere, score=round(here * (1 - there + here), 4), label=_ELSEWHERE)
    return found


def _decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    if not finding.evidence:
        return finding
    finding, weakest = verdicts.with_statuses(finding, thresholds)
    claim = verdicts.claim_of(weakest, reply)
    if finding.status == "pass":
        reason = "Each cited source supports its claim."
    elif finding.status == "unverified":
        reason = verdicts.why_undecided(weakest, reply)
    elif weakest.label == _ELSEWHERE:
        reason = f"The claim {claim} comes from {quoted(weakest.source or '')}, not from the source it cites."
    else:
        reason = f"The cited source does not support {claim}"
    return replace(finding, reason=reason)


@check(
    family="quality",
    reads=verdicts.READS,
    model=ModelStep(_measure, _decide, (claim_model(), EMBEDDING_MODEL)),
    thresholds=verdicts.THRESHOLDS,
    rubric=Rubric(
        rule="Each cited source is in the record and supports the sentence that cites it; [1] is the"
        " first context. For met, quote each such sentence with the support in the source it cites.",
        when="the answer cites a source",
        needs=("answer", "contexts", "sources"),
        kind="compliance",
        by_claim=True,
        fault="A citation does not support its sentence",
    ),
)
def citation_accuracy(reply: Reply) -> Finding | None:
    """Does each cited source exist and support its sentence?"""
    if not (cited := citations(reply)):
        return Finding("not_applicable", "The answer cites no source.")
    if not (unknown := [citation for citation in cited if not citation.sources]):
        return None
    if not has_material(reply):
        return Finding("not_applicable", "The reply had no sources that a citation could be checked against.")
    name = quoted((reply.answer or "")[unknown[0].start : unknown[0].end])
    evidence = [Evidence(start, end, supported=False, label="no such source") for start, end, *_ in unknown]
    reason = f"The answer cites {name}, which was not among its sources."
    return Finding("fail", reason, evidence, score=0.0, final=True)
