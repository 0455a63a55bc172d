"""The `[judge]` section."""

from typing import Annotated

from pydantic import Field, PositiveInt

from reportcard.config.section import Positive, Section, SettingsPath
from reportcard.errors import InputError


class JudgeSettings(Section):
    model: str | None = None
    """Any model that LiteLLM can call. Without one, no reply leaves the machine."""
    api_base: Annotated[str, Field(pattern=r"^https?://")] | None = None
    api_key_env: str | None = None
    """The environment variable that holds the key, when it is not the provider's usual one."""

    criteria: SettingsPath | None = None
    confirm: tuple[str, ...] = ()
    """Checks whose local failures the judge reviews."""
    decide: tuple[str, ...] = ()
    """Checks that the judge decides outright, whatever was found locally."""

    mask: bool = True
    sample: Annotated[float, Field(gt=0, le=1)] = 1.0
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

    def require_model(self) -> None:
        if not self.model:
            raise InputError('No judge is set. Add model = "…" under [judge] in reportcard.toml.')
