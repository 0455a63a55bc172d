"""What came of one request."""

from dataclasses import dataclass
from typing import Literal

ErrorKind = Literal[
    "429", "5xx", "4xx", "timeout", "connection", "broken_stream", "incomplete", "empty_answer", "unreadable"
]

ERROR_KINDS: dict[ErrorKind, str] = {
    "429": "429",
    "5xx": "5xx",
    "4xx": "Other status",
    "timeout": "Timeout",
    "connection": "Connection",
    "broken_stream": "Broken stream",
    "incomplete": "Incomplete",
    "empty_answer": "Empty answer",
    "unreadable": "Unreadable",
}
"""Each kind, with its heading in a table."""


@dataclass(slots=True)
class TargetResponse:
    """But for `error_kind`, the fields are those of a `Reply`."""

    answer: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    cached_input_tokens: int | None = None
    output_tokens: int | None = None
    error: str | None = None
    error_kind: ErrorKind | None = None
