"""The tools on offer, and the calls made to them.

One tool call can show three times: asked for by the model, run in a span, and quoted in the next prompt.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import replace

from reportcard.model import Tool, ToolCall
from reportcard.replies.messages import ToolUse, Turn
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace
from reportcard.replies.values import dict_of, from_json, name_of, portable, text_of

# How to know a call again, the surest way first.
_IDENTITIES: list[Callable[[ToolUse], Hashable]] = [
    lambda use: use.id,
    lambda use: (use.name, repr(portable(use.arguments))),
    lambda use: use.name,
]


def tools_of(calls: list[Step]) -> tuple[Tool, ...]:
    tools: dict[str, Tool] = {}
    for call in calls:
        for listed in call.tools or ():
            fields = dict_of(from_json(listed))
            fields = dict_of(fields.get("function")) or fields
            if (name := name_of(fields.get("name"))) and name not in tools:
                schema = fields.get("parameters") or fields.get("input_schema") or fields.get("inputSchema")
                parameters = portable(dict_of(from_json(schema))) or None
                description = text_of(fields.get("description"))
                tools[name] = Tool(name=name, description=description, parameters=parameters)
    return tuple(tools.values())


def tool_calls_of(trace: Trace, steps: list[Step], calls: list[Step]) -> tuple[ToolCall, ...]:
    known: list[ToolUse] = []
    for call in calls:
        _merge(known, _quoted(call.prompt))
        if call.completion:
            known += [replace(use) for use in call.completion.tool_calls]
    _merge(known, _run(trace, steps))
    return tuple(
        ToolCall(
            name=use.name,
            arguments=portable(use.arguments),
            result=None if use.result == use.error else use.result,
            error=use.error,
        )
        for use in known
        if use.name
    )


def _quoted(prompt: list[Turn]) -> list[ToolUse]:
    """The calls since the user last spoke, with their results. Earlier ones belong to earlier replies."""
    start = len(prompt)
    while start and prompt[start - 1].role != "user":
        start -= 1
    uses: list[ToolUse] = []
    unanswered: list[ToolUse] = []
    for turn in prompt[start:]:
        if turn.tool_calls:
            asked = [replace(use) for use in turn.tool_calls]
            uses += asked
            unanswered += asked
        for result in turn.tool_results:
            fitting = (use for use in unanswered if use.id == result.id or not (use.id and result.id))
            if use := next(fitting, None):
                use.result, use.error = result.result, result.error
                unanswered.remove(use)
            else:
                uses.append(result)
    return uses


def _run(trace: Trace, steps: list[Step]) -> list[ToolUse]:
    uses = []
    recorders: dict[str, str] = {}
    for step in steps:
        if not (use := step.tool):
            continue
        parent = trace.parent(step)
        is_nested_copy = parent and parent.tool and parent.tool.name == use.name
        if is_nested_copy or (use.id and recorders.setdefault(use.id, step.span.scope) != step.span.scope):
            continue
        uses.append(replace(use, arguments=_unwrapped(use.arguments), error=step.error))
    return uses


def _unwrapped(arguments: object) -> object:
    """Decorators record a function's arguments as `{args, kwargs}`."""
    if isinstance(arguments, dict) and "kwargs" in arguments and arguments.keys() <= {"args", "kwargs"}:
        return arguments if arguments.get("args") else arguments["kwargs"]
    return arguments


def _merge(known: list[ToolUse], seen: list[ToolUse]) -> None:
    """Complete the known calls from another view of them, and add those that are new."""
    unmatched = dict(enumerate(known)) if seen else {}
    for identity in _IDENTITIES:
        if not (seen and unmatched):
            break
        places: dict[Hashable, deque[int]] = defaultdict(deque)
        for place, use in unmatched.items():
            places[identity(use)].append(place)
        new = []
        for use in seen:
            queue = places.get(identity(use) or "")
            if queue and (use.id == known[queue[0]].id or not (use.id and known[queue[0]].id)):
                _complete(unmatched.pop(queue.popleft()), use)
            else:
                new.append(use)
        seen = new
    known += seen


def _complete(use: ToolUse, other: ToolUse) -> None:
    use.id, use.name, use.error = use.id or other.id, use.name or other.name, use.error or other.error
    use.arguments = other.arguments if use.arguments is None else use.arguments
    use.result = other.result if use.result is None else use.result
