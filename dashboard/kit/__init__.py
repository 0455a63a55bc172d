"""What pages are built with, so that they look alike and logged text stays text."""

from .charts import AMBER, BLUE, GREEN, GREY, RED, show_chart
from .controls import choice, reveal_switch, search_box, show_heading_with_reveal, switch
from .links import card_url, link, url
from .markup import Content, show, tag
from .parts import (
    badge,
    empty_state,
    heading,
    logged,
    meter,
    notice,
    section,
    shortened,
    table,
    tile,
    tiles,
    with_code,
)

__all__ = [
    "AMBER",
    "BLUE",
    "GREEN",
    "GREY",
    "RED",
    "Content",
    "badge",
    "card_url",
    "choice",
    "empty_state",
    "heading",
    "link",
    "logged",
    "meter",
    "notice",
    "reveal_switch",
    "search_box",
    "section",
    "shortened",
    "show",
    "show_chart",
    "show_heading_with_reveal",
    "switch",
    "table",
    "tag",
    "tile",
    "tiles",
    "url",
    "with_code",
]
