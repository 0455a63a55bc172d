"""How a change in a fail rate is put to the reader."""

from markupsafe import Markup

from reportcard.model import Status
from reportcard.reports.changes import Change

from .kit import badge

_STATUS_OF_TREND: dict[str, Status] = {"worse": "fail", "better": "pass", "within noise": "not_applicable"}


def is_comparable(change: Change) -> bool:
    return change.trend in _STATUS_OF_TREND


def trend_badge(change: Change) -> Markup:
    return badge(_STATUS_OF_TREND.get(change.trend, "unverified"), change.trend)
