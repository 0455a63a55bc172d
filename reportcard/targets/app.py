"""An HTTP app, and the request that asks it a question."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from reportcard.model import Message
from reportcard.targets.template import filled

_HIDDEN = "[secret]"


class HttpRequest(NamedTuple):
    """To be sent with POST."""

    url: str
    headers: dict[str, str]
    body: bytes


@dataclass(frozen=True)
class HttpApp:
    """Made by `describe_app`. It holds secrets: store or print only `address` and `model`."""

    url: str = field(repr=False)
    model: str | None = None
    stream: bool = True
    template: Any = field(default=None, repr=False)
    """None for an OpenAI-style app."""
    answer_path: str | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    secrets: Sequence[str] = field(default=(), repr=False)

    @property
    def address(self) -> str:
        """The URL without its query, which can hold a key."""
        return self.url.partition("?")[0]

    def request(
        self, question: str, trace_id: str, history: Sequence[Message] = (), session: str | None = None
    ) -> HttpRequest:
        earlier = [{"role": said.role, "content": said.content} for said in history]
        messages = [*earlier, {"role": "user", "content": question}]
        if self.template is None:
            body = self._chat_completion(messages)
        else:
            texts = {"question": question, "model": self.model, "session": session or trace_id}
            body = filled(self.template, texts | {"messages": messages, "history": earlier})
        traceparent = f"00-{trace_id}-{secrets.token_hex(8)}-01"
        headers = {"content-type": "application/json", **self.headers, "traceparent": traceparent}
        return HttpRequest(self.url, headers, orjson.dumps(body))

    def without_secrets(self, text: str) -> str:
        """Servers quote the key that they refuse."""
        for secret in self.secrets:
            text = text.replace(secret, _HIDDEN)
        return text

    def _chat_completion(self, messages: list[dict[str, str]]) -> dict[str, Any]:
        # The API requires a model, though an app that lists none mostly ignores its name.
        body: dict[str, Any] = {"model": self.model or "default", "messages": messages}
        if self.stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return body
