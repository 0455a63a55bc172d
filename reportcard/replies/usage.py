"""What the model calls of a request are billed for, and by whom."""

import re
from functools import lru_cache
from typing import Any

from reportcard.messages import TokenCounts
from reportcard.model import Usage
from reportcard.replies.step import Step

# OpenAI's client calls all of these, and instrumentors then name OpenAI as the provider.
_HOSTS = {
    "ollama": r":11434\b|(?:^|/)ollama\b",
    "azure": r"\.(?:openai|cognitiveservices)\.azure\.com",
    "azure_ai": r"\.ai\.azure\.com",
    "groq": r"api\.groq\.com",
    "together_ai": r"api\.together\.(?:xyz|ai)",
    "fireworks_ai": r"api\.fireworks\.ai",
    "deepinfra": r"api\.deepinfra\.com",
    "cerebras": r"api\.cerebras\.ai",
    "sambanova": r"api\.sambanova\.ai",
    "openrouter": r"openrouter\.ai",
    "perplexity": r"api\.perplexity\.ai",
    "deepseek": r"api\.deepseek\.com",
    "mistral": r"api\.mistral\.ai",
    "xai": r"api\.x\.ai",
    "gemini": r"generativelanguage\.googleapis\.com",
}


def token_fields(calls: list[Step]) -> dict[str, Any]:
    """A total is unknown if any call's part is, except that a failed call with no counts used nothing."""
    counted = tuple(_usage_of(call) for call in calls if call.tokens or call.answer or not call.error)
    input_tokens = _total([usage.input_tokens for usage in counted])
    # Libraries leave out a cache count of zero.
    cache_reads = [usage.cached_input_tokens for usage in counted if usage.cached_input_tokens is not None]
    return {
        "input_tokens": input_tokens,
        "output_tokens": _total([usage.output_tokens for usage in counted]),
        "cached_input_tokens": sum(cache_reads) if cache_reads and input_tokens else None,
        "calls": counted,
    }


def _total(counts: list[int | None]) -> int | None:
    return sum(filter(None, counts)) if counts and None not in counts else None


def _usage_of(call: Step) -> Usage:
    tokens = call.tokens or TokenCounts()
    if call.requested_tier and not tokens.service_tier:
        tokens = tokens._replace(service_tier=call.requested_tier)
    if call.completion and call.completion.tool_calls and not tokens.web_searches:
        searches = [use for use in call.completion.tool_calls if use.by_provider and use.name == "web_search"]
        tokens = tokens._replace(web_searches=len(searches))
    model = call.model or call.requested_model
    # The name that was asked for can say more, such as the region in `us.anthropic.claude-sonnet-4-5`.
    if model and call.requested_model and call.requested_model.find(model) > 0:
        model = call.requested_model
    return tokens.as_usage(model, (call.address and _provider_at(call.address)) or call.provider)


@lru_cache(maxsize=256)
def _provider_at(address: str) -> str | None:
    return next((provider for provider, host in _HOSTS.items() if re.search(host, address)), None)
