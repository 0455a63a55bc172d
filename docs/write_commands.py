"""Writes commands.md from the commands' own help. Run it with `make docs`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from reportcard.cli.main import app

_INTRODUCTION = """# Commands

Results go to standard output; progress and warnings go to standard error.

| Exit code | Meaning |
|---|---|
| 0 | done |
| 1 | a gate or budget that was asked for failed |
| 2 | bad input or usage |
| 3 | could not finish |

`--data` and `--config`, which name the data folder and the [settings](settings.md), are left out below.
"""


def sections(command: Any, words: list[str]) -> Iterator[str]:
    if hasattr(command, "commands"):
        for name, inner in command.commands.items():
            yield from sections(inner, [*words, name])
        return
    command.params = [option for option in command.params if option.name not in ("data", "config")]
    context = command.context_class(
        command, info_name=" ".join(words), terminal_width=110, help_option_names=[]
    )
    yield f"## {' '.join(words[1:])}\n\n```text\n{command.get_help(context)}\n```\n"


if __name__ == "__main__":
    page = "\n".join([_INTRODUCTION, *sections(typer.main.get_command(app), ["reportcard"])])
    Path(__file__).with_name("commands.md").write_text(page, encoding="utf-8")
