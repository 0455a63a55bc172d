"""What one span says, in the same terms whichever library wrote it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

from reportcard.model import LogRecord, Span
from reportcard.replies.messages import ToolUse, Turn, last_user_text

Kind = Literal["call", "tool", "retrieval", "rerank", "other"]


class Tokens(NamedTuple):
    input: int | None = None
    output: int | None = None
    cached: int | None = None
    cache_write: int | None = None
    reasoning: int | None = None


@dataclass(slots=True, eq=False)
class Step:
    span: Span
    kind: Kind | None = None
    """`call` is a chat call to a model. None when the span does not say what it is."""
    error: str | None = None
    content_hint: str | None = None
    """What to change in the library that wrote this span, should texts be missing."""

    lost_attributes: bool = False

    input: Any = None
    """What an app's own step was given, in any shape; likewise `output`."""
    output: Any = None
    documents: list[Any] | None = None
    tool: ToolUse | None = None

    instructions: str | None = None
    """A system prompt that was sent apart from the messages."""
    prompt: list[Turn] = field(default_factory=list)
    completion: Turn | None = None
    tools: list[Any] | None = None
    requested_model: str | None = None
    model: str | None = None
    response_id: str | None = None
    tokens: Tokens | None = None
    twin_steps: Sequence["Step"] = ()
    """The steps of another trace that only recorded this call again."""

    @property
    def start_ns(self) -> int:
        return self.span.start_ns

    @property
    def end_ns(self) -> int:
        return max(self.span.start_ns, self.span.end_ns)

    @property
    def question(self) -> str | None:
        return last_user_text(self.prompt)

    @property
    def answer(self) -> str | None:
        return self.completion.text if self.completion else None

    @property
    def system(self) -> str | None:
        texts = [turn.text for turn in self.prompt if turn.role == "system" and turn.text]
        if self.instructions and not any(text in self.instructions for text in texts):
            texts.insert(0, self.instructions)
        return "\n\n".join(texts) or None

    def fill_from(self, other: "Step") -> None:
        """Take from another record of the same thing whatever this one lacks."""
        if self.question is None and other.question is not None:
            self.instructions, self.prompt = self.system, other.prompt
        if not self.answer and other.answer:
            self.completion = other.completion
        if self.tokens and other.tokens:
            pairs = zip(self.tokens, other.tokens, strict=True)
            self.tokens = Tokens(*(theirs if ours is None else ours for ours, theirs in pairs))
        # The other is the outer record: an instrumentor's, which says more than a provider SDK's own.
        self.content_hint = other.content_hint or self.content_hint
        if self.error and other.error:
            self.error = max(self.error, other.error, key=len)
        for name in _FIELDS:
            if not getattr(self, name) and (value := getattr(other, name)) is not None:
                setattr(self, name, value)


_FIELDS = [described.name for described in fields(Step)]


@dataclass(frozen=True)
class Dialect:
    """One family of attribute names. Each module in `dialects` defines one, as DIALECT."""

    read: Callable[[Span, Sequence[LogRecord]], Step | None]
    """Given a span and its events and log records; returns None for a span that is not in this dialect."""
    session_keys: tuple[str, ...] = ()
    user_keys: tuple[str, ...] = ()
    version_keys: tuple[str, ...] = ()
