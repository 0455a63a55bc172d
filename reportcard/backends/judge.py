"""One call to the judge's model, through LiteLLM, and what its failures mean."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx

from reportcard.config.judge import JudgeSettings
from reportcard.errors import ReportcardError
from reportcard.model import Usage

Messages = list[dict[str, str]]

_WORTH_REPEATING = (408, 409, 429)
_ABOUT_THE_SCHEMA = ("response_format", "json_schema")


class JudgeStopped(ReportcardError):
    """No further call can succeed until someone acts."""


class CallFailed(Exception):
    """This call failed, and another may not."""


class Refused(CallFailed):
    """The provider will not read this text: it is too long, or was filtered."""


class TryLater(CallFailed):
    def __init__(self, cause: str, wait_s: float | None = None, *, billed: bool = False) -> None:
        super().__init__(cause)
        self.wait_s = wait_s
        self.billed = billed


class Unreachable(TryLater):
    """Nothing answers at the address."""


class Completion(NamedTuple):
    text: str
    usage: Usage
    cut_short: bool


class JudgeModel:
    def __init__(self, settings: JudgeSettings, schema: dict[str, Any]) -> None:
        self._settings = settings
        self._response_format: dict[str, Any] | None = {
            "type": "json_schema",
            "json_schema": {"name": "verdicts", "schema": schema, "strict": True},
        }

    def complete(self, messages: Messages) -> Completion:
        litellm, address, response_format = _litellm(), self._address(), self._response_format
        try:
            response = litellm.completion(
                **address,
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
            if response_format and _mentions(error, _ABOUT_THE_SCHEMA):
                self._response_format = None
                raise TryLater("the server takes no JSON schema", wait_s=0) from error
            raise self._meaning_of(error) from error
        return Completion(choice.message.content or "", _usage(response), choice.finish_reason == "length")

    def _address(self) -> dict[str, str | None]:
        model, api_base = self._settings.model, self._settings.api_base
        try:
            provider = _litellm().get_llm_provider(model)[1]
        except _litellm().BadRequestError as error:
            if not api_base:
                raise JudgeStopped(
                    f'LiteLLM does not know who serves the judge "{model}". Name the provider, as in'
                    ' "anthropic/…" or "ollama_chat/…", or set [judge] api_base.'
                ) from error
            model, provider = f"openai/{model}", "openai"
        return {"model": model, "api_base": api_base, "api_key": self._key(provider)}

    def _key(self, provider: str) -> str | None:
        """None leaves it to LiteLLM, which reads the provider's usual variable."""
        if variable := self._settings.api_key_env:
            if not os.environ.get(variable):
                raise JudgeStopped(f"[judge] api_key_env names {variable}, which is not set.")
            return os.environ[variable]
        # OpenAI's client insists on a key, even for a local server that wants none.
        keyless = provider == "openai" and self._settings.api_base and not os.environ.get("OPENAI_API_KEY")
        return "none" if keyless else None

    def _meaning_of(self, error: Exception) -> Exception:
        litellm, model = _litellm(), self._settings.model
        status = getattr(error, "status_code", None) or 500
        cause = " ".join(str(error).removeprefix("litellm.").split())[:300]
        if isinstance(error, litellm.ContextWindowExceededError | litellm.ContentPolicyViolationError):
            return Refused(cause)
        # LiteLLM takes the complaint of OpenAI's client about a missing key for a server's error.
        if status in (401, 403) or _mentions(error, ("missing credentials. please pass",)):
            # The provider's own words are left out: some repeat the key.
            variable = self._settings.api_key_env or "the provider's variable, such as OPENAI_API_KEY"
            return JudgeStopped(
                f'The key for the judge "{model}" is missing or was refused. Check {variable}.'
            )
        if status == 402 or _mentions(error, ("insufficient_quota", "exceeded your current quota")):
            return JudgeStopped(f'The account behind the judge "{model}" has run out of credit.')
        if status == 404:
            return JudgeStopped(f'The judge "{model}" was not found. Check [judge] model and api_base.')
        if any(isinstance(link, httpx.ConnectError | httpx.ConnectTimeout) for link in _chain(error)):
            return Unreachable(
                f'The judge "{model}" cannot be reached. Check the network and [judge] api_base.'
            )
        if status in _WORTH_REPEATING or status >= 500:
            return TryLater(cause, _retry_after_s(error), billed=isinstance(error, litellm.Timeout))
        return CallFailed(cause)


@cache
def _litellm() -> Any:
    # Without these, importing it fetches a price table and loads any .env file nearby.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    return litellm


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def _mentions(error: Exception, phrases: tuple[str, ...]) -> bool:
    return any(phrase in str(error).lower() for phrase in phrases)


def _usage(response: Any) -> Usage:
    """LiteLLM reports 0 for counts that the server left out."""
    usage = getattr(response, "usage", None)
    return Usage(
        input_tokens=getattr(usage, "prompt_tokens", None) or None,
        output_tokens=getattr(usage, "completion_tokens", None) or None,
        cached_input_tokens=getattr(getattr(usage, "prompt_tokens_details", None), "cached_tokens", None),
    )


def _retry_after_s(error: Exception) -> float | None:
    """The header holds seconds or a date."""
    value = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return None
