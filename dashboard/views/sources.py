"""Which documents and tools the failing replies used."""

from reportcard.config import Settings
from reportcard.reports.groups import group_replies
from reportcard.store.database import Store

from ..components import empty_state, heading, show
from ..filters import choose_scope
from ..page import Page
from ..ranking import MOST_ROWS, ranking_table


def show_sources(store: Store, settings: Settings) -> None:
    about = "Documents and tools, ranked by how many of the replies that used them failed."
    if not (filters := choose_scope(store, settings, heading("Sources", about))):
        return
    grouping = group_replies(store, settings, "source", filters.selection(settings), limit=MOST_ROWS)
    if grouping.groups:
        show(ranking_table("source", "Document or tool", grouping, filters))
    else:
        advice = "None of these replies has a retrieved document or a tool call."
        show(empty_state("No sources", advice))


PAGE = Page("Sources", "sources", 28, show_sources)
