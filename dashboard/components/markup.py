"""HTML in which text stays text. Streamlit reads most labels as Markdown, so logged text goes here."""

from collections.abc import Iterable
from typing import TypeAlias

import streamlit as st
from markupsafe import Markup, escape

Content: TypeAlias = "str | Iterable[Content] | None"
"""Text, which is escaped; `Markup`, which is not; several of those; or nothing."""


def tag(name: str, *content: Content, **attributes: str | None) -> Markup:
    """An element. Classes follow its name as in CSS: `footnote(text, title=hint)`."""
    element, *classes = name.split(".")
    named = {"class": " ".join(classes) or None, **attributes}
    written = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in named.items() if value)
    return Markup(f"<{element}{written}>{_escaped(content)}</{element}>")


def show(*content: Content) -> None:
    st.html(str(tag("div.rc", content)))


def _escaped(content: Content) -> str:
    return str(escape(content)) if isinstance(content, str) else "".join(map(_escaped, content or ()))
