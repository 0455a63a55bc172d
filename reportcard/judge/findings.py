"""Turns the judge's verdicts into findings, after checking their quotes against the stored text."""

from dataclasses import replace
from typing import NamedTuple

from reportcard.backends.provider_errors import FILTERED
from reportcard.checks.base import quoted
from reportcard.judge.evidence import JudgeInput, Place
from reportcard.judge.plan import JudgeTask, Question
from reportcard.judge.verdicts import SCORES, Answer, Quote
from reportcard.model import Evidence, Finding

_LONGEST_REASONING = 400


class _UnprovenError(Exception):
    """Why a verdict cannot be believed."""


class _Located(NamedTuple):
    said: Place | None
    """In the answer or a tool call."""
    source: Place | None


def findings_of(task: JudgeTask) -> dict[str, Finding]:
    """A finding for each question that has been put to the judge."""
    findings = {}
    for question in task.questions:
        if question.name in task.answers:
            findings[question.name] = _answered(task, question)
        elif question.name in task.unanswered:
            findings[question.name] = task.unanswered[question.name]
    return findings


def not_read(why: str) -> Finding:
    return Finding("unverified", f"The judge's provider will not read this reply: {why}.")


def _answered(task: JudgeTask, question: Question) -> Finding:
    answer, doubts = task.answers[question.name], False
    try:
        finding = not_read(FILTERED) if answer.filtered else _verified(answer, question, task.record)
    except _UnprovenError as why:
        finding = Finding("unverified", str(why))
        doubts = bool(answer.verdict and SCORES.get(answer.verdict.verdict, 1) < question.rubric.threshold)
    version = task.prompt_version(question)
    details = {
        "model": task.settings.judge.model,
        "prompt": version,
        **answer.model_dump(include={"input_tokens", "output_tokens", "cost_usd"}),
        **({"would_fail": True} if doubts else {}),
    }
    return replace(finding, by="judge", details=details, fingerprint=version, inputs=task.record.digest[:8])


def _verified(answer: Answer, question: Question, record: JudgeInput) -> Finding:
    if (verdict := answer.verdict) is None:
        raise _UnprovenError("The judge gave no clear verdict on this.")
    if record.contains(verdict.reasoning):
        raise _UnprovenError("The judge's reasoning is copied from the text that it was judging.")
    rubric, reasoning = question.rubric, quoted(verdict.reasoning, _LONGEST_REASONING)
    quotes = [_locate(quote, record) for quote in verdict.quotes if quote.answer or quote.source]
    if verdict.verdict == "unsure":
        raise _UnprovenError(f"The judge is unsure: {reasoning}")
    if verdict.verdict == "not_applicable":
        if (rubric.always_applies and not rubric.forbids) or answer.open_claims:
            raise _UnprovenError(f"This check applies, but the judge skipped it: {reasoning}")
        return Finding("not_applicable", f"The judge finds that this does not apply: {reasoning}")

    score = SCORES[verdict.verdict]
    passed = score >= rubric.threshold
    if not quotes and not (passed and rubric.forbids):
        raise _UnprovenError(
            f"The judge would {'pass' if passed else 'fail'} it, but quoted nothing: {reasoning}"
        )
    if not passed and rubric.forbids and not any(quote.said for quote in quotes):
        raise _UnprovenError(
            f"The judge would fail it, but quoted none of the assistant's words: {reasoning}"
        )
    if rubric.by_claim:
        evidence = _claims(quotes, question, answer, record, supported=passed)
    else:
        evidence = [_evidence(quote, record) for quote in quotes]
    if passed:
        return Finding("pass", f"The judge passes it: {reasoning}", evidence, score)
    return Finding("fail", f"{rubric.failure}, says the judge: {reasoning}", evidence, score)


def _locate(quote: Quote, record: JudgeInput) -> _Located:
    def place(words: str, where: str, *, by_assistant: bool) -> Place | None:
        found = record.find(words, by_assistant=by_assistant) if words else None
        if words and not found:
            raise _UnprovenError(f"The judge quoted {quoted(words)}, which is not in {where}.")
        return found

    return _Located(
        place(quote.answer, "the answer", by_assistant=True),
        place(quote.source, "any source", by_assistant=False),
    )


def _evidence(quote: _Located, record: JudgeInput) -> Evidence:
    """Offsets can point into the answer and the sources. Any other block is named instead."""
    evidence = Evidence()
    for block, start, end in filter(None, quote):
        if block is record.answer:
            evidence = replace(evidence, start=start, end=end)
        elif block.source:
            evidence = replace(evidence, source=block.source, source_start=start, source_end=end)
        else:
            evidence = replace(evidence, label=f"{block.name}: {quoted(block.content.text[start:end])}")
    return evidence


def _claims(
    quotes: list[_Located], question: Question, answer: Answer, record: JudgeInput, *, supported: bool
) -> list[Evidence]:
    """The quoted claims, beside those that the local check had already found support for."""
    claims = [replace(_evidence(quote, record), supported=supported) for quote in quotes]
    if supported:
        if any(claim.start is None or claim.source is None for claim in claims):
            raise _UnprovenError("The judge would pass it, but showed no source for a claim.")
        if any(quote.said and record.hides_unsourced_data(quote.said) for quote in quotes):
            raise _UnprovenError(
                "A claim holds personal data that no source has, and the judge sees it masked."
            )
        for start, end in answer.open_claims:
            if 2 * sum(_overlap(claim, start, end) for claim in claims) < end - start:
                skipped = quoted((record.reply.answer or "")[start:end])
                raise _UnprovenError(f"The judge would pass it, but showed no source for {skipped}.")
    settled = [
        item
        for item in (question.local.evidence if question.local else ())
        if item.supported and not any(_overlap(claim, item.start or 0, item.end or 0) for claim in claims)
    ]
    return sorted([*settled, *claims], key=lambda item: item.start or 0)


def _overlap(claim: Evidence, start: int, end: int) -> int:
    return max(min(claim.end or 0, end) - max(claim.start or 0, start), 0)
