"""Finds e-mail addresses, also when they are spelled out to get past a filter."""

import re
from collections.abc import Iterator

from reportcard.privacy.entity import Entity, lead_up

_PLAIN = re.compile(
    r"(?<![\w%+])(?<!\\)(?:\w[\w.%+'-]{0,63})(?:@|%40)(?:[^\W_][\w-]{0,62}\.){1,6}[^\W\d_]{2,24}\b"
)
_AT = r"(?: ?[\[({<] ?(?:at|@) ?[\])}>] ?| at | @ )"
_SPELLED_DOT = r"(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot )"
_DOT = rf"(?:{_SPELLED_DOT}|\.)"
_PART = r"[\w+-]{1,40}+"
_SPELLED = re.compile(
    rf"\b({_PART}(?:{_DOT}{_PART}){{0,3}})({_AT}|@)((?:{_PART}{_DOT}){{1,3}}[a-z]{{2,10}})\b", re.IGNORECASE
)
_DISGUISE = re.compile(r"[\[({<] ?(?:at|dot|@|\.) ?[\])}>]| dot | @ | at \w+\.[a-z]", re.IGNORECASE)
_ANY_DOT = re.compile(_DOT, re.IGNORECASE)
_NOT_A_MAILBOX = re.compile(
    r"us|me|it|them|online|available|found|is|are|or|and|out|in|up|website|site|portal"
)
_LOGIN_IN_A_URL = re.compile(r"://[^\s/:@]+:$")
_FILE_TYPE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp)$")


def find_emails(text: str) -> Iterator[Entity]:
    if "@" in text or "%40" in text:
        for match in _PLAIN.finditer(text):
            is_a_login = _LOGIN_IN_A_URL.search(lead_up(text, match.start(), 70))
            if not (is_a_login or _FILE_TYPE.search(match[0])):
                yield Entity("e-mail address", *match.span(), match[0].lower().replace("%40", "@"))
    if _DISGUISE.search(text):
        for match in _SPELLED.finditer(text):
            mailbox, at, domain = (_ANY_DOT.sub(".", part.lower()) for part in match.groups())
            # "Sign in at shop.com" is no address: a bare "at" needs another sign.
            spelled = domain != match[3].lower() and not _NOT_A_MAILBOX.fullmatch(mailbox)
            if at != " at " or spelled or "." in mailbox:
                yield Entity("e-mail address", *match.span(), f"{mailbox}@{domain}")
