"""Cuts an answer into the sentences that may be claims, each with the citations that cover it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportcard.checks.quality.groundedness.citations import Citation, citations
from reportcard.model import Reply
from reportcard.text.answer import statements_of
from reportcard.text.markdown import Statement, plain
from reportcard.text.sentences import Sentence, windows
from reportcard.text.terms import spans

_FRAGMENT_WORDS = 6
_LEAD_IN_LENGTH = 100
_CLAUSE_WORDS = 3
_TICKS = str.maketrans(dict.fromkeys("✅✔✓☑", " (yes) ") | dict.fromkeys("❌✗✘✖❎🚫⛔", " (no) "))
_EMOJI = re.compile("[\U0001f000-\U0001faff\u2300-\u23ff\u2600-\u2604\u2607-\u27bf\ufe0f\u200d]")


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    text: str
    """Without markup or citations. A fragment has the words before it that give it a meaning."""
    lead_in: str = ""
    citations: tuple[Citation, ...] = ()


def claims(reply: Reply) -> list[Claim]:
    """Every statement of the answer. It takes the model to tell which of them are only chat."""
    cited = citations(reply)
    text = _struck_out(reply.answer or "", cited)
    found = [claim for statement in statements_of(text) for claim in _of_statement(statement)]
    if len(found) == 1 and len(spans(found[0].text)) <= _CLAUSE_WORDS and reply.question:
        found = [replace(found[0], text=f"{reply.question[-_LEAD_IN_LENGTH:]} {found[0].text}")]
    return _with_citations(found, cited, text)


def citing_clauses(claim: Claim, answer: str) -> Iterator[Claim]:
    """In "A [1], and B [2]", each clause answers to its own source."""
    text, start, waiting = _struck_out(answer, claim.citations), claim.start, list(claim.citations)
    for place, citation in enumerate(claim.citations):
        rest = claim.citations[place + 1 :]
        if not rest or citation.leads or not claim.start < citation.start < rest[0].start:
            continue
        if min(len(spans(text[start : citation.start])), len(spans(text[citation.end : rest[0].start]))) >= 3:
            own, waiting = waiting[: -len(rest)], list(rest)
            yield Claim(start, citation.start, plain(text[start : citation.start]), claim.lead_in, tuple(own))
            start = citation.end
    if start == claim.start:
        yield claim
    elif start < claim.end:
        yield Claim(start, claim.end, plain(text[start : claim.end]), claim.lead_in, tuple(waiting))


def _struck_out(answer: str, cited: Sequence[Citation]) -> str:
    """With spaces in place of the citations, so that every offset stays as it was."""
    characters = list(answer)
    for citation in cited:
        characters[citation.start : citation.end] = " " * (citation.end - citation.start)
    return "".join(characters)


def _of_statement(statement: Statement) -> Iterator[Claim]:
    text, lead_in = _in_words(statement.text), _in_words(statement.lead_in)[-_LEAD_IN_LENGTH:]
    if lead_in and len(spans(text)) <= _FRAGMENT_WORDS and not re.search("[:：]", text):
        text = f"{lead_in.rstrip(':：')}: {text}"
    for window in windows(Sentence(statement.start, statement.end, text)):
        yield Claim(*window, lead_in)


def _in_words(text: str) -> str:
    """The model knows little of emoji, and only a tick or a cross says something."""
    return " ".join(re.sub(r" ?\(\W*\)", "", _EMOJI.sub("", text.translate(_TICKS))).split())


def _with_citations(found: list[Claim], cited: Sequence[Citation], text: str) -> list[Claim]:
    """A citation covers its sentence. One that stands alone covers those before it that cite nothing."""
    own: list[list[Citation]] = [[] for _ in found]
    alone: list[list[Citation]] = [[] for _ in found]
    place = 0
    for citation in (citation for citation in cited if not citation.is_note) if found else ():
        while place + 1 < len(found) and found[place + 1].start <= citation.start:
            place += 1
        claim = found[place]
        is_after = citation.start >= claim.end
        following = found[place + 1].start if place + 1 < len(found) else None
        opens_next = is_after and following is not None and "\n" not in text[citation.end : following]
        on_new_line = is_after and "\n" in text[claim.end : citation.start]
        if opens_next and (citation.leads or on_new_line):
            own[place + 1].append(citation)
        elif on_new_line or (place and len(spans(claim.text)) < _CLAUSE_WORDS):
            alone[place].append(citation)
        else:
            own[place].append(citation)
    covering: list[Citation] = []
    for place in reversed(range(len(found))):
        covering = [] if own[place] else alone[place] or covering
        own[place] = own[place] or covering
    return [replace(claim, citations=tuple(some)) for claim, some in zip(found, own, strict=True)]
