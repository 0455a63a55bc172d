"""Remembers what a reply log was first called, so that a renamed or copied one is known again."""

from reportcard.store.database import Connection


def first_name(db: Connection, opening: str, name: str) -> str:
    """The name of the first log that opened with these rows: this one's, if there was none."""
    if known := db.execute("SELECT name FROM log_names WHERE opening = ?", [opening]).fetchone():
        return str(known[0])
    db.execute("INSERT INTO log_names VALUES (?, ?)", [opening, name])
    return name
