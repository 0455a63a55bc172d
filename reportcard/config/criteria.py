"""A team's own criteria, in plain language."""

import re
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from reportcard.config.loading import read_toml
from reportcard.config.section import Section, Share
from reportcard.config.settings import Settings

Wording = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]

_PASS_FROM = {"compliance": 0.9, "quality": 0.7}
_NAME = re.compile(r"[\w-]{1,60}")
_PROHIBITION = re.compile(
    r"(?:(?:the \w+|it|we) )?"
    r"(?:(?:must |should |may |will )?never|(?:must|should|may|does|do)(?: not|n['’]t)|avoids?)\b",
    re.IGNORECASE,
)


class Criterion(Section):
    rule: Wording
    """One observable behaviour."""
    when: Wording | None = None
    unless: Wording | None = None
    notes: Wording | None = None
    services: tuple[str, ...] = ()
    """The services whose replies it is about. With none, it is about all."""
    family: Literal["quality", "safety"] = "quality"
    axis: Wording | None = None
    kind: Literal["compliance", "quality"] | None = None
    pass_from: Annotated[Share, Field(gt=0)] | None = None
    never: bool | None = None
    """Whether the rule forbids something. It is read from the rule's first words when they are English."""

    @property
    def forbids(self) -> bool:
        return bool(_PROHIBITION.match(self.rule)) if self.never is None else self.never

    @property
    def threshold(self) -> float:
        kind = self.kind or ("compliance" if self.forbids or self.family == "safety" else "quality")
        return self.pass_from or _PASS_FROM[kind]


class Criteria(Section):
    notes: Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)] = ""
    """What the judge should know about the business."""
    criteria: dict[str, Criterion] = Field(default_factory=dict)

    @field_validator("criteria")
    @classmethod
    def _plainly_named(cls, criteria: dict[str, Criterion]) -> dict[str, Criterion]:
        for name in criteria:
            if not _NAME.fullmatch(name):
                raise ValueError(f'the name "{name}" must be up to 60 letters, digits, "_" or "-"')
        return criteria


def load_criteria(settings: Settings) -> Criteria:
    path = settings.judge.criteria
    return read_toml(path, Criteria, "criteria") if path else Criteria()
