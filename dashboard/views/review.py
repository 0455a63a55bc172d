"""One sampled reply at a time, with no hint of what the checks made of it or why it was drawn."""

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import Card
from reportcard.reports.cards import EnabledChecks
from reportcard.reports.filters import parse_moment
from reportcard.review.blind import ReviewItem, review_items, waiting_for
from reportcard.review.labels import ANSWERS, QUESTIONS, labels_of, replace_review, take_back_review
from reportcard.review.sampling import draw
from reportcard.store.database import Store
from reportcard.store.reviews import Label, Review, Round, load_reviews, load_rounds
from reportcard.store.selection import PRODUCTION, Selection, count_replies

from ..card import conversation
from ..components import (
    choice,
    empty_state,
    heading,
    link,
    logged,
    meter,
    notice,
    section,
    show,
    stack,
    tag,
    url,
)
from ..filters import Filters, no_replies, show_filter_bar
from ..page import Page
from ..reviewer import ask_reviewer

_WORDS = {answer: word for word, answer in ANSWERS.items()}
_PERIODS = {"The last 7 days": "7d", "The last 30 days": "30d", "Any time": None}


def show_review(store: Store, settings: Settings) -> None:
    title = heading("Review", "Judge each reply by its sources. The checks' verdicts are hidden.")
    with store.transaction() as db:
        rounds, reviews, replies = load_rounds(db), load_reviews(db), count_replies(db, PRODUCTION)
    if not replies:
        show(stack(title, no_replies()))
        return
    if not rounds:
        advice = "Draw one here, or in a terminal:"
        show(
            stack(
                title,
                empty_state("No sample has been drawn", advice, "reportcard review sample"),
            )
        )
        _offer_a_draw(store, settings, rounds)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        show(title)
        reviewer, drawn = ask_reviewer(), _choose_round(rounds)
    if not reviewer:
        show(empty_state("Enter your name to begin", "Several people can review the same replies."))
        return
    keys = {*drawn.random, *drawn.flagged}
    own = {review.key: review for review in reviews if review.reviewer == reviewer and review.key in keys}
    show(_progress(drawn, list(own.values()), len(keys)))
    # The address holds the reply on screen, so that neither a colleague's work nor a restart can swap it.
    if st.query_params.get("item") not in keys:
        _go_on(drawn, waiting_for(reviewer, drawn, reviews))
    if key := st.query_params.get("item"):
        for review_item in review_items(store, settings, [key]):
            _show_review_item(review_item)
        if _ask(store, settings, key, reviewer, own.get(key)):
            with store.transaction() as db:
                _go_on(drawn, waiting_for(reviewer, drawn, load_reviews(db)))
            st.rerun()
    else:
        onward = link("See the error rate", url("agreement"))
        show(empty_state(f"You have reviewed all of round {drawn.number}", onward))
    with st.expander("Review more replies", expanded=not key):
        _offer_to_enlarge(store, settings, drawn)
        _offer_a_draw(store, settings, rounds)


def _go_on(drawn: Round, waiting: list[str]) -> None:
    if waiting:
        st.query_params.update(round=str(drawn.number), item=waiting[0])
    elif "item" in st.query_params:
        del st.query_params["item"]


def _progress(drawn: Round, own: list[Review], total: int) -> Markup:
    links = (
        tag(
            "a.chip",
            f"{place}: {_WORDS[review.false_claim]}",
            href=url("review", round=drawn.number, item=review.key),
        )
        for place, review in enumerate(own, 1)
    )
    earlier = tag("details", tag("summary", "Change one of your reviews"), tag("div.chips", links))
    done = f"You have reviewed {len(own):,} of {total:,}."
    return tag("div.progress.muted.small", done, meter(len(own) / (total or 1)), earlier if own else None)


def _choose_round(rounds: dict[int, Round]) -> Round:
    named = {str(number): drawn for number, drawn in reversed(rounds.items())}
    with st.container(width=110):
        chosen = choice("Round", "round", named, default=str(max(rounds)))
    return named.get(chosen or "", rounds[max(rounds)])


def _offer_a_draw(store: Store, settings: Settings, rounds: dict[int, Round]) -> None:
    show_filter_bar(store, settings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        age = _PERIODS[st.selectbox("A new round, from", list(_PERIODS), width=280)]
        asked = st.button("Draw a sample", type="primary")
    if asked:
        where = Filters.in_address().selection(settings).where
        drawn = draw(store, settings, Selection(since=parse_moment(age) if age else None, where=where))
        if drawn.number not in rounds:
            st.query_params.pop("item", None)
            st.query_params["round"] = str(drawn.number)
            st.rerun()
        show(
            notice("Nothing was drawn: every reply of that period is in a round already. Enlarge the round.")
        )


def _offer_to_enlarge(store: Store, settings: Settings, drawn: Round) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        more = st.number_input("More random replies for this round", 1, 10_000, 25, width=280)
        asked = st.button("Enlarge the round")
    if asked:
        if draw(store, settings, number=drawn.number, random=len(drawn.random) + more) != drawn:
            st.rerun()
        show(notice(f"Nothing was added: every reply of round {drawn.number} is in its sample already."))


def _show_review_item(review_item: ReviewItem) -> None:
    show(conversation(Card(review_item.reply, {}, {})))
    if review_item.followed_by:
        turns = (
            tag("div.turn", tag("div.who", said.role.capitalize()), logged(said.content))
            for said in review_item.followed_by
        )
        show(tag("div.halves", tag("div", section("What followed"), turns)))


def _ask(store: Store, settings: Settings, key: str, reviewer: str, earlier: Review | None) -> bool:
    """Whether a review was saved. A button's value reaches a new session, where a callback would be lost."""
    shown = earlier or Review(key, reviewer)
    given = {label.check_name: label.label for label in labels_of(store, key) if label.reviewer == reviewer}
    checks = list(dict.fromkeys([*EnabledChecks.of(settings).family_of, *given]))
    with st.form(f"review-{key}"):
        answers = [
            column.radio(
                question,
                list(ANSWERS),
                index=list(_WORDS).index(getattr(earlier, name)) if earlier else None,
                horizontal=True,
                key=f"{name}-{key}",
            )
            for column, (name, question) in zip(st.columns(len(QUESTIONS)), QUESTIONS.items(), strict=True)
        ]
        left, right = st.columns(2)
        correct = left.text_area("What is correct?", shown.correct or "", height=68, key=f"correct-{key}")
        note = right.text_area("Note", shown.note or "", height=68, key=f"note-{key}")
        failing, passing = (
            column.multiselect(
                f"Checks that should {verdict}",
                checks,
                [check for check, label in given.items() if label == verdict],
                key=f"{verdict}-{key}",
            )
            for column, verdict in ((left, "fail"), (right, "pass"))
        )
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save and go on", type="primary")
            if earlier and st.form_submit_button("Take this review back"):
                take_back_review(store, earlier)
                st.rerun()
    if not saving:
        return False
    if answers[0] is None:
        show(notice("Answer the first question. If you cannot tell, choose unsure.", "fail"))
        return False
    if both := set(failing) & set(passing):
        show(notice(f"{min(both)} cannot both fail and pass.", "fail"))
        return False
    false_claim, acted, covered = (ANSWERS.get(answer or "") for answer in answers)
    review = Review(key, reviewer, false_claim, acted, covered, correct.strip() or None, note.strip() or None)
    labels = [Label(key, reviewer, check, "fail") for check in failing]
    replace_review(store, review, labels + [Label(key, reviewer, check, "pass") for check in passing])
    return True


PAGE = Page("Review", "review", 40, show_review, ("round", "item"), refreshes=False)
