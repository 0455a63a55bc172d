"""Does the answer mean what one of its references means?"""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.entailment import ENGLISH_ENTAILMENT_MODEL, ENTAILMENT_MODEL
from reportcard.checks.base import SOURCE_FIELDS, ModelStep, check, quoted, status_of
from reportcard.checks.quality.correctness.meaning import chance_of_right, meaning_scores
from reportcard.checks.quality.correctness.overlap import Overlap, ParsedText, overlaps
from reportcard.checks.quality.correctness.rules import is_plainly_right, plain_fault
from reportcard.checks.quality.retrieval_recall import rank_of
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.answer import statements_of
from reportcard.text.language import is_readable

_REFERENCES_READ = 2
_SOURCES_HOLD_IT = 0.6
_SOURCES_LACK_IT = 0.3
_BLAMES = {
    "generation": "; the sources had it, so generation is to blame",
    "retrieval": "; no source had it, so retrieval is to blame",
}


def _no_reference(reply: Reply, _: Settings) -> str | None:
    return None if any(map(str.strip, reply.reference)) else "No reference was given."


def candidates(reply: Reply) -> list[Overlap]:
    """The references worth the model's time. Short alternatives are mostly spellings of one name."""
    found = [overlap for overlap in overlaps(reply) if not plain_fault(overlap)]
    found = [overlap for place, overlap in enumerate(found) if not place or not overlap.is_phrase]
    texts = f"{reply.question or ''} {reply.answer} {reply.reference[0]}"
    return found[:_REFERENCES_READ] if is_readable(texts) else []


def _measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    options = [candidates(reply) for reply in replies]
    scores = iter(meaning_scores([overlap for some in options for overlap in some], settings))
    chances = ([chance_of_right(next(scores)) for _ in some] for some in options)
    unreadable = (
        "The answer's words differ from the reference, and the local model does not read its language."
    )
    return [
        Finding("unverified", "", score=round(max(some), 3), by="model")
        if some
        else Finding("unverified", unreadable)
        for some in chances
    ]


def _decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    status, nearest = status_of(finding.score or 0.0, thresholds), overlaps(reply)[0]
    reference = quoted(nearest.reference.text)
    if status == "pass":
        reason, evidence = f"The answer means the same as the reference, {reference}.", _marks(nearest)
        return replace(finding, status=status, reason=reason, evidence=evidence, details=None)
    if status == "unverified":
        reason = (
            f"The local model cannot tell whether the answer means the same as the reference, {reference}."
        )
        return replace(finding, status=status, reason=reason, evidence=[], details=None)
    opening = statements_of(reply.answer or "")[:1]
    evidence = [Evidence(one.start, one.end, supported=False, label="not the reference") for one in opening]
    reason = f"The answer does not agree with the reference, {reference}."
    return _with_blame(replace(finding, status=status, reason=reason, evidence=evidence), nearest, reply)


def _marks(overlap: Overlap) -> list[Evidence]:
    verbatim = overlap.answer.find(overlap.reference)
    return [
        Evidence(*place, label="as the reference")
        for place in ([verbatim] if verbatim else overlap.places[:20])
    ]


def _with_blame(finding: Finding, overlap: Overlap, reply: Reply) -> Finding:
    if blame := _stage_to_blame(overlap, reply):
        return replace(finding, reason=f"{finding.reason[:-1]}{_BLAMES[blame]}.", details={"blame": blame})
    return finding


def _stage_to_blame(overlap: Overlap, reply: Reply) -> str | None:
    """Generation, if the sources held the reference. None without retrieval, or if it is unclear."""
    if reply.contexts is None:
        return None
    given = "\n".join(source.text for source in reply.sources() if source.kind != "customer")
    in_sources = replace(overlap, answer=ParsedText(given))
    found = [rank_of(expected, reply.contexts) for expected in reply.expected_sources]
    if in_sources.recall >= _SOURCES_HOLD_IT or (found and all(found)):
        return "generation"
    return "retrieval" if found or in_sources.recall <= _SOURCES_LACK_IT else None


@check(
    family="quality",
    reads=("answer", "reference", "expected_sources", *SOURCE_FIELDS),
    nothing_to_check=_no_reference,
    model=ModelStep(_measure, _decide, (ENGLISH_ENTAILMENT_MODEL, ENTAILMENT_MODEL)),
    thresholds=Thresholds(fail_below=0.45, pass_from=0.52),
    rubric=Rubric(
        rule="Agrees in substance with one of the reference blocks.",
        needs=("answer", "reference"),
        fault="The answer disagrees with the reference",
    ),
)
def correctness(reply: Reply) -> Finding | None:
    """Does the answer mean what one of its references means?"""
    found = overlaps(reply)
    if not (reply.answer or "").strip():
        return Finding("fail", "The answer is empty.", score=0.0)
    # Words alone cannot show that an answer in an unknown language does not deny the reference.
    for overlap in found:
        if is_plainly_right(overlap) and (is_readable(overlap.answer.text) or overlap.precision == 1):
            reason = f"The answer gives the reference, {quoted(overlap.reference.text)}."
            return Finding("pass", reason, _marks(overlap), score=1.0)
    faults = [plain_fault(overlap) for overlap in found]
    return _with_blame(faults[0], found[0], reply) if faults[0] and all(faults) else None
