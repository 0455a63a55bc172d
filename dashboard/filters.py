"""Which replies a page is about: the filters in its address, and the controls that set them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self, get_args

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.errors import InputError, did_you_mean
from reportcard.model import FAMILIES, STATUSES, Origin
from reportcard.reports.deployments import Deployment
from reportcard.reports.filters import NO_VALUE, is_key, parse_moment, parse_period, verdict_filter, where_of
from reportcard.reports.groups import labels_of
from reportcard.reports.topics import topic_names
from reportcard.signals import SIGNALS
from reportcard.store.database import Store
from reportcard.store.dimensions import DIMENSIONS, TAG, known_values, tag_names
from reportcard.store.rankings import count_by
from reportcard.store.selection import Order, Selection, has_replies
from reportcard.text.formatting import listed, shortened

from .components import choice, current_path, empty_state, notice, show, switch, tag, url

PERIODS = {"24h": "24 hours", "7d": "7 days", "14d": "14 days", "30d": "30 days"}
ORDERS: dict[str, str] = {order: order for order in get_args(Order)} | {"dearest": "most expensive"}
"""How each order of the address reads on a page."""
_VOCABULARIES = {
    "family": FAMILIES,
    "status": STATUSES,
    "order": tuple(ORDERS),
    "origin": get_args(Origin),
    "signal": tuple(SIGNALS),
    "errored": ("yes",),
    "gaps": ("only",),
}

_SHARED_PARAMETERS = (
    *_VOCABULARIES,
    "since",
    "until",
    "run",
    "search",
    "check",
    "cause",
    "reply",
    "page",
    "tag",
)
_IN_THE_BAR = ("service", "environment", "language", "version", "model")
_MOST_TAG_VALUES = 500
_USUAL_PERIOD = "14d"


@dataclass(frozen=True)
class Filters:
    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def in_address(cls, **defaults: str) -> Self:
        values = defaults | {
            name: value for name, value in st.query_params.items() if value and not is_key(name)
        }
        for name, known in _VOCABULARIES.items():
            if name in values and values[name] not in known:
                raise InputError(f'There is no {name} "{values[name]}". {did_you_mean(values[name], known)}')
        return cls(values | {key: st.query_params.get_all(key) for key in _keys_in_address()})

    def selection(self, settings: Settings) -> Selection:
        value = self.values.get
        since, until = parse_period(None if value("since") == "all" else value("since"), value("until"))
        return Selection(
            origin=value("origin", None if value("run") else "production"),
            run=value("run"),
            since=since,
            until=until,
            where=where_of((key, one) for key in filter(is_key, self.values) for one in self.values[key]),
            search=value("search"),
            errored=True if value("errored") else None,
            signal=value("signal"),
            cause=value("cause"),
            gaps_only=bool(value("gaps")),
            verdict=verdict_filter(settings, value("family"), value("check"), value("status")),
        )

    def replies_url(self, **changes: object) -> str:
        """The list of the replies that pass these filters, after the changes. None removes a filter."""
        shared = {name: value for name, value in self.values.items() if name in (*_SHARED_PARAMETERS, "view")}
        query = shared | {"page": None} | changes
        return url("replies", **query | ({"since": None} if query.get("since") == "all" else {}))


def require_known_parameters(own: Collection[str]) -> None:
    """A misspelt filter would otherwise pass for one that every reply meets."""
    for name in st.query_params:
        if not is_key(name) and name not in (*_SHARED_PARAMETERS, *own):
            known = ", ".join([*DIMENSIONS, f"{TAG}NAME", "since", "until"])
            raise InputError(f'There is no filter "{shortened(name, 60)}". Use: {known}.')


def show_unused_filters() -> None:
    if keys := _keys_in_address():
        show(notice(f"The filter on {listed(keys)} does not apply to this page. It stays on for the others."))


def _keys_in_address() -> list[str]:
    return [name for name, value in st.query_params.items() if value and is_key(name)]


def show_filter_bar(store: Store, settings: Settings, since: datetime | None = None) -> None:
    """A drop-down for each dimension that tells replies apart, and a chip for each other filter in force.

    `since` limits the values on offer to those of the page's period.
    """
    with store.transaction() as db:
        options, names = known_values(db, *_IN_THE_BAR, since=since), tag_names(db)
    in_force = _keys_in_address()
    several = [key for key in in_force if len(st.query_params.get_all(key)) > 1]
    offered = [
        key for key in _IN_THE_BAR if (len(options[key]) > 1 or key in in_force) and key not in several
    ]
    if not (offered or names or in_force):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="filters"):
        for key in offered:
            with st.container(width=170):
                choice(key.capitalize(), key, options[key], labelled=False, wording=_value_words)
        if names:
            with st.container(width=150):
                name = choice("Tag", "tag", names, labelled=False)
            if name and TAG + name not in several:
                offered.append(TAG + name)
                _choose_tag_value(store, settings, TAG + name, since)
        show(tag("div.chips", (_chip(store, key) for key in in_force if key not in offered)))


def _choose_tag_value(store: Store, settings: Settings, key: str, since: datetime | None) -> None:
    with store.transaction() as db:
        counts = count_by(db, Selection(since=since), key, _MOST_TAG_VALUES)
    samples = {one.value: one.latest_keys[0] for one in counts if one.value}
    labels = {label.key: label.text for label in sorted(labels_of(store, settings, key, samples).values())}
    with st.container(width=170):
        choice("Value", key, labels, labelled=False, wording=lambda value: labels.get(value, value))


def _value_words(value: str) -> str:
    return "not recorded" if value == NO_VALUE else value


def _chip(store: Store, key: str) -> Markup:
    chosen = st.query_params.get_all(key)
    names = topic_names(store, chosen) if key == "topic" else {}
    values = " or ".join(
        str(names[one]) if one in names and one != NO_VALUE else _value_words(one) for one in chosen
    )
    others = {name: st.query_params.get_all(name) for name in st.query_params} | {key: None, "page": None}
    address = url(current_path(), **others)
    return tag("a.chip", f"{key}: {shortened(values, 70)} ✕", href=address, title="Remove")


def filters_of(deployment: Deployment) -> dict[str, str]:
    return {key: value or NO_VALUE for key, value in deployment._asdict().items()}


def period_words(since: str) -> str:
    if since == "all":
        return "All time"
    return f"Last {PERIODS[since]}" if since in PERIODS else f"From {since}"


def choose_scope(store: Store, settings: Settings, heading: Markup) -> Filters | None:
    """None, after saying what to do next, when the store has no replies."""
    with store.transaction() as db:
        stored, recent = (
            has_replies(db, Selection(since=since)) for since in (None, parse_moment(_USUAL_PERIOD))
        )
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
    show_filter_bar(store, settings, None if since == "all" else parse_moment(since))
    return Filters.in_address(since=since)


def no_replies() -> Markup:
    return empty_state(
        "No replies yet",
        "Point your app's OpenTelemetry exporter at the receiver, or score a log, or try the sample app."
        ' A log can be a CSV file with two columns, "question" and "answer".'
        ' Add "contexts" to have answers checked against their sources.',
        "reportcard serve",
        "reportcard score replies.csv",
        "reportcard demo",
    )


def none_in_period(filters: Filters) -> Markup:
    period = period_words(filters.values["since"])
    return empty_state(f"{period}: no replies", "Choose a longer period, or remove a filter.")
