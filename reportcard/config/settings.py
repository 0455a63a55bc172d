"""The sections of reportcard.toml, with their defaults."""

import re
from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from reportcard.config.judge import JudgeSettings
from reportcard.config.section import Positive, Section, SettingsPath, Share

DollarsPerMillion = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class FailRates(Section):
    quality: Share | None = None
    safety: Share | None = None
    operational: Share | None = None


class Budgets(Section):
    latency_s: Positive = 10.0
    cost_usd: Positive = 0.05
    p95_latency_s: Positive | None = None
    error_rate: Share = 0.01
    fail_rate: FailRates = FailRates()

    @property
    def p95_s(self) -> float:
        return self.p95_latency_s or self.latency_s

    def is_default(self, budget: str) -> bool:
        return budget not in self.model_fields_set


class Price(Section):
    """Cached tokens cost as much as input, and reasoning as much as output, unless priced here."""

    input: DollarsPerMillion
    output: DollarsPerMillion
    cached_input: DollarsPerMillion | None = None
    cache_write: DollarsPerMillion | None = None
    reasoning: DollarsPerMillion | None = None


class Rules(Section):
    """What `instruction_following` asks of every answer."""

    max_words: PositiveInt | None = None
    min_words: PositiveInt | None = None
    max_characters: PositiveInt | None = None
    require_json: bool = False
    pattern: re.Pattern[str] | None = None
    must_include: tuple[str, ...] = ()
    must_not_include: tuple[str, ...] = ()
    require_citation: bool = False
    max_reading_grade: Positive | None = None


class Facts(Section):
    table: SettingsPath | None = None


class Pii(Section):
    allow: tuple[str, ...] = ()
    """The business's public contacts."""


class Thresholds(Section):
    """A score under `fail_below` fails, one from `pass_from` up passes, and between them is unverified."""

    fail_below: Share
    pass_from: Share

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.fail_below > self.pass_from:
            raise ValueError("fail_below cannot be above pass_from")
        return self


class Checks(Section):
    disable: tuple[str, ...] = ()
    custom: tuple[SettingsPath, ...] = ()
    """Python files that define checks with `@check`."""


class Models(Section):
    folder: SettingsPath | None = None
    """Where to find local models, as FOLDER/OWNER/NAME, instead of downloading them."""


class Settings(Section):
    budgets: Budgets = Budgets()
    prices: dict[str, Price] = Field(default_factory=dict)
    rules: Rules = Rules()
    facts: Facts = Facts()
    pii: Pii = Pii()
    checks: Checks = Checks()
    thresholds: dict[str, Thresholds] = Field(default_factory=dict)
    models: Models = Models()
    judge: JudgeSettings = JudgeSettings()
