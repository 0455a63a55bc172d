"""The parts of a text that can hold personal data. The model reads only these."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reportcard.privacy.entity import UNSPACED
from reportcard.privacy.fields import kind_of_key
from reportcard.privacy.lexicon import lexicon
from reportcard.privacy.names import TITLES
from reportcard.privacy.plain import PlainText
from reportcard.text import records
from reportcard.text.sentences import sentences

_LONGEST = 320
_SHORT = 32
_LONGEST_FIELD = 100
_STAND_IN = "Robin Hale"

_WORD = re.compile(r"[^\W\d_]{2,}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?")
_SIGN = re.compile(
    rf"[@{UNSPACED}\u0590-\u0dff]|\d(?:[ ().-]{{0,2}}\d){{5}}|\d,? [A-Z][a-z]+ [A-Z]"
    r"|\b[A-Z]{3,} [A-Z]{3,}\b|\d \w+ (?:street|road|avenue|lane)\b"
)
_COMMON_ENDING = re.compile(r"(?:ing|ly|ed|tions?|ments?|ive|able|ies)$")
_NOT_READ = re.compile(
    r"(?:.* )?(?:id|ids|(?:first|last|given|family) name|dob|city|country|state|status|zip|url|currency)"
)


class Excerpt(NamedTuple):
    start: int
    end: int
    heading: str
    """A document's title or a field's key, which often tells whose data it is."""


def passages(text: str, heading: str) -> Iterator[Excerpt]:
    if records.is_record(text):
        return _of_fields(records.parse(text), text, [heading])
    return _of_prose(text, 0, heading)


def sentence_about(text: str, start: int, end: int, heading: str = "") -> str:
    """The sentence or record that holds a name, with a stand-in for it: only the other words must count."""
    if records.is_record(text):
        offset, parts = 0, records.records(text)
    else:
        offset = max(0, start - _LONGEST)
        parts = sentences(text[offset : end + _LONGEST])
    part = next((one.text for one in parts if offset + one.end > start), "")
    written = PlainText(text[start:end]).text
    before, found, after = PlainText(part).text.replace("**", "").partition(written)
    title = re.match(rf"(?i)(?:{TITLES})\.? ", written)
    said = f"{before[-_LONGEST // 2 :]}{title[0] if title else ''}{_STAND_IN}{after[: _LONGEST // 2]}"
    return found and (f"{heading[:60]}: {said}" if heading else said)


def can_hold_data(text: str) -> bool:
    """It has a long number, a script without capitals, or a word that could be a name."""
    if _SIGN.search(_DATE.sub("", text)):
        return True
    given_names, surnames, ordinary = lexicon()
    # Someone who types no capitals gives none to a name either.
    is_uncased = text.islower()
    for word in _WORD.finditer(text):
        lowered = word[0].lower()
        if is_uncased or (word[0][0].isupper() and not word[0].isupper()):
            is_listed = lowered in given_names or lowered in surnames
            if lowered not in ordinary and (is_listed or not _COMMON_ENDING.search(lowered)):
                return True
            if (
                is_listed
                and not is_uncased
                and text[max(0, word.start() - 2) : word.start()][:1] not in ("", ".", "!", "?")
            ):
                return True
    return False


def _of_fields(node: records.Node, text: str, keys: list[str]) -> Iterator[Excerpt]:
    keys = [*keys, node.key] if node.key else keys
    if node.text is None:
        for child in node.children:
            yield from _of_fields(child, text, keys)
        return
    start, value = records.written_text(node, text)
    heading = " ".join([keys[0], *(key for key in keys[1:][-2:] if not re.search(r"\d{3}", key))]).strip()
    if len(value) > _LONGEST_FIELD:
        yield from _of_prose(value, start, heading)
    elif (
        not _NOT_READ.fullmatch(keys[-1])
        and kind_of_key(keys[-1]) != "reference"
        and _is_worth_reading(value)
    ):
        yield Excerpt(start, start + len(value), heading)


def _is_worth_reading(value: str) -> bool:
    """A value in lower case is the program's own, such as "one_way", unless it is a contact."""
    return can_hold_data(value.upper() if value.islower() and " " not in value else value)


def _of_prose(text: str, offset: int, heading: str) -> Iterator[Excerpt]:
    """Neighbouring sentences stay together, and so does a short one beside them, such as a label."""
    pieces = [piece for start, end, _ in sentences(text) for piece in _cut(text, start, end)]
    holds = [can_hold_data(text[start:end]) for start, end in pieces]
    spans: list[tuple[int, int]] = []
    last = -2
    for place, (start, end) in enumerate(pieces):
        if holds[place] or (end - start <= _SHORT and any(holds[max(0, place - 1) : place + 2])):
            if last == place - 1 and end - spans[-1][0] <= _LONGEST:
                start = spans.pop()[0]
            spans.append((start, end))
            last = place
    return (Excerpt(offset + start, offset + end, heading) for start, end in spans)


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > _LONGEST:
        gaps = (text.rfind(gap, start + _LONGEST // 2, start + _LONGEST) for gap in (", ", "、", " "))
        stop = next((gap + 1 for gap in gaps if gap >= 0), start + _LONGEST)
        yield start, stop
        start = stop
    yield start, end
