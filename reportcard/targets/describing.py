"""Turns what a user says about an app into an `HttpApp`, or says what is wrong with it."""

import os
import re
from collections.abc import Sequence
from urllib.parse import SplitResult, parse_qsl, urlsplit

from reportcard.errors import InputError
from reportcard.targets.app import HttpApp
from reportcard.targets.template import read_template, slots_in

KEY_VARIABLE = "REPORTCARD_TARGET_KEY"
CHAT_PATH = "/chat/completions"

_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Za-z_]\w*)")
_HEADER = re.compile(r"([\w!#%&'*+.^`|~-]+):(.*)", re.ASCII | re.DOTALL)
_CREDENTIAL = re.compile("auth|key|token|secret|cookie|passw|sig|code", re.IGNORECASE)
_VERSIONED = re.compile(r"/(v\d+\w*|openai|api|deployments/[^/]+)$")
_SHORTEST_SECRET = 6


def describe_app(
    url: str,
    *,
    model: str | None = None,
    stream: bool = True,
    template: str | None = None,
    answer_path: str | None = None,
    headers: Sequence[str] = (),
) -> HttpApp:
    """`template` is JSON or a file of it. A header is "Name: value"; ${NAME} is from the environment."""
    parts = _checked(url)
    body = None if template is None else read_template(template)
    if body is None:
        parts = parts._replace(path=_chat_path(parts.path))
    elif "model" in slots_in(body) and not model:
        raise InputError('The request template has a "model" slot. Name the model with --model.')

    sent = {"authorization": f"Bearer {key}"} if (key := _key_for(parts)) else {}
    sent |= dict(map(_header, headers))
    for name, value in sent.items():
        if not (value.isascii() and value.isprintable()):
            raise InputError(f'The value of the header "{name}" must be one line of ASCII text.')
    named = [*sent.items(), *parse_qsl(parts.query)]
    secrets = {value.split()[-1] for name, value in named if _CREDENTIAL.search(name) and value.strip()}
    secrets |= {_variable(found) for header in headers for found in _VARIABLE.finditer(header)}
    hidden = sorted((secret for secret in secrets if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)
    return HttpApp(parts._replace(fragment="").geturl(), model, stream, body, answer_path, sent, hidden)


def _checked(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isascii() or " " in url:
        raise InputError("The app's address must be a URL such as http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc:
        raise InputError("Keep credentials out of the URL. Use --header 'Authorization: Basic ${NAME}'.")
    return parts


def _chat_path(path: str) -> str:
    """A bare host and a base URL are completed. Any other path is the endpoint itself."""
    base = path.rstrip("/")
    if not base:
        return f"/v1{CHAT_PATH}"
    return base + CHAT_PATH if _VERSIONED.search(base) else path


def _key_for(url: SplitResult) -> str:
    """OpenAI's key goes only where OpenAI's own client would send it."""
    home = urlsplit(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com")
    at_home = (url.scheme, url.netloc) == (home.scheme, home.netloc)
    return (os.environ.get(KEY_VARIABLE) or (os.environ.get("OPENAI_API_KEY", "") if at_home else "")).strip()


def _header(line: str) -> tuple[str, str]:
    if not (header := _HEADER.fullmatch(line.strip())):
        raise InputError("Write a header as 'Name: value', such as 'Authorization: Bearer ${API_KEY}'.")
    return header[1].lower(), _VARIABLE.sub(_variable, header[2]).strip()


def _variable(found: re.Match[str]) -> str:
    name = found[1] or found[2]
    if not (value := os.environ.get(name, "").strip()):
        raise InputError(f"A header needs the environment variable {name}, which is not set.")
    return value
