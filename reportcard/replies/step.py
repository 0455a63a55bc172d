"""What one span says, in the same terms whichever library wrote it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from reportcard.messages import ChatRequest, ChatResponse, TokenCounts, ToolUse, Turn, last_user_text
from reportcard.model import LogRecord, Span

StepKind = Literal["call", "tool", "retrieval", "rerank", "guardrail", "embedding", "other"]


@dataclass(slots=True, eq=False)
class Step:
    span: Span
    kind: StepKind | None = None
    """`call` is a chat call to a model. None for a span that no LLM framework wrote."""
    error: str | None = None
    content_hint: str | None = None
    """What to change in the library that wrote this span, should texts be missing."""
    lost_attributes: bool = False

    input: Any = None
    """What an app's own step was given, in any shape; likewise `output`."""
    output: Any = None
    is_request: bool = False
    """Whether an export says that the span is a whole request of a user."""
    documents: list[Any] | None = None
    tool: ToolUse | None = None
    triggered: bool = False
    """Whether a guardrail objected to what it checked."""

    instructions: str | None = None
    """A system prompt that was sent apart from the messages."""
    prompt: list[Turn] = field(default_factory=list)
    completion: Turn | None = None
    finish_reason: str | None = None
    tools: list[Any] | None = None
    provider: str | None = None
    address: str | None = None
    """The host or URL that was called. One provider's client can call many others."""
    requested_model: str | None = None
    requested_tier: str | None = None
    model: str | None = None
    response_id: str | None = None
    tokens: TokenCounts | None = None
    duplicate_steps: Sequence["Step"] = ()
    """The steps of another trace that only recorded this call again."""

    @classmethod
    def of_request(cls, span: Span, request: ChatRequest) -> "Step":
        return cls(
            span,
            instructions=request.instructions,
            prompt=request.prompt,
            tools=request.tools,
            requested_model=request.model,
            requested_tier=request.service_tier,
        )

    @classmethod
    def of_response(cls, span: Span, response: ChatResponse) -> "Step":
        return cls(
            span,
            completion=response.completion,
            finish_reason=response.finish_reason,
            model=response.model,
            response_id=response.id,
            tokens=response.tokens,
        )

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

    @property
    def serves_a_web_request(self) -> bool:
        """A client's span may name a route too, but only a client names the whole address."""
        attributes = self.span.attributes
        return "url.full" not in attributes and (
            "http.route" in attributes or (not self.span.parent_id and "http.request.method" in attributes)
        )

    def fill_from(self, other: "Step") -> None:
        """Take from another record of the same thing whatever this one lacks."""
        if self.question is None and other.question is not None:
            self.instructions, self.prompt = self.system, other.prompt
        if _fullness(other.completion) > _fullness(self.completion):
            self.completion = other.completion
        if self.tokens and other.tokens:
            pairs = zip(self.tokens, other.tokens, strict=True)
            self.tokens = TokenCounts._make(theirs if ours is None else ours for ours, theirs in pairs)
        # The other is the outer record: an instrumentor's, which says more than a provider SDK's own.
        self.content_hint = other.content_hint or self.content_hint
        if self.error and other.error:
            self.error = max(self.error, other.error, key=len)
        for name in _FIELDS:
            if not getattr(self, name) and (value := getattr(other, name)) is not None:
                setattr(self, name, value)


_FIELDS = [described.name for described in fields(Step)]


def _fullness(completion: Turn | None) -> tuple[bool, int]:
    """Many records leave out the tools that the provider ran, or their results."""
    if completion is None:
        return False, 0
    return bool(completion.text), sum(
        1 + bool(use.result) for use in completion.tool_calls if use.by_provider
    )


def address_in(attributes: Mapping[str, Any]) -> str | None:
    host = attributes.get("server.address")
    return f"{host}:{attributes.get('server.port')}" if host else None


@dataclass(frozen=True)
class Dialect:
    """One family of attribute names. Each module in `dialects` defines one, as DIALECT."""

    read: Callable[[Span, Sequence[LogRecord]], Step | None]
    """Given a span and its events and log records; returns None for a span that is not in this dialect."""
    dimensions: Mapping[str, str] = field(default_factory=dict)
    """Attributes that name a field of the reply, such as `session_id`, with that field."""
    metadata: tuple[str, ...] = ()
    """Attributes that hold the app's metadata: as a JSON object, or spread over `NAME.key`."""
