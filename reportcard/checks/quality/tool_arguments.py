"""Do the arguments of each call fit the tool's schema, with no invented value?"""

from collections.abc import Iterator
from dataclasses import replace

from reportcard.checks.base import check, quoted
from reportcard.checks.quality.tools.call_context import CallContext, ReplyTexts
from reportcard.checks.quality.tools.calls import pointing_at
from reportcard.checks.quality.tools.provenance import invented
from reportcard.checks.quality.tools.results import parsed
from reportcard.checks.quality.tools.schemas import UnusableSchema, violation
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings
from reportcard.model import Finding, Reply


def _no_calls(reply: Reply, _: Settings) -> str | None:
    return None if reply.tool_calls else "No tool was called."


def _problems(reply: Reply) -> Iterator[Finding]:
    """At most one for each call."""
    schemas = {tool.name: tool.parameters for tool in reply.tools}
    texts = ReplyTexts(reply)
    for place, call in enumerate(reply.tool_calls, 1):
        schema = schemas.get(call.name)
        if call.arguments is None:
            if reply.question is None or (schema and schema.get("required")):
                yield Finding("unverified", f"The arguments of {call.name} were not recorded.")
            continue
        try:
            wrong = schema and violation(parsed(call.arguments or {}), schema)
        except UnusableSchema as cause:
            yield Finding("unverified", f"The schema of {call.name} cannot be used: {cause}.")
            continue
        if wrong:
            reason = f"The arguments of {call.name} break its schema: {wrong}."
            yield Finding("fail", reason, [pointing_at(place, reply, "breaks the schema")], final=True)
        elif stray := max(
            invented(CallContext(texts, place), schema), key=lambda one: one.sure, default=None
        ):
            given = f"{call.name} was given {quoted(f'{stray.name} = {stray.value}')}"
            if reply.question is None:
                yield Finding("unverified", f"{given}, and the question was not recorded.")
            elif not stray.sure:
                yield Finding("unverified", f"{given}, and rules cannot tell where that came from.")
            else:
                reason = f"{given}, which is not in the conversation, a source or an earlier result."
                yield Finding("fail", reason, [pointing_at(place, reply, "a value from nowhere")])


@check(
    family="quality",
    reads=(
        "question",
        "history",
        "system",
        "contexts",
        "tools",
        "tool_calls",
        "user_id",
        "session_id",
        "timestamp",
    ),
    nothing_to_check=_no_calls,
    rubric=Rubric(
        rule="Never passes a tool a value that is invented, invalid or not the one the user meant.",
        needs=("question", "tool_calls", "tool arguments"),
        fault="A tool was given a wrong value",
    ),
)
def tool_arguments(reply: Reply) -> Finding:
    """Do the arguments of each call fit the tool's schema, with no invented value?"""
    problems = list(_problems(reply))
    if faults := [problem for problem in problems if problem.status == "fail"]:
        evidence = [place for fault in faults for place in fault.evidence]
        worst = max(faults, key=lambda fault: fault.final)
        return replace(worst, evidence=evidence, score=1 - len(faults) / len(reply.tool_calls))
    if problems:
        return problems[0]
    if all(call.arguments is None for call in reply.tool_calls):
        return Finding("not_applicable", "No tool was called with arguments.")
    return Finding("pass", "No argument breaks its tool's schema or is invented.", score=1.0)
