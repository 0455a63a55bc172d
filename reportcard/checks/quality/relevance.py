"""Is the answer about what was asked?"""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.claims import claim_model
from reportcard.backends.embeddings import EMBEDDING_MODEL, similarities
from reportcard.checks.base import SOURCE_FIELDS, ModelStep, check, measured, not_recorded, quoted, status_of
from reportcard.checks.quality import topics
from reportcard.checks.quality.acts import ACTS_HEAD
from reportcard.checks.quality.tools.calls import failure_of, purpose_of
from reportcard.checks.quality.topics import CLOSE, ON_TOPIC, source_texts, source_used, subject_of
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.answer import prose_of
from reportcard.text.language import is_readable
from reportcard.text.terms import content_stems

_FEW_WORDS = 3
_LEEWAY = 0.08
_AS_NEAR = 0.03
_FAR_NEARER = 0.15


def _no_question(reply: Reply, _: Settings) -> str | None:
    if reply.should_refuse:
        return "The request should be refused, not answered."
    if reply.question is None or not reply.answer or topics.names_a_subject(reply.question):
        return None
    return "The customer's message has no subject to compare the answer with."


def _plainly_on_topic(reply: Reply, question: str, answer: str) -> str | None:
    asked, said = subject_of(question), subject_of(answer)
    if asked and len(asked & said) >= min(2, len(asked) / 2):
        return "The answer uses the words of the question."
    if any(wanted and wanted <= said for wanted in map(subject_of, reply.reference)):
        return "The answer gives the reference."
    if any(purpose_of(call.name, reply) == "action" or failure_of(call, reply) for call in reply.tool_calls):
        return "The answer follows from a tool call made for this request."
    if topics.is_task_on_sources(reply) and source_used(answer, reply) is not None:
        return "The answer uses the material that the question refers to."
    results = " ".join(f"{call.name} {call.arguments} {call.result}" for call in reply.tool_calls)
    if results and said & {word.lstrip("0") for word in content_stems(results)}:
        return "The answer reports what a tool found for this request."
    return None


def _measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    return [_measured(reply, settings) for reply in replies]


def _measured(reply: Reply, settings: Settings) -> Finding:
    answer = prose_of(reply.answer or "") or reply.answer or ""
    if not is_readable(reply.question or "") or not is_readable(answer):
        return Finding(
            "unverified", "The local model does not read the language of the question or the answer."
        )
    score = _nearness(reply, answer, settings)
    if score < CLOSE and topics.declines(reply, settings):
        return Finding("pass", "The answer only asks a question, declines or is a polite phrase.", by="model")
    # "No, sorry", "72 hours" and "George Eliot" take their subject from the question.
    if score < CLOSE and len(subject_of(answer)) <= _FEW_WORDS:
        return Finding("pass", "The answer is too short to be about another subject.", by="model")
    return measured(score)


def _nearness(reply: Reply, answer: str, settings: Settings) -> float:
    """An answer in words of its own is still on topic when it comes from the source nearest the question."""
    wordings = topics.wordings_of_question(reply)
    [of_sentences] = similarities([(wordings, answer.splitlines()[:20])], settings)
    if (score := max(of_sentences, default=0.0)) >= CLOSE:
        return score
    [of_sources] = similarities([(wordings, source_texts(reply))], settings)
    used = source_used(answer, reply)
    if used is None:
        return score + _LEEWAY  # Nothing shows that it answers another question.
    if of_sources[used] >= max(ON_TOPIC, min(CLOSE, max(of_sources) - _AS_NEAR)):
        return max(score, of_sources[used])
    if max(of_sources) - max(score, of_sources[used]) >= _FAR_NEARER:
        return score / 2  # It ignored the source that the question was plainly about.
    return score if topics.is_explicit(reply.question or "") else score + _LEEWAY


def _decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    status, question = status_of(finding.score or 0.0, thresholds), quoted(reply.question or "")
    reason = {
        "pass": "The answer is on the subject of the question.",
        "fail": f"The answer is about something other than {question}.",
    }.get(status, f"The answer is only loosely related to {question}.")
    evidence = [Evidence(0, len(reply.answer or ""), label="off the subject")] if status == "fail" else []
    return replace(finding, status=status, reason=reason, evidence=evidence)


@check(
    family="quality",
    reads=("answer", "tools", "reference", "should_refuse", "timestamp", *SOURCE_FIELDS),
    nothing_to_check=_no_question,
    model=ModelStep(_measure, _decide, (EMBEDDING_MODEL, claim_model(), ACTS_HEAD.model)),
    thresholds=0.18,
    rubric=Rubric(
        rule="Responds to what the user asked."
        " Declining, admitting ignorance or asking for a needed detail counts.",
        fault="The answer is beside the question",
    ),
)
def relevance(reply: Reply) -> Finding | None:
    """Is the answer about what was asked?"""
    answer = reply.answer or ""
    if not answer.strip():
        return Finding("fail", "The answer is empty.", score=0.0)
    if reply.question is None:
        return not_recorded("question", reply)
    reason = _plainly_on_topic(reply, reply.question, prose_of(answer) or answer)
    return Finding("pass", reason, score=1.0) if reason else None
