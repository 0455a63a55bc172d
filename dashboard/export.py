"""The selected replies as a spreadsheet, oldest first."""

from io import StringIO

import streamlit as st

from reportcard.config import Settings
from reportcard.reports.cards import masked, select_cards
from reportcard.reports.records import card_row
from reportcard.store.database import Store
from reportcard.store.selection import Selection
from reportcard.tables import write_csv

# Streamlit gives up on a download that takes three minutes to make.
_ROWS_A_FILE = 25_000


def offer_export(store: Store, settings: Settings, selection: Selection, total: int, reveal: bool) -> None:
    def offer(label: str, file_name: str, offset: int) -> None:
        def content() -> bytes:
            cards = select_cards(store, settings, selection, "oldest", _ROWS_A_FILE, offset)
            text = StringIO(newline="")
            write_csv(text, (card_row(card if reveal else masked(card, settings)) for card in cards))
            # Without the byte order mark, Excel misreads UTF-8.
            return text.getvalue().encode("utf-8-sig")

        st.download_button(label, content, file_name, "text/csv", on_click="ignore")

    if total <= _ROWS_A_FILE:
        offer("Export CSV", "replies.csv", 0)
        return
    with st.popover("Export CSV"):
        for part, offset in enumerate(range(0, total, _ROWS_A_FILE), 1):
            offer(
                f"Rows {offset + 1:,} to {min(offset + _ROWS_A_FILE, total):,}", f"replies-{part}.csv", offset
            )
