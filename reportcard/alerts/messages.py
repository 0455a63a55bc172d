"""The JSON that a webhook gets. It quotes no reply."""

import os
from html import escape
from typing import Any, Literal
from urllib.parse import urlencode

from reportcard.alerts import DASHBOARD_VARIABLE
from reportcard.alerts.condition import Condition, Notice
from reportcard.config.alerts import Alert, When
from reportcard.reports.filters import NO_VALUE, parse_where
from reportcard.reports.groups import GroupLabel, labels_of
from reportcard.store.dimensions import SAME_AS, TAG
from reportcard.store.selection import select_keys
from reportcard.terminal_escapes import without_controls
from reportcard.text.formatting import excerpt, listed

_USUAL_DASHBOARD = "http://localhost:8501"
_CAN_BE_PERSONAL = ("user", "session", "source", TAG)
_LONGEST_LINE = 400


def message_of(
    condition: Condition, when: When, notice: Notice, status: Literal["firing", "resolved"]
) -> dict[str, Any]:
    incident, deployment, where = notice.incident, condition.deployment, _masked_filters(condition)
    filters = {key: [label.key for label in labels] for key, labels in where.items()}
    filters |= {key: [value or NO_VALUE] for key, value in deployment._asdict().items()}
    query = {**filters, **incident.filters, "since": f"{incident.since:%Y-%m-%dT%H:%M:%S}"}
    link = f"{_dashboard()}/replies?{urlencode(query, doseq=True)}"
    narrowed = [
        f"{key} {' or '.join(label.text for label in labels)}"
        for key, labels in where.items()
        if key not in deployment._fields
    ]
    title = f"{', '.join([str(deployment), *narrowed])}: {incident.headline}."
    lines = [title if status == "firing" else f"Ended. {title}", *notice.sentences, *notice.explanation]
    return {
        "text": _for_slack(lines, link, "Open the replies"),
        "status": status,
        "when": when,
        "incident": incident.id,
        **deployment._asdict(),
        "since": incident.since.isoformat(),
        "time": condition.now.isoformat(),
        "figures": notice.figures,
        "explanation": list(notice.explanation),
        "link": link,
    }


def without_explanation(message: dict[str, Any]) -> dict[str, Any]:
    *lines, link = message["text"].split("\n")
    kept = lines[: len(lines) - len(message["explanation"])]
    return message | {"text": "\n".join([*kept, link]), "explanation": []}


def trial_message(alert: Alert) -> dict[str, Any]:
    line = f"This is a test. reportcard will send its alerts for {listed(alert.when)} here."
    return {
        "text": _for_slack([line], _dashboard(), "Open the dashboard"),
        "status": "test",
        "link": _dashboard(),
    }


def _dashboard() -> str:
    return (os.environ.get(DASHBOARD_VARIABLE) or _USUAL_DASHBOARD).rstrip("/")


def _for_slack(lines: list[str], link: str, label: str) -> str:
    """Escaped, since an app chooses its own name, and <!channel> in it would call everyone."""
    plain = (excerpt(without_controls(line), _LONGEST_LINE) for line in lines)
    return "\n".join([*(escape(line, quote=False) for line in plain), f"<{link}|{label}>"])


def _masked_filters(condition: Condition) -> dict[str, list[GroupLabel]]:
    return {
        key: [label for value in values if (label := _label(condition, key, value))]
        for key, values in parse_where(condition.alert.where)
    }


def _label(condition: Condition, key: str, value: str | None) -> GroupLabel | None:
    """None for a value that may be personal and that no reply has."""
    if value is None or value.startswith(SAME_AS) or not key.startswith(_CAN_BE_PERSONAL):
        return GroupLabel(value or NO_VALUE, value or NO_VALUE)
    with condition.store.transaction() as db:
        keys = select_keys(db, condition.selection.narrowed(key, value), "newest", 1)
    return labels_of(condition.store, condition.settings, key, {value: keys[0]})[value] if keys else None
