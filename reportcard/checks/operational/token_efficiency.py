"""Were tokens wasted on a loop, or on sources that went unused?"""

import re
from collections import Counter

from reportcard.checks.agents.calls import parsed, pointing_at
from reportcard.checks.base import Check, each, quoted
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.terms import content_stems

_LOOP = 4
_MANY_CHUNKS = 25
_SHARE_USED = 0.3
_SHORTEST_REPEATED_PASSAGE = 40
_PASSAGE = re.compile(r"[^.!?\s][^.!?\n]*")
_CITED = re.compile(r"\[(\d{1,4})\]")


def _inspect(reply: Reply, _: Settings) -> Finding:
    if waste := _repeated_call(reply) or _repeated_text(reply.answer or "") or _unused_chunks(reply):
        return waste
    if not reply.answer and not reply.tool_calls and not reply.contexts:
        return Finding("not_applicable", "No answer, source or tool call was recorded.")
    return Finding("pass", "Nothing ran in a loop, and there was no flood of unused sources.", score=1.0)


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
        reason = f"{len(contexts)} chunks were sent, and with no answer their use cannot be told."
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
    reason = f"{len(contexts)} chunks were sent to the model, and the answer draws on {len(used)}."
    evidence = [Evidence(source=sources[place].id, label="used") for place in sorted(used)]
    return Finding("fail", reason, evidence, score=share)


CHECK = Check(
    name="token_efficiency",
    family="operational",
    about="Were tokens wasted on a loop, or on sources that went unused?",
    reads=("answer", "contexts", "tool_calls"),
    needs_answer=False,
    rules=each(_inspect),
)
