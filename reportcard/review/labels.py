"""A person's own verdict for one check. It is stored beside the finding, and never replaces it."""

from typing import Literal

from reportcard.errors import InputError
from reportcard.store.database import Store
from reportcard.store.reviews import Label, load_labels, save_labels

MAX_NAME_CHARACTERS = 80


def label_finding(store: Store, key: str, check: str, label: Literal["pass", "fail"], reviewer: str) -> None:
    """It takes the place of this reviewer's earlier label for the check."""
    given = Label(key, reviewer_name(reviewer), check, label)
    with store.turn() as db:
        save_labels(db, [given])


def labels_of(store: Store, key: str) -> list[Label]:
    with store.turn() as db:
        return load_labels(db, [key])


def reviewer_name(typed: str) -> str:
    """Without regard to case or spacing, or one person would count as two."""
    name = " ".join(typed.split()).casefold()
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise InputError(f"A reviewer needs a name, of up to {MAX_NAME_CHARACTERS} characters.")
    return name
