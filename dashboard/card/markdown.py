"""An answer as its user saw it: Markdown drawn, with the evidence marked. No link is live, no image loads."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup

from reportcard.reports.marks import Mark
from reportcard.text import records
from reportcard.text.markdown import line_starts

from ..components import Content, logged, tag

Pieces = Iterable[tuple[str, Mark | None]]
Looks = dict[Mark, tuple[str, str]]
"""For each mark, its CSS class and its tooltip."""

_LONGEST_DRAWN = 50_000
_WORD_OR_SPACE = re.compile(r"\S+|\s+")
_ELEMENTS = {"strong": "b", "em": "i", "h1": "h3", "h2": "h3", "h3": "h4", "h5": "h4", "h6": "h4"}


class _Parser(MarkdownIt):
    """Leaves each address as it was written, since it is only ever shown."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


# "[1]: ..." would vanish as a link's definition, and joined texts would no longer match what was written.
_PARSER = _Parser("js-default").disable(["reference", "text_join"])


def marked_text(pieces: Pieces, looks: Looks) -> Markup:
    return logged(_marked(pieces, looks))


def marked_markdown(pieces: Pieces, looks: Looks) -> Content:
    pieces = list(pieces)
    text = "".join(piece for piece, _ in pieces)
    if len(text) > _LONGEST_DRAWN or records.is_record(text):
        return marked_text(pieces, looks)
    tree = SyntaxTreeNode(_PARSER.parse(text))
    if all(node.type in ("root", "paragraph", "inline", "text", "softbreak") for node in tree.walk()):
        return marked_text(pieces, looks)
    drawing = _Drawing(text, [mark for piece, mark in pieces for _ in piece], looks)
    # Markdown can hide text, such as the cells beyond a table's last column.
    written = tag("details.small", tag("summary", "As written"), logged(text))
    return tag("div.logged.markdown", drawing.of(tree), dir="auto"), written


def _marked(pieces: Pieces, looks: Looks) -> list[Content]:
    return [
        tag(f"mark.{looks[mark][0]}", text, title=looks[mark][1]) if mark else text for text, mark in pieces
    ]


class _Drawing:
    """The parser gives a block's lines but no offsets, so each word is found again, in reading order."""

    def __init__(self, text: str, marks: list[Mark | None], looks: Looks) -> None:
        self._text, self._marks, self._looks = text, [*marks, None], looks
        self._lines = line_starts(text)
        self._at, self._end = 0, len(text)

    def of(self, node: SyntaxTreeNode) -> Content:
        if not node.is_root and node.map and node.parent and node.parent.type not in ("th", "td"):
            self._at, self._end = self._lines[node.map[0] + (node.type == "fence")], self._lines[node.map[1]]
        match node.type:
            case "text":
                return self._found(node.content)
            case "text_special":
                mark = next(self._characters(node.markup))[1]
                return _marked([(node.content, mark)], self._looks)
            case "softbreak" | "hardbreak":
                return "\n"
            case "code_inline":
                return tag("code", self._found(node.content))
            case "fence" | "code_block":
                return tag("pre", self._found(node.content.removesuffix("\n")))
            case "hr":
                return Markup("<hr>")
        inside = [self.of(child) for child in node.children]
        if node.type in ("root", "inline"):
            return inside
        if node.type in ("link", "image"):
            return self._link(node, inside)
        start = node.attrs.get("start")
        return tag(_ELEMENTS.get(node.tag, node.tag), inside, start=None if start is None else str(start))

    def _link(self, node: SyntaxTreeNode, words: Content) -> Content:
        if node.markup == "autolink":
            return tag("u", words)
        kind = "image: " if node.type == "image" else ""
        address = self._found(
            " ".join(str(node.attrs[name]) for name in ("href", "src", "title") if name in node.attrs)
        )
        return tag("u", words), tag("span.muted.small", f" ({kind}", address, ")")

    def _found(self, shown: str) -> Content:
        runs = groupby(self._characters(shown), key=lambda character: character[1])
        return _marked((("".join(one for one, _ in run), mark) for mark, run in runs), self._looks)

    def _characters(self, shown: str) -> Iterator[tuple[str, Mark | None]]:
        for word in _WORD_OR_SPACE.findall(shown):
            start = -1 if word.isspace() else self._text.find(word, self._at, self._end)
            if start < 0:
                yield from ((character, self._marks[self._at]) for character in word)
            else:
                self._at = start + len(word)
                yield from zip(word, self._marks[start : self._at], strict=True)
