"""Which replies a page is about, read from its address."""

from dataclasses import dataclass, field
from typing import Any, Self, get_args

import streamlit as st

from reportcard.config import Settings
from reportcard.errors import InputError, did_you_mean
from reportcard.model import FAMILIES, STATUSES, Origin
from reportcard.reports.filters import parse_period, verdict_filter
from reportcard.signals import SIGNALS
from reportcard.store.selection import Order, Selection

from .kit import url

PERIODS = {"24h": "24 hours", "7d": "7 days", "14d": "14 days", "30d": "30 days"}
ORDERS: tuple[Order, ...] = get_args(Order)
_VOCABULARIES = {
    "family": FAMILIES,
    "status": STATUSES,
    "order": ORDERS,
    "origin": get_args(Origin),
    "signal": tuple(SIGNALS),
}


@dataclass(frozen=True)
class Filters:
    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def in_address(cls, **defaults: str) -> Self:
        values = defaults | {name: value for name, value in st.query_params.items() if value}
        for name, known in _VOCABULARIES.items():
            if name in values and values[name] not in known:
                raise InputError(f'There is no {name} "{values[name]}". {did_you_mean(values[name], known)}')
        return cls(values)

    def selection(self, settings: Settings) -> Selection:
        value = self.values.get
        since, until = parse_period(None if value("since") == "all" else value("since"), value("until"))
        return Selection(
            origin=value("origin", None if value("run") else "production"),
            run=value("run"),
            since=since,
            until=until,
            model=value("model"),
            version=value("version"),
            session_id=value("session"),
            search=value("search"),
            signal=value("signal"),
            cause=value("cause"),
            verdict=verdict_filter(settings, value("family"), value("check"), value("status")),
        )

    def replies_url(self, **changes: object) -> str:
        """The list of the replies that pass these filters, after the changes. None removes a filter."""
        query = self.values | {"page": None} | changes
        return url("replies", **query | ({"since": None} if query.get("since") == "all" else {}))


def period_words(since: str) -> str:
    if since == "all":
        return "All time"
    return f"Last {PERIODS[since]}" if since in PERIODS else f"From {since}"
