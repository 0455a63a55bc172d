import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportcard.dashboard.card.markdown import marked_markdown
from reportcard.dashboard.components import tag

from reportcard.reports.marks import pieces

PARTS = [
    "# ",
    "- ",
    "1. ",
    "> ",
    "\n",
    "\r\n\r\n",
    "**",
    "`",
    "```\n",
    "|",
    "|-|-|\n",
    "\t",
    "\\*",
    "&amp;",
    "\0",
]
RISKY = ["[a](http://x.example)", "![a](x.png)", "<http://x.example>", "<img src=x>", "[a](javascript:b)"]


def drawn(text, start=0, end=0):
    html = tag("div", marked_markdown(pieces(text, [(start, end, "bad")]), {"bad": ("bad", "Has a problem")}))
    return str(html).partition("<details")[0]


@pytest.mark.parametrize(
    "text",
    [
        "# 30 days\r\n\r\n- 30 days\r\n- «30 days»",
        "| 30 | days |\n|---|---|\n| a \\| 30 | «30» |",
        "See [30](http://x.example/30), or «30 **working** days».",
        "```30\n«30»\n30\n```",
        "> 1. R&amp;D \\* 30\n>    and «30»",
    ],
)
def test_a_mark_lands_on_its_own_words_and_not_on_the_same_ones_elsewhere(text):
    html = drawn(text, text.index("«"), text.index("»") + 1)

    marked = "".join(re.findall("<mark[^>]*>(.*?)</mark>", html))
    assert unescape(marked) == text[text.index("«") : text.index("»") + 1].replace("*", "")


@given(st.lists(st.sampled_from([*PARTS, *RISKY, "word"]), max_size=14).map("".join), st.integers(0, 40))
def test_no_markdown_gives_a_link_or_loads_anything(text, end):
    elements = re.findall(r"<(\w+)([^>]*)>", drawn(text, 0, end))

    assert not [
        name for name, attributes in elements if name in ("a", "img") or re.search("href|src", attributes)
    ]
