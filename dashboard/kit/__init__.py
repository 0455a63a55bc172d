"""What pages are built with, so that they look alike and logged text stays text."""

from .charts import AMBER, BLUE, GREEN, GREY, RED, show_chart
from .controls import choice, reveal_switch
from .links import card_url, link, url
from .markup import Content, show, tag
from .parts import badge, empty_state, heading, logged, notice, section, shortened, table, tile, tiles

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
    "notice",
    "reveal_switch",
    "section",
    "shortened",
    "show",
    "show_chart",
    "table",
    "tag",
    "tile",
    "tiles",
    "url",
]
