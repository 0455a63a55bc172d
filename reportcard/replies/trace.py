"""The steps of one trace, as a tree that may lack any of its spans."""

from collections.abc import Iterable, Mapping, Sequence

from reportcard.model import LogRecord, Span
from reportcard.replies.reading import read_step
from reportcard.replies.step import Step


class Trace:
    def __init__(self, spans: Iterable[Span], logs_by_span: Mapping[str, Sequence[LogRecord]]) -> None:
        ordered = sorted(spans, key=lambda span: (span.start_ns, -span.end_ns, span.span_id))
        self.id = ordered[0].trace_id
        self._by_id = {span.span_id: read_step(span, logs_by_span.get(span.span_id, ())) for span in ordered}
        self.steps = list(self._by_id.values())
        """In order of their start."""

    def parent(self, step: Step) -> Step | None:
        return self._by_id.get(step.span.parent_id)

    def ancestors(self, step: Step) -> list[Step]:
        """From the parent outwards."""
        found = {step: None}
        while (parent := self._by_id.get(step.span.parent_id)) and parent not in found:
            found[step := parent] = None
        return list(found)[1:]
