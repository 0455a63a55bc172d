"""A LiteLLM model, with a system prompt, as the target of a run."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from reportcard.backends.judge import _litellm as load_litellm
from reportcard.errors import InputError, ReportcardError
from reportcard.suites.calling.target import Ask, Busy, Prompt, in_thread


class ModelTarget:
    def __init__(self, name: str, system: str | None, api_base: str | None) -> None:
        self.name, self._system, self._litellm = name, system, load_litellm()
        self._address: dict[str, str | None] = {"model": name, "api_base": api_base}
        try:
            provider = self._litellm.get_llm_provider(name)[1]
        except self._litellm.BadRequestError as error:
            if not api_base:
                raise InputError(
                    f'The target "{name}" is none of these: a URL such as http://127.0.0.1:8000/v1,'
                    " a LiteLLM model such as anthropic/MODEL, or a function such as app.py:answer."
                ) from error
            self._address["model"], provider = f"openai/{name}", "openai"
        # OpenAI's client insists on a key, even for a local server that wants none.
        if provider == "openai" and api_base and not os.environ.get("OPENAI_API_KEY"):
            self._address["api_key"] = "none"

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Ask]:
        yield lambda prompt: in_thread(partial(self._ask, prompt))

    def _ask(self, prompt: Prompt) -> dict[str, Any]:
        messages = [
            *([{"role": "system", "content": self._system}] if self._system else []),
            *(message.model_dump() for message in prompt.history),
            {"role": "user", "content": prompt.text},
        ]
        try:
            response = self._litellm.completion(**self._address, messages=messages, max_retries=0)
        except self._litellm.RateLimitError as error:
            raise Busy("The provider's rate limit or quota was reached.") from error
        except (self._litellm.AuthenticationError, self._litellm.PermissionDeniedError) as error:
            # The provider's own words are left out: some repeat the key.
            raise ReportcardError(
                f'The key for "{self.name}" is missing or was refused. Check the provider\'s variable.'
            ) from error
        message, usage = response.choices[0].message, getattr(response, "usage", None)
        return {
            "answer": message.content or (message.provider_specific_fields or {}).get("refusal") or "",
            "system": self._system,
            "contexts": prompt.documents or None,
            "model": self.name,
            # LiteLLM reports 0 for counts that the server left out.
            "input_tokens": getattr(usage, "prompt_tokens", None) or None,
            "output_tokens": getattr(usage, "completion_tokens", None) or None,
        }
