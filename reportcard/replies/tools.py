"""The tools on offer, and the calls made to them.

One tool call can show three times: asked for by the model, run in a span, and quoted in the next prompt.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import replace

from reportcard.messages import ToolUse, is_message, read_message, read_tool, read_tool_result, tool_uses_of
from reportcard.messages.values import dict_of, from_json, portable
from reportcard.model import Tool, ToolCall
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace

# How to know a call again, the surest way first.
_IDENTITIES: list[Callable[[ToolUse], Hashable]] = [
    lambda use: use.id,
    lambda use: (use.name, repr(portable(use.arguments))),
    lambda use: use.name,
]


def tools_of(calls: list[Step]) -> tuple[Tool, ...]:
    tools: dict[str, Tool] = {}
    for call in calls:
        for tool in filter(None, map(read_tool, call.tools or ())):
            tools.setdefault(tool.name, tool)
    return tuple(tools.values())


def tool_calls_of(trace: Trace, steps: list[Step], calls: list[Step]) -> tuple[ToolCall, ...]:
    known: list[ToolUse] = []
    for call in calls:
        _merge(known, tool_uses_of(call.prompt))
        if call.completion and call.completion.tool_calls:
            known += [replace(use) for use in call.completion.tool_calls]
    _merge(known, _run(trace, steps))
    return tuple(use.as_tool_call() for use in known if use.name)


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
        ran = ToolUse(use.id, use.name, _unwrapped(use.arguments), use.result, step.error, use.by_provider)
        if told := _tool_message_in(use.result):
            ran.id, ran.result, ran.error = use.id or told.id, told.result, step.error or told.error
        uses.append(ran)
    return uses


def _unwrapped(arguments: object) -> object:
    """Decorators record a function's arguments as `{args, kwargs}`."""
    if isinstance(arguments, dict) and "kwargs" in arguments and arguments.keys() <= {"args", "kwargs"}:
        return arguments if arguments.get("args") else arguments["kwargs"]
    if isinstance(arguments, dict) and "input_str" in arguments:
        return arguments.get("inputs") or arguments["input_str"]  # OpenLLMetry's record of a LangChain tool.
    return arguments


def _tool_message_in(result: str | None) -> ToolUse | None:
    """A tool of LangChain or LlamaIndex returns the whole message that will carry its result."""
    if not result or ("tool_call_id" not in result and "raw_output" not in result):
        return None
    value = dict_of(from_json(result))
    if "blocks" in value:
        return read_tool_result(value | {"content": value["blocks"]})
    message = dict_of(value.get("output")) or value
    return next(iter(read_message(message).tool_results), None) if is_message(message) else None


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
