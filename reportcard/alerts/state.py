"""What alerts remember between checks, so that a restart repeats nothing.

It is a file and not a table, so that messages still go out while the database is busy.
"""

from datetime import datetime, timedelta
from typing import Any, Self
from uuid import uuid4

from pydantic import BaseModel, Field, ValidationError

from reportcard.backends.retry import LONGEST_WAIT_S
from reportcard.errors import InputError
from reportcard.files import write_whole
from reportcard.store.database import Store

_FILE = "alerts.json"


class Incident(BaseModel):
    id: str = Field(default_factory=lambda: uuid4().hex[:12])
    subjects: list[str]
    """What is wrong, such as "quality" or "pii". While it is open, no other incident is about these."""
    headline: str
    since: datetime
    """The start of the replies that showed it."""
    filters: dict[str, str] = {}
    """Those of the dashboard that lead to the replies."""
    opened: datetime
    seen: datetime
    """The time of the latest reply when it was opened, and when it was last seen."""
    seen_at: datetime
    """The same moment by the clock."""
    window: timedelta = timedelta(hours=1)
    names: list[str] = []
    """The figures that rose."""
    failures: int = 0
    last_failure: datetime | None = None


class ConditionState(BaseModel):
    """Of one condition in one deployment."""

    incidents: list[Incident] = []
    recovered: dict[str, datetime] = {}
    """For each subject, the replies before this time belong to an incident that has ended."""
    known_failures: dict[str, int] = {}
    """By check and hour."""
    behind_since: datetime | None = None


class Outbox(BaseModel):
    messages: list[dict[str, Any]] = []
    tries: int = 0
    next_try: datetime | None = None

    def put_off(self, now: datetime, pause_s: float) -> None:
        self.next_try = now + timedelta(seconds=min(pause_s, LONGEST_WAIT_S))


class AlertState(BaseModel):
    memories: dict[str, ConditionState] = {}
    outboxes: dict[str, Outbox] = {}

    @classmethod
    def load(cls, store: Store) -> Self:
        path = store.folder / _FILE
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError as error:
            raise InputError(f"{path} is damaged. Delete it; open incidents are then sent again.") from error

    def save(self, store: Store) -> None:
        path, content = store.folder / _FILE, self.model_dump_json().encode()
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content, private=True)
