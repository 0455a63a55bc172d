"""The query parameters of the read API."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace
from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import QueryParams

from reportcard.config import Settings
from reportcard.config.loading import describe_faults
from reportcard.errors import InputError
from reportcard.model import Family, Origin, Status
from reportcard.reports.filters import is_key, parse_selection, verdict_filter
from reportcard.reports.groups import MOST_GROUPS
from reportcard.reports.signals import known_signal
from reportcard.store.dimensions import DIMENSIONS, TAG
from reportcard.store.selection import Position, Selection


class Query(BaseModel):
    where: list[str] = Field([], description="KEY=VALUE. It is the same as a parameter KEY with that value.")
    since: str | None = Field(None, description="An age such as 24h or 7d, or an ISO date or time (UTC).")
    until: str | None = Field(None, description="Only replies before this time.")
    run: str | None = Field(None, description="Only this load test's or suite run's replies.")

    @classmethod
    def of(cls, parameters: QueryParams) -> Self:
        """A parameter that was ignored would pass for a filter that every reply meets."""
        where, others = [], {}
        for name, value in parameters.multi_items():
            if name == "where" or is_key(name):
                where.append(value if name == "where" else f"{name}={value}")
            elif name not in cls.model_fields:
                known = ", ".join([*DIMENSIONS, f"{TAG}NAME", *cls.model_fields])
                raise InputError(f'There is no parameter "{name}". Use: {known}.')
            elif name in others:
                raise InputError(f'The parameter "{name}" can be given only once.')
            else:
                others[name] = value
        try:
            return cls.model_validate({**others, "where": where})
        except ValidationError as error:
            raise InputError("; ".join(describe_faults(error))) from error

    def selection(self, settings: Settings) -> Selection:
        return parse_selection(self.since, self.until, self.where, self.run)


class SummaryQuery(Query):
    by: str | None = Field(None, description="Adds `groups`: one for each value of a KEY, or day or hour.")
    limit: int = Field(MOST_GROUPS, ge=1, le=MOST_GROUPS, description="The first N groups of a ranking.")


class CardsQuery(Query):
    family: Family | None = Field(None, description="Filter by this family's verdict.")
    check: str | None = Field(None, description="Filter by this check's status.")
    status: Status | None = Field(None, description="With family or check, the default is fail.")
    search: str | None = Field(None, max_length=1000, description="Words in the question, answer or id.")
    signal: str | None = Field(None, description="Only replies that raised this signal.")
    gaps: bool = Field(False, description="Only questions that retrieval found nothing about.")
    origin: Origin | None = Field(None, description="Only this traffic. By default, all of it.")
    limit: int = Field(100, ge=1, le=1000, description="The cards on a page.")
    cursor: str | None = Field(None, description="Where the page starts. Follow `next`, which sets it.")

    def selection(self, settings: Settings) -> Selection:
        return replace(
            super().selection(settings),
            origin=self.origin,
            search=self.search,
            signal=known_signal(self.signal),
            gaps_only=self.gaps,
            verdict=verdict_filter(settings, self.family, self.check, self.status),
        )

    @property
    def position(self) -> Position | None:
        if not self.cursor:
            return None
        try:
            moment, key = urlsafe_b64decode(self.cursor + "==").decode().split(" ", 1)
            return Position(datetime.fromisoformat(moment), key)
        except ValueError:
            raise InputError('The cursor is damaged. Use the address in "next" as it is.') from None


def cursor_of(position: Position) -> str:
    return (
        urlsafe_b64encode(f"{position.happened_at.isoformat()} {position.key}".encode()).decode().strip("=")
    )
