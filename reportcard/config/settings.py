"""The sections of reportcard.toml, with their defaults."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, PositiveInt, model_validator

from reportcard.config.alerts import Alert
from reportcard.config.section import Positive, Section, SettingsPath, Share
from reportcard.errors import InputError

DollarsPerMillion = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class JudgeSettings(Section):
    model: str | None = None
    """Any model that LiteLLM can call. Without one, no reply leaves the machine."""
    api_base: Annotated[str, Field(pattern=r"^https?://")] | None = None
    api_key_env: str | None = None
    """The environment variable that holds the key, when it is not the provider's usual one."""

    criteria: SettingsPath | None = None
    decide: tuple[str, ...] | None = None
    """The checks that the judge decides, by default all. Of the others it is asked what is unverified."""
    confirm: tuple[str, ...] = ()
    """Checks outside `decide` whose local failures the judge reviews."""

    mask: bool = True
    sample: Annotated[float, Field(gt=0, le=1)] = 1.0
    compare_sample: Share = 0.1
    """The share of judged replies that the local models also grade."""
    seed: int = 0

    daily_cap_usd: Positive = 5.0
    daily_cap_tokens: PositiveInt = 2_000_000
    """The cap for a model whose price is unknown."""
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    requests_per_minute: Positive = 300
    timeout_s: Positive = 120
    max_output_tokens: PositiveInt = 4096
    max_characters: PositiveInt = 200_000
    """A reply that is longer than this, with its sources and history, is not sent."""

    def decides(self, check: str) -> bool:
        return self.decide is None or check in self.decide

    def require_model(self) -> None:
        if not self.model:
            raise InputError('No judge is set. Add model = "…" under [judge] in reportcard.toml.')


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
    cache_write_1h: DollarsPerMillion | None = None
    reasoning: DollarsPerMillion | None = None
    web_search: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    """Dollars for each search that the provider runs."""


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


class Tags(Section):
    attributes: tuple[str, ...] = ()
    """Span attributes, or columns of a reply log, that become tags besides the app's metadata."""


class Thresholds(Section):
    """A score under `fail_below` fails, one from `pass_from` up passes, and between them is unverified."""

    fail_below: Share
    pass_from: Share

    @model_validator(mode="before")
    @classmethod
    def _one_number_is_both(cls, given: object) -> object:
        is_number = isinstance(given, int | float) and not isinstance(given, bool)
        return {"fail_below": given, "pass_from": given} if is_number else given

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.fail_below > self.pass_from:
            raise ValueError("fail_below cannot be above pass_from")
        return self


class Checks(Section):
    disable: tuple[str, ...] = ()
    custom: tuple[SettingsPath, ...] = ()
    """Python files that define checks with `@check`."""
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """For each such check, the values of its function's further arguments."""


class Models(Section):
    folder: SettingsPath | None = None
    """Where to find local models, as FOLDER/OWNER/NAME, instead of downloading them."""


class ExportSettings(Section):
    otlp: Annotated[str, Field(pattern=r"^https?://[^/\s]")] | None = None
    """Where `serve` sends each final verdict."""


class ServiceSettings(Section):
    """Where one service differs from the rest."""

    budgets: Budgets = Budgets()
    rules: Rules = Rules()
    facts: Facts = Facts()


class Settings(Section):
    budgets: Budgets = Budgets()
    prices: dict[str, Price] = Field(default_factory=dict)
    rules: Rules = Rules()
    facts: Facts = Facts()
    pii: Pii = Pii()
    tags: Tags = Tags()
    checks: Checks = Checks()
    thresholds: dict[str, Thresholds] = Field(default_factory=dict)
    models: Models = Models()
    judge: JudgeSettings = JudgeSettings()
    alerts: tuple[Alert, ...] = ()
    export: ExportSettings = ExportSettings()
    services: dict[str, ServiceSettings] = Field(default_factory=dict)

    def for_service(self, service: str | None) -> Self:
        """The settings that hold for this service's replies."""
        return self.overridden_by(self.services[service]) if service in self.services else self
