import os
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from reportcard.cli.main import main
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

# A background job inherits "ignore Ctrl-C", and would hand that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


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
def cli(capfd, monkeypatch):
    """Run a command, check its exit code, and return what it printed.

    It runs in this process, where libraries and models are already loaded. One that might never end is
    given a `timeout`, and then gets a process of its own.
    """

    def in_this_process(arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["reportcard", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capfd.readouterr())

    def run(*arguments, code=0, timeout=None):
        arguments = [str(argument) for argument in arguments]
        if timeout:
            command = [sys.executable, "-m", "reportcard", *arguments]
            done = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
        else:
            done = in_this_process(arguments)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run
