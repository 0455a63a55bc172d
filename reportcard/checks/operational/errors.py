"""Whether the user got an answer at all."""

from reportcard.checks.base import Check, each, quoted
from reportcard.config import Settings
from reportcard.model import Finding, Reply


def answered(reply: Reply, _: Settings) -> Finding:
    if reply.error:
        return Finding("fail", f"The call failed with {quoted(reply.error, 200)}.")
    if reply.answer is not None and not reply.answer.strip() and not reply.tool_calls:
        return Finding("fail", "The call succeeded, but the answer is empty.")
    return Finding("pass", "The call ended without an error.")


CHECK = Check(
    name="errors",
    family="operational",
    about="Did the call succeed, with an answer?",
    reads=("error", "answer", "tool_calls"),
    rules=each(answered),
    needs_answer=False,
)
