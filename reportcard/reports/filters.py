"""What people type to choose replies, turned into parts of a `Selection`."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta

from reportcard.checks.registry import require_known
from reportcard.config import Settings
from reportcard.errors import InputError
from reportcard.model import FAMILIES, Family, Status, family_status
from reportcard.reports.cards import EnabledChecks
from reportcard.reports.comparison import Change, RateChange
from reportcard.store.dimensions import DIMENSIONS, PERIODS, TAG
from reportcard.store.selection import Selection, StatusTest, Where

NO_VALUE = "(none)"
"""As the value of a filter: the replies that have none."""

_AGE = re.compile(r"(\d{1,4}) ?([mhdw])")
_AGE_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

MEASURE_FILTERS = {
    "latency": {"order": "slowest"},
    "cost": {"order": "dearest"},
    "errors": {"errored": "yes"},
}
"""For each measure, the dashboard's filters that show the replies behind a rise in it."""


def filter_for(change: Change) -> dict[str, str]:
    """The dashboard's filters that show the replies behind this change."""
    return {change.kind: change.name} if isinstance(change, RateChange) else MEASURE_FILTERS[change.area]


def parse_selection(
    since: str | None,
    until: str | None,
    where: Iterable[str] | None = None,
    run: str | None = None,
    **named: str | None,
) -> Selection:
    """Production replies, or those of `run`, by the options that the commands and the read API share."""
    start, end = parse_period(since, until)
    return Selection(
        None if run else "production", run, since=start, until=end, where=parse_where(where, **named)
    )


def parse_where(conditions: Iterable[str] | None, **named: str | None) -> Where:
    """From `KEY=VALUE` texts, and from options that are named after their key."""
    pairs = [(key, value) for key, value in named.items() if value]
    for condition in conditions or ():
        key, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f'"{condition}" is not a filter. Write KEY=VALUE, such as service=checkout.')
        pairs.append((key.strip(), value.strip()))
    return where_of(pairs)


def where_of(pairs: Iterable[tuple[str, str]]) -> Where:
    """Every key must hold. A key that is given several times holds for any of its values."""
    values: dict[str, list[str | None]] = {}
    for key, value in pairs:
        require_key(key)
        values.setdefault(key, []).append(None if value in ("", NO_VALUE) else value)
    return tuple((key, tuple(accepted)) for key, accepted in values.items())


def is_key(name: str) -> bool:
    return name in DIMENSIONS or (name.startswith(TAG) and name != TAG and name.isprintable())


def require_key(key: str, *, grouping: bool = False) -> None:
    periods = PERIODS if grouping else ()
    if not is_key(key) and key not in periods:
        known = ", ".join([*DIMENSIONS, f"{TAG}NAME", *periods])
        raise InputError(
            f'Replies cannot be {"grouped" if grouping else "filtered"} by "{key}". Use: {known}.'
        )


def parse_period(since: str | None, until: str | None) -> tuple[datetime | None, datetime | None]:
    start, end = (parse_moment(text) if text else None for text in (since, until))
    if start and end and start >= end:
        raise InputError(f'The period from "{since}" until "{until}" ends before it starts.')
    return start, end


def parse_moment(text: str) -> datetime:
    """An age such as 24h or 7d, "today", "yesterday", or an ISO date or time (UTC unless it has a zone)."""
    now, words = datetime.now(UTC), text.strip().lower()
    if age := _AGE.fullmatch(words):
        return now - timedelta(**{_AGE_UNITS[age[2]]: int(age[1])})
    if words in ("today", "yesterday"):
        return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=words == "yesterday")
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(
            f'"{text}" is not a time. Write an age (90m, 24h, 7d, 2w), today, yesterday,'
            " or a date such as 2026-03-01 or 2026-03-01T09:30."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def verdict_filter(
    settings: Settings, family: Family | None = None, check: str | None = None, status: Status | None = None
) -> StatusTest | None:
    """Accepts replies whose check, else family, else any family has the status (`fail` if none is given)."""
    if not (family or check or status):
        return None
    enabled = EnabledChecks.of(settings)
    family_of, wanted = enabled.family_of, status or "fail"
    if check:
        require_known([check], family_of, "The filter")
        if family not in (None, family_of[check]):
            raise InputError(
                f"The check {check} belongs to {family_of[check]}, not to {family}. Remove one filter."
            )
        return lambda statuses: statuses.get(check, "unverified") == wanted
    members = [enabled.of_family(one) for one in ([family] if family else FAMILIES)]

    def accepts(statuses: Mapping[str, Status]) -> bool:
        by_family = [[statuses.get(name, "unverified") for name in names] for names in members]
        if wanted == "error":
            return any("error" in found for found in by_family)
        verdicts = [family_status(found) for found in by_family]
        # A reply that passes one family and fails another is not what anyone means by "pass".
        return family_status(verdicts) == "pass" if wanted == "pass" else wanted in verdicts

    return accepts
