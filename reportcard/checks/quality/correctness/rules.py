"""What words and values alone can say about an answer and a reference."""

from reportcard.checks.base import quoted
from reportcard.checks.quality.correctness.overlap import Overlap
from reportcard.checks.quality.correctness.stance import is_denied, is_negative, stance
from reportcard.model import Evidence, Finding
from reportcard.text.sentences import sentences


def is_plainly_right(overlap: Overlap) -> bool:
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


def plain_fault(overlap: Overlap) -> Finding | None:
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
