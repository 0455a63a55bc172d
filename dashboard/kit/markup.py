"""HTML in which text stays text. Streamlit reads most labels as Markdown, so logged text goes here."""

from collections.abc import Iterable
from typing import TypeAlias

import streamlit as st
from markupsafe import Markup, escape

Content: TypeAlias = "str | Iterable[Content] | None"
"""Text, which is escaped; `Markup`, which is not; several of those; or nothing."""


def tag(name: str, *content: Content, **attributes: str | None) -> Markup:
    """An element. Classes follow its name as in CSS: `tag("p.muted.small", text, title=hint)`."""
    element, *classes = name.split(".")
    named = {"class": " ".join(classes) or None, **attributes}
    written = (
        Markup(' {}="{}"').format(key.replace("_", "-"), value)
        for key, value in named.items()
        if value is not None
    )
    return Markup("<{0}{1}>{2}</{0}>").format(element, _joined(written), _joined(content))


def show(*content: Content) -> None:
    st.html(str(tag("div.rc", content)))


def _joined(content: Content) -> Markup:
    if isinstance(content, str):
        return escape(content)
    return Markup().join(map(_joined, content or ()))
