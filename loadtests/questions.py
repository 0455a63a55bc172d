"""What a load test asks: a file's questions, customers' own, or a built-in set."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from reportcard.config import Settings
from reportcard.errors import BadRow, InputError
from reportcard.ingest.reply_logs.columns import COLUMNS
from reportcard.ingest.reply_logs.conversation import as_turns, exchange_in, read_turns
from reportcard.messages import Turn
from reportcard.model import Message, Reply
from reportcard.privacy import Masker
from reportcard.store.database import Store
from reportcard.store.replies import load_replies
from reportcard.store.selection import PRODUCTION, select_keys
from reportcard.tables import BadCellError, Row, is_table, read_table

from .job import LoadQuestion

MOST_FROM_A_FILE = 20_000
MOST_FROM_PRODUCTION = 500

BUILT_IN = [
    LoadQuestion(text=text)
    for text in (
        "How much does express delivery cost?",
        "How many days does delivery take?",
        "Which countries do you ship to?",
        "Where do I find the link to track my parcel?",
        "How long do I have to return something?",
        "How long does a refund take?",
        "Can I exchange an item that is too small?",
        "Is it possible to cancel after ordering?",
        "My item arrived damaged. What happens now?",
        "Which payment methods do you accept?",
        "How long is a gift card valid?",
        "Is there a warranty on what you sell?",
        "I forgot my password. How can I reset it?",
        "What hours is support open?",
    )
]


def read_questions(path: Path, warn: Callable[[BadRow], None]) -> list[LoadQuestion]:
    """From a table with a question column, or from a text with a question on each line."""
    questions = []
    for item in islice(_from_table(path) if is_table(path) else _from_lines(path), MOST_FROM_A_FILE):
        if isinstance(item, LoadQuestion):
            questions.append(item)
        elif item.place:
            warn(item)
        else:
            raise InputError(str(item))
    if not questions:
        raise InputError(f"{path}: there is no question in it.")
    return questions


def production_questions(store: Store, settings: Settings) -> list[LoadQuestion]:
    """The newest, with invented values for personal data: an app must not act for a real customer again."""
    with store.transaction() as db:
        replies = load_replies(db, select_keys(db, PRODUCTION, "newest", MOST_FROM_PRODUCTION))
    if not (questions := [_with_stand_ins(reply, settings) for reply in replies if reply.question]):
        raise InputError(
            f"{store.folder} holds no production question. Name a file with --questions instead."
        )
    return questions


def _with_stand_ins(reply: Reply, settings: Settings) -> LoadQuestion:
    disguised = Masker(reply, settings).with_stand_ins
    history = tuple(Message(role=said.role, content=disguised(said.content)) for said in reply.history)
    text = disguised(reply.question or "")
    return LoadQuestion(text=text, history=history, user_id=reply.user_id, session_id=reply.session_id)


def _from_lines(path: Path) -> Iterator[LoadQuestion]:
    if path.suffix.lower() not in ("", ".txt"):
        raise InputError(f"{path}: the name must end in .txt, .jsonl, .json, .csv, .tsv, .xlsx or .parquet.")
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"{path}: cannot read the questions: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from error
    return (LoadQuestion(text=line.strip()) for line in lines if line.strip())


def _from_table(path: Path) -> Iterator[LoadQuestion | BadRow]:
    """Under the same column names as a reply log."""
    columns = [column for column in COLUMNS if column.name in ("question", "history", "messages")]
    for row in read_table(path, columns):
        yield row if isinstance(row, BadRow) else _question_in(row)


def _question_in(row: Row) -> LoadQuestion | BadRow:
    try:
        asked = as_turns(row.values.get("question"))
        turns = asked or row.read("messages", read_turns) or row.read("history", read_turns) or []
        text = None if asked else row.text("question")
    except BadCellError as error:
        return row.bad(error)
    if text and turns[-1:] != [Turn("user", text)]:
        turns.append(Turn("user", text))
    said = exchange_in(turns)
    if not said["question"]:
        return row.bad("there is no question.")
    return LoadQuestion(text=said["question"], history=said["history"])
