"""What a check is made of: rules over a batch, then perhaps a local model for what they left open."""

import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from reportcard.backends.local import LocalModel
from reportcard.config import Settings, Thresholds
from reportcard.model import Family, Finding, Reply, Status

if hasattr(signal, "siginterrupt"):
    # Importing Polars makes the system resume a blocked call after Ctrl-C, so no wait could be ended.
    signal.siginterrupt(signal.SIGINT, True)

Rules = Callable[[pl.DataFrame, Settings], Sequence[Finding | None]]
"""Gives each row of a batch a finding, or None to leave it to the check's model step."""


@dataclass(frozen=True)
class ModelStep:
    """Measuring and deciding are apart, so that a changed threshold needs no model call."""

    models: tuple[LocalModel, ...]
    measure: Callable[[Sequence[Reply], Settings], Sequence[Finding]]
    """Those of its findings that have `by="model"` and a score go on to `decide`; the others are final."""
    decide: Callable[[Finding, Reply, Thresholds], Finding]
    """Sets status and reason from the scores. It must also accept a finding that it returned."""
    thresholds: Thresholds


@dataclass(frozen=True)
class Check:
    name: str
    family: Family
    about: str
    """The question that the check answers."""
    reads: tuple[str, ...]
    """The fields of `Reply` that can change the finding."""
    rules: Rules | None = None
    model: ModelStep | None = None
    nothing_to_check: Callable[[Reply, Settings], str | None] | None = None
    """Gives the reason when the check does not apply, whatever the answer is."""
    parameters: Callable[[Settings], object] | None = None
    """Picks the settings that can change the finding, thresholds aside."""
    needs_answer: bool = True
    """Whether a check that reads the answer is spared the replies that lack one."""
    needs_judge: bool = False
    version: int | str = 1
    """Raise it with each change of behaviour, so that stored replies are scored again."""


def as_batch(replies: Sequence[Reply]) -> pl.DataFrame:
    """A row for each reply: its measures as columns, and the whole of it under `reply`."""
    return pl.DataFrame(
        [
            pl.Series("reply", replies, dtype=pl.Object),
            pl.Series("latency_s", [reply.latency_s for reply in replies], dtype=pl.Float64),
            pl.Series("input_tokens", [reply.input_tokens for reply in replies], dtype=pl.Int64),
            pl.Series("output_tokens", [reply.output_tokens for reply in replies], dtype=pl.Int64),
            pl.Series("error", [reply.error for reply in replies], dtype=pl.String),
        ]
    )


def as_findings(frame: pl.DataFrame) -> list[Finding]:
    """Findings from a frame whose columns are fields of `Finding`."""
    return [Finding(**row) for row in frame.iter_rows(named=True)]


def each(rule: Callable[[Reply, Settings], Finding | None]) -> Rules:
    """Fit a rule about one reply to the batch contract."""
    return lambda batch, settings: [rule(reply, settings) for reply in batch["reply"].to_list()]


def status_of(score: float, thresholds: Thresholds) -> Status:
    if score < thresholds.fail_below:
        return "fail"
    return "pass" if score >= thresholds.pass_from else "unverified"


def quoted(text: str, limit: int = 90) -> str:
    """Text from a reply, as it stands in a reason: on one line, cut between words."""
    line = " ".join(text.replace("“", '"').replace("”", '"').split())
    return f"“{line}”" if len(line) <= limit else f"“{line[:limit].rpartition(' ')[0] or line[:limit]}…”"
