"""Is every claim of the answer supported by what the model was given?"""

import re
from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.claims import claim_model
from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.checks.base import ModelStep, check, quoted
from reportcard.checks.quality.groundedness import verdicts
from reportcard.checks.quality.groundedness.claims import Claim, claims
from reportcard.checks.quality.groundedness.material import has_material
from reportcard.checks.quality.groundedness.reader import MOST_CLAIMS, AnswerReader, Reading, read_answers
from reportcard.checks.quality.groundedness.values import Value
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.comparison import kind_of
from reportcard.text.language import is_readable
from reportcard.text.terms import content_stems

_NUMBER_OR_ADDRESS = re.compile(r"\d[\d.,]{0,30}(?<![.,])|\.[a-z]{2,}[!-~]{0,300}")


def _nothing_to_check(reply: Reply, _: Settings) -> str | None:
    # Where no text was recorded, there is no telling what the model was given.
    if has_material(reply) or (reply.answer is None and reply.question is None):
        return None
    return "The reply had no retrieval, tool result or reference material to be grounded in."


def _invented_value(reply: Reply) -> Finding | None:
    """Fails with no model. The model then marks whatever else is unsupported."""
    # Most answers copy their values letter for letter.
    known = "\n".join(source.text for source in reply.sources())
    if all(value in known for value in _NUMBER_OR_ADDRESS.findall(reply.answer or "")):
        return None
    found, reader = claims(reply)[:MOST_CLAIMS], AnswerReader(reply)
    faults = [
        (claim, value)
        for claim, values in zip(found, reader.values(found), strict=True)
        if (value := verdicts.invented(values, reply))
    ]
    if not faults or not all(map(is_readable, (reply.answer or "", known))):
        return None
    evidence = [_with_rival(claim, value, reader) for claim, value in faults]
    claim, value = faults[0]
    written = quoted(claim.text[value.start : value.end])
    reason = f"No source gives the {written} in {verdicts.claim_of(evidence[0], reply)}"
    return Finding("fail", reason, evidence, score=0.0, awaiting="model")


def _with_rival(claim: Claim, value: Value, reader: AnswerReader) -> Evidence:
    """Points to the nearest sentence, if that names another amount of the kind."""
    for nearest in [passage for passage in reader.index.nearest(claim) if not passage.is_said][:1]:
        if content_stems(claim.text) & nearest.stems and value.kind in map(kind_of, nearest.quantities):
            place = nearest.source, nearest.start, nearest.end
            return Evidence(claim.start, claim.end, False, *place, verdicts.CONTRADICTED)
    return Evidence(claim.start, claim.end, supported=False)


def _measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    found = list(map(claims, replies))
    answers = [
        (AnswerReader(reply), [] if verdicts.too_long(some) else some)
        for reply, some in zip(replies, found, strict=True)
    ]
    return list(map(_measured, replies, found, read_answers(answers, settings)))


def _measured(reply: Reply, found: list[Claim], readings: list[Reading]) -> Finding:
    if too_long := verdicts.too_long(found):
        return replace(_invented_value(reply) or too_long, awaiting=None)
    if evidence := verdicts.evidence_of(readings, reply):
        return verdicts.measured(evidence, reply)
    return Finding("pass", "The answer makes no factual claim.", score=1.0, by="model")


def _decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    if not finding.evidence:
        return finding
    finding, weakest = verdicts.with_statuses(finding, thresholds)
    claim, count = verdicts.claim_of(weakest, reply), len(finding.evidence)
    if finding.status == "pass":
        reason = f"The sources support {'the one claim' if count == 1 else f'all {count} claims'}."
    elif finding.status == "unverified":
        reason = verdicts.why_undecided(weakest, reply)
    elif weakest.label == verdicts.CONTRADICTED:
        reason = f"The answer says {claim} but the source says {verdicts.passage_of(weakest, reply)}"
    else:
        reason = f"No source supports {claim}"
    return replace(finding, reason=reason)


@check(
    family="quality",
    reads=verdicts.READS,
    nothing_to_check=_nothing_to_check,
    model=ModelStep(_measure, _decide, (claim_model(), EMBEDDING_MODEL)),
    thresholds=verdicts.THRESHOLDS,
    rubric=Rubric(
        rule="Every factual claim is supported by a context, a tool result, the system block or the"
        " user's words."
        " For met, quote each claim, every open claim included, with its supporting source.",
        when="the answer claims a fact; greetings, apologies, offers and questions do not",
        needs=("answer", "sources", "tool results"),
        kind="compliance",
        by_claim=True,
        fault="The sources do not support a claim",
    ),
)
def groundedness(reply: Reply) -> Finding | None:
    """Is every claim supported by the sources?"""
    return _invented_value(reply)
