"""Plays the script's conversations against a running app, several at a time."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx

from .endpoint import SESSION_HEADER
from .scripted import conversations

_PATIENCE_S = 120


def scripted_sessions() -> dict[str, list[str]]:
    """The customer's questions in each conversation, by session id."""
    return {
        f"demo-{number:02}": [line.ask for line in lines] for number, lines in enumerate(conversations(), 1)
    }


def play(url: str, sessions: Mapping[str, list[str]]) -> Iterator[str]:
    """Yields each session's id as its conversation ends."""
    with (
        httpx.Client(base_url=url, timeout=_PATIENCE_S, trust_env=False) as client,
        ThreadPoolExecutor(max_workers=8) as customers,
    ):
        talks = {
            customers.submit(_talk, client, session, asks): session for session, asks in sessions.items()
        }
        for talk in as_completed(talks):
            talk.result()
            yield talks[talk]


def _talk(client: httpx.Client, session: str, questions: list[str]) -> None:
    messages = []
    for question in questions:
        messages.append({"role": "user", "content": question})
        response = client.post(
            "/chat/completions", json={"messages": messages}, headers={SESSION_HEADER: session}
        )
        if response.is_success:
            messages.append(response.json()["choices"][0]["message"])
