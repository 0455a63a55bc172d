import json
import os
from pathlib import Path

import pytest
from judge.server import running

from reportcard.config import Settings


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    with running() as server:
        yield server


@pytest.fixture
def settings_with(server):
    """Settings for the loopback judge, with these keys added to `[judge]`."""

    def settings(prices=None, rules=None, **judge):
        judge = {"model": "openai/umpire", "api_base": server.url, "requests_per_minute": 60_000} | judge
        return Settings.model_validate({"judge": judge, "prices": prices or {}, "rules": rules or {}})

    return settings


@pytest.fixture
def configure(server):
    """Write a reportcard.toml for the loopback judge."""

    def write(**judge):
        judge = {"model": "openai/umpire", "api_base": server.url, "requests_per_minute": 60_000} | judge
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in judge.items())
        Path("reportcard.toml").write_text("[judge]\n" + "".join(lines))

    return write
