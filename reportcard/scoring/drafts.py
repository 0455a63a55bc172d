"""The replies that some records give on their own. No database is needed, so this can run ahead of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from traceback import extract_tb
from typing import Self, TypeVar

import orjson

from reportcard.model import LogRecord, Reply, Span
from reportcard.replies import build_replies, twin_interval
from reportcard.store.twins import PossibleTwin

MAX_SPANS_IN_A_TRACE = 20_000

_Traced = TypeVar("_Traced", Span, LogRecord)


@dataclass
class Draft:
    spans: list[Span]
    logs: list[LogRecord]
    twins: list[PossibleTwin]
    replies: list[Reply] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    """Why a trace could not be read, by its id."""

    @classmethod
    def of(cls, spans: Iterable[Span] = (), logs: Iterable[LogRecord] = ()) -> Self:
        """Repeats are dropped. Log records have no id, so theirs are known by their content."""
        spans = list({(span.trace_id, span.span_id): span for span in spans}.values())
        logs = list({orjson.dumps(log): log for log in logs}.values())
        draft, spans_of = cls(spans, logs, twins_among(spans)), _by_trace(spans)
        readable = [trace_id for trace_id, found in spans_of.items() if len(found) <= MAX_SPANS_IN_A_TRACE]
        draft._build(readable, spans_of, _by_trace(logs))
        return draft

    def _build(
        self, trace_ids: list[str], spans_of: Mapping[str, list[Span]], logs_of: Mapping[str, list[LogRecord]]
    ) -> None:
        """One trace that breaks a reader must not hold up the rest, so it is hunted down by halving."""
        try:
            self.replies += build_replies(
                [span for trace_id in trace_ids for span in spans_of[trace_id]],
                [log for trace_id in trace_ids for log in logs_of.get(trace_id, ())],
            )
        except Exception as error:
            if middle := len(trace_ids) // 2:
                self._build(trace_ids[:middle], spans_of, logs_of)
                self._build(trace_ids[middle:], spans_of, logs_of)
            else:
                self.faults[trace_ids[0]] = name_fault(error)


def twins_among(spans: Iterable[Span]) -> list[PossibleTwin]:
    twins = []
    for trace_id, found in _by_trace(spans).items():
        try:
            interval = twin_interval(found)
        except Exception:
            continue  # Building its replies meets the same fault, and reports it.
        if interval:
            twins.append(PossibleTwin(trace_id, " ".join(sorted({span.scope for span in found})), *interval))
    return twins


def name_fault(error: Exception) -> str:
    """Enough to report it by. Its message is left out, since that can quote a customer."""
    place = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"


def _by_trace(records: Iterable[_Traced]) -> dict[str, list[_Traced]]:
    by_trace = defaultdict(list)
    for record in records:
        by_trace[record.trace_id].append(record)
    return by_trace
