"""What was said, with the evidence marked, beside the sources that the model had."""

import json
from collections.abc import Iterator

from markupsafe import Markup

from reportcard.model import Card, Context, Evidence, ToolCall
from reportcard.reports.marks import Mark, answer_pieces, mark_of, pieces
from reportcard.text.formatting import counted, shortened

from ..components import Content, badge, logged, notice, section, stack, table, tag
from .markdown import Looks, marked_markdown, marked_text

_IN_THE_ANSWER: Looks = {
    "supported": ("supported", "Supported"),
    "undecided": ("undecided", "Undecided"),
    "bad": ("bad", "Has a problem"),
}
_IN_A_SOURCE: Looks = {
    "supported": ("supported", "Supports the answer"),
    "undecided": ("compared", "Compared with the answer"),
}
_LONGEST_PASSAGE = 500
_SOURCES_ALWAYS_SHOWN = 3


def conversation(card: Card) -> Markup:
    return stack(
        tag("div.halves", tag("div", section("Conversation"), _turns(card)), tag("div", _sources(card))),
        _claims(card),
    )


def drawn_answer(card: Card) -> Content:
    answer = card.reply.answer
    return marked_markdown(answer_pieces(card), _IN_THE_ANSWER) if answer else _missing(answer)


def _turns(card: Card) -> Iterator[Content]:
    reply = card.reply
    if reply.system:
        yield _folded("System prompt", _source_text(card, "system", reply.system))
    if reply.history:
        earlier = (
            _turn(message.role.capitalize(), _source_text(card, f"history:{place}", message.content))
            for place, message in enumerate(reply.history, 1)
        )
        yield _folded(counted(len(reply.history), "earlier message"), earlier)
    yield _turn("Question", _source_text(card, "question", reply.question))
    for place, call in enumerate(reply.tool_calls, 1):
        yield _tool_call(card, place, call)
    yield tag("div.turn.answer", tag("div.who", "Answer"), drawn_answer(card))
    for reference in reply.reference:
        yield _turn("Reference answer", logged(reference))
    if reply.error:
        yield notice((tag("b", "The request failed."), logged(reply.error)), "fail")
    if reply.stopped_by:
        yield notice((tag("b", "A guardrail stopped the request."), logged(reply.stopped_by)))
    if reply.other_outputs:
        others = (_turn("Model", logged(text)) for text in reply.other_outputs)
        yield _folded(counted(len(reply.other_outputs), "other model output"), others)
    if reply.content_hint:
        yield notice((tag("b", "The texts were not recorded."), logged(reply.content_hint)))


def _tool_call(card: Card, place: int, call: ToolCall) -> Markup:
    arguments = "" if call.arguments is None else json.dumps(call.arguments, ensure_ascii=False)
    return tag(
        "div.turn.tool",
        tag("div.who", f"Tool call {place}", badge("fail", "failed") if call.error else None),
        logged((tag("b", call.name), f"({arguments})")),
        tag("div.muted", _source_text(card, f"tool:{place}", call.result or call.error)),
        logged((tag("b", "Error: "), call.error)) if call.result and call.error else None,
    )


def _sources(card: Card) -> Iterator[Content]:
    contexts = card.reply.contexts
    yield section("Retrieved sources")
    if not contexts:
        yield tag("p.muted", "No retrieval was recorded." if contexts is None else "Retrieval found nothing.")
        return
    used = {item.source for _, item, _ in _evidence(card)}
    folded = []
    for place, (source, context) in enumerate(zip(card.reply.sources(), contexts, strict=False)):
        if place < _SOURCES_ALWAYS_SHOWN or source.id in used:
            yield _source(card, source.id, context)
        else:
            folded.append(_source(card, source.id, context))
    if folded:
        yield _folded(counted(len(folded), "more source"), folded)


def _source(card: Card, source_id: str, context: Context) -> Markup:
    about = " · ".join(filter(None, (source_id, context.title, context.url)))
    return tag("div.turn.source", tag("div.who", about), _source_text(card, source_id, context.text))


def _claims(card: Card) -> Content:
    """Each marked part of the answer, beside the passage that it was held against."""
    answer, sources = card.reply.answer or "", {source.id: source.text for source in card.reply.sources()}
    rows = []
    for check, item, mark in sorted(_evidence(card), key=lambda found: found[1].start or 0):
        if item.start is None:
            continue
        passage: Content = tag(
            "span.muted", "No source is about this." if check == "groundedness" and mark == "bad" else "–"
        )
        if item.source in sources:
            quoted = shortened(sources[item.source][item.source_start : item.source_end], _LONGEST_PASSAGE)
            passage = (logged(quoted), tag("div.muted.small", f"source: {item.source}"))
        claim = shortened(answer[item.start : item.end], _LONGEST_PASSAGE)
        rows.append((_claim_badge(item, mark), (logged(claim), tag("div.muted.small", check)), passage))
    if not rows:
        return None
    return tag("div.claims", section("Evidence"), table(["", "The answer says", "The source says"], rows))


def _claim_badge(item: Evidence, mark: Mark) -> Markup:
    if mark == "bad":
        return badge("fail", item.label or ("unsupported" if item.supported is False else "at fault"))
    return badge("pass" if mark == "supported" else "unverified", mark)


def _evidence(card: Card) -> Iterator[tuple[str, Evidence, Mark]]:
    for check, finding in card.checks.items():
        for item in finding.evidence:
            if mark := mark_of(item, finding):
                yield check, item, mark


def _source_text(card: Card, source_id: str, text: str | None) -> Markup:
    if not text:
        return _missing(text)
    passages: dict[tuple[int, int], Mark] = {}
    for _, item, mark in _evidence(card):
        if item.source == source_id and item.source_start is not None and item.source_end is not None:
            # A passage is never at fault itself: it supports a claim, or was only compared with one.
            place = item.source_start, item.source_end
            passages[place] = mark if mark == "supported" else passages.get(place, "undecided")
    return marked_text(pieces(text, [(*place, mark) for place, mark in passages.items()]), _IN_A_SOURCE)


def _missing(text: str | None) -> Markup:
    return tag("i.muted", "Not recorded" if text is None else "Empty")


def _turn(who: str, said: Content) -> Markup:
    return tag("div.turn", tag("div.who", who), said)


def _folded(title: str, content: Content) -> Markup:
    return tag("details", tag("summary", title), content)
