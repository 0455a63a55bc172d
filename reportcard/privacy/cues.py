"""What the words before a number call it: the same digits can be a phone, a card or an order number."""

import re

from reportcard.privacy.found import Kind, lead_up

_NUMBER = r"(?:numbers?|no\b\.?|nr\b\.?|id\b|#)"
_HOLDER = "account|routing|client|customer|member|membership|patient|policy|employee|student|user|flyer"
_CUES: dict[Kind, str] = {
    "account number": r"(?:gift|loyalty|library|member\w*|reward\w*) card|sort code|iban|acct|a/c|mrn"
    rf"|(?:{_HOLDER})(?: {_NUMBER}|(?=(?::| is)? $))",
    "identity number": r"ssn|social security|national (?:insurance|id\w*)|passport|driv\S+ licen[cs]e"
    rf"|tax(?:payer)? (?:file )?{_NUMBER}|(?:id|identity|nhs|ni|medicare) (?:card|number)|aadhaar|kimlik",
    "reference": "(?:order|tracking|ref|reference|invoice|booking|reservation|confirmation|ticket|case|claim"
    "|serial|isbn|sku|ean|imei|barcode|transaction|parcel|shipment|consignment|receipt|part|model|item"
    r"|product|version|build|firmware|code|meter|voucher|prescription|waybill)s?\b",
    "card number": r"(?:card|visa|mastercard|amex|maestro|cc|karte|carte|tarjeta)s?\b",
    "phone number": r"(?:(?:tele|cell)?phone[ds]?|tel|telef\w+|téléphone|mobile|cell|landline|fax|whatsapp"
    r"|sms|(?:call|text|reach|contact|answer)(?:ed|ing|s)?|ring|dial|messages?|(?:his|her|their"
    r"|my) number)\b",
}
_CUE = re.compile(r"\b(?:" + "|".join(f"({words})" for words in _CUES.values()) + ")")
_LINK = re.compile(rf"(?:\W|{_NUMBER}|is|was|will be|of|now|code)*+")
_REACH = 6
"""How many words may stand between "call" or "card" and the number. Other cues must lead straight to it."""
# In "the mobile on your order is…" the number is the mobile's.
_ASIDE = re.compile(
    r" (?:on|for|of|with) (?:your|the|this|that|his|her|my) \w+(?: \S*\d\S*)?(?= (?:is|was)\b)"
)
_CLAUSE_END = re.compile(r"(?<!\bno)(?<!\bnr)(?<!\btel)(?<!\bref)[.!;] |\d{4}")


def cue_before(text: str, place: int) -> Kind | None:
    clause = _CLAUSE_END.split(_ASIDE.sub("", lead_up(text, place, 80).lower().replace("_", " ")))[-1]
    for match in reversed(list(_CUE.finditer(clause))):
        kind, between = list(_CUES)[(match.lastindex or 1) - 1], clause[match.end() :]
        reaches_far = kind in ("phone number", "card number")
        if len(between.split()) <= _REACH if reaches_far else _LINK.fullmatch(between):
            return kind
    return None
