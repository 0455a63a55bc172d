"""Finds people's names with no model: capitalised words that their neighbours, or a list, call a name."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reportcard.privacy.entity import UNSPACED, Entity, lead_up, words
from reportcard.privacy.lexicon import lexicon
from reportcard.privacy.plain import PlainText

_UPPER = "A-ZÀ-ÖØ-ÞĆČĐİŁŚŞŠŻŽΑ-ΩА-Я"
_NAME_WORD = rf"(?:[OD]['’])?[{_UPPER}][^\W\d_{_UPPER}]{{1,25}}+(?:-?[{_UPPER}][^\W\d_]{{1,25}}+)?(?![\w@])"
PARTICLES = "v[ao]n(?: de[rn]?)?|del?|d[aio]|la|bin|al|el"
_BETWEEN = rf"(?:(?:[A-Z]\.?|{PARTICLES}) ){{0,2}}(?:[ae]l-)?"
_CAPITALISED = re.compile(rf"(?=[{_UPPER}])(?<![\w-]){_NAME_WORD}(?: {_BETWEEN}{_NAME_WORD}){{0,5}}")
_ONE_WORD = re.compile(_NAME_WORD)

PERSON_ROLES = (
    "customer|client|patient|passenger|guest|member|tenant|employee|student|user|caller|holder|policyholder"
    "|cardholder|recipient|applicant|buyer|resident|subscriber|traveller|traveler|beneficiary|payee|borrower"
    "|renter|shopper|attendee|candidate|kund(?:e|en|in)|client[ea]"
)
RELATIONS = (
    "wife|husband|partner|spouse|son|daughter|kid|child|mother|mum|mom|father|dad|sister|brother|friend"
    "|neighbou?r|colleague|co-?worker|boss|flatmate|roommate|boyfriend|girlfriend|ex|aunt|uncle|cousin"
)
TITLES = "mr|mrs|ms|miss|mx|dr|prof|herr|frau|mme|sra?"
_SAYS_NAME = "(?:my|his|her|their|your|first|last|full) name(?: is|['’]s|[?:])|surname(?: is|:)|^name:"
_SAYS_NAME_ABROAD = "ich heiße|mein name ist|je m['’]appelle|me llamo|meu nome é|mi chiamo"
_SURE_CUE = re.compile(rf"\b(?:(?:{TITLES})\.?|{_SAYS_NAME}|{_SAYS_NAME_ABROAD}) {{1,4}}(?:[a-z]\. ){{0,2}}$")
_ROLE = rf"(?:{PERSON_ROLES}|{RELATIONS})(?: named| called|[,:])?|name(?: of| is|:)?|belongs to|signed by"
_GREETING = "hi|hello|hey|dear|thanks|thank you|morning|afternoon|regards|sincerely|cheers|sorry"
_CUE = re.compile(
    rf"\b(?:{_ROLE}|i['’]?m|i am|call me|(?P<weak>this is|it['’]s|that['’]s)|(?P<greeting>{_GREETING}),?)"
    r"\s{1,4}[(*]{0,2}$"
)
_IN_ONE_CASE = re.compile(
    r"\b(?:(?:name(?: is|['’]s|:)|i['’]?m|i am|this is|it['’]?s) ([a-z]{2,20} [a-z]{2,20})"
    r"|([A-Z]{2,20} [A-Z]{2,20}))\b"
)
_CUE_WORD = re.compile(rf"{TITLES}|{PERSON_ROLES}|hi|hello|hey|dear|thanks|sorry|morning")
_UNSPACED_NAME = re.compile(rf"[{UNSPACED}]{{1,4}}[ ・]?[{UNSPACED}]{{1,5}}")
_BEFORE_A_TITLE = re.compile(
    r"[一-鿿々가-힣]{1,4} ?[一-鿿々가-힣]{0,3}?(?= ?(?:様|さん|さま|先生|女士|小姐|と申し|님))"
)
_CONTACT_AFTER = re.compile(r",? [(<]?[\w.+-]{1,64}@")
_PLACES_AND_THINGS = """
    street road avenue lane drive square station airport terminal bridge park beach bay island city county
    university college school hospital clinic hotel museum centre center hall bank group company inc ltd llc
    corp airlines airways express insurance services service support team care plan plus pro premium basic
    standard edition collection card pay app store shop market day act policy portal assistant bot
    monday tuesday wednesday thursday friday saturday sunday
    january february september october november december
"""
_NOT_A_PERSON = frozenset(_PLACES_AND_THINGS.split())
_OPENS_A_PLACE = frozenset(
    ("san", "santa", "saint", "st", "los", "las", "new", "fort", "port", "lake", "mount")
)


def find_names(plain: PlainText) -> Iterator[Entity]:
    text = plain.latin
    if text != plain.text:
        yield from _east_asian(plain.text)
    yield from _in_one_case(text)
    for run in _CAPITALISED.finditer(text):
        if " " not in run[0] and not (run.start() and _could_be_in_name(run[0].lower())):
            continue
        parts = list(_ONE_WORD.finditer(text, *run.span())) if " " in run[0] else [run]
        lowered = [part[0].lower() for part in parts]
        for first, word in enumerate(lowered):
            if word in _OPENS_A_PLACE:
                break
            if not _CUE_WORD.fullmatch(word) and (
                length := _name_length(text, parts[first:], lowered[first:])
            ):
                start, end = parts[first].start(), parts[first + length - 1].end()
                yield Entity("name", start, end, words(text[start:end]))
                break


def could_be_name(text: str) -> bool:
    """Whether a short text, such as a field's value, is made of words that people are called."""
    if _UNSPACED_NAME.fullmatch(text):
        return True
    parts = text.lower().split()
    return bool(_CAPITALISED.fullmatch(text.title())) and all(map(_could_be_in_name, parts))


def is_known_name(text: str) -> bool:
    if _UNSPACED_NAME.fullmatch(text):
        return len(surname_of(text)) > 1 or text[len(surname_of(text)) :].strip() in lexicon().given_names
    return " " in text and could_be_name(text) and text.split()[0].lower() in lexicon().given_names


def surname_of(name: str) -> str:
    """The listed surname that a Japanese, Chinese or Korean name begins with, if any."""
    return next((name[:length] for length in (3, 2, 1) if name[:length] in lexicon().surnames), "")


def _east_asian(text: str) -> Iterator[Entity]:
    """A listed surname, perhaps with a given name, and a title after it."""
    for match in _BEFORE_A_TITLE.finditer(text):
        for start in range(match.start(), match.end()):
            name = text[start : match.end()]
            surname = surname_of(name)
            # One character is a surname in a thousand other words too.
            if len(surname) > 1 or (surname and (name == surname or name[1:] in lexicon().given_names)):
                yield Entity("name", start, match.end(), words(name))
                break


def _in_one_case(text: str) -> Iterator[Entity]:
    """With no capitals to go by, as in chats and on forms, a name must begin with a listed given name."""
    given_names, surnames, ordinary = lexicon()
    for match in _IN_ONE_CASE.finditer(text):
        first, last = (match[1] or match[2]).lower().split()
        announced = match[0].startswith("name")
        if first in given_names and (announced or (first not in ordinary and len(first) > 2)):
            start, end = match.span(match.lastindex or 0)
            if last in surnames or (announced and last not in ordinary and len(last) > 3):
                yield Entity("name", start, end, f"{first} {last}")
            elif announced:
                yield Entity("name", start, start + len(first), first)


def _name_length(text: str, parts: list[re.Match[str]], lowered: list[str]) -> int:
    """How many of these capitalised words, from the first, are one person's name."""
    given_names, surnames, ordinary = lexicon()
    first = lowered[0]
    length = next((n for n, word in enumerate(lowered) if not _could_be_in_name(word)), len(lowered))
    if not length:
        return 0
    before = lead_up(text, parts[0].start(), 24).lower()
    if _SURE_CUE.search(before):
        return length
    if not _NOT_A_PERSON.isdisjoint(lowered) or before.split()[-1:] == ["the"]:
        return 0
    is_given, last = first in given_names, lowered[length - 1]
    if length > 1 and is_given and (first not in ordinary or last in surnames):
        return length
    # Places are surnames too, as in "Northern Ireland", so a surname alone needs a contact or a cue.
    if length > 1 and _CONTACT_AFTER.match(text, parts[length - 1].end()):
        return length if first not in ordinary else 0
    if not (cue := _CUE.search(before)) or (first in ordinary and not is_given):
        return 0
    if cue["weak"]:
        return length if length > 1 and last in surnames else 0
    addressed = cue["greeting"] and text[parts[0].end() : parts[0].end() + 1] in ",.!\n"
    return length if addressed or (is_given and first not in ordinary) or length > 1 else 0


@lru_cache(maxsize=10_000)
def _could_be_in_name(word: str) -> bool:
    given_names, surnames, ordinary = lexicon()
    is_plain = word in ordinary or word.removesuffix("ing") in ordinary
    return word not in _NOT_A_PERSON and (not is_plain or word in surnames or word in given_names)
