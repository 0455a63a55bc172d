"""`reportcard doctor`"""

from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()

_MARKS = {"ok": ("✓", "green"), "warning": ("?", "yellow"), "problem": ("✗", "bold red")}


@app.command()
def doctor(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The receiver's HTTP port.")] = 4318,
    host: Annotated[str, typer.Option(help="The receiver's address.")] = "127.0.0.1",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Explain why spans were sent and no cards show."""
    from reportcard.cli.terminal import say
    from reportcard.server.doctor import diagnose
    from reportcard.server.listening import address
    from reportcard.store.database import Store

    for note in diagnose(Store(data), config, f"http://{address(host, port)}"):
        mark, style = _MARKS[note.level]
        say(f"{mark} {note.finding}", style)
        if note.advice:
            say(f"  {note.advice}")
