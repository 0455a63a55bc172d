"""The blind review: two answers with no names, and the count only once all are seen."""

import streamlit as st
from markupsafe import Markup

from reportcard.model import Card
from reportcard.store.database import Store
from reportcard.store.suites import Run
from reportcard.suites.blind import BlindPair, BlindReview, Choice, review_of, vote
from reportcard.suites.results import Results
from reportcard.text.formatting import listed

from ..card import drawn_answer
from ..components import empty_state, notice, section, show, stack, tag, tile, tiles, url
from ..reviewer import ask_reviewer
from .cases import asked

_BUTTONS: dict[Choice, str] = {"left": "A is better", "tie": "No difference", "right": "B is better"}


def show_blind_review(store: Store, runs: tuple[Run, Run], before: Results, after: Results) -> None:
    # A newer run must not take the place of these two in the middle of a review.
    pinned = {"base": runs[0].id, "candidate": runs[1].id}
    if not pinned.items() <= st.query_params.to_dict().items():
        st.query_params.update(pinned)
    review = review_of(store, before, after)
    if not review.pairs:
        show(empty_state("Nothing to review", "The two runs gave the same answer to every shared case."))
        return
    if not (reviewer := ask_reviewer()):
        show(empty_state("Enter your name to begin", "Several people can vote on the same answers."))
        return
    numbered = {str(number): pair for number, pair in enumerate(review.pairs, 1)}
    waiting = next(iter(review.waiting_for(reviewer)), None)
    if pair := numbered.get(st.query_params.get("item", ""), waiting):
        _ask(store, pair, reviewer, f"{review.pairs.index(pair) + 1:,} of {len(review.pairs):,}")
    else:
        show(_outcome(review, runs))
    own = [
        tag("a.chip", f"{number}: {_BUTTONS[choice]}", href=url("runs", view="blind", **pinned, item=number))
        for number, one in numbered.items()
        if (choice := one.votes.get(reviewer))
    ]
    if own:
        show(tag("details.small", tag("summary", "Change one of your votes"), tag("div.chips", own)))


def _ask(store: Store, pair: BlindPair, reviewer: str, place: str) -> None:
    answers = (
        # Without its findings, a card marks nothing that could sway the vote.
        tag("section", tag("div.label", name), drawn_answer(Card(card.reply, {}, {})), aria_label=name)
        for name, card in (("Answer A", pair.left), ("Answer B", pair.right))
    )
    about = "Sides are shuffled for each case. The versions are named once you have seen them all."
    # Earlier answers would give away whose conversation it is.
    question = asked(pair.left.reply, with_answers=False)
    show(stack(section(f"Which answer is better? {place}", about), question, tiles(answers)))
    own = pair.votes.get(reviewer)
    with st.container(horizontal=True, horizontal_alignment="center"):
        for choice, label in [*_BUTTONS.items(), *([(None, "Take my vote back")] if own else [])]:
            # With a key for each case, a late second click cannot land on the next one.
            if st.button(label, f"{choice}-{pair.keys[0]}", type="primary" if choice == own else "secondary"):
                vote(store, pair, choice, reviewer)
                st.query_params.pop("item", None)
                st.rerun()


def _outcome(review: BlindReview, runs: tuple[Run, Run]) -> Markup:
    (base, candidate), wins = runs, review.wins
    better = (
        f"the candidate, {candidate.name}" if wins["candidate"] > wins["base"] else f"the base, {base.name}"
    )
    summary = (
        notice("Neither is preferred beyond noise.", "not_applicable")
        if review.within_noise
        else notice(f"Reviewers prefer {better}, beyond noise.", "pass")
    )
    of = f"of {wins.total():,} cases whose answers differ"
    return stack(
        summary,
        tiles(
            tile(f"Base preferred: {base.name}", f"{wins['base']:,}", of),
            tile("No difference", f"{wins['tie']:,}", of),
            tile(f"Candidate preferred: {candidate.name}", f"{wins['candidate']:,}", of),
        ),
        tag(
            "p.muted", f"Votes from {listed(review.reviewers)}. Each case goes to the answer with more votes."
        ),
    )
