"""Remembers the reply logs that were imported, so that their rows are not stored twice."""

from collections.abc import Iterable, Mapping

from reportcard.replies.earlier_rows import EarlierRows, RowDigests
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, insert_rows, text_list


def earlier_logs(db: Connection, file: str, opening: str) -> list[tuple[str, bytes]]:
    """The name and the rows of each log that was at this path or opened with these rows, longest first."""
    query = """
        SELECT name, rows FROM log_names
        WHERE coalesce(file, name) = $file OR (opening = $opening AND opening <> '')
        ORDER BY octet_length(rows) DESC, name"""
    return db.execute(query, {"file": file, "opening": opening}).fetchall()


def save_log(db: Connection, name: str, file: str, opening: str, rows: bytes) -> None:
    """A log keeps one version for each path that it was read from."""
    db.execute("DELETE FROM log_names WHERE name = ? AND coalesce(file, ?) = ?", [name, file, file])
    db.execute(
        "INSERT INTO log_names (name, file, opening, rows) VALUES (?, ?, ?, ?)", [name, file, opening, rows]
    )


def add_row_digests(db: Connection, rows: Iterable[RowDigests]) -> None:
    insert_rows(db, "earlier_readings", [row._asdict() for row in rows])


def load_earlier_rows(db: Connection) -> EarlierRows:
    query = f"SELECT {', '.join(RowDigests._fields)} FROM earlier_readings GROUP BY ALL ORDER BY min(rowid)"
    return EarlierRows(map(RowDigests._make, db.execute(query).fetchall()))


def save_recognised(db: Connection, read_as: Mapping[str, str]) -> None:
    query = f"""
        UPDATE earlier_readings SET read_as = new.read_as
        FROM (SELECT * FROM ({TEXT_LIST}) AS a (row_key) POSITIONAL JOIN ({TEXT_LIST}) AS b (read_as)) AS new
        WHERE earlier_readings.row_key = new.row_key"""
    if read_as:
        db.execute(query, [text_list(read_as), text_list(read_as.values())])
