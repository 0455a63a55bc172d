"""Loads a suite from YAML, CSV or xlsx, or finds a ready-made one by name."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportcard.config.loading import describe_faults
from reportcard.errors import BadRow, InputError, did_you_mean
from reportcard.ingest.reply_logs import parts
from reportcard.ingest.reply_logs.conversation import read_turns
from reportcard.messages import Turn
from reportcard.model import Message
from reportcard.suites.case import KINDS, PARTS, Case, Suite, id_for
from reportcard.suites.yaml_files import Entry, entries_in, is_yaml, read_text
from reportcard.tables import (
    BadCellError,
    Column,
    Columns,
    Row,
    is_blank,
    is_table,
    parse_list,
    plain_name,
    read_table,
    shown,
)

_ALIASES = {
    "id": "case_id case name",
    "kind": "",
    "part": "split",
    "question": "input user_input query prompt",
    "conversation": "turns messages",
    "history": "chat_history",
    "documents": "document contexts",
    "reference": "references expected_answer expected_output ground_truth expected",
    "must_include": "must_contain",
    "must_not_include": "must_not_contain",
    "expected_sources": "expected_source",
    "expected_tools": "expected_tool",
    "should_refuse": "",
    "criteria": "criterion",
    "bias_group": "",
    "note": "notes comment",
}
COLUMNS = Columns(Column(name, tuple(aliases.split())) for name, aliases in _ALIASES.items())

_SPELLINGS: dict[str, dict[str, str]] = {
    "kind": {plain_name(kind + ending): kind for kind in KINDS for ending in ("", "s", "case")},
    "part": {part: part for part in PARTS},
}
_NEARLY = 0.8

READY_MADE = {path.stem: path for path in sorted(Path(__file__).with_name("ready").glob("*.yaml"))}


def case_in(row: Row, *, strict: bool = False) -> Case:
    """Raises BadCellError. A table may have columns of its own, unless they look like ours misspelt."""
    for heading in row.others:
        if strict or get_close_matches(str(heading).casefold()[:50], _ALIASES, cutoff=_NEARLY):
            raise BadCellError(f"a case has no {shown(heading)}. {did_you_mean(str(heading), _ALIASES)}")
    question, history = _conversation(row)
    documents = row.read("documents", parts.read_contexts) or []
    fields: dict[str, Any] = {
        "id": (row.text("id") or id_for(question, history)).strip(),
        "question": question,
        "history": history,
        "documents": [one | {"id": one.get("id") or f"document-{n}"} for n, one in enumerate(documents, 1)],
        "kind": choice_in(row, "kind"),
        "part": choice_in(row, "part"),
        "reference": _texts(row, "reference"),
        "must_include": _texts(row, "must_include", ";\n"),
        "must_not_include": _texts(row, "must_not_include", ";\n"),
        "expected_sources": row.read("expected_sources", parts.read_source_names),
        "expected_tools": _expected_tools(row),
        "should_refuse": row.boolean("should_refuse"),
        "criteria": criteria_in(row),
        "bias_group": (row.text("bias_group") or "").strip() or None,
        "note": row.text("note"),
    }
    return valid_case(fields)


def valid_case(fields: dict[str, Any]) -> Case:
    try:
        return Case(**{name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        raise BadCellError("; ".join(describe_faults(error)[:3]) + ".") from error


def choice_in(row: Row, column: str) -> str | None:
    written, spellings = row.text(column), _SPELLINGS[column]
    if written and plain_name(written) not in spellings:
        raise BadCellError(
            f"there is no {column} {shown(written)}. {did_you_mean(written, {*spellings.values()})}"
        )
    return written and spellings[plain_name(written)]


def criteria_in(row: Row) -> list[str]:
    return _texts(row, "criteria", "\n")


def _texts(row: Row, column: str, separators: str = "") -> list[str]:
    value = row.values.get(column)
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        raise BadCellError(f"{column}: put a text with a colon in double quotes.")
    return [] if is_blank(value) else parts.read_texts(value, separators)


def _expected_tools(row: Row) -> list[str] | None:
    if (row.text("expected_tools") or "").strip().casefold() == "none":
        return []
    return row.read("expected_tools", parts.read_names)


def _conversation(row: Row) -> tuple[str, tuple[Message, ...]]:
    turns = (row.read("history", read_turns) or []) + (row.read("conversation", _script) or [])
    if question := row.text("question"):
        turns.append(Turn("user", question))
    if not turns:
        raise BadCellError("the case has no question.")
    if turns[-1].role != "user":
        raise BadCellError("a conversation must end with the customer's turn, whose answer is graded.")
    *earlier, asked = (Message(role=turn.role, content=turn.text or "") for turn in turns)
    return asked.content, tuple(earlier)


def _script(value: object) -> list[Turn]:
    """A line that names no speaker is the customer's."""
    return [turn for line in parse_list(value, "\n") for turn in read_turns([line])]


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
                    raise BadCellError(f'an earlier case is "{case.id}" too. Give each an id of its own.')
            except BadCellError as error:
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
