"""What a reply took: time, tokens and money, and a waterfall of its spans."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from reportcard.model import Card
from reportcard.privacy import Masker
from reportcard.reports.traces import WaterfallRow, span_record
from reportcard.text.formatting import UNKNOWN, dollars, seconds, shortened

from ..components import badge, section, show, tag, tile, tiles

_MOST_STEPS = 200
_DEEPEST_INDENT = 8


def usage(card: Card) -> Markup:
    reply = card.reply
    cached = f"{reply.cached_input_tokens:,} cached" if reply.cached_input_tokens else None
    return tag(
        "div.compact",
        section("Time and cost"),
        tiles(
            tile("Latency", seconds(reply.latency_s)),
            tile("Input tokens", _count(reply.input_tokens), cached),
            tile("Output tokens", _count(reply.output_tokens)),
            tile("Cost", dollars(card.cost_usd)),
        ),
    )


def show_trace(steps: Sequence[WaterfallRow], masker: Masker | None) -> None:
    if not steps:
        show(tag("p.muted", "No spans are stored for this reply, so there is no waterfall."))
        return
    shown = steps[:_MOST_STEPS]
    names = [shortened(masker.text(step.span.name) if masker else step.span.name, 120) for step in shown]
    whole_s = max(step.start_s + step.duration_s for step in shown) or 1
    show(
        tag("div.waterfall", (_row(step, name, whole_s) for step, name in zip(shown, names, strict=True))),
        tag("p.muted", f"The first {len(shown)} of {len(steps):,} spans.")
        if len(steps) > len(shown)
        else None,
    )
    place = st.selectbox(
        "Attributes of a span",
        range(len(shown)),
        index=None,
        format_func=lambda place: f"{place + 1}. {names[place]}",
        placeholder="Choose a span",
        width=420,
    )
    if place is not None:
        record = span_record(shown[place].span)
        st.json(masker.value(record) if masker else record)


def _row(step: WaterfallRow, name: str, whole_s: float) -> Markup:
    extent = f"margin-left: {step.start_s / whole_s:.2%}; width: {step.duration_s / whole_s:.2%}"
    indent = f"padding-left: {min(step.depth, _DEEPEST_INDENT)}rem"
    failed = step.span.failed
    return tag(
        "div.step.fail" if failed else "div.step",
        tag("div", name, " ", badge("fail", "failed") if failed else None, style=indent),
        tag("div.track", tag("div.bar", style=extent)),
        tag("div.number", seconds(step.duration_s)),
    )


def _count(tokens: int | None) -> str:
    return UNKNOWN if tokens is None else f"{tokens:,}"
