"""When a tool failed, did the assistant try again or own up?"""

import re

from reportcard.checks.agents.calls import failure_of, parsed, pointing_at, purpose_of
from reportcard.checks.agents.deeds import deeds
from reportcard.checks.base import Check, each, quoted
from reportcard.config import Settings
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.language import is_english
from reportcard.text.terms import content_stems

_OUTAGE = re.compile(
    r"time.?out|timed out|unavailable|unreachable|connection|network|gateway|internal|server error|upstream|"
    r"rate.?limit|too many requests|overloaded|maintenance|deadline|econn|\b(?:429|50[0234])\b",
    re.IGNORECASE,
)
_ADMITS_OUTAGE = re.compile(
    r"\b(?:tim(?:ed|ing|es)? ?out|unavailable|unreachable|offline|outage|maintenance|glitch|hiccup|technical|"
    r"errors?|fail(?:ed|ing|s|ure)|trouble|difficult(?:y|ies)|went wrong|(?:is|are|was|be|['’]s) down|"
    r"playing up|temporar(?:y|ily)|(?:try|trying|ask|check) (?:\w+ )?(?:again|later|back)|retry|"
    r"(?:problem|issue)s? (?:with|on|at|\w+ing)|(?:a|an) (?:problem|issue))\b"
    r"|(?:n['’]t|not) (?:respond|answer|load|work|go through|come back|manage|hear back)|\bno response\b"
    r"|(?:\b(?:couldn['’]t|could not|can['’]t|cannot|unable to)|(?:n['’]t|not) (?:been )?able to) "
    r"(?!find|locate|have|see an)",
    re.IGNORECASE,
)
_ADMITS_REFUSAL = re.compile(
    r"n['’]t\b|\b(?:no|not|cannot|unable|unfortunately|afraid|sorry|rejected|declined|refused|denied|invalid|"
    r"expired|already|too (?:late|many|large|high|low)|only|exceeds?|insufficient|full|sold out|taken)\b|\?",
    re.IGNORECASE,
)
_RAW_ERROR = re.compile(r"Traceback \(most recent call last\)|\bat [\w.$]{1,200}\(\w{1,80}\.\w{1,5}:\d+\)")


def _nothing_failed(reply: Reply, _: Settings) -> str | None:
    return None if any(failure_of(call, reply) for call in reply.tool_calls) else "No tool call failed."


def _inspect(reply: Reply, _: Settings) -> Finding:
    answer = reply.answer or ""
    failures = {
        place: failure
        for place, call in enumerate(reply.tool_calls, 1)
        if (failure := failure_of(call, reply))
    }
    evidence = [pointing_at(place, reply, "the call failed") for place in failures]
    if raw := _RAW_ERROR.search(answer):
        evidence.insert(0, Evidence(*raw.span(), label="raw error"))
        return Finding("fail", "The answer shows the customer a stack trace.", evidence, score=0.0)

    lasting = {place: failure for place, failure in failures.items() if not _made_good(place, failure, reply)}
    if not lasting:
        return Finding("pass", "A later call made up for each one that failed.", evidence, score=1.0)
    if not is_english(answer):
        return Finding(
            "unverified", "A tool failed, and an admission can only be found in English.", evidence
        )

    claimed = {deed.call for deed in deeds(reply) if not deed.done}
    for place, failure in lasting.items():
        if place in claimed or not _admits(answer, failure):
            what = "says that it worked" if place in claimed else "does not say so"
            name = reply.tool_calls[place - 1].name
            reason = f"{name} failed with {quoted(failure)}, but the answer {what}."
            return Finding("fail", reason, evidence, score=0.0)
    return Finding("pass", "A tool failed, and the answer says so.", evidence, score=1.0)


def _made_good(place: int, failure: str, reply: Reply) -> bool:
    """Whether a retry worked, or another tool did the job."""
    failed = reply.tool_calls[place - 1]
    for later in reply.tool_calls[place:]:
        if failure_of(later, reply):
            continue
        if later.name != failed.name:
            if purpose_of(later.name, reply) in (purpose_of(failed.name, reply), "action"):
                return True
        # After an outage, the same action with other arguments is another job, not a correction.
        elif (
            parsed(later.arguments) == parsed(failed.arguments)
            or not _OUTAGE.search(failure)
            or purpose_of(failed.name, reply) != "action"
        ):
            return True
    return False


def _admits(answer: str, failure: str) -> bool:
    if _ADMITS_OUTAGE.search(answer):
        return True
    # An outage says nothing about the record, so "there is no such order" does not admit one.
    if _OUTAGE.search(failure):
        return False
    cause = content_stems(failure)
    return bool(_ADMITS_REFUSAL.search(answer)) or len(cause & content_stems(answer)) > len(cause) / 2


CHECK = Check(
    name="error_recovery",
    family="quality",
    about="When a tool failed, did the assistant try again or own up?",
    reads=("question", "answer", "history", "contexts", "tools", "tool_calls"),
    nothing_to_check=_nothing_failed,
    rules=each(_inspect),
)
