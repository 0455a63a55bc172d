"""From what was read of each claim to a finding."""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.claims import Hint
from reportcard.checks.base import quoted, status_of
from reportcard.checks.quality.groundedness.claims import Claim
from reportcard.checks.quality.groundedness.passages import as_premise
from reportcard.checks.quality.groundedness.reader import MOST_CLAIMS, Reading
from reportcard.checks.quality.groundedness.values import Value
from reportcard.config import Thresholds
from reportcard.model import Evidence, Finding, Reply, Status
from reportcard.text.answer import prose_of
from reportcard.text.language import is_readable
from reportcard.text.quantities import quantities

THRESHOLDS = Thresholds(fail_below=0.06, pass_from=0.5)
READS = ("answer", "question", "contexts", "tool_calls", "system", "history", "timestamp")

CONTRADICTED = "contradicted"
_UNREADABLE = "language not read"
_SAID_EARLIER = "said in an earlier turn"
_NOT_RECORDED = "source not recorded"

_WHY_UNDECIDED: dict[str | None, str] = {
    _UNREADABLE: "The answer or a source is in a language that the local model cannot read: {}",
    _SAID_EARLIER: "The sources of an earlier turn are not at hand to check {}",
    _NOT_RECORDED: "The text of a source was not recorded, so there is no way to check {}",
}
_WORST_FIRST: dict[bool | None, Status] = {False: "fail", None: "unverified", True: "pass"}


def invented(values: Sequence[Value], reply: Reply) -> Value | None:
    """A value that code alone can tell is made up: a link, a contact, or an amount with nothing to add up."""
    new = [value for value in values if value.hint == Hint.VALUE_NEW]
    # Given figures to start from, a sum can be longer than those that are tried.
    may_be_a_sum = new and (reply.tool_calls or reply.history or quantities(reply.question or ""))
    kinds = ("address", "phone") if may_be_a_sum else ("address", "phone", "money", "%")
    return next((value for value in new if value.kind in kinds and not _lacks_a_source(reply)), None)


def evidence_of(readings: Sequence[Reading], reply: Reply) -> list[Evidence]:
    """Each claim with its score, and the place that supports or contradicts it. Chat is left out."""
    if not is_readable(prose_of(reply.answer or "")):
        return [Evidence(one.claim.start, one.claim.end, label=_UNREADABLE) for one in readings]
    return [_evidence(one, reply) for one in readings if not one.is_chat or invented(one.values, reply)]


def _evidence(reading: Reading, reply: Reply) -> Evidence:
    claim, labels = reading.claim, reading.labels
    score = 0.0 if invented(reading.values, reply) else round(reading.support, 4)
    passage = reading.place
    if passage and passage.kind == "assistant" and score >= 0.5:
        return Evidence(claim.start, claim.end, label=_SAID_EARLIER)
    is_contradicted = score < 0.5 and labels["contradicted"] > max(0.5, 2 * labels["unsupported"])
    if 0 < score < 0.5 and not is_readable(as_premise(reading.passages)):
        return Evidence(claim.start, claim.end, label=_UNREADABLE)
    if score < 0.5 and not is_contradicted and _lacks_a_source(reply):
        return Evidence(claim.start, claim.end, label=_NOT_RECORDED)
    if not passage or passage.kind == "assistant" or (score < 0.5 and not is_contradicted):
        return Evidence(claim.start, claim.end, score=score)
    label = CONTRADICTED if is_contradicted else None
    return Evidence(claim.start, claim.end, None, passage.source, passage.start, passage.end, label, score)


def _lacks_a_source(reply: Reply) -> bool:
    return any(not context.text for context in reply.contexts or ()) or any(
        call.result is None and call.error is None for call in reply.tool_calls
    )


def measured(evidence: list[Evidence], reply: Reply) -> Finding:
    """A reply is as well supported as its weakest claim."""
    if scores := [claim.score for claim in evidence if claim.score is not None]:
        return Finding("unverified", "", evidence, score=min(scores), by="model")
    return Finding("unverified", why_undecided(evidence[0], reply), evidence, by="model")


def too_long(found: Sequence[Claim]) -> Finding | None:
    reason = f"The answer has more than {MOST_CLAIMS} sentences, too many to check."
    return Finding("unverified", reason) if len(found) > MOST_CLAIMS else None


def with_statuses(finding: Finding, thresholds: Thresholds) -> tuple[Finding, Evidence]:
    """The finding with a status for itself and for each claim, and the claim that settles it."""
    evidence = [_decided(claim, thresholds) for claim in finding.evidence]
    weakest = min(evidence, key=lambda claim: (list(_WORST_FIRST).index(claim.supported), claim.score or 0))
    return replace(finding, status=_WORST_FIRST[weakest.supported], evidence=evidence), weakest


def _decided(claim: Evidence, thresholds: Thresholds) -> Evidence:
    status = "unverified" if claim.score is None else status_of(claim.score, thresholds)
    is_supported = status == "pass" and claim.source and claim.label != CONTRADICTED
    return replace(claim, supported=False if status == "fail" else True if is_supported else None)


def why_undecided(claim: Evidence, reply: Reply) -> str:
    reason = _WHY_UNDECIDED.get(claim.label, "The local model cannot tell whether a source supports {}")
    return reason.format(claim_of(claim, reply))


def claim_of(evidence: Evidence, reply: Reply) -> str:
    return quoted((reply.answer or "")[evidence.start : evidence.end].replace("**", ""))


def passage_of(evidence: Evidence, reply: Reply) -> str:
    text = next(source.text for source in reply.sources() if source.id == evidence.source)
    return quoted(text[evidence.source_start : evidence.source_end], limit=160)
