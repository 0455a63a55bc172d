import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from reportcard.store.database import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, and sees none of the developer's settings or data."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("REPORTCARD_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def store(tmp_path):
    """The store that the `cli` fixture works on."""
    return Store(tmp_path / ".reportcard")


@pytest.fixture
def cli():
    """Run the real command, check its exit code, and return the finished process."""

    def run(*arguments, code=0, timeout=300):
        command = [sys.executable, "-m", "reportcard", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run
