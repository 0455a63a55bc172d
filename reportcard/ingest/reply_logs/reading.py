"""Reads a log's replies, and gives each its id and its key."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportcard.config.loading import describe_faults
from reportcard.digest import digest
from reportcard.errors import BadRow, InputError
from reportcard.ingest.reply_logs.columns import COLUMNS
from reportcard.ingest.reply_logs.fields import MissingText, reply_in
from reportcard.model import Reply
from reportcard.tables import OtherTable, Row, read_table

MAX_NESTING = 64
_OPENING_ROWS = 20
_TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep."


def read_reply_log(
    path: Path | str, first_name: Callable[[str, str], str] = lambda opening, name: name
) -> Iterator[Reply | BadRow]:
    """The replies of a file, in order. What cannot be read is a BadRow.

    Given digests of the file's opening rows and of its name, `first_name` tells what it was first called.
    """
    replies = _replies(path)
    opening = list(islice(replies, _OPENING_ROWS))
    file = Path(path).resolve()
    name = digest(ascii(str(file.parent)), ascii(file.name.removesuffix(".gz").rsplit(".", 1)[0]))
    anonymous = [one.key for one in opening if isinstance(one, Reply) and not (one.id or one.timestamp)]
    # Two logs may well share a few exchanges, or repeat one, such as a greeting.
    if len(anonymous) == _OPENING_ROWS and len(set(anonymous)) > 1:
        name = first_name(digest(anonymous), name)
    seen: Counter[str] = Counter()
    for ordinal, reply in enumerate(chain(opening, replies), 1):
        if isinstance(reply, BadRow) or reply.id:
            yield reply
        else:
            # With no id and no time, only its file tells a reply from the same words said elsewhere.
            content = digest(reply.key, None if reply.timestamp else name)
            seen[content] += 1
            yield reply.model_copy(update={"id": f"row-{ordinal}", "key": digest(content, seen[content])})


def reply_from(fields: Mapping[str, Any]) -> Reply:
    """One reply, from the names and shapes that a log may have. Raises InputError."""
    if not isinstance(fields, Mapping):
        raise InputError('A reply must be an object, as {"question": "…", "answer": "…"}.')
    try:
        return _keyed_reply(Row(*COLUMNS.split(fields)), needs_question=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"The reply cannot be read: {_cause(error)}") from error


def _replies(path: Path | str) -> Iterator[Reply | BadRow]:
    """A file in which no row has a question or an answer gets one message, and not one for each row."""
    held_back: list[BadRow] = []
    is_log = has_texts = False
    for row in read_table(path, COLUMNS):
        try:
            reply = row if isinstance(row, BadRow) else _keyed_reply(row, needs_question=True)
        except ValueError as error:
            reply = BadRow(row.file, row.place, _cause(error))
            if isinstance(error, MissingText) and not is_log:
                held_back.append(reply)
                has_texts |= error.has_the_other
                continue
        is_log = True
        yield from held_back
        held_back.clear()
        yield reply
    if held_back:
        first = held_back[0]
        yield (BadRow if has_texts else OtherTable)(
            first.file, "" if held_back[1:] else first.place, first.cause
        )


def _keyed_reply(row: Row, needs_question: bool) -> Reply:
    try:
        reply = reply_in(row, needs_question)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    _limit_nesting([call.arguments for call in reply.tool_calls] + [tool.parameters for tool in reply.tools])
    return reply.model_copy(update={"key": digest(reply.model_dump_json(exclude_defaults=True))})


def _limit_nesting(level: list[Any]) -> None:
    for _ in range(MAX_NESTING):
        containers = (value for value in level if isinstance(value, dict | list | tuple))
        level = [
            item for value in containers for item in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return
    raise ValueError(_TOO_DEEP)


def _cause(error: Exception) -> str:
    return "; ".join(describe_faults(error)[:3]) + "." if isinstance(error, ValidationError) else str(error)
