"""Runs what the docs tell people to run."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import yaml
from suites.shorthand import write_suite

from reportcard.sockets import free_port
from reportcard.suites.loading import read_suite

ROOT = Path(__file__).parents[2]


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_walk_through_catches_the_second_versions_landmine(cli, monkeypatch):
    page = (ROOT / "docs/gate-a-release.md").read_text(encoding="utf-8")
    steps = page.partition("## Walk-through")[2].partition("\n## ")[0]
    script = "".join(blocks(steps, "sh"))
    ports = {port: str(free_port("127.0.0.1")) for port in ("8001", "8002", "4318")}
    Path("traces").symlink_to(ROOT / "traces")

    with ExitStack() as apps:
        for line in re.sub("|".join(ports), lambda port: ports[port[0]], script).splitlines():
            program, *words = shlex.split(line)
            if program == "export":
                for word in words:
                    monkeypatch.setenv(*word.split("="))
            elif words[-1] == "&":
                app = apps.enter_context(
                    subprocess.Popen([sys.executable, "-m", program, *words[:-1]], stdout=subprocess.PIPE)
                )
                apps.callback(app.terminate)
                assert app.stdout.readline().startswith(b"http://")
            else:
                printed = cli(*words, code=int(words[0] == "gate")).stdout

    assert printed.startswith(blocks(steps, "text")[0])


def test_the_workflows_commands_gate_a_function_against_a_baseline(cli, monkeypatch, rules_only):
    monkeypatch.setattr(sys, "path", [*sys.path])
    workflow = yaml.safe_load((ROOT / "docs/examples/release-gate.yml").read_text(encoding="utf-8"))
    lines = [step.get("run", "") for step in workflow["jobs"]["gate"]["steps"]]
    run, gate = (shlex.split(line)[1:] for line in lines if line.startswith("reportcard"))
    write_suite({"id": "price", "question": "How much is delivery?", "must_include": ["£4"]})
    Path("app.py").write_text("def answer(question):\n    return 'It is £4.'\n", encoding="utf-8")
    cli(*run)
    cli("baseline", "latest")
    Path("app.py").write_text("def answer(question):\n    return 'It is free.'\n")

    cli(*run)
    cli(*gate, code=1)

    assert (
        Path("$GITHUB_STEP_SUMMARY").read_text().startswith("## 0 of 1 cases pass, down from 1. Do not ship.")
    )


def test_the_example_case_is_a_valid_one():
    [example] = blocks((ROOT / "docs/suites.md").read_text(encoding="utf-8"), "yaml")
    Path("suite.yaml").write_text(example)

    [case] = read_suite("suite.yaml").cases

    assert case.own_checks == ["instruction_following", "criterion 1"]
