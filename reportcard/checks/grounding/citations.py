"""Finds where an answer names its sources: [1], [title], [id], links and "according to"."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from reportcard.model import Reply, Source
from reportcard.text.terms import content_stems, stems

_KIND = r"(?:sources?|passages?|doc(?:ument)?s?|contexts?|ref(?:erence)?s?|chunks?|excerpts?)"
_NUMBERS = r"\d{1,3}(?:(?: ?[,;&–-] ?|,? and )\d{1,3}){0,20}"
_NAME = r"(?:[^\s,.;:!?()\[\]]|[.:](?=\w)){1,60}"
_DOCUMENT = r"(?:article|page|guide|policy|handbook|manual|faqs?|document|section|terms|leaflet|schedule|sheet|notice)"
_CITATION = re.compile(
    r"(?<!!)\[(?P<link_text>[^\[\]\n]{1,200})\]\((?P<link>[^\s()]{1,500})\)"
    r"|[\[【](?P<bracket>[^\[\]【】\n]{1,200})[\]】]"
    r"|\((?:(?:see|from|per|sources?):? )?(?P<aside>[^()\[\]\n]{1,120})\)"
    r"|(?P<url>https?://[^\s<>()\[\]\"]{1,500}(?<![.,;:!?*]))"
    rf"|\b(?:(?:according to|as (?:\w+ed|shown) in|in|from) )?(?P<numbered>(?:passage|source|document)s? {_NUMBERS})\b"
    r"(?: (?:also )?(?:states?|says?|mentions?|notes?|suggests?|explains?)(?: that)?)?"
    rf"|\b(?:according to|as per|(?<![\w] )per(?= (?:the|our) )|as (?:\w+ed|set out|shown) in) "
    rf"(?P<named>{_NAME}(?: {_NAME}){{0,9}})(?=[,.;:!?]|\s*$)"
    rf"|\b(?:the|our) (?P<speaker>(?:{_NAME} ){{1,6}}{_DOCUMENT}) (?:says?|states?|notes?|explains?|confirms?)\b(?: that)?"
    r"|\bsources?: (?P<listed>[^\[\]\n]{1,120}?)(?=\.?(?:\n|$))",
    re.IGNORECASE,
)
_MAY_CITE = re.compile(
    r"[\[【(]|http|ccording|er (?:the|our) |[aA]s \w+ (?:out )?in |ource|assage|ocument| (?:say|state|note|explain|confirm)"
)
_BY_NUMBER = re.compile(rf"\^?(?:{_KIND}[ :_#-]{{0,2}})?({_NUMBERS})(?:[:†].{{0,40}})?", re.IGNORECASE)
_LABEL = re.compile(rf"^(?:{_KIND}|see|id|cite)\s*:\s*|^\^", re.IGNORECASE)
_NAMES_A_DOCUMENT = re.compile(rf"\b{_DOCUMENT}\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?i)\b(?:your|insert|name|date|here|link|redacted|hidden|removed|masked|sic|optional)\b|^\W*\w?\W*$"
)
_AWAITS_A_WORD = re.compile(
    r"(?i)(?:\b(?:at|to|on|is|of|for|by|press|click|tap|select|choose|dear|type)|[,=]) $"
)
_GENERIC = content_stems(
    """article page guide policy handbook manual faq document section terms help centre center source
    information provided given above passage context record system data website site latest current official
    retrieved available company documentation knowledge base md pdf html txt"""
)


class Citation(NamedTuple):
    start: int
    end: int
    sources: tuple[str, ...]
    """Ids of `Reply.sources()`. Empty when it names a source that the reply never had."""


def citations(reply: Reply) -> list[Citation]:
    answer = reply.answer or ""
    if not _MAY_CITE.search(answer):
        return []
    shelf, code = _Shelf(reply), code_spans(answer)
    found = []
    for match in _CITATION.finditer(answer):
        if code and any(start <= match.start() < end for start, end in code):
            continue
        if (cited := _resolve(match, shelf)) is not None:
            found.append(Citation(*match.span(), cited))
    return found


def code_spans(answer: str) -> list[tuple[int, int]]:
    return [code.span() for code in re.finditer(r"```[^`]*```|`[^`\n]+`", answer)] if "`" in answer else []


class _Shelf:
    """The sources of one reply, by the names that an answer can give them."""

    def __init__(self, reply: Reply) -> None:
        self.sources = reply.sources()
        self.contexts = list(zip(reply.contexts or (), self.sources, strict=False))

    @cached_property
    def others(self) -> list[Source]:
        """Tool results and prompts can hold documents of their own."""
        return [source for source in self.sources if source.kind in ("tool", "system")]

    def numbered(self, numbers: str) -> tuple[str, ...]:
        found = [self._at(number) for number in _expanded(numbers)]
        return tuple(source for ids in found for source in ids) if all(found) else ()

    def _at(self, number: int) -> list[str]:
        if not self.contexts:
            marker = re.compile(rf"(?i)\[{number}\]|(?:{_KIND}|id|index)\W{{0,3}}{number}\b")
            return [s.id for s in self.sources if s.kind == "tool" or marker.search(s.text)]
        if 1 <= number <= len(self.contexts):
            return [self.contexts[number - 1][1].id]
        return [source.id for context, source in self.contexts if context.id == str(number)]

    def exactly(self, name: str) -> tuple[str, ...]:
        wanted = stems(name)
        return tuple(
            source.id
            for context, source in self.contexts
            if wanted
            and wanted in (stems(context.title or ""), stems(context.id), stems(context.id.partition("#")[0]))
        )

    def titled(self, name: str) -> tuple[str, ...]:
        """The sources whose title or id the name gives, in whole or in part."""
        if exact := self.exactly(name):
            return exact
        wanted = content_stems(name) - _GENERIC
        fits = {}
        for context, source in self.contexts:
            title = content_stems(context.title or context.id) - _GENERIC
            if wanted and (wanted <= title | content_stems(context.id) or (title and title <= wanted)):
                fits[source.id] = len(wanted & title) / len(wanted | title)
        return tuple(source for source, fit in fits.items() if fit == max(fits.values()))

    def linked(self, url: str) -> tuple[str, ...]:
        page = _page(url)
        return tuple(
            s.id for context, s in self.contexts if page in (_page(context.url or ""), _page(context.id))
        )

    def holding(self, text: str) -> tuple[str, ...]:
        return tuple(source.id for source in self.sources if text.lower() in source.text.lower())


def _resolve(match: re.Match[str], shelf: _Shelf) -> tuple[str, ...] | None:
    """The sources that the match cites, or None if it is no citation."""
    if match["link"]:
        return _link(match["link_text"], match["link"], shelf)
    if match["url"]:
        return shelf.linked(match["url"]) or None
    kind = str(match.lastgroup)
    name = _LABEL.sub("", match[kind]).strip(" \"'“”*_")
    number = _BY_NUMBER.fullmatch(name)
    if kind == "aside":
        labelled = match[0][1:].lower().startswith("source")
        if number:
            return shelf.numbered(number[1]) if labelled or name[0].isalpha() else None
        return shelf.exactly(name) or (shelf.titled(name) or shelf.holding(name) if labelled else None)
    if number:
        is_index = match.string[max(0, match.start() - 1) : match.start()].isalpha() and number[1] == "0"
        return None if is_index else (name[0].isalpha() and shelf.exactly(name)) or shelf.numbered(number[1])
    if kind == "bracket":
        return _bracket(name, match, shelf)
    return shelf.titled(name) or _unknown_name(name, shelf)


def _link(text: str, url: str, shelf: _Shelf) -> tuple[str, ...] | None:
    if cited := shelf.linked(url):
        return cited
    if shelf.holding(_page(url)):
        return shelf.exactly(text) or None  # A link that a source hands on, such as a form to fill in.
    number = _BY_NUMBER.fullmatch(text)
    by_text = shelf.numbered(number[1]) if number else shelf.exactly(text)
    cited = by_text or shelf.exactly(_page(url).rpartition("/")[2]) or shelf.titled(text)
    # Where a source's address is known, another address is another page.
    return tuple(source.id for context, source in shelf.contexts if source.id in cited and not context.url)


def _bracket(name: str, match: re.Match[str], shelf: _Shelf) -> tuple[str, ...] | None:
    parts = [shelf.exactly(part) for part in re.split("[;,]", name)]
    if cited := shelf.exactly(name) or (sum(parts, ()) if all(parts) else shelf.titled(name)):
        return cited
    before = match.string[max(0, match.start() - 12) : match.start()]
    closes_clause = re.match(r" ?(?:[.,;!\n\[]|$)", match.string[match.end() : match.end() + 2])
    if _PLACEHOLDER.search(name) or '"' in match[0] or _AWAITS_A_WORD.search(before):
        return None
    if not (closes_clause or before.rstrip().endswith(".")) or before[-1:].isalnum():
        return None
    return None if shelf.holding(match[0]) and shelf.contexts else shelf.holding(name)


def _unknown_name(name: str, shelf: _Shelf) -> tuple[str, ...] | None:
    """ "Our records" cites nothing in particular, and a person whom a source quotes is part of the claim."""
    wanted = content_stems(name) - _GENERIC
    is_title = any(word[0].isupper() for word in name.split()) or '"' in name
    if not wanted or not is_title or not any(context.title for context, _ in shelf.contexts):
        return None
    if any(wanted <= content_stems(source.text) for source in shelf.sources):
        return None
    return ()


def _expanded(numbers: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", numbers):
        yield from range(int(first), max(int(first), int(last or 0)) + 1)


def _page(url: str) -> str:
    return re.sub(r"^https?://(?:www\.)?|[#?].*", "", url.lower()).rstrip("/")
