"""Reads Markdown as statements: sentences, headings, list items and table rows. Code is none of these."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reportcard.text.sentences import sentences

# Models indent lists and quotations far more often than code, and "[1]: ..." is a note, not a link.
_BLOCKS = MarkdownIt().enable("table").disable(["code", "reference", "html_block", "lheading", "inline"])
_INLINE = MarkdownIt()
_LINE_BREAK = re.compile(r"\r\n?|\n")
_STOPS = (".", "!", "。", "！")
_MARKUP = re.compile(r"[*_`\[<&\\]")
_BOLD_LINE = re.compile(r"[^\w*]{0,4}\*\*[^*\n]+\*\*[^\w*]{0,4}")
_CLOSED = re.compile(r"[.!?:。！？：]\W{0,4}$")
_LOOSE_ENDS = re.compile(r"\*{2,}|^[\s,;:*]+|\s+(?=[.,;:!?。、，](?:\s|$))|,\s*(?=[.,])")


class Statement(NamedTuple):
    start: int
    end: int
    text: str
    """Without markup. A heading ends in a colon, and a table row pairs each cell with its heading."""
    lead_in: str = ""
    """For an item of a list or a row of a table, the line that introduces it."""


def statements(markdown: str) -> list[Statement]:
    lines = line_starts(markdown)
    tokens = _BLOCKS.parse(markdown)
    found: list[Statement] = []
    lead_ins, headings, last = [""], list[str](), ""
    for place, token in enumerate(tokens):
        start, end = (lines[line] for line in token.map or (0, 0))
        if token.type in ("bullet_list_open", "ordered_list_open", "table_open"):
            lead_ins.append("" if last.endswith(_STOPS) else last)
        elif token.type in ("bullet_list_close", "ordered_list_close", "table_close"):
            last = lead_ins.pop()
        elif token.type == "tr_open" and tokens[place - 1].type == "thead_open":
            headings = list(_cells(tokens, place))
        elif token.type == "tr_open":
            row = _row(headings, list(_cells(tokens, place)))
            found.append(Statement(start, start + len(markdown[start:end].rstrip()), row, lead_ins[-1]))
        elif token.type == "inline" and tokens[place - 1].type in ("paragraph_open", "heading_open"):
            found += (
                Statement(start + one.start, start + one.end, plain(one.text), lead_ins[-1])
                for one in sentences(markdown[start:end])
            )
            is_bold_line = len(lead_ins) == 1 and _BOLD_LINE.fullmatch(token.content)
            is_heading = is_bold_line or tokens[place - 1].type == "heading_open"
            if is_heading and found and found[-1].start >= start and not _CLOSED.search(found[-1].text):
                found[-1] = found[-1]._replace(text=f"{found[-1].text}:")
            last = found[-1].text if found else ""
    return [statement for statement in found if any(map(str.isalnum, statement.text))]


def line_starts(text: str) -> list[int]:
    """The offset of each line as the Markdown parser counts them, and then the end of the text."""
    return [0, *(match.end() for match in _LINE_BREAK.finditer(text)), len(text)]


def plain(markdown: str) -> str:
    """One line of Markdown as its reader sees it, with the address of each link in brackets."""
    if _MARKUP.search(markdown):
        markdown = "".join(_texts(_INLINE.parseInline(markdown)[0].children or []))
    return _LOOSE_ENDS.sub("", " ".join(markdown.split()))


def _texts(tokens: list[Token]) -> Iterator[str]:
    address = ""
    for previous, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        if token.type == "link_open":
            address = re.sub("^(?:mailto|tel):", "", str(token.attrs["href"]))
        elif token.type == "link_close" and address != previous.content:
            yield f" ({address})"
        elif token.type in ("text", "code_inline", "image"):
            yield token.content
        elif token.type in ("softbreak", "hardbreak", "html_inline"):
            yield " "


def _cells(tokens: list[Token], row: int) -> Iterator[str]:
    for place in range(row, len(tokens)):
        if tokens[place].type == "tr_close":
            return
        if tokens[place].type == "inline":
            yield plain(tokens[place].content)


def _row(headings: list[str], cells: list[str]) -> str:
    pairs = zip(headings, cells, strict=False)
    return "; ".join(f"{heading}: {cell}" if heading else cell for heading, cell in pairs if cell)
