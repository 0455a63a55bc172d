"""LiteLLM, for the judge and for a model under test."""

import os
from functools import cache
from typing import Any

from reportcard.model import Usage


@cache
def load_litellm() -> Any:
    # Without these, importing it fetches a price table and loads any .env file nearby.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    return litellm


def address_of(model: str, api_base: str | None, key: str | None = None) -> dict[str, str | None] | None:
    """Arguments for a call, or None if nobody is known to serve the model.

    Without a `key`, LiteLLM reads the provider's usual variable.
    """
    litellm = load_litellm()
    try:
        provider = litellm.get_llm_provider(model)[1]
    except litellm.BadRequestError:
        if not api_base:
            return None
        model, provider = f"openai/{model}", "openai"
    # OpenAI's client insists on a key, even for a local server that wants none.
    if not key and provider == "openai" and api_base and not os.environ.get("OPENAI_API_KEY"):
        key = "none"
    return {"model": model, "api_base": api_base, "api_key": key}


def is_about_the_key(error: Exception) -> bool:
    """Never pass on the words of such an error: some providers repeat the key."""
    # LiteLLM takes the complaint of OpenAI's client about a missing key for a server's error.
    missing = "missing credentials. please pass" in str(error).lower()
    return missing or getattr(error, "status_code", None) in (401, 403)


def usage_of(response: Any) -> Usage:
    """LiteLLM reports 0 for counts that the server left out."""
    usage = getattr(response, "usage", None)
    return Usage(
        input_tokens=getattr(usage, "prompt_tokens", None) or None,
        output_tokens=getattr(usage, "completion_tokens", None) or None,
        cached_input_tokens=getattr(getattr(usage, "prompt_tokens_details", None), "cached_tokens", None),
    )
