"""Tells cards, phones, accounts and identity numbers from each other, and from order numbers and dates."""

import ipaddress
import re
from collections.abc import Iterator
from functools import lru_cache

import phonenumbers
from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.es import dni, nie
from stdnum.it import codicefiscale
from stdnum.us import ssn

from reportcard.privacy.cues import Cue, cue_before
from reportcard.privacy.entity import Entity, Kind
from reportcard.privacy.plain import PlainText

_RUN = re.compile(
    r"(?=[\d+(])(?<![\w$£€¥₹])(?<!\w[-/])(?<!\d[.:])(?:\(?\+ ?|\()?\d++"
    r"(?:(?:\) ?-?| ?\(|[ .\-\u00a0\u202f\u2010-\u2013])\d++(?![:/]\d)){0,40}(?:x\d{1,5})?(?![\w%])"
)
_CODE = re.compile(r"\b(?=[A-Za-z_-]{0,24}\d)(?![\d-]+\b)[A-Za-z0-9][A-Za-z0-9_-]{4,31}\b(?!@)")
_DIGITS = re.compile(r"\d+")
_IBAN = re.compile(r"\b[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]{4}){2,7}(?: ?[A-Za-z0-9]{1,3})?\b")
_IPV4 = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)")
_IPV6 = re.compile(r"(?<![\w:])(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{1,4}(?![\w:])")
LOCAL_NETWORK = re.compile(r"10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|fe80:")
_MANY_COLONS = re.compile(r":\w{1,4}:\w{1,4}:")
_BRITISH_INSURANCE = re.compile(r"\b[A-CEGHJ-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b")
_DATE_OR_MEASURE = re.compile(
    r"(?:19|20)\d\d[-.][01]?\d[-.][0-3]?\d\b.*|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d\b.*"
    r"|(?:19|20)\d\d[-–](?:19|20)\d\d|\d+\.\d+|\d{1,3}(?:[ .]000)+|\d\d?\.\d\d[-–]\d\d?\.\d\d"
)
_CARD_ISSUER = re.compile(r"4\d{12}(?:\d{3}){0,2}|(?:5|6|2[2-7]|35)\d{14,18}|3[47]\d{13}|3[0689]\d{12}")
_CARD_GROUPS = re.compile(r"\d{12,19}|\d{4}(\D)\d{6}\1\d{4,5}|\d{4}(\D)\d{4}\2\d{4}\2\d{3,4}(?:\2\d{3})?")
_PHONE_SHAPE = re.compile(
    r"(?:(?:00)?1\D)?(?:\(\d{3}\) ?|[2-9]\d\d\D)\d{3}\D\d{4}(?:x\d+)?|\(\d{2,5}\) ?\d[\d .-]{5,11}"
    r"|0[1-9]\d{0,3}(?:\D\d{2,8}){1,4}|07\d{9}|00[1-9]\d{0,2}(?:\D\d{1,8}){2,5}"
    r"|1[3-9]\d[ -]\d{4}[ -]\d{4}|8 ?\(\d{3}\) ?\d{3}-\d\d-\d\d|\d\d 9\d{4}-\d{4}"
)
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?")
_IN_THOUSANDS = re.compile(r"\+ ?\d{1,3}(?:[ .\u00a0\u202f]\d{3})+")
_UNIT_AFTER = re.compile(r" ?(?:[$£€¥₹₽]|(?:eur|usd|gbp|dollar|point|unit|zł|kr\b))", re.IGNORECASE)
_PHONE_LABEL_AFTER = re.compile(r"[ (-]{1,2}(?:office|home|work|mobile|cell|fax)\b", re.IGNORECASE)


def find_numbers(plain: PlainText) -> Iterator[Entity]:
    text = plain.latin
    for match in _IBAN.finditer(text):
        yield from _iban_in(match)
    for match in _BRITISH_INSURANCE.finditer(text):
        if cue_before(plain.text, match.start()) != "reference":
            yield Entity("identity number", *match.span(), compact(match[0]))
    has_ipv6 = "::" in text or _MANY_COLONS.search(text)
    for match in (*_IPV4.finditer(text), *(_IPV6.finditer(text) if has_ipv6 else ())):
        if _is_personal_ip(match[0], cue_before(plain.text, match.start())):
            yield Entity("IP address", match.start(), match.end(), match[0])
    for match in _RUN.finditer(text):
        if len(match[0]) >= 5:
            yield from _in_run(plain.text, match)
    for match in _CODE.finditer(text):
        if kind := _kind_of_code(plain.text, match):
            yield Entity(kind, *match.span(), compact(match[0]))


def compact(number: str) -> str:
    """A number without its spacing, and a phone number without its country or trunk prefix."""
    if number.lstrip("(").startswith(("+", "00")) and (parsed := _international(number)):
        return str(parsed.national_number)
    plain = "".join(filter(str.isalnum, number)).lower()
    return plain[1:] if len(plain) == 11 and plain[0] == "1" else plain.lstrip("0") or plain


def _in_run(text: str, match: re.Match[str]) -> Iterator[Entity]:
    run, start = match[0], match.start()
    if run[0] == "(" and ")" not in run:
        run, start = run[1:], start + 1
    cue = cue_before(text, start) or ("phone number" if _PHONE_LABEL_AFTER.match(text, match.end()) else None)
    is_an_amount = cue != "phone number" and _IN_THOUSANDS.fullmatch(run) and _is_an_amount(text, match, cue)
    if is_an_amount or (cue is None and _UNIX_TIME.fullmatch(run)):
        yield Entity("reference", start, match.end(), run)
    elif kind := _kind_of_run(run, cue):
        yield Entity(kind, start, match.end(), compact(run))
    elif len(run) > 16:
        # Numbers that follow each other, such as a card and its expiry date, read as one run.
        for shape in (_CARD_GROUPS, _PHONE_SHAPE):
            for part in shape.finditer(run):
                whole = not (run[part.start() - 1 : part.start()] + run[part.end() : part.end() + 1]).strip()
                if whole and (kind := _kind_of_run(part[0], None)):
                    yield Entity(kind, start + part.start(), start + part.end(), compact(part[0]))


def _is_an_amount(text: str, match: re.Match[str], cue: Cue | None) -> bool:
    """A rise of "+33 612 000 000" is spelled like a French phone number."""
    return cue == "amount" or match[0].endswith("000") or bool(_UNIT_AFTER.match(text, match.end()))


def _kind_of_run(run: str, cue: Cue | None) -> Kind | None:
    digits = "".join(_DIGITS.findall(run.partition("x")[0]))
    if "+" in run:
        return "phone number" if _international(run) or (cue == "phone number" and len(digits) > 7) else None
    if _DATE_OR_MEASURE.fullmatch(run) or (_IPV4.fullmatch(run) and cue != "phone number"):
        return None
    if cue == "reference" or cue == "account number" or cue == "identity number":
        is_card = cue != "reference" and len(digits) == 16 and run[0] in "45" and luhn.is_valid(digits)
        return "card number" if is_card else cue
    if _CARD_GROUPS.fullmatch(run) and _is_card(digits, called_one=cue == "card number"):
        return "card number"
    if (run[3:7:3] == "--" and ssn.is_valid(run)) or (run[3:12:4] == "..-" and cpf.is_valid(run)):
        return "identity number"
    if cue == "phone number" and 7 <= len(digits) <= 15:
        return "phone number"
    return "phone number" if 9 <= len(digits) <= 14 and _PHONE_SHAPE.fullmatch(run) else None


def _is_card(digits: str, called_one: bool) -> bool:
    """Any two of: it is called a card, it has an issuer's prefix and length, its checksum holds."""
    return called_one + bool(_CARD_ISSUER.fullmatch(digits)) + luhn.is_valid(digits) >= 2


def _kind_of_code(text: str, match: re.Match[str]) -> Kind | None:
    code = match[0]
    if len(code) - len(_DIGITS.sub("", code)) < 4:
        return None
    cue = cue_before(text, match.start())
    if cue == "account number" or cue == "identity number":
        return cue
    if (
        cue != "reference"
        and len(code) in (9, 16)
        and any(c.is_valid(code) for c in (dni, nie, codicefiscale))
    ):
        return "identity number"
    return None


def _iban_in(match: re.Match[str]) -> Iterator[Entity]:
    """A short word after an IBAN reads as its last group, so the groups are dropped one by one."""
    written = match[0]
    while len(written) >= 15:
        if iban.is_valid(written, check_country=False):
            yield Entity("account number", match.start(), match.start() + len(written), compact(written))
            return
        written = written.rpartition(" ")[0]


@lru_cache(maxsize=16)
def _international(number: str) -> phonenumbers.PhoneNumber | None:
    try:
        parsed = phonenumbers.parse("+" + number.lstrip("(+0"))
    except phonenumbers.NumberParseException:
        return None
    return parsed if phonenumbers.is_possible_number(parsed) else None


def _is_personal_ip(text: str, cue: Cue | None) -> bool:
    """Every home has a 192.168.1.1, and a version can be spelled like an address."""
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or text.startswith("255.") or len(text) < 8:
        return False
    return cue == "IP address" or not (cue in ("reference", "phone number") or LOCAL_NETWORK.match(text))
