"""Reads thumbs and agents' flags, from a file or from a request."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportcard.errors import BadRow, InputError
from reportcard.store.database import Store
from reportcard.store.feedback import Feedback, save_feedback
from reportcard.store.selection import keys_by_name
from reportcard.tables import BadCellError, Column, Columns, Row, is_nothing, plain_name, read_table, shown

MAX_TEXT_CHARACTERS = 10_000

_COLUMNS = (
    Column("reply", ("reply_id", "key", "id", "trace_id", "message_id", "response_id"), required=True),
    Column("signal", ("feedback", "type", "kind", "thumbs", "thumb", "rating", "vote", "name")),
    Column("correct", ("what_is_correct", "correct_answer", "right_answer", "correction")),
    Column("note", ("comment", "notes")),
    Column("by", ("given_by", "agent", "author")),
    Column("user_id", ("user",)),
    Column("session_id", ("session",)),
)
_SPELLINGS = {
    "thumbs_up": ("thumbsup", "thumbup", "up", "👍", "good", "like", "positive", "1", "+1"),
    "thumbs_down": ("thumbsdown", "thumbdown", "down", "👎", "bad", "dislike", "negative", "-1"),
    "agent_flag": ("agentflag", "flag", "flagged"),
}
_SIGNAL_OF = {spelling: signal for signal, spellings in _SPELLINGS.items() for spelling in spellings}


def feedback_from(fields: Mapping[str, Any]) -> Feedback:
    """Raises BadCellError."""
    return _feedback(Row(*Columns(_COLUMNS).split(fields)))


def import_feedback(store: Store, path: Path) -> tuple[int, list[BadRow]]:
    """Store the good rows of a file. Returns their count, and the others."""
    read: list[tuple[Row, Feedback]] = []
    bad_rows: list[BadRow] = []
    for row in read_table(path, _COLUMNS):
        if isinstance(row, BadRow):
            bad_rows.append(row)
            continue
        try:
            read.append((row, _feedback(row)))
        except BadCellError as error:
            bad_rows.append(row.bad(error))
    with store.transaction() as db:
        keys = keys_by_name(db, (feedback.reply for _, feedback in read))
        matched = []
        for row, feedback in read:
            try:
                matched.append(replace(feedback, reply=only_key(feedback.reply, keys)))
            except InputError as error:
                bad_rows.append(row.bad(error))
        save_feedback(db, matched)
    return len(matched), bad_rows


def only_key(name: str, keys: Mapping[str, list[str]]) -> str:
    match keys.get(name, []):
        case [key]:
            return key
        case []:
            raise InputError(f"No stored reply has the id, key or trace id {shown(name)}.")
        case several:
            raise InputError(
                f"{len(several)} replies are named {shown(name)}. Give the key that `show` lists."
            )


def _feedback(row: Row) -> Feedback:
    texts = ("reply", "correct", "note", "by", "user_id", "session_id")
    reply, correct, *others = (_text(row, column) for column in texts)
    if not reply:
        raise BadCellError("reply: the reply's id, key or trace id is missing.")
    return Feedback(reply, _signal(row, correct), correct, *others)


def _signal(row: Row, correct: str | None) -> str:
    word = (_text(row, "signal") or "").casefold()
    if not word and correct:
        return "agent_flag"
    # The first character alone, since an emoji may have a skin tone after it.
    spellings = (word, plain_name(word) if word[:1].isalpha() else "", word[:1] if not word.isascii() else "")
    if signal := next(filter(None, map(_SIGNAL_OF.get, spellings)), None):
        return signal
    found = f"{shown(word)} is unknown" if word else "it is missing"
    raise BadCellError(f"signal: {found}. Write thumbs_up, thumbs_down or agent_flag.")


def _text(row: Row, column: str) -> str | None:
    if column != "reply" and is_nothing(row.values.get(column)):
        return None
    text = (row.text(column) or "").strip()
    if len(text) > MAX_TEXT_CHARACTERS:
        raise BadCellError(f"{column}: it is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    return text or None
