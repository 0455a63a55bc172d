"""Finds street addresses, and dates that a text calls a birth date."""

import re
from collections.abc import Iterator

from reportcard.privacy.entity import Entity, lead_up, words
from reportcard.privacy.plain import PlainText

_CAPITALISED = r"[A-ZÀ-ÞĀ-Ž][\w'’-]{0,30}+"
_NAME = rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,2}}"
_HOUSE = r"\d{1,5}[A-Za-z]?(?:[-/]\d{1,4})?\b"
_STREET = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Close|Court|Ct|Way|Place|Pl|Boulevard|Blvd|Terrace"
    "|Crescent|Gardens|Grove|Square|Sq|Mews|Row|Walk|Hill|Parade|Parkway|Pkwy|Highway|Hwy|Circle|Trail"
    "|Rise|Quay|Wharf|Alley|Loop|Green|View|Park|Plaza"
)
_UNIT = r"(?:(?:Flat|Apt|Apartment|Unit|Suite|Ste)\.? #?\w{1,5}\b)"
_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
_ENDING = "stra(?:ße|sse|at)|str\\.|weg|gasse|platz|allee|laan|gracht|gatan?|vägen|ve[ij]|veien|katu"
_FIRST_LINES = (
    rf"(?:{_UNIT},? )?{_HOUSE},? (?:(?:{_CAPITALISED}\.?|\d+(?:st|nd|rd|th)) ){{1,3}}(?:{_STREET})\b",
    r"\d{1,4} (?i:(?!min|hour|mile|day|km|block)(?:[a-z]{3,20} ){1,2}(?:street|road|avenue|lane)\b)",
    rf"{_HOUSE},? (?i:rue|avenue|boulevard|chemin) (?:(?:de|du|des|la) |[ld]['’]){{0,2}}{_NAME}",
    rf"(?:Calle|Avenida|Rua|Viale|Piazza|Corso|Paseo|ul\.) (?:d[eao]l?(?:la)? |la ){{0,2}}{_NAME},? {_HOUSE}",
    rf"[A-ZÀ-Þ][\w-]{{1,30}}(?:{_ENDING}| Stra(?:ße|sse)| Caddesi| Sokak| Cad\.) (?:No:? ?)?{_HOUSE}",
    r"P\.? ?O\.? Box \d{1,6}",
    _POSTCODE,
)
_FIRST_LINE = re.compile(rf"\b(?:{'|'.join(_FIRST_LINES)})")
_TOWN = (
    rf"(?:, |,?\n ?)(?:\d{{4,5}} )?(?!I\b){_CAPITALISED}(?: {_CAPITALISED})?(?![:\w'’]| [a-z]{{2,3}} [a-z])"
)
_ZIP = rf"(?:, [a-z]+)?,? (?:[A-Z]{{2}},? )?(?:\d{{5}}(?:-\d{{4}})?\b|(?i:{_POSTCODE}))"
_REST = re.compile(rf"(?:,?\s{{1,2}}{_UNIT})?(?:{_TOWN})?(?:{_ZIP})?")
# Whatever the country, what is called an address is a run of names and numbers.
_PIECE = rf"(?:{_CAPITALISED}\.?|{_HOUSE})"
_CALLED_AN_ADDRESS = re.compile(
    r"(?:(?<!mail )(?<!IP )[Aa]ddress(?: is| to|:)|\blives? (?:at|on)|\b(?:sent|deliver(?:ed)?"
    r"|moved) to):?\s{1,4}"
    rf"(?P<line>{_HOUSE} {_NAME}(?: {_HOUSE})?|{_NAME} {_HOUSE})(?:,?\s{{1,2}}{_PIECE}"
    r"(?<![a-z]{4}\.)){0,8}"
)
_HAN = "[一-鿿ァ-ヶー]"
_JAPANESE = (
    rf"(?:〒 ?\d{{3}}-\d{{4}} ?)?{_HAN}{{1,10}}[市区町村郡](?:{_HAN}|[のがつ](?={_HAN})){{1,12}}+"
    r"\d{1,4}(?:丁目|番地?|[-ー−])\d{1,4}(?:(?:番地?|[-ー−])\d{1,4}){0,2}[号番]?"
)
_NOT_A_VERB = r"(?:(?![是为在到至往于址的])[一-鿿])"
_CHINESE = (
    rf"{_NOT_A_VERB}{{2,16}}[路街道巷弄] ?\d{{1,5}} ?[号號](?!线)"
    r"(?:[一-鿿]{0,6}\d{1,4}(?:号楼|单元|[栋幢楼室])){0,3}"
)
_KOREAN = r"(?:[가-힣]{1,8}[시도구군] ){1,3}[가-힣\d]{1,12}[로길] \d{1,4}(?:-\d{1,3})?"
_EAST_ASIAN = re.compile(f"{_JAPANESE}|{_CHINESE}|{_KOREAN}")
_DATE = (
    r"\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]|\d\d? de [^\W\d]{4,10} de \d{4}|"
    r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4}|\d\d?(?:st|nd|rd|th|\.)? (?:of )?[^\W\d]{3,10},? \d{4}"
    r"|[^\W\d]{3,10}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_BORN = (
    r"\b(?:born|birth(?:day|date)?|dob|d\.o\.b|geboren|geburts\w+|naci(?:miento|d[oa]|ó)|naissance|née? le"
    r"|nasc\w+)\b|生年月日|出生|生日|생년월일"
)
_BIRTH = re.compile(rf"(?:{_BORN})[^\d.。\n]{{0,24}}?(?<![A-Za-z])({_DATE})", re.IGNORECASE)
_BIRTH_SIGNS = ("born", "birth", "dob", "d.o.b", "geb", "naci", "naiss", "né", "nasc", "生", "생")
_NOT_A_STREET = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]{0,4}(?:ary|ch|il|e|y|ust|ber))?\b"
    r"|day\b|[AP]M\b|Gate|Terminal|Room|Seat|Floor|Level|Platform|Tier|Flight|Version"
)
_A_CODE = re.compile(r"(?:code|ref|reference|flight|model|order|booking)\W{1,3}(?:is )?$", re.IGNORECASE)


def find_addresses(plain: PlainText) -> Iterator[Entity]:
    """The value is the first line alone, since the town and postcode are often left off."""
    text = plain.latin
    if text != plain.text:
        for match in _EAST_ASIAN.finditer(plain.text):
            yield Entity("street address", *match.span(), words(match[0]))
    for match in _FIRST_LINE.finditer(text):
        before = lead_up(text, match.start(), 16)
        is_a_code = match[0].isalnum() or _A_CODE.search(before)
        if "postcode" in before.lower() or not is_a_code:
            rest = _REST.match(text, match.end()) or match
            yield Entity("street address", match.start(), rest.end(), words(match[0]))
    if any(sign in text for sign in ("ddress", " live", "t to", "r to", "d to")):
        for match in _CALLED_AN_ADDRESS.finditer(text):
            if not _NOT_A_STREET.search(match["line"]):
                yield Entity("street address", match.start("line"), match.end(), words(match["line"]))


def find_birth_dates(text: str) -> Iterator[Entity]:
    lowered = text.lower()
    if any(sign in lowered for sign in _BIRTH_SIGNS):
        for match in _BIRTH.finditer(text):
            yield Entity("date of birth", *match.span(1), birth_year(match[1]))


def first_line(address: str) -> str:
    """The part that names the house. A number or a flat alone does not."""
    line = _FIRST_LINE.search(address)
    if line and not re.fullmatch(_POSTCODE, line[0]):
        return words(line[0])
    parts = re.split(r"[,\n]", address)
    lines = (words(" ".join(parts[:count])) for count in range(1, len(parts) + 1))
    return next((line for line in lines if len(line) > 9 and any(map(str.isdigit, line))), words(address))


def birth_year(date: str) -> str:
    """The one part of a date that reads the same in every spelling."""
    return max(words(date).split(), key=lambda part: len(part) * part.isdigit(), default=date)
