"""Posts a message. A webhook's URL is its password, so no error repeats more of it than the host."""

import os
from typing import Any

import httpx

from reportcard.backends.retry import RetryableError, retry_after_s
from reportcard.config.alerts import Alert
from reportcard.errors import InputError
from reportcard.sockets import is_loopback

_PATIENCE_S = 10


def url_of(alert: Alert) -> httpx.URL:
    text = alert.url or os.environ.get(alert.url_env or "", "").strip()
    if not text:
        raise InputError(f"An alert takes its URL from {alert.url_env}, and that variable is not set.")
    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    except httpx.InvalidURL:
        pass
    raise InputError(f"{alert.url_env or 'The url of an alert'} is not an address like https://HOST/PATH.")


def post(url: httpx.URL, message: dict[str, Any]) -> None:
    """Every failure is worth another try: even a 404 ends when someone fixes the webhook."""
    try:
        with httpx.stream(
            "POST", url, json=message, timeout=_PATIENCE_S, trust_env=not is_loopback(url.host)
        ) as answer:
            if not answer.is_success:
                raise RetryableError(
                    f"{url.host} answered {answer.status_code}", retry_after_s(answer.headers)
                )
    except httpx.HTTPError as error:
        raise RetryableError(f"{url.host} could not be reached ({type(error).__name__})") from error
