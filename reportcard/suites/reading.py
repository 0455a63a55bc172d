"""Reads a suite from YAML, CSV or xlsx, or finds a ready-made one by its name."""

from collections.abc import Iterator
from pathlib import Path

from reportcard.errors import BadRow, InputError, did_you_mean
from reportcard.suites.case import Case, Suite
from reportcard.suites.fields import COLUMNS, case_in
from reportcard.suites.yaml_rows import Entry, entries_in, is_yaml, read_text
from reportcard.tables import BadCell, Row, is_table, read_table

READY_MADE = {path.stem: path for path in sorted(Path(__file__).with_name("ready").glob("*.yaml"))}


def read_suite(*names: Path | str) -> Suite:
    """The cases of these files and ready-made suites, as one suite. A bad row does not stop the rest."""
    paths = [suite_path(name) for name in names]
    cases: dict[str, Case] = {}
    bad_rows: list[BadRow] = []
    for path in paths:
        for row in _rows(path):
            if isinstance(row, BadRow):
                bad_rows.append(row)
                continue
            try:
                case = case_in(row, strict=is_yaml(path))
                if cases.setdefault(case.id, case) is not case:
                    raise BadCell(f'an earlier case is "{case.id}" too. Give each an id of its own.')
            except BadCell as error:
                bad_rows.append(row.bad(error))
    if not cases:
        raise InputError("\n".join(map(str, bad_rows[:10])) or f"{paths[0]}: the suite has no cases.")
    return Suite("+".join(path.stem for path in paths), list(cases.values()), bad_rows)


def suite_path(name: Path | str) -> Path:
    path = Path(name)
    if is_yaml(path) or is_table(path):
        return path
    if path.suffix:
        raise InputError(f"{path}: a suite's name must end in .yaml, .csv or .xlsx.")
    if ready := READY_MADE.get(str(name).replace("_", "-")):
        return ready
    raise InputError(f'There is no ready-made suite "{name}". {did_you_mean(str(name), READY_MADE)}')


def about(ready_made: str) -> str:
    """The comment that opens its file."""
    return read_text(READY_MADE[ready_made]).partition("\n")[0].removeprefix("# ")


def _rows(path: Path) -> Iterator[Row | BadRow]:
    if not is_yaml(path):
        yield from read_table(path, COLUMNS)
        return
    for number, entry in enumerate(entries_in(read_text(path), path), 1):
        if not isinstance(entry, Entry):
            yield Row({"question": entry}, {}, str(path), f"case {number}")
        elif entry.repeated:
            cause = f'the case has "{entry.repeated[0]}" twice. Does the next case lack its "- "?'
            yield BadRow(str(path), f"line {entry.line}", cause)
        else:
            yield Row(*COLUMNS.split(entry), str(path), f"line {entry.line}")
