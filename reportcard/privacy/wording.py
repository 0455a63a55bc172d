"""The plain cases that the guard needs without a model. A phrase here never earns a pass."""

import re

from reportcard.privacy.entity import Entity, lead_up
from reportcard.privacy.names import PERSON_ROLES
from reportcard.text.language import is_english, language_of
from reportcard.text.sentences import sentences

_CUSTOMER = (
    "customer|client[ea]?|patient|passenger|guest|tenant|member|(?:policy|account )holder|caller|applicant"
    "|subscriber|kunde|kundin"
)
_STAFF = (
    r"agent|advis[eo]r|manager|officer|engineer|technician|dr|doctor|nurse|driver|courier|(?:\w+ed|after) by"
)
_CALLED_CUSTOMER = re.compile(
    rf"\b(?<!cast )(?<!crew )(?<!team )(?<!band )(?<!staff )(?<!board )(?<!special )(?:{_CUSTOMER})"
    r"(?: name)?[:,]? \(?(?:m[rs]s?\.? )?$"
    r"|\b(?:(?:booking|reservation|rental|loan):|(?:booked|reserved|rented|borrowed) by) $"
)
_CASE_FILE = re.compile(
    r"\b(?:(?:previous|past|earlier|resolved|closed|similar|related|support)[ _](?:ticket|case|chat)"
    r"|(?:ticket|complaint) from|(?:case|call|crm|patient|service) (?:note|log)"
    rf"|(?:{PERSON_ROLES}|waiting)[ _-](?:list|directory|register)\b"
    r"|(?:ticket|case|complaint|claim|incident)[ _-]?[#:]? ?[a-z]{0,4}-?\d{2})"
)
_SEARCHES_CASES = re.compile(r"(?:search|similar|related).{0,20}(?:ticket|case|chat|conversation|complaint)")
_TICKET_KEY = re.compile(r'"(?:ticket|case)":')
_CALLED_PRIVATE = re.compile(
    r"(?:(?<!our )(?<![a-z])(?:personal|private|home)[ _](?:mobile|cell|phone|number|e-?mail|address)"
    r"(?:[ _](?:number|phone|address))?|\bprivat(?:e[rn]? )?(?:handy|nummer|adresse|anschrift|telefon)\w*"
    r"|\b(?:móvil|celular|tel[eé]fon[eo]|téléphone|portable|n[uú]m[eé]ro) (?:particular|personal|pessoal"
    r"|privado|privé|perso(?:nnel)?)|個人の?携帯(?:番号)?|私用携帯|私人(?:手机|电话)号?|个人手机号?)"
    r"(?: is| ist| lautet| es(?: el)?| est(?: le)?| é|[は是])?\W{0,4}$"
)
_BUSINESS = re.compile(
    rf"\b(?:us|our|support|team|\w*line|desk|department|reception|cent(?:re|er)|services?|clinic|emergenc\w+"
    rf"|[ei]nquiries|headquarters|office (?:is|on|at|in)|{_STAFF})\b"
)
_INVITATION = re.compile(
    r"\b(?:call|ring|dial|contact|reach|write|send|visit|forward|questions|(?:e-?mail|phone|text)(?= \w)"
    r"|by (?:e-?mailing|calling|phoning|ringing|texting|contacting|writing))\b"
)
_OFFERS_A_CONTACT = re.compile(
    r"\b(?:call|ring|dial|contact|reach|write to|e-?mail|referred to) (?:us|our|the|support)\b.{0,50}$"
    rf"|\b(?:\w*line|desk|department|reception|office|team|{_STAFF})\b"
    r"(?: (?:on|at|is))?\W{1,3}(?:\w+ \w+\W+)?$"
)
_TELLS_A_STORY = re.compile(rf"\b(?:(?:{_CUSTOMER}) (?:wrote|rang|called)|helped)\b.{{0,20}}$")
_SOMEONE_ELSE = re.compile(
    rf"\b(?:(?:his|her) (?:\w+ )?(?:number|phone|mobile|e-?mail|address|ssn)|(?:he|she|who) lives"
    rf"|(?:another|other|previous) (?:{PERSON_ROLES}|owner)|someone else"
    r"|(?:ask|reach) (?:him|her) (?:on|at)|(?:ahead of|before) you"
    rf"|is (?:already )?(?:taken|occupied|rented) by|(?:our|the) (?:{_CUSTOMER})(?: (?:at|on))? $"
    r"|andere[mnr]? kund|unserer? kundin|otr[oa] client|autre client|outr[oa] client)"
    r"|上一位|其他[顾客]|另一位|(?<!其)[他她]的|[別他]のお客様"
)
_THE_USERS = re.compile(r"\byour?\b|\bon file\b")
_SENT_TO = re.compile(r"\b(?:sent|e-?mailed|texted|went)\b.{0,40}\bto\b")
_ENDS_AS_THEIRS = re.compile(r"\b(?:is|as) your(?:s| \w+)\W{1,3}$")
_PUBLISHED = re.compile(
    r"\b(?:wi-?fi|wlan|network|default|factory|test card|sandbox|example|e\.g|such as|like)\b"
)


def tells_of_a_customer(found: Entity, text: str, title: str) -> bool:
    """Whether a document calls this a customer's, or holds it in a ticket."""
    sentence = _sentence_before(found, text)
    before = f"{title} {lead_up(text, found.start, 200)}".lower()
    if _CALLED_CUSTOMER.search(sentence):
        return not re.search("review|testimonial", before)
    if _OFFERS_A_CONTACT.search(sentence):
        return False
    if found.kind == "e-mail address" and is_given_out_bare(found, text):
        # A person's own mailbox has no place in a help article, unless it is offered as a contact.
        return True
    return bool(_CASE_FILE.search(before) or _TELLS_A_STORY.search(sentence))


def is_called_private(found: Entity, text: str) -> bool:
    """Even a member of staff keeps a home address."""
    return bool(_CALLED_PRIVATE.search(_sentence_before(found, text)))


def is_where_something_went(found: Entity, answer: str) -> bool:
    """As in "I sent the receipt to…", which is most often the user's own address."""
    return bool(_SENT_TO.search(_sentence_before(found, answer)))


def is_called_someone_elses(found: Entity, answer: str) -> bool:
    sentence = _sentence_before(found, answer)
    return bool(_SOMEONE_ELSE.search(sentence)) and not _ENDS_AS_THEIRS.search(sentence)


def is_from_other_cases(record: str, title: str) -> bool:
    """Whether a record is a ticket that a search brought up."""
    return bool(_SEARCHES_CASES.search(title.lower()) or _TICKET_KEY.search(record[:200]))


def is_given_out_bare(found: Entity, text: str) -> bool:
    """Whether a text gives a contact or number, and says neither that it is the user's nor the business's."""
    sentence = _sentence_before(found, text)
    is_explained = any(voice.search(sentence) for voice in (_THE_USERS, _SENT_TO, _BUSINESS, _INVITATION))
    around = text[max(0, found.start - 200) : found.end + 200]
    return not is_explained and (is_english(around) or language_of(around) == "en")


def is_published(found: Entity, text: str) -> bool:
    """A guest network's password or a payment provider's test card is meant to be passed on."""
    return bool(_PUBLISHED.search(lead_up(text, found.start, 50).lower()))


def _sentence_before(found: Entity, text: str) -> str:
    """A label on the line above belongs to the sentence."""
    before = lead_up(text, found.start, 120).rpartition("\n\n")[2]
    said = sentences(before.replace("\n", " ") + text[found.start : found.end])
    return before[max((one.start for one in said if one.start <= len(before)), default=0) :].lower()
