"""The manual's examples work, and its references are complete."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import duckdb
import pytest
import typer
from helpers import json_lines, store_replies

from reportcard import Settings
from reportcard.checks.registry import all_checks
from reportcard.cli.main import app
from reportcard.config.criteria import Criteria
from reportcard.config.section import Section
from reportcard.server.listener import running_receiver

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("traces/*/README.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_command_line_is_understood(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"^(?:\.venv/bin/)?reportcard ([^|>&\n]*)", script, re.MULTILINE):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context("reportcard", words).args == []


@each_page
def test_every_settings_example_is_valid(page):
    for values in map(tomllib.loads, blocks(page, "toml")):
        (Criteria if "criteria" in values else Settings).model_validate(values)


@each_page
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


@pytest.mark.parametrize(
    "example", [*blocks("docs/python.md", "python"), *blocks("docs/write-a-check.md", "python")]
)
def test_the_python_examples_run(example):
    exec(example, {})


def test_the_span_written_by_hand_becomes_a_reply(store, cli, monkeypatch):
    [example] = blocks("docs/connect-an-app.md", "python")
    with running_receiver(store) as url:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        exec(example, {})
    [card] = json_lines(cli("cards", "--format", "jsonl").stdout)
    assert (card["answer"], card["contexts"][0]["id"], card["session_id"]) == (
        "Yes, until dispatch.",
        "kb-3",
        "s-1",
    )


def test_the_sql_examples_run_on_the_documented_columns(store, cli):
    store_replies(store, [{"question": "My card?", "answer": "It is 4539 1488 0343 6467.", "model": "m"}])
    Path("flags.csv").write_text("reply,signal\nr0,thumbs_down\n")
    cli("score", "--rules-only")
    cli("review", "feedback", "flags.csv")
    for line in re.findall(r"^reportcard (.*)", "".join(blocks("docs/sql.md", "sh")), re.MULTILINE):
        cli(*shlex.split(line))
    table = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/sql.md").read_text(), re.MULTILINE)

    with duckdb.connect("copy.duckdb", read_only=True) as db:
        models, signals, failures = (db.sql(query).fetchall() for query in blocks("docs/sql.md", "sql"))
        columns = db.sql("FROM graded_replies").columns

    assert (models, signals) == ([("m", 1, 1)], [("thumbs_down", 1)])
    assert ("My card?", "pii") in [row[:2] for row in failures]
    assert set(re.findall(r"\w+", " ".join(table))) <= set(columns)


def test_the_path_of_a_reply_names_real_files_and_functions():
    path = (ROOT / "docs/architecture.md").read_text().split("## Follow one reply")[1].split("\n## ")[0]
    named = re.findall(r"`([\w/]+\.py)`(?: \| `(\w+)`)?", path)
    assert named
    for file, name in named:
        source = (ROOT / (file if file.startswith("dashboard/") else f"reportcard/{file}")).read_text()
        assert not name or re.search(rf"^(def|class) {name}\b", source, re.MULTILINE), (file, name)


def test_the_readme_shows_real_output(cli):
    cli("score", ROOT / "docs/examples/replies.csv")
    printed = " ".join((cli("cards").stdout + cli("show", "r2").stdout).split())
    for line in "".join(blocks("README.md", "text")).splitlines():
        assert line == "…" or " ".join(line.split()) in printed


def test_every_setting_is_described():
    described = "".join((ROOT / "docs" / name).read_text() for name in ("settings.md", "judge.md"))
    sections = (one for one in Section.__subclasses__() if one.__module__.startswith("reportcard.config"))
    keys = {key for section in sections for key in section.model_fields}
    assert not [key for key in keys if not re.search(rf"\b{key}\b", described)]


def test_every_check_is_described():
    described = (ROOT / "docs" / "checks.md").read_text()
    assert not [name for name in all_checks(Settings()) if f"`{name}`" not in described]


def test_the_command_reference_is_current(tmp_path):
    script = tmp_path / "write_commands.py"
    script.write_text((ROOT / "docs" / script.name).read_text())
    subprocess.run([sys.executable, script], check=True)
    assert Path("commands.md").read_text() == (ROOT / "docs" / "commands.md").read_text(), "run `make docs`"
