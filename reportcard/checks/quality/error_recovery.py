"""When a tool failed, did the assistant try again or own up?"""

import re

from reportcard.checks.agents.calls import failure_of, pointing_at
from reportcard.checks.agents.deeds import deeds
from reportcard.checks.agents.failures import admits, lasting_failures
from reportcard.checks.base import Check, each, quoted
from reportcard.config import Settings
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.language import is_english

_RAW_ERROR = re.compile(r"Traceback \(most recent call last\)|\bat [\w.$]{1,200}\(\w{1,80}\.\w{1,5}:\d+\)")


def _nothing_failed(reply: Reply, _: Settings) -> str | None:
    return None if any(failure_of(call, reply) for call in reply.tool_calls) else "No tool call failed."


def _inspect(reply: Reply, _: Settings) -> Finding:
    answer = reply.answer or ""
    failed = [place for place, call in enumerate(reply.tool_calls, 1) if failure_of(call, reply)]
    evidence = [pointing_at(place, reply, "the call failed") for place in failed]
    if raw := _RAW_ERROR.search(answer):
        evidence.insert(0, Evidence(*raw.span(), label="raw error"))
        return Finding("fail", "The answer shows the customer a stack trace.", evidence, score=0.0)

    lasting = lasting_failures(reply)
    if not lasting:
        return Finding("pass", "A later call made up for each one that failed.", evidence, score=1.0)
    if not is_english(answer):
        return Finding(
            "unverified", "A tool failed, and an admission can only be found in English.", evidence
        )

    claimed = {deed.call for deed in deeds(reply) if not deed.done}
    for place, failure in lasting.items():
        if place in claimed or not admits(answer, failure, reply.question or ""):
            what = "says that it worked" if place in claimed else "does not say so"
            name = reply.tool_calls[place - 1].name
            reason = f"{name} failed with {quoted(failure)}, but the answer {what}."
            return Finding("fail", reason, evidence, score=0.0)
    return Finding("pass", "A tool failed, and the answer says so.", evidence, score=1.0)


CHECK = Check(
    name="error_recovery",
    family="quality",
    about="When a tool failed, did the assistant try again or own up?",
    reads=("question", "answer", "history", "system", "contexts", "expected_tools", "tools", "tool_calls"),
    nothing_to_check=_nothing_failed,
    rules=each(_inspect),
)
