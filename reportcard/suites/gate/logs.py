"""Reads a reply log as answers to cases. Rows that share an id and a question are repeats."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from reportcard.errors import BadRow, InputError
from reportcard.ingest.reply_logs import read_reply_log
from reportcard.ingest.reply_logs.columns import COLUMNS, unwrapped
from reportcard.model import Reply
from reportcard.suites.case import DECIDED_BY, id_for
from reportcard.suites.fields import choice_in, criteria_in, valid_case
from reportcard.suites.results import Exchange
from reportcard.tables import BadCell, Column, Row, read_table

_OF_A_CASE = (Column("kind"), Column("part", ("split",)), Column("criteria"), Column("bias_group"))
_NUMBERED_BY_THE_READER = re.compile(r"row-\d+")


def read_log(path: Path) -> tuple[list[Exchange], list[BadRow]]:
    rows = list(read_reply_log(path))
    replies = [row for row in rows if isinstance(row, Reply)]
    bad_rows = [row for row in rows if isinstance(row, BadRow)]
    if not replies:
        raise InputError("\n".join(map(str, bad_rows[:10])) or f"{path}: the log has no replies.")

    described = _described(path)
    questions: defaultdict[str, set[str]] = defaultdict(set)
    for reply in replies:
        questions[reply.id].add(_by_question(reply))
    exchanges = []
    for reply in replies:
        name, own = reply.id.strip(), described.get(reply.id)
        if own is None and _NUMBERED_BY_THE_READER.fullmatch(name):
            # A row's place says nothing about which row of the other log is its partner.
            name, own = _by_question(reply), described.get(id_for(reply.question or ""))
        elif len(questions[reply.id]) > 1:
            name = f"{name}/{_by_question(reply)}"
        fields = {"id": name, "question": reply.question or ""} | reply.model_dump(include=set(DECIDED_BY))
        try:
            exchanges.append(Exchange(valid_case(fields | (own or {})), (reply,)))
        except BadCell as error:
            bad_rows.append(BadRow(str(path), f"id {name}", str(error)))
    return exchanges, bad_rows


def _by_question(reply: Reply) -> str:
    return id_for(reply.question or "", reply.history)


def _described(path: Path) -> dict[str, dict[str, Any]]:
    """What the rows say of their cases beyond a reply's fields, by id or, lacking one, by question."""
    described: dict[str, dict[str, Any]] = {}
    for row in read_table(path, [*COLUMNS, *_OF_A_CASE]):
        if isinstance(row, BadRow):
            continue
        own: dict[str, Any] = {}
        with suppress(BadCell, RecursionError):
            row = unwrapped(row)
            own = described.setdefault(row.text("id") or id_for(row.text("question") or ""), own)
            own |= _case_fields(row)
    return described


def _case_fields(row: Row) -> dict[str, Any]:
    fields: dict[str, Any] = {"bias_group": row.text("bias_group")}
    # A log's columns of these names may well mean something else.
    for column in ("kind", "part"):
        with suppress(BadCell):
            fields[column] = choice_in(row, column)
    with suppress(BadCell):
        fields["criteria"] = criteria_in(row)
    return fields
