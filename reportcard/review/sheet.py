"""The spreadsheet that goes out to reviewers, and comes back with their answers."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from reportcard.checks.registry import all_checks
from reportcard.config import Settings
from reportcard.errors import BadRow, InputError, did_you_mean
from reportcard.model import Message, Reply
from reportcard.review.blind import ReviewItem, mixed, review_items
from reportcard.review.feedback import only_key
from reportcard.review.labels import ANSWERS, QUESTIONS, reviewer_name
from reportcard.store.database import Store
from reportcard.store.reviews import Label, Review, Round, save_labels, save_reviews
from reportcard.store.selection import keys_by_name
from reportcard.tables import (
    MAX_XLSX_CELL_CHARACTERS,
    BadCellError,
    Column,
    Row,
    is_nothing,
    plain_name,
    read_table,
    shown,
    write_table,
)

# Excel would read a key such as 12345678e1234567 as a number.
_KEY_PREFIX = "key-"
_UNSURE = {"unsure", "notsure", "unknown", "unclear", "dontknow", "canttell", "maybe", "?"}
_TO_FILL = {
    **QUESTIONS,
    "correct": "What is correct?",
    "note": "Note",
    "fail": "Checks that should fail",
    "pass": "Checks that should pass",
    "reviewer": "Reviewer",
}
_COLUMNS = (
    Column("reply", ("key", "id"), required=True),
    *(Column(heading, (name,), required=name == "false_claim") for name, heading in _TO_FILL.items()),
)
_CUT = "… [cut: the dashboard shows all of it]"


@dataclass
class ReturnedSheet:
    """What a sheet held."""

    reviews: list[Review] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)


def require_sheet_path(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{path}: the name must end in .xlsx or .csv.")
    if path.exists() and any(isinstance(row, Row) and _is_filled(row) for row in read_table(path, _COLUMNS)):
        raise InputError(f"{path} holds a reviewer's answers. Import it, and write to another name.")


def write_sheet(store: Store, settings: Settings, drawn: Round, path: Path) -> None:
    choices = {question: list(ANSWERS) for question in QUESTIONS.values()}
    write_table(path, map(_row, review_items(store, settings, mixed(drawn))), choices=choices)


def import_sheet(store: Store, settings: Settings, path: Path, reviewer: str | None = None) -> ReturnedSheet:
    """Store the rows that were filled in. `reviewer` signs those that name nobody."""
    returned, rows = ReturnedSheet(), []
    for row in read_table(path, _COLUMNS):
        if isinstance(row, BadRow):
            returned.bad_rows.append(row)
        elif _is_filled(row):
            rows.append(row)
    # People sign the first row and leave the rest.
    signed = {name.strip().casefold() for row in rows if (name := _text(row, "reviewer"))}
    reviewer = reviewer or (signed.pop() if len(signed) == 1 else None)
    if rows and not reviewer and not signed:
        returned.bad_rows.append(BadRow(str(path), "", "it names no reviewer. Add --reviewer NAME."))
        return returned

    checks = all_checks(settings)
    with store.transaction() as db:
        keys = keys_by_name(db, map(_reply_name, rows))
        for row in rows:
            try:
                review = _review(row, only_key(_reply_name(row), keys), reviewer)
                returned.labels += _labels(row, review, checks)
                returned.reviews.append(review)
            except (BadCellError, InputError) as error:
                returned.bad_rows.append(row.bad(error))
        save_reviews(db, returned.reviews)
        save_labels(db, returned.labels)
    return returned


def _row(review_item: ReviewItem) -> dict[str, str]:
    reply = review_item.reply
    texts = {
        "Reply": _KEY_PREFIX + reply.key,
        "Earlier": _transcript(reply.history),
        "Question": reply.question or "",
        "Answer": reply.answer or "",
        "Sources": "\n\n".join(_sources(reply)),
        "What followed": _transcript(review_item.followed_by),
    }
    return {heading: _fitted(text) for heading, text in texts.items()} | dict.fromkeys(_TO_FILL.values(), "")


def _transcript(messages: Iterable[Message]) -> str:
    return "\n".join(f"{message.role.capitalize()}: {message.content}" for message in messages)


def _sources(reply: Reply) -> Iterable[str]:
    for place, context in enumerate(reply.contexts or (), 1):
        yield f"[{place}] {context.title or context.id}: {context.text}"
    for call in reply.tool_calls:
        outcome = f"failed: {call.error}" if call.error else f"gave: {call.result}"
        yield f"Tool {call.name}({json.dumps(call.arguments, ensure_ascii=False)}) {outcome}"
    if reply.system:
        yield f"System prompt: {reply.system}"


def _fitted(text: str) -> str:
    # Excel counts a character such as an emoji as two.
    most = MAX_XLSX_CELL_CHARACTERS // (1 if text.isascii() or max(text) <= "\uffff" else 2) - len(_CUT)
    return text if len(text) <= most else text[:most] + _CUT


def _is_filled(row: Row) -> bool:
    return any(_text(row, name) for name in _TO_FILL if name != "reviewer")


def _reply_name(row: Row) -> str:
    name = (row.text("reply") or "").strip()
    return name.lower().removeprefix(_KEY_PREFIX) if name.lower().startswith(_KEY_PREFIX) else name


def _review(row: Row, key: str, reviewer: str | None) -> Review:
    false_claim, acted, covered = (
        None if _is_unsure(_text(row, name) or "") else row.boolean(question)
        for name, question in QUESTIONS.items()
    )
    name = reviewer_name(_text(row, "reviewer") or reviewer or "")
    return Review(key, name, false_claim, acted, covered, _text(row, "correct"), _text(row, "note"))


def _is_unsure(answer: str) -> bool:
    return (plain_name(answer) or answer[:1]) in _UNSURE


def _labels(row: Row, review: Review, checks: Collection[str]) -> list[Label]:
    known = {plain_name(check): check for check in checks}
    labels: dict[str, Label] = {}
    for verdict in ("fail", "pass"):
        for typed in row.items(_TO_FILL[verdict], ",;\n") or () if _text(row, verdict) else ():
            if not (check := known.get(plain_name(str(typed)))):
                raise BadCellError(f"{shown(typed)} is no check. {did_you_mean(str(typed), checks)}")
            if labels.setdefault(check, Label(review.key, review.reviewer, check, verdict)).label != verdict:
                raise BadCellError(f"{check} cannot both fail and pass.")
    return list(labels.values())


def _text(row: Row, name: str) -> str | None:
    heading = _TO_FILL[name]
    return None if is_nothing(row.values.get(heading)) else (row.text(heading) or "").strip()
