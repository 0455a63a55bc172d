"""What users ask about, where the replies fail, and what the documents do not cover."""

from reportcard.config import Settings
from reportcard.reports.filters import NO_VALUE
from reportcard.reports.groups import group_replies
from reportcard.reports.topics import RetrievalGap, retrieval_gaps
from reportcard.store.database import Store
from reportcard.text.formatting import counted

from ..components import (
    Content,
    card_url,
    heading,
    link,
    notice,
    section,
    show,
    stack,
    table,
    tag,
    with_code,
)
from ..filters import Filters, choose_scope, none_in_period
from ..page import Page
from ..ranking import MOST_ROWS, ranking_table

_QUESTIONS_SHOWN = 5


def show_topics(store: Store, settings: Settings) -> None:
    about = "Groups of similar questions, ranked by how many of their replies failed."
    if not (filters := choose_scope(store, settings, heading("Topics", about))):
        return
    selection = filters.selection(settings)
    grouping = group_replies(store, settings, "topic", selection, limit=MOST_ROWS)
    if not grouping.groups:
        show(none_in_period(filters))
        return
    waiting = sum(group.summary.replies for group in grouping.groups if group.key is None)
    advice = f"No topic yet: {counted(waiting, 'reply')}. Run `reportcard score` with the local models."
    show(
        stack(
            notice(with_code(advice)) if waiting else None,
            ranking_table("topic", "Topic", grouping, filters),
            _gaps(retrieval_gaps(store, settings, selection), filters),
        )
    )


def _gaps(gaps: list[RetrievalGap], filters: Filters) -> Content:
    rows = (
        (
            link(gap.label, filters.replies_url(topic=gap.topic or NO_VALUE, gaps="only")),
            [tag("div", link(one.question, card_url(one.key))) for one in gap.questions[:_QUESTIONS_SHOWN]],
            f"{gap.replies:,}",
        )
        for gap in gaps
    )
    title = section("Gaps in the documents", "Retrieval found nothing about these questions.")
    return tag("div", title, table(["Topic", "Latest questions", ">Replies"], rows)) if gaps else None


PAGE = Page("Topics", "topics", 26, show_topics)
