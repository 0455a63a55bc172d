"""CONTRIBUTING.md's check, dialect and page each work as one new file and its test."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_three_additions_pass_their_tests(tmp_path):
    shutil.copytree(ROOT / "reportcard", "reportcard")
    shutil.copytree(ROOT / "dashboard", "reportcard/dashboard")
    shutil.copytree(ROOT / "tests", "tests", ignore=shutil.ignore_patterns("data", "test_*"))
    shutil.copy(ROOT / "pyproject.toml", ".")
    files = re.findall(r"^```python\n# (\S+)\n(.*?)^```", (ROOT / "CONTRIBUTING.md").read_text(), re.M | re.S)
    for name, code in files:
        Path(re.sub("^dashboard/", "reportcard/dashboard/", name)).write_text(code)

    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )

    assert "3 passed" in done.stdout, done.stdout
