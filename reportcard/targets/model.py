"""A LiteLLM model, with a system prompt, as the target of a run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from reportcard.backends.llm import address_of, load_litellm
from reportcard.backends.provider_errors import AccountError, KeyRefusedError, meaning_of
from reportcard.backends.retry import RateLimitError
from reportcard.errors import InputError, ReportcardError
from reportcard.messages import TokenCounts, cut_off_error, read_response
from reportcard.targets.target import Ask, Prompt, in_thread


class ModelTarget:
    def __init__(self, name: str, system: Path | None, api_base: str | None) -> None:
        if not (address := address_of(name, api_base)):
            raise InputError(
                f'The target "{name}" is none of these: a URL such as http://127.0.0.1:8000/v1,'
                " a LiteLLM model such as anthropic/MODEL, or a function such as app.py:answer."
            )
        self.name, self._address = name, address
        try:
            self._system = system.read_text(encoding="utf-8-sig") if system else None
        except OSError as error:
            raise InputError(f"{system}: cannot be read: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise InputError(f"{system}: the text is not UTF-8. Save the file as UTF-8.") from error

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Ask]:
        yield lambda prompt: in_thread(partial(self._ask, prompt))

    def _ask(self, prompt: Prompt) -> dict[str, Any]:
        messages = [
            *([{"role": "system", "content": self._system}] if self._system else []),
            *(message.model_dump() for message in prompt.history),
            {"role": "user", "content": prompt.text},
        ]
        litellm = load_litellm()
        try:
            response = litellm.completion(**self._address, messages=messages, max_retries=0)
        except Exception as error:
            meaning = meaning_of(error)
            if isinstance(meaning, KeyRefusedError):
                raise ReportcardError(
                    f'The key for "{self.name}" is missing or was refused. Check the provider\'s variable.'
                ) from error
            if isinstance(meaning, AccountError):
                raise ReportcardError(f'The model "{self.name}" cannot be used: {meaning}.') from error
            if isinstance(meaning, RateLimitError):
                raise meaning from error
            raise
        said = read_response(response.model_dump())
        refusal = getattr(response.choices[0].message, "refusal", None)
        usage = (said.tokens or TokenCounts()).as_usage(self.name)
        return {
            "answer": (said.completion and said.completion.text) or refusal or "",
            "error": cut_off_error(said.finish_reason),
            "system": self._system,
            "contexts": prompt.documents or None,
            "calls": [usage],
            **usage.model_dump(include={"model", "input_tokens", "cached_input_tokens", "output_tokens"}),
        }
