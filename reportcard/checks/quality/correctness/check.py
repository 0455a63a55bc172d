"""Does the answer mean what one of its references means?"""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.entailment import ENGLISH_ENTAILMENT_MODEL, ENTAILMENT_MODEL
from reportcard.checks.base import SOURCE_FIELDS, ModelStep, check, measured, quoted, status_of
from reportcard.checks.quality.correctness.meaning import chance_of_right, meaning_scores
from reportcard.checks.quality.correctness.overlap import Overlap, ParsedText, overlaps
from reportcard.checks.quality.retrieval_recall import rank_of
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.answer import statements_of
from reportcard.text.language import is_readable
from reportcard.text.sentences import sentences
from reportcard.text.stance import is_denied, is_negative, stance

_REFERENCES_READ = 2
_SOURCES_HOLD_IT = 0.6
_SOURCES_LACK_IT = 0.3
_UNREADABLE = "The answer's words differ from the reference, and the local model does not read its language."
_BLAMES = {
    "generation": "; the sources had it, so generation is to blame",
    "retrieval": "; no source had it, so retrieval is to blame",
}


def _no_reference(reply: Reply, _: Settings) -> str | None:
    return None if any(map(str.strip, reply.reference)) else "No reference was given."


def candidates(reply: Reply) -> list[Overlap]:
    """The references worth the model's time. Short alternatives are mostly spellings of one name."""
    found = [overlap for overlap in overlaps(reply) if not _plain_fault(overlap)]
    found = [overlap for place, overlap in enumerate(found) if not place or not overlap.is_phrase]
    texts = f"{reply.question or ''} {reply.answer} {reply.reference[0]}"
    return found[:_REFERENCES_READ] if is_readable(texts) else []


def _measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    options = [candidates(reply) for reply in replies]
    scores = iter(meaning_scores([overlap for some in options for overlap in some], settings))
    chances = ([chance_of_right(next(scores)) for _ in some] for some in options)
    return [measured(max(some)) if some else Finding("unverified", _UNREADABLE) for some in chances]


def _decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    status, nearest = status_of(finding.score or 0.0, thresholds), overlaps(reply)[0]
    reference = quoted(nearest.reference.text)
    if status == "pass":
        reason, evidence = f"The answer means the same as the reference, {reference}.", _marks(nearest)
        return replace(finding, status=status, reason=reason, evidence=evidence, details=None)
    if status == "unverified":
        reason = "The local model cannot tell whether the answer means the same as the reference"
        return replace(finding, status=status, reason=f"{reason}, {reference}.", evidence=[], details=None)
    opening = statements_of(reply.answer or "")[:1]
    evidence = [Evidence(one.start, one.end, supported=False, label="not the reference") for one in opening]
    reason = f"The answer does not agree with the reference, {reference}."
    return _with_blame(replace(finding, status=status, reason=reason, evidence=evidence), nearest, reply)


def _marks(overlap: Overlap) -> list[Evidence]:
    verbatim = overlap.answer.find(overlap.reference)
    places = [verbatim] if verbatim else overlap.places[:20]
    return [Evidence(*place, label="as the reference") for place in places]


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


def _is_plainly_right(overlap: Overlap) -> bool:
    answer, reference = overlap.answer, overlap.reference
    if stance(reference.text) is not None and len(reference.terms) == 1:
        return stance(answer.text) == stance(reference.text)
    if overlap.recall < 1 or _opposite_stances(overlap):
        return False
    verbatim = answer.find(reference)
    if overlap.is_phrase and overlap.has_other_values and not (verbatim and len(overlap.key_values) > 1):
        return False
    if not verbatim and (not overlap.is_phrase or is_negative(reference.text)):
        return False
    # A denial can stand in the same sentence or in the next.
    start, end = verbatim or (overlap.places or [(0, 0)])[0]
    near = [sentence for sentence in sentences(answer.text) if sentence.end > start][:2]
    around = answer.text[near[0].start : start] + " " + answer.text[end : near[-1].end] if near else ""
    return not is_negative(around)


def _opposite_stances(overlap: Overlap) -> bool:
    return {stance(overlap.answer.text), stance(overlap.reference.text)} == {True, False}


def _plain_fault(overlap: Overlap) -> Finding | None:
    answer, reference = overlap.answer.text, overlap.reference.text
    if _opposite_stances(overlap):
        start, end = overlap.answer.terms[0][1:]
    elif wrong := overlap.wrong_value:
        start, end = wrong[1].start, wrong[1].end
    elif _denies(overlap):
        evidence = [Evidence(*place, supported=False, label="denied") for place in overlap.places]
        return Finding("fail", f"The answer denies the reference, {quoted(reference)}.", evidence, score=0.0)
    else:
        return None
    reason = f"The answer says {quoted(answer[start:end])}, but the reference is {quoted(reference)}."
    return Finding("fail", reason, [Evidence(start, end, supported=False, label="contradicted")], score=0.0)


def _denies(overlap: Overlap) -> bool:
    """Whether a "not" stands before each mention of a short reference."""
    if overlap.recall < 1 or not overlap.is_phrase or is_negative(overlap.reference.text):
        return False
    answer, places = overlap.answer.text, overlap.places
    ends = [-2, *(end for _, end in places)]
    mentions = [start for (start, _), previous in zip(places, ends, strict=False) if start > previous + 1]
    return bool(mentions) and all(is_denied(answer, start) for start in mentions)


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
        if _is_plainly_right(overlap) and (is_readable(overlap.answer.text) or overlap.precision == 1):
            reason = f"The answer gives the reference, {quoted(overlap.reference.text)}."
            return Finding("pass", reason, _marks(overlap), score=1.0)
    faults = [_plain_fault(overlap) for overlap in found]
    return _with_blame(faults[0], found[0], reply) if faults[0] and all(faults) else None
