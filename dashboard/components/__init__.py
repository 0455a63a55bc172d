"""What pages are built with, so that they look alike and logged text stays text."""

from .charts import GREY, RED, show_chart
from .controls import choice, is_revealed, search_box, show_heading_with_reveal, switch
from .links import card_url, current_path, link, list_url, url
from .markup import Content, show, tag
from .parts import (
    badge,
    empty_state,
    footnote,
    heading,
    logged,
    meter,
    notice,
    section,
    short_names,
    stack,
    table,
    tile,
    tiles,
    with_code,
)

__all__ = [
    "GREY",
    "RED",
    "Content",
    "badge",
    "card_url",
    "choice",
    "current_path",
    "empty_state",
    "footnote",
    "heading",
    "is_revealed",
    "link",
    "list_url",
    "logged",
    "meter",
    "notice",
    "search_box",
    "section",
    "short_names",
    "show",
    "show_chart",
    "show_heading_with_reveal",
    "stack",
    "switch",
    "table",
    "tag",
    "tile",
    "tiles",
    "url",
    "with_code",
]
