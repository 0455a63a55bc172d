"""One call to the judge's model, through LiteLLM."""

import os
from typing import Any, NamedTuple

from reportcard.backends.llm import address_of, load_litellm
from reportcard.backends.provider_errors import (
    FILTERED,
    TOO_LONG,
    AccountError,
    InputRejectedError,
    KeyRefusedError,
    meaning_of,
)
from reportcard.backends.retry import RetryableError
from reportcard.config.settings import JudgeSettings
from reportcard.errors import ReportcardError
from reportcard.messages import TokenCounts, read_usage
from reportcard.model import Usage

Messages = list[dict[str, str]]

_ABOUT_THE_SCHEMA = ("response_format", "json_schema")
_SMALLEST_CONTEXT = 8192
_CONTEXT_SIZES = {1 << power for power in range(11, 21)}


class JudgeFatalError(ReportcardError):
    """No further call can succeed until someone acts."""


class JudgeResponse(NamedTuple):
    text: str
    usage: Usage
    cut_short: bool
    rejected: str | None = None
    """Why the provider gave no usable text, although it answered with success."""


class JudgeModel:
    def __init__(self, settings: JudgeSettings, schema: dict[str, Any]) -> None:
        self._settings = settings
        self._response_format: dict[str, Any] | None = {
            "type": "json_schema",
            "json_schema": {"name": "verdicts", "schema": schema, "strict": True},
        }
        self._context_tokens = _SMALLEST_CONTEXT

    def complete(self, messages: Messages, most_tokens: int) -> JudgeResponse:
        """`most_tokens` is what the prompt and the output can take together."""
        litellm, address, response_format = load_litellm(), self._address(), self._response_format
        try:
            response = litellm.completion(
                **address,
                **self._room_for(most_tokens),
                messages=messages,
                response_format=response_format,
                temperature=0,
                max_tokens=self._settings.max_output_tokens,
                timeout=self._settings.timeout_s,
                max_retries=0,
                drop_params=True,
            )
            choice = response.choices[0]
        except Exception as error:
            raise self._explained(error, with_schema=bool(response_format)) from error
        usage = (read_usage(response.model_dump().get("usage")) or TokenCounts()).as_usage()
        refusal = getattr(choice.message, "refusal", None)
        rejected = FILTERED if refusal or choice.finish_reason == "content_filter" else None
        if self._filled_a_context(response, usage):
            rejected = TOO_LONG
        return JudgeResponse(choice.message.content or "", usage, choice.finish_reason == "length", rejected)

    @property
    def _is_ollama(self) -> bool:
        return (self._settings.model or "").startswith(("ollama/", "ollama_chat/"))

    def _room_for(self, tokens: int) -> dict[str, Any]:
        """Unless told otherwise, Ollama cuts a prompt to fit 4,096 tokens, and does not say so."""
        if not self._is_ollama:
            return {}
        # Each change of size loads the model again, so it grows in large steps and never shrinks.
        self._context_tokens = size = max(self._context_tokens, 1 << (tokens - 1).bit_length())
        return {"num_ctx": size, "extra_body": {"truncate": False, "shift": False}}

    def _filled_a_context(self, response: Any, usage: Usage) -> bool:
        """Old versions of Ollama, and its OpenAI API, cut all the same. They then count a round number."""
        is_ollama = self._is_ollama or response.system_fingerprint == "fp_ollama"
        return is_ollama and any((usage.input_tokens or 0) + spare in _CONTEXT_SIZES for spare in (0, 1))

    def _address(self) -> dict[str, str | None]:
        model, variable = self._settings.model or "", self._settings.api_key_env
        key = variable and os.environ.get(variable)
        if variable and not key:
            raise JudgeFatalError(f"[judge] api_key_env names {variable}, which is not set.")
        if not (address := address_of(model, self._settings.api_base, key)):
            raise JudgeFatalError(
                f'LiteLLM does not know who serves the judge "{model}". Name the provider, as in'
                ' "anthropic/…" or "ollama_chat/…", or set [judge] api_base.'
            )
        return address

    def _explained(self, error: Exception, *, with_schema: bool) -> Exception:
        meaning, model = meaning_of(error), self._settings.model
        if isinstance(meaning, KeyRefusedError):
            variable = self._settings.api_key_env or "the provider's variable, such as OPENAI_API_KEY"
            return JudgeFatalError(
                f'The key for the judge "{model}" is missing or was refused. Check {variable}.'
            )
        about_the_schema = with_schema and any(word in str(error).lower() for word in _ABOUT_THE_SCHEMA)
        if about_the_schema and not isinstance(meaning, InputRejectedError):
            self._response_format = None
            return RetryableError("the server takes no JSON schema", wait_s=0)
        if isinstance(meaning, AccountError):
            return JudgeFatalError(f'The judge "{model}" cannot be used: {meaning}.')
        return meaning
