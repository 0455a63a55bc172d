"""Says how fresh an open page is, and draws it again when the data has changed."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

import streamlit as st

from reportcard.store.database import Store

from .components import footnote, show

_LOOK_EVERY_S = 15
_LONGEST_UNCHANGED = timedelta(minutes=10)
"""Periods such as "the last 24 hours" move on even when no reply comes."""


class Snapshot(NamedTuple):
    taken_at: datetime
    files: frozenset[tuple[str, int, int]]

    @classmethod
    def of(cls, store: Store) -> Self:
        """It does not open the database, so open tabs cost nothing while nothing changes."""
        files = set()
        for path in (store.path, *store.inbox.glob("*")):
            with suppress(FileNotFoundError):
                found = path.stat()
                files.add((path.name, found.st_size, found.st_mtime_ns))
        return cls(datetime.now(UTC), frozenset(files))


def show_freshness(store: Store, drawn: Snapshot, *, refreshes: bool) -> None:
    # The first look is part of the drawing, which a steady stream of replies would restart without end.
    st.session_state["just_drawn"] = True
    with st.container(key="freshness"):
        _look(store, drawn, refreshes)


@st.fragment(run_every=_LOOK_EVERY_S)
def _look(store: Store, drawn: Snapshot, refreshes: bool) -> None:
    now = drawn if st.session_state.pop("just_drawn", False) or not refreshes else Snapshot.of(store)
    if now.files != drawn.files or now.taken_at - drawn.taken_at > _LONGEST_UNCHANGED:
        st.rerun()
    show(footnote(f"Updated {now.taken_at:%Y-%m-%d %H:%M:%S} UTC"))
