"""`reportcard checks`"""

import typer

from reportcard.cli.options import ConfigOption

app = typer.Typer()


@app.command()
def checks(config: ConfigOption = None) -> None:
    """List the checks, and say which are off."""
    from reportcard.checks.registry import SUITE_CHECKS, all_checks, why_off
    from reportcard.cli.terminal import one_line, out, table
    from reportcard.config import load_settings

    settings = load_settings(config)
    rows = table("Check", "Family", "Decided by", "Asks")
    for check in all_checks(settings).values():
        off = why_off(check, settings)
        decider = "judge" if check.needs_judge else "rules, local model" if check.model else "rules"
        cells = (check.name, check.family, f"off: {off}" if off else decider, check.about)
        rows.add_row(*map(one_line, cells), style="dim" if off else "")
    for name, about in SUITE_CHECKS.items():
        rows.add_row(name, "safety", "suite runs only", about)
    out.print(rows)
