"""Who is giving verdicts. The name is asked once, and follows them from page to page."""

import streamlit as st

from reportcard.review.labels import MAX_NAME_CHARACTERS, reviewer_name


def ask_reviewer(*, optional: bool = False) -> str | None:
    typed = st.text_input(
        "Your name",
        st.session_state.get("reviewer_name", ""),
        key="reviewer",
        placeholder="Your name (optional)" if optional else None,
        max_chars=MAX_NAME_CHARACTERS,
        label_visibility="collapsed" if optional else "visible",
        width=210,
    )
    st.session_state["reviewer_name"] = typed  # A control's own state ends with its page.
    return reviewer_name(typed) if typed.strip() else None
