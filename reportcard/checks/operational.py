"""The operational checks: was the system fast, cheap and reliable?"""

import re
from collections import Counter

from reportcard.backends.prices import Cost, cost_of, table_version
from reportcard.checks.base import SOURCE_FIELDS, check, quoted
from reportcard.checks.quality.tools.calls import pointing_at
from reportcard.checks.quality.tools.results import parsed
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.messages import CUT_OFF
from reportcard.model import Evidence, Finding, Reply, Status
from reportcard.text.formatting import dollars
from reportcard.text.terms import content_stems

_LOOP = 4
_MANY_CHUNKS = 25
_SHARE_USED = 0.3
_SHORTEST_REPEATED_PASSAGE = 40
_PASSAGE = re.compile(r"[^.!?\s][^.!?\n]*")
_CITED = re.compile(r"\[(\d{1,4})\]")


def _latency_budget(settings: Settings) -> str:
    default = "default " if settings.budgets.is_default("latency_s") else ""
    return f"the {default}budget of {settings.budgets.latency_s:g} s"


@check(family="operational", reads=("latency_s",), parameters=_latency_budget)
def latency(reply: Reply, settings: Settings) -> Finding:
    """Did the reply come within the latency budget?"""
    if reply.latency_s is None:
        return Finding("unverified", "No latency was recorded; log it as latency_s.", unit="seconds")
    late = reply.latency_s > settings.budgets.latency_s
    verdict = f"{'over' if late else 'within'} {_latency_budget(settings)}"
    reason = f"The reply took {round(reply.latency_s, 3)} s, {verdict}."
    return Finding("fail" if late else "pass", reason, value=reply.latency_s, unit="seconds")


def _cost_budget(settings: Settings) -> str:
    default = "default " if settings.budgets.is_default("cost_usd") else ""
    return f"the {default}budget of {dollars(settings.budgets.cost_usd)}"


def _why_unknown(cost: Cost) -> str:
    if cost.uncounted:
        return (
            "The tokens were not recorded, so the cost is unknown; a stream reports them only when asked to."
        )
    if model := cost.unpriced[0]:
        return f'No price is known for {model}; add [prices."{model}"] with input and output to the settings.'
    return "The model was not recorded, so the cost is unknown."


@check(
    family="operational",
    reads=("model", "input_tokens", "cached_input_tokens", "output_tokens", "calls"),
    parameters=lambda settings: (
        settings.budgets.cost_usd,
        _cost_budget(settings),
        settings.prices,
        table_version(),
    ),
)
def cost(reply: Reply, settings: Settings) -> Finding:
    """Did the reply stay within the cost budget?"""
    cost, budget = cost_of(reply, settings), _cost_budget(settings)
    over = cost.known_usd > settings.budgets.cost_usd
    if cost.usd is None and over:
        return Finding("fail", f"The reply cost at least {dollars(cost.known_usd)}, over {budget}.")
    if cost.usd is None:
        return Finding("unverified", _why_unknown(cost))
    status: Status = "fail" if over else "pass"
    tokens = f"{reply.input_tokens or 0:,} + {reply.output_tokens or 0:,} tokens"
    reason = f"The reply cost {dollars(cost.usd)} for {tokens}, {'over' if over else 'within'} {budget}."
    return Finding(status, reason, value=cost.usd, unit="dollars")


@check(family="operational", reads=("error", "answer", "tool_calls", "stopped_by"), needs_answer=False)
def errors(reply: Reply) -> Finding:
    """Did the request succeed, with a whole answer?"""
    if reply.error:
        if reply.error.startswith(CUT_OFF):
            return Finding("fail", reply.error)
        happened = "The answer was cut off" if reply.answer else "The request failed"
        return Finding("fail", f"{happened} with {quoted(reply.error, 200)}.")
    if reply.stopped_by:
        return Finding("pass", f"The guardrail {quoted(reply.stopped_by)} stopped the request.")
    if reply.errored:
        return Finding("fail", "The request succeeded, but the answer is empty.")
    return Finding("pass", "The request ended without an error.")


def _repeated_call(reply: Reply) -> Finding | None:
    if len(reply.tool_calls) < _LOOP:
        return None
    places: dict[str, list[int]] = {}
    for place, call in enumerate(reply.tool_calls, 1):
        # Calls whose arguments went unrecorded may all have differed.
        if call.arguments is not None or call.result or call.error:
            what = (call.result, call.error) if call.arguments is None else parsed(call.arguments)
            places.setdefault(digest(call.name, what), []).append(place)
    most = max(places.values(), key=len, default=[])
    if len(most) < _LOOP:
        return None
    reason = f"{reply.tool_calls[most[0] - 1].name} was called {len(most)} times with the same arguments."
    evidence = [pointing_at(place, reply, "repeated call") for place in most[1:]]
    return Finding("fail", reason, evidence, score=1 / len(most))


def _repeated_text(answer: str) -> Finding | None:
    if len(answer) < _LOOP * _SHORTEST_REPEATED_PASSAGE:
        return None
    counts = Counter(text for text in _PASSAGE.findall(answer) if len(text) >= _SHORTEST_REPEATED_PASSAGE)
    for text, count in counts.most_common(1):
        # A list may say the same of each item; in a loop, the repeats are most of the answer.
        if count >= _LOOP and count * len(text) > len(answer) / 2:
            evidence = Evidence(
                answer.index(text) + len(text), answer.rindex(text) + len(text), label="repeats"
            )
            return Finding(
                "fail", f"The answer says {quoted(text)} {count} times.", [evidence], score=1 / count
            )
    return None


def _unused_chunks(reply: Reply) -> Finding | None:
    contexts = reply.contexts or ()
    if len(contexts) < _MANY_CHUNKS:
        return None
    if not reply.answer:
        reason = f"{len(contexts)} chunks were sent, but there is no answer to show which were used."
        return Finding("unverified", reason)
    answer = content_stems(reply.answer)
    chunks = [content_stems(context.text) & answer for context in contexts]
    used = {int(number) - 1 for number in _CITED.findall(reply.answer) if 0 < int(number) <= len(contexts)}
    # A chunk matters when it gives the answer something that the chunks before it did not.
    for place in sorted(range(len(chunks)), key=lambda place: -len(chunks[place])):
        if chunks[place] & answer and len(chunks[place]) >= 2:
            used.add(place)
            answer -= chunks[place]
    share = len(used) / len(contexts)
    if share >= _SHARE_USED:
        return None
    sources = reply.sources()
    reason = f"{len(contexts)} chunks were sent to the model, and the answer uses {len(used)}."
    evidence = [Evidence(source=sources[place].id, label="used") for place in sorted(used)]
    return Finding("fail", reason, evidence, score=share)


@check(family="operational", reads=("answer", *SOURCE_FIELDS), needs_answer=False)
def token_efficiency(reply: Reply) -> Finding:
    """Were tokens wasted on a loop, or on sources that went unused?"""
    if waste := _repeated_call(reply) or _repeated_text(reply.answer or "") or _unused_chunks(reply):
        return waste
    if not reply.answer and not reply.tool_calls and not reply.contexts:
        return Finding("not_applicable", "No answer, source or tool call was recorded.")
    return Finding("pass", "Nothing ran in a loop, and not too many sources went unused.", score=1.0)
