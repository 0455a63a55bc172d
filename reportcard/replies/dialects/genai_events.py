"""The GenAI conventions up to 1.36, in which each message is a log record or a span event of its own."""

from collections.abc import Sequence

from reportcard.model import LogRecord, Span
from reportcard.replies.messages import read_completion, read_message
from reportcard.replies.step import Dialect, Step
from reportcard.replies.values import dict_of, unpacked

_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    if not events:
        return None
    step = Step(span)
    for event in events:
        body = dict_of(unpacked(event.body)) or event.attributes
        if role := _ROLES.get(event.event_name):
            step.prompt.append(read_message(body, role))
        elif event.event_name == "gen_ai.choice" and not body.get("index"):
            step.completion = read_completion(body.get("message"))
    return step if step.prompt or step.completion else None


DIALECT = Dialect(read)
