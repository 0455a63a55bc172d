"""Token counts. Each provider names them differently, and some leave the cache out of the input."""

from typing import Any, NamedTuple

from reportcard.messages.values import count_of, dict_of, first_of, list_of, name_of
from reportcard.model import Usage

_INPUT = ("prompt_tokens", "input_tokens", "inputTokens", "promptTokens", "prompt_eval_count")
_OUTPUT = ("completion_tokens", "output_tokens", "outputTokens", "completionTokens", "eval_count")
_INPUT_DETAILS = ("prompt_tokens_details", "input_tokens_details", "input_token_details", "inputTokenDetails")
_OUTPUT_DETAILS = ("completion_tokens_details", "output_tokens_details", "output_token_details")
# Anthropic's and Bedrock's names. They count these beside the input.
_READ_BESIDE = ("cache_read_input_tokens", "cacheReadInputTokens", "cacheReadInputTokenCount")
_WRITTEN_BESIDE = ("cache_creation_input_tokens", "cacheWriteInputTokens", "cacheWriteInputTokenCount")
_READ = (
    *("cached_tokens", "cache_read", "flex_cache_read", "priority_cache_read"),
    *("cacheReadTokens", "cachedInputTokens", "prompt_cache_hit_tokens"),
)
_WRITTEN = ("cache_write_tokens", "cache_creation_tokens", "cache_creation", "cacheWriteTokens")
_REASONING = ("reasoning_tokens", "reasoning", "flex_reasoning", "priority_reasoning", "reasoningTokens")
_TIERS_OF_VERTEX = {"ON_DEMAND_PRIORITY": "priority", "ON_DEMAND_FLEX": "flex"}


class TokenCounts(NamedTuple):
    """What one call is billed for. Input includes both cache counts, and output includes reasoning."""

    input: int | None = None
    output: int | None = None
    cached: int | None = None
    cache_write: int | None = None
    reasoning: int | None = None
    cache_write_1h: int | None = None
    web_searches: int | None = None
    service_tier: str | None = None

    def as_usage(self, model: str | None = None, provider: str | None = None) -> Usage:
        return Usage(
            model=model,
            provider=provider,
            service_tier=self.service_tier,
            input_tokens=self.input,
            output_tokens=self.output,
            cached_input_tokens=self.cached,
            cache_write_tokens=self.cache_write,
            cache_write_1h_tokens=self.cache_write_1h or None,
            reasoning_tokens=self.reasoning,
            web_searches=self.web_searches or None,
        )


def tokens_of(counts: TokenCounts, *, cache_is_beside: bool = False) -> TokenCounts | None:
    """The counts with the cache inside the input, or None if there are none."""
    in_cache = (counts.cached or 0) + (counts.cache_write or 0)
    if in_cache and counts.input is not None and (cache_is_beside or in_cache > counts.input):
        return counts._replace(input=counts.input + in_cache)
    if counts.input:
        return counts
    # No call is free of tokens: some libraries write zeros when the provider sent no usage.
    return counts._replace(input=None) if counts.output else None


def read_usage(usage: object) -> TokenCounts | None:
    """The usage object of any provider or framework."""
    fields = dict_of(usage)
    if "input" in fields or "output" in fields:
        return _read_langfuse(fields)
    if "promptTokenCount" in fields or "prompt_token_count" in fields:
        return _read_gemini(fields)
    details = dict_of(first_of(fields, *_INPUT_DETAILS))
    every = fields | details | dict_of(first_of(fields, *_OUTPUT_DETAILS))
    lifetimes = dict_of(first_of(every, "cache_creation_token_details", "cache_creation")) or details
    for_an_hour = _count(lifetimes, "ephemeral_1h_input_tokens")
    by_lifetime = (_count(lifetimes, "ephemeral_5m_input_tokens") or 0) + (for_an_hour or 0)
    for written in map(dict_of, list_of(fields.get("cacheDetails"))):  # Bedrock
        for_an_hour = _count(written, "inputTokens") if written.get("ttl") == "1h" else for_an_hour
    beside = any(name in fields for name in (*_READ_BESIDE, *_WRITTEN_BESIDE))
    counts = TokenCounts(
        _count(fields, *_INPUT),
        _count(fields, *_OUTPUT),
        _count(every, *_READ, *_READ_BESIDE),
        by_lifetime or _count(every, *_WRITTEN, *_WRITTEN_BESIDE),
        _count(every, *_REASONING),
        for_an_hour,
        _count(dict_of(fields.get("server_tool_use")), "web_search_requests"),
        name_of(fields.get("service_tier"), *(tier for tier in ("flex", "priority") if tier in details)),
    )
    given, total = _count(fields, "prompt_tokens"), _count(fields, "total_tokens") or 0
    if given and counts.output and not beside and total > given + counts.output:
        # In OpenAI's shape, xAI and Gemini count their reasoning only in the total.
        counts = counts._replace(output=total - given, reasoning=total - given - counts.output)
    # LiteLLM passes Anthropic's names on, but counts as OpenAI does.
    return tokens_of(counts, cache_is_beside=beside and not details and "prompt_tokens" not in fields)


def _read_gemini(usage: dict[str, Any]) -> TokenCounts | None:
    """Its thoughts are counted beside the output."""
    output = _count(usage, "candidatesTokenCount", "candidates_token_count")
    thoughts = _count(usage, "thoughtsTokenCount", "thoughts_token_count")
    counts = TokenCounts(
        _count(usage, "promptTokenCount", "prompt_token_count"),
        (output or 0) + thoughts if thoughts else output,
        _count(usage, "cachedContentTokenCount", "cached_content_token_count"),
        reasoning=thoughts,
        service_tier=_TIERS_OF_VERTEX.get(str(first_of(usage, "trafficType", "traffic_type"))),
    )
    return tokens_of(counts)


def _read_langfuse(usage: dict[str, Any]) -> TokenCounts | None:
    """Langfuse prices each key apart, so `input` holds only the tokens that no `input_*` key does."""
    counts = {name: count for name, value in usage.items() if (count := count_of(value)) is not None}

    def total_of(*words: str) -> int | None:
        found = [count for name, count in counts.items() if any(word in name for word in words)]
        return sum(found) if found else None

    def whole(side: str) -> int | None:
        # Its LangChain handler leaves the priority tier's tokens inside `input` and `output` too.
        found = [count for name, count in counts.items() if side in name and "priority" not in name]
        return sum(found) if found else None

    given, output, total = counts.get("input"), counts.get("output"), counts.get("total")
    if total != (given or 0) + (output or 0):
        output = whole("output")
        given = total - output if total and output is not None and total > output else whole("input")
    written = max(total_of("cache_creation", "cache_write") or 0, total_of("ephemeral") or 0) or None
    tier = next((tier for tier in ("flex", "priority") if f"input_{tier}" in counts), None)
    cached = total_of("cache_read", "cached")
    return tokens_of(
        TokenCounts(given, output, cached, written, total_of("reasoning"), total_of("_1h"), None, tier)
    )


def _count(fields: dict[str, Any], *names: str) -> int | None:
    return count_of(*map(fields.get, names))
