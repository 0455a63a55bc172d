"""Reads the providers' own request and response bodies, which several libraries record whole."""

from typing import Any

from reportcard.model import Span
from reportcard.replies.messages import Turn, read_completion, read_messages
from reportcard.replies.step import Step, Tokens
from reportcard.replies.values import count_of, dict_of, list_of, name_of


def tokens_of(
    given: int | None,
    output: int | None,
    cached: int | None = None,
    cache_write: int | None = None,
    reasoning: int | None = None,
) -> Tokens | None:
    """Counts whose input includes the cache, or None if there are none."""
    in_cache = (cached or 0) + (cache_write or 0)
    if given is not None and in_cache > given:
        given += in_cache
    if not given and not output:
        # No call is free of tokens: some libraries write zeros when the provider sent no usage.
        return None
    return Tokens(given or None, output, cached, cache_write, reasoning)


def read_usage(usage: dict[str, Any]) -> Tokens | None:
    get = usage.get
    given = count_of(get("prompt_tokens"), get("input_tokens"))
    details = dict_of(get("prompt_tokens_details") or get("input_tokens_details"))
    cached = count_of(details.get("cached_tokens"), get("cache_read_input_tokens"))
    cache_write = count_of(details.get("cache_write_tokens"), get("cache_creation_input_tokens"))
    if given is not None and "prompt_tokens" not in usage and not details:
        # Anthropic counts the cache beside the input.
        given += (cached or 0) + (cache_write or 0)
    output = count_of(get("completion_tokens"), get("output_tokens"))
    output_details = dict_of(get("completion_tokens_details") or get("output_tokens_details"))
    return tokens_of(given, output, cached, cache_write, count_of(output_details.get("reasoning_tokens")))


def read_instructions(value: object) -> str | None:
    return "\n".join(turn.text for turn in read_messages(value, "system") if turn.text) or None


def read_request(span: Span, request: object) -> Step:
    """A whole request, or only its messages."""
    if not isinstance(request, dict) or "role" in request:
        return Step(span, prompt=read_messages(request))
    messages = request.get("messages") or request.get("input") or request.get("prompt")
    if isinstance(messages, list) and isinstance(messages[0], list):
        messages = messages[0]  # LangChain sends a batch of one.
    return Step(
        span,
        instructions=read_instructions(request.get("system") or request.get("instructions")),
        prompt=read_messages(messages),
        tools=list_of(request.get("tools")),
        requested_model=name_of(request.get("model")),
    )


def read_response(span: Span, response: dict[str, Any]) -> Step:
    return Step(
        span,
        completion=_completion_in(response),
        model=name_of(response.get("model")),
        response_id=name_of(response.get("id")),
        tokens=read_usage(dict_of(response.get("usage"))),
    )


def _completion_in(response: dict[str, Any]) -> Turn | None:
    if choices := list_of(response.get("choices")):
        choice = dict_of(choices[0])
        return read_completion(choice.get("message") or {"content": choice.get("text")})
    return read_completion(response if "role" in response else response.get("output"))
