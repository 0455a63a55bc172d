"""The nouns that every other package shares."""

from reportcard.model.card import (
    FAMILIES,
    STATUSES,
    Card,
    Evidence,
    Family,
    Finding,
    Status,
    family_status,
    with_judge,
)
from reportcard.model.reply import (
    Context,
    Message,
    Origin,
    Reply,
    Source,
    Tool,
    ToolCall,
    Usage,
    new_trace_id,
    origin_of,
)
from reportcard.model.span import LogRecord, Span, SpanEvent

__all__ = [
    "FAMILIES",
    "STATUSES",
    "Card",
    "Context",
    "Evidence",
    "Family",
    "Finding",
    "LogRecord",
    "Message",
    "Origin",
    "Reply",
    "Source",
    "Span",
    "SpanEvent",
    "Status",
    "Tool",
    "ToolCall",
    "Usage",
    "family_status",
    "new_trace_id",
    "origin_of",
    "with_judge",
]
