"""Splits text in any script into sentences, keeping the place of each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sentencex import get_sentence_boundaries

from reportcard.text.dates import MONTHS
from reportcard.text.language import language_of
from reportcard.text.terms import UNSPACED

_LINE = re.compile(r"[^\r\n\u2028\u2029]+")
_BULLET = re.compile(r"\s*(?:(?:[-*+•▪◦>]|#{1,6}|\(?\d{1,2}[.)])\s+)*")
# Closing emphasis and citation markers after a full stop belong to the sentence before them.
_TRAILING = re.compile(r"(?:(?<!\s)[*_]{1,3})?(?: ?\[[^\[\]]{1,80}\](?!\()){0,12}\.?\s*")
# Only after a number or a short word does it depend on the language whether a full stop ends the sentence.
_DOUBTFUL_STOP = re.compile(r"(?:\d|\b\w{1,4})\. \S")
# sentencex would end a sentence at these abbreviations, and at the ordinal in "im 3. Stock" or "1. April,".
_FALSE_STOPS = {
    "en": re.compile(
        r"\b(?:[Aa]pprox|[Ii]ncl|[Ee]xcl|Apt|[Tt]el|[Ee]xt)\."
        r"|\b(?:[Mm]ax|[Mm]in|Mon|Tues?|Wed|Thu(?:rs)?|Fri|Sat|Sun)\.(?=[–-]| [\da-z£$€])"
    ),
    "de": re.compile(
        r"(?i)\b(?:[ai]m|vom|zu[mr]|beim|ab|d[ae][mnrs]|die|jede[mnrs]?) \d{1,2}\."
        rf"|\d\.(?= (?:{'|'.join(MONTHS)})\b)|\b(?:inkl|zzgl|ggf|evtl|max|mind|tel)\.|\.(?=[–-]\w)"
    ),
    "fr": re.compile(r"\b(?:MM?|env)\."),
    **dict.fromkeys(("es", "pt"), re.compile(r"\b(?:Av|Avda|R|aprox|p)\.")),
}
_OPENING_EMPHASIS = re.compile(r"(?<![^\s(])[*_]{1,3}(?=\w)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Sentence(NamedTuple):
    start: int
    end: int
    text: str


def sentences(text: str) -> list[Sentence]:
    """Sentences, list items and table rows, without their bullets or the space around them."""
    language = (not text.isascii() or _DOUBTFUL_STOP.search(text)) and language_of(text)
    found = []
    for line_start, line_end in _lines(text):
        start = bullet.end() if (bullet := _BULLET.match(text, line_start, line_end)) else line_start
        for end in _ends(text, start, line_end, language or "en"):
            piece = text[start:end].rstrip()
            if any(character.isalnum() for character in piece):
                found.append(Sentence(start, start + len(piece), piece))
            start = max(start, end)
    return found


def windows(sentence: Sentence) -> Iterator[Sentence]:
    """A text that runs on without a full stop, in parts that are short enough for a model."""
    longest = 160 if _UNSPACED.search(sentence.text) else 440
    if len(sentence.text) <= longest:
        yield sentence
        return
    is_verbatim = len(sentence.text) == sentence.end - sentence.start
    run = f".{{{longest // 2},{longest}}}"
    for part in re.finditer(rf"(?s).{{1,{longest}}}$|{run}[,;、，]|{run}\s|{run}", sentence.text):
        start, end = (
            (sentence.start + part.start(), sentence.start + part.end()) if is_verbatim else sentence[:2]
        )
        yield Sentence(start, end, part[0].strip())


def _ends(text: str, start: int, end: int, language: str) -> Iterator[int]:
    line = _SURROGATE.sub("?", text[start:end]).replace("\r", " ").replace("\n", " ")
    # Emphasis would hide the abbreviation in "**Dr. Lee**".
    line = _OPENING_EMPHASIS.sub(lambda marks: " " * len(marks[0]), line)
    pattern = _FALSE_STOPS.get(language)
    false_stops = {match.end() for match in pattern.finditer(line)} if pattern else set()
    for boundary in get_sentence_boundaries(language, line)[:-1]:
        stop = boundary["start_index"] + len(boundary["text"].rstrip())
        if stop not in false_stops and (trailing := _TRAILING.match(text, start + stop, end)):
            yield trailing.end()
    yield end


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
