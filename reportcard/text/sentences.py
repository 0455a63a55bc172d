"""Splits text into sentences, keeping the place of each."""

import re
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n\u2028\u2029]+")
_BULLET = re.compile(r"\s*(?:(?:[-*+•▪◦>]|#{1,6}|\(?\d{1,2}[.)])\s+)*")
# A citation marker that follows the full stop belongs to the sentence before it.
_END = re.compile(
    r"(?:[.!?…][\"'”’)*_]{0,3}"
    r"(?: ?\[[^\[\]]{1,80}\](?!\()| ?\0++(?![,\w]| [a-z])){0,12}\.?(?:\s+|$)|[。！？।؟]\s*"
    r"|(?<=[a-z]{2})[.!?](?=[A-Z][a-z]+ ))"
)
_ABBREVIATION = re.compile(
    r"(?i)(?<![\w'’°/-])(?:mrs?|ms|dr|prof|st|mt|jr|sr|vs|approx|incl|excl|e\.g|i\.e|u\.s|u\.k|cf|ca"
    r"|gen|gov|sen|rep|rev|lt|col|sgt|capt|z\.b|bzw)$"
)
_ABBREVIATION_BEFORE_NUMBER = re.compile(
    r"(?i)\b(?:nos?|nr|art|sec|fig|vol|pp?|ext|tel|ref|rs|max|min"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$"
)
_INITIAL = re.compile(r"(?<![\w'’°/-])(?<!° )[A-Z]$")
_NO_SURNAME = re.compile(r"(?:It|The|You|Your|We|Our|This|That|If|Please|I|Would|Is|There)\b")


class Sentence(NamedTuple):
    start: int
    end: int
    text: str


def sentences(text: str) -> list[Sentence]:
    """Sentences, list items and table rows, without their bullets or the space around them."""
    found = []
    for line in _lines(text):
        start = bullet.end() if (bullet := _BULLET.match(text, *line)) else line[0]
        ends = [stop.end() for stop in _END.finditer(text, start, line[1]) if _ends_sentence(text, stop)]
        for end in [*ends, line[1]]:
            piece = text[start:end].rstrip()
            if any(character.isalnum() for character in piece):
                found.append(Sentence(start, start + len(piece), piece))
            start = end
    return found


def _lines(text: str) -> list[tuple[int, int]]:
    """Lines, with those joined again that were wrapped in mid-sentence."""
    lines: list[tuple[int, int]] = []
    for line in _LINE.finditer(text):
        if lines and line[0][0].islower() and _is_wrapped(text, *lines[-1], line.start()):
            lines[-1] = lines[-1][0], line.end()
        else:
            lines.append(line.span())
    return lines


def _is_wrapped(text: str, start: int, end: int, next_start: int) -> bool:
    single_break = text[end:next_start] in ("\n", "\r\n")
    return single_break and end - start >= 50 and (text[end - 1].isalpha() or text[end - 1] in ", ")


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0].rstrip() != ".":
        return True
    before, following = text[max(0, stop.start() - 8) : stop.start()], text[stop.end() : stop.end() + 1]
    if following.isdigit() and _ABBREVIATION_BEFORE_NUMBER.search(before):
        return False
    if following.islower() and (
        "." in before[-3:] or before.lower().endswith((" etc", " inc", " ltd", " co"))
    ):
        return False
    if _INITIAL.search(before):
        return bool(_NO_SURNAME.match(text, stop.end()))
    return not _ABBREVIATION.search(before)
