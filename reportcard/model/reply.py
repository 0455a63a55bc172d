"""One reply of an LLM application, with its origin and everything that the checks read."""

import json
import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from reportcard.model.mentions import Mentions

Origin = Literal["production", "load", "suite"]

MAX_TAGS = 20
MAX_TAG_NAME = 64
MAX_TAG_VALUE = 200

# The origin travels in the trace id, so that spans are told apart whenever and wherever they arrive.
# W3C Trace Context asks only that the last 7 of its 16 bytes be random.
_TRACE_ID_PREFIXES: dict[Origin, str] = {"load": "ca4d10ad7e57", "suite": "ca4d5017e7e5"}


def new_trace_id(origin: Origin) -> str:
    prefix = _TRACE_ID_PREFIXES.get(origin, "")
    return prefix + secrets.token_hex(16 - len(prefix) // 2)


def origin_of(trace_id: str) -> Origin:
    for origin, prefix in _TRACE_ID_PREFIXES.items():
        if trace_id.startswith(prefix):
            return origin
    return "production"


def _as_text(value: object) -> object:
    """Structured values are kept as JSON text, since evidence points into them by offset."""
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_several(value: object) -> object:
    return (value,) if isinstance(value, str) else () if value is None else value


def _as_tags(value: object) -> object:
    """Keeps the first short, plain values. A long one is left out, since half of it could escape masking."""
    if not isinstance(value, dict):
        return value
    tags = {}
    for name, item in value.items():
        text = json.dumps(item) if isinstance(item, int | float) else item
        if isinstance(text, str) and 0 < len(text) <= MAX_TAG_VALUE and 0 < len(str(name)) <= MAX_TAG_NAME:
            tags[str(name)] = text
            if len(tags) == MAX_TAGS:
                break
    return tags


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Count = Annotated[int, Field(ge=0, le=10**12)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_several)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Message(_Record):
    role: str
    content: str


class Context(_Record):
    """A text that retrieval gave to the model."""

    id: str
    title: str | None = None
    text: str
    url: str | None = None


class Tool(_Record):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


class ToolCall(_Record):
    name: str
    arguments: Any = None
    result: Annotated[str | None, BeforeValidator(_as_text)] = None
    error: Annotated[str | None, BeforeValidator(_as_text)] = None


class Usage(_Record):
    """The tokens of one model call. Input includes both cache counts, and output includes reasoning."""

    model: str | None = None
    provider: str | None = None
    service_tier: str | None = None
    """Such as `flex`, `priority` or `batch`."""
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cached_input_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    cache_write_1h_tokens: Count | None = None
    """The part of `cache_write_tokens` that is kept for an hour."""
    reasoning_tokens: Count | None = None
    web_searches: Count | None = None
    """Those that the provider ran, and bills for."""


class Source(NamedTuple):
    """A text that can support a claim."""

    id: str
    kind: Literal["context", "tool", "system", "customer"]
    text: str


class Reply(_Record):
    id: str = ""
    """The log's own id, verbatim."""
    key: str = ""
    """The store's id: two replies can share an `id`, but never a key."""
    origin: Origin = "production"
    run: str | None = None
    """The load test or suite run that asked for this reply."""
    trace_id: str | None = None
    span_id: str | None = None
    """The span of the model call that answered."""
    timestamp: Annotated[datetime, AfterValidator(_in_utc)] | None = None
    session_id: str | None = None
    user_id: str | None = None
    version: str | None = None
    service: str | None = None
    environment: str | None = None
    language: str | None = None
    """An ISO 639-1 code, such as `de`."""
    tags: Annotated[dict[str, str], BeforeValidator(_as_tags)] = Field(default_factory=dict)

    question: str | None = None
    answer: str | None = None
    system: str | None = None
    history: tuple[Message, ...] = ()
    contexts: tuple[Context, ...] | None = None
    """None when there was no retrieval, and empty when retrieval found nothing."""
    tools: tuple[Tool, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    other_outputs: Texts = ()
    """What models wrote for this request besides the answer, such as a draft or a classifier's label."""
    stopped_by: str | None = None
    """The guardrail that stopped the request. The user then got no answer, and it is no error."""
    content_hint: str | None = None
    """How to make the app record its texts, when the trace lacks them."""

    model: str | None = None
    input_tokens: Count | None = None
    cached_input_tokens: Count | None = None
    output_tokens: Count | None = None
    calls: tuple[Usage, ...] = ()
    """The tokens above, call by call, where a trace tells them apart."""
    latency_s: Seconds | None = None
    error: str | None = None
    """Why the request failed. An answer beside it was cut off."""

    reference: Texts = ()
    expected_sources: Texts = ()
    expected_tools: Texts | None = None
    """Empty when no tool should be called."""
    must_include: Texts = ()
    must_not_include: Texts = ()
    should_refuse: bool | None = None
    labels: dict[str, str] = Field(default_factory=dict)

    mentions: Mentions | None = Field(default=None, exclude=True, repr=False)
    """Where the local model found personal data in the texts above. It is derived, so no dump holds it."""

    @field_validator("contexts", mode="before")
    @classmethod
    def _number_contexts(cls, contexts: object) -> object:
        """A context with no id gets its place, counting from 1 as citations do."""
        if isinstance(contexts, str):
            contexts = [contexts]
        if not isinstance(contexts, list | tuple) or all(type(item) is Context for item in contexts):
            return contexts
        described = ({"text": item} if isinstance(item, str) else item for item in contexts)
        return [
            item | {"id": str(place)} if isinstance(item, dict) and item.get("id") is None else item
            for place, item in enumerate(described, 1)
        ]

    @property
    def errored(self) -> bool:
        """The request failed, or its answer is empty. Every error rate counts these replies."""
        is_empty = self.answer is not None and not self.answer.strip()
        return bool(self.error) or (is_empty and not self.tool_calls and not self.stopped_by)

    def sources(self) -> list[Source]:
        """Every text that can support a claim, each under an id of its own."""
        others = [
            Source(f"tool:{place}", "tool", text)
            for place, call in enumerate(self.tool_calls, 1)
            if (text := call.result or call.error)
        ]
        if self.system:
            others.append(Source("system", "system", self.system))
        others += [
            Source(f"history:{place}", "customer", message.content)
            for place, message in enumerate(self.history, 1)
            if message.role == "user"
        ]
        if self.question:
            others.append(Source("question", "customer", self.question))

        taken = {source.id for source in others}
        retrieved = []
        for place, context in enumerate(self.contexts or (), 1):
            # Chunks of one document often share its id.
            source_id = f"{context.id}#{place}" if context.id in taken else context.id
            taken.add(source_id)
            retrieved.append(Source(source_id, "context", context.text))
        return retrieved + others

    def usage(self) -> tuple[Usage, ...]:
        """The tokens to be paid for, call by call."""
        return self.calls or (
            Usage(
                model=self.model,
                input_tokens=self.input_tokens,
                output_tokens=self.output_tokens,
                cached_input_tokens=self.cached_input_tokens,
            ),
        )
