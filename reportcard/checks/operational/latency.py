"""How long the user waited."""

import polars as pl

from reportcard.checks.base import Check, as_findings
from reportcard.config import Settings
from reportcard.model import Finding


def _budget(settings: Settings) -> str:
    default = "default " if settings.budgets.is_default("latency_s") else ""
    return f"the {default}budget of {settings.budgets.latency_s:g} s"


def within_budget(replies: pl.DataFrame, settings: Settings) -> list[Finding]:
    waited = pl.col("latency_s")
    late = waited > settings.budgets.latency_s
    return as_findings(
        replies.select(
            status=pl.when(late)
            .then(pl.lit("fail"))
            .when(~late)
            .then(pl.lit("pass"))
            .otherwise(pl.lit("unverified")),
            reason=pl.format(
                "The reply took {} s, {} {}.",
                waited.round(3),
                pl.when(late).then(pl.lit("over")).otherwise(pl.lit("within")),
                pl.lit(_budget(settings)),
            ).fill_null("No latency was recorded; log it as latency_s."),
            value=waited,
            unit=pl.lit("seconds"),
        )
    )


CHECK = Check(
    name="latency",
    family="operational",
    about="Did the reply come within the latency budget?",
    reads=("latency_s",),
    rules=within_budget,
    parameters=_budget,
)
