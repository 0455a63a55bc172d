"""The `[judge]` section."""

from reportcard.config.section import Section


class JudgeSettings(Section):
    model: str | None = None
    api_base: str | None = None
