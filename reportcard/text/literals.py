"""What must be copied letter for letter: e-mail addresses, links, telephone numbers and reference codes."""

import re
from typing import Literal, NamedTuple

from reportcard.text.numerals import LATIN
from reportcard.text.terms import folded

_EMAIL = rf"[{LATIN}.+-]{{1,64}}@[{LATIN}-]{{1,63}}(?:\.[{LATIN}-]{{1,63}}){{1,5}}"
_PATH = r"(?:[/?][!#-'*-;=?-Z_a-z~]{0,300}(?<![.,;:!?*]))?"
_LINK = (
    rf"https?://[A-Za-z\d.:-]{{1,200}}(?<![.:]){_PATH}"
    rf"|(?:[a-z\d-]{{2,63}}\.){{1,5}}(?:com|org|net|gov|edu|io|uk|de|es|fr|jp|cn|br|example)(?![{LATIN}]){_PATH}"
)
_NO_PHONE = r"(?!\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}\b|\d{3,5} ?- ?\d{3,5}\b(?!-)|[1-9]\d{0,2}(?: \d00)+\b)"
# Opening hours often follow a number: "(7am to 7pm)", "9:00", "24/7" or "24 hours".
_PHONE_END = rf"(?![{LATIN}]|[:/]\d|(?<=\D\d\d) hours|(?<=\D\d) days|(?<=\(\d)|(?<=\(\d\d))"
_PHONE = rf"{_NO_PHONE}(?:\+|\(|(?=0)|(?=\d{{1,4}}-))\d(?:[ ()-]{{0,2}}\d){{7,20}}{_PHONE_END}"
_CODE = (
    r"(?!(?:USD|EUR|GBP|JPY|CNY|CHF)\d)(?:[A-Z]{1,6}[-_]?\d[A-Z\d-]{2,30}|\d{1,2}[A-Z]{1,4}\d[A-Z\d]{2,30}"
    rf"|[a-z]{{2,20}}(?:_[a-z]{{2,20}}){{0,3}}_\d{{3,20}}|\d{{7,30}}(?![.,]\d))(?![{LATIN}])"
)
_LITERAL = re.compile(
    rf"(?<![{LATIN}.+$£€¥-])(?:(?P<address>{_EMAIL}|{_LINK})|(?P<phone>{_PHONE})|(?P<code>{_CODE}))"
)


class Verbatim(NamedTuple):
    start: int
    end: int
    kind: Literal["address", "phone", "code"]
    key: str
    """What `squeezed` makes of a text that holds it."""


def literals(text: str) -> list[Verbatim]:
    found = []
    for match in _LITERAL.finditer(text):
        key = squeezed(match[0])
        if match["phone"]:
            # With or without its country code.
            found.append(Verbatim(*match.span(), "phone", key.lstrip("0")[-9:]))
        else:
            found.append(Verbatim(*match.span(), "address" if match["address"] else "code", key))
    return found


def without_literals(text: str) -> str:
    """Every offset stays as it was. A run of digits stays too, since it can be an amount."""
    return _LITERAL.sub(lambda match: match[0] if match[0].isdigit() else "#" * len(match[0]), text)


def squeezed(text: str) -> str:
    """Without spacing, punctuation and case."""
    return re.sub(r"https?://|www\.|[\W_]+", "", folded(text))
