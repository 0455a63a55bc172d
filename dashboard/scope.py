"""The head of a page of figures: its title, and the period, version and model that it covers."""

import streamlit as st
from markupsafe import Markup

from reportcard.reports.filters import parse_moment
from reportcard.store.database import Store
from reportcard.store.figures import known_values
from reportcard.store.selection import Selection, count_replies

from .filters import PERIODS, Filters, period_words
from .kit import choice, empty_state, show, switch

_USUAL_PERIOD = "14d"


def choose_scope(store: Store, heading: Markup) -> Filters | None:
    """None, after saying what to do next, when the store has no replies."""
    with store.turn() as db:
        stored, recent = (
            count_replies(db, Selection(since=since)) for since in (None, parse_moment(_USUAL_PERIOD))
        )
        versions, models = known_values(db, "version"), known_values(db, "model")
    if not stored:
        show(heading)
        show(no_replies())
        return None
    # Someone who has imported an old log should not be met by an empty page.
    period = _USUAL_PERIOD if recent else "all"
    with st.container(horizontal=True, vertical_alignment="center"):
        show(heading)
        periods = PERIODS | {"all": "All time"}
        since = switch("Period", "since", periods, period)
        for name, known in (("version", versions), ("model", models)):
            if len(known) > 1 or name in st.query_params:
                with st.container(width=150):
                    choice(name.capitalize(), name, known, labelled=False)
    return Filters.in_address(since=since)


def no_replies() -> Markup:
    return empty_state(
        "No replies yet",
        "Point your app's OpenTelemetry exporter at the receiver, score a log, or try the sample app."
        " Then reload this page.",
        "reportcard serve",
        "reportcard score replies.jsonl",
        "reportcard demo",
    )


def none_in_period(filters: Filters) -> Markup:
    period = period_words(filters.values["since"])
    return empty_state(f"{period}: no replies", "Choose a longer period, or another version or model.")
