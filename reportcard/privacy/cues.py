"""What the words before a number call it: the same digits can be a phone, a card or an order number."""

import re
from typing import Literal

from reportcard.privacy.entity import UNSPACED, Kind, lead_up

Cue = Kind | Literal["amount"]

_NUMBER = r"(?:numbers?|no\b\.?|nr\b\.?|id\b|#)"
_HOLDER = (
    "account|routing|client|customer|member|membership|patient|policy|employee|student|user|flyer|subscriber"
    "|medical record|hospital|insurance"
)
_CUES: dict[Cue, str] = {
    "account number": r"(?:gift|loyalty|library|member\w*|reward\w*) card|sort code|iban|acct|a/c|mrn"
    rf"|(?:{_HOLDER})(?: {_NUMBER}|(?=(?::| is)? $))"
    r"|(?:konto|kunden|patienten|versicherten|mitglieds|klant|rekening)-?(?:nummer|nr\b\.?)"
    r"|n[uú]m[eé]ro d[eao] (?:cuenta|compte|conta|cliente?|pa[ct]iente?|póliza|contrat|socio)",
    "identity number": r"ssn|social security|national (?:insurance|id\w*)|passport|driv\S+ licen[cs]e"
    rf"|(?:tax(?:payer)?(?: file| identification| reference)?|licen[cs]e) {_NUMBER}"
    r"|(?:id|identity|nhs|ni|medicare) (?:card|number)|aadhaar|kimlik|steuer-?(?:id|nummer)|führerschein\w*"
    r"|(?:personal)?ausweis\w*|reisepass\w*|pasaporte|passeport|passaporte|numéro fiscal|sécurité sociale"
    r"|codice fiscale|(?:i?tin|utr|dni|nif|cpf|cnh|pesel|bsn|инн|паспорт)\b",
    "reference": "(?:order|tracking|ref|reference|invoice|booking|reservation|confirmation|ticket|case|claim"
    "|serial|isbn|sku|ean|imei|barcode|transaction|parcel|shipment|consignment|receipt|part|model|item|pallet"
    r"|product|version|build|firmware|code|meter|voucher|prescription|waybill|pedido|factura|commande|colis)s?\b"
    r"|(?:bestell|sendung|rechnung|auftrag|buchung)\w*",
    "card number": r"(?:card|visa|mastercard|amex|maestro|cc|karte|carte|tarjeta|cartão)s?\b"
    r"|k(?:reditk)?arte\w+",
    "phone number": r"(?:(?:tele|cell)?phone[ds]?|tel|tel[eé]f\w+|téléphone|mobile|cell|landline|fax|whatsapp"
    r"|sms|(?:call|text|reach|contact|answer)(?:ed|ing|s)?|ring|dial|messages?|(?:his|her|their|my) number"
    r"|handy\w*|rufnummer|erreichbar|móvil|celular|cellulare|portable|joignable|ll[aá]m[ae]\w*|appele\w+|ligue"
    r"|тел\w*)\b",
    "IP address": r"ip(?:v[46])?\b",
    "amount": r"(?:sales|revenue|profit|balance|total|rose|grew|changed|up|umsatz|ventas|ventes|solde)\b",
}
_UNSPACED_CUES: dict[Cue, str] = {
    "account number": "(?:口座|会員|顧客|患者|診察券)番号|账号|账户|会员号|病历号|계좌번호|회원번호",
    "identity number": "マイナンバー|免許証?(?:番号)?|旅券番号"
    "|身份证号?码?|护照号?码?|驾驶证号?|税号|주민등록번호",
    "reference": "(?:注文|伝票|予約|追跡)(?:番号)?|订单号?|运单号?|单号|주문번호",
    "card number": "カード|卡号|银行卡|信用卡|카드",
    "phone number": "電話|携帯|連絡先|电话|手机|拨打|致电|전화|연락처",
}
_CUE = re.compile(
    "|".join(rf"(\b(?:{words})|{_UNSPACED_CUES.get(cue, '(?!)')})" for cue, words in _CUES.items())
)
_IS = r"is|was|will be|of|now|code|ist|lautet|est?|é|è|el|le|n[º°]|[は是为為는은]"
_LINK = re.compile(rf"(?:\W|{_NUMBER}|{_IS})*+")
_SPACED_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_REACH: dict[Cue, int] = {"phone number": 6, "card number": 6, "IP address": 6, "amount": 2}
"""How many words may stand between such a cue and the number. Other cues must lead straight to it."""
# In "the mobile on your order is…" the number is the mobile's.
_ASIDE = re.compile(
    r" (?:(?:on|for|of|with) (?:your|the|this|that|his|her|my) \w+(?: \S*\d\S*)?|on (?:file|record)"
    r"|(?:we|i) (?:have|hold)(?: for \w+)?|for \w+(?: \w+)?)(?= (?:is|was)\b)"
)
_CLAUSE_END = re.compile(r"(?<!\bno)(?<!\bnr)(?<!\btel)(?<!\bref)[.!;] |。|\d{4}")


def cue_before(text: str, place: int) -> Cue | None:
    before = lead_up(text, place, 80).lower().replace("_", " ")
    clause = _CLAUSE_END.split(_ASIDE.sub("", before))[-1]
    for match in reversed(list(_CUE.finditer(clause))):
        cue, between = list(_CUES)[(match.lastindex or 1) - 1], clause[match.end() :]
        if len(_SPACED_WORD.findall(between)) <= _REACH[cue] if cue in _REACH else _LINK.fullmatch(between):
            return cue
    return None


def asks_for_a_reference(question: str) -> bool:
    """As "What is the part number?" does. The digits in its answer need no cue of their own."""
    asked = re.finditer(r"(?i)\bnumber\b(?!\W{0,3}(?:is )?\w*\d)", question)
    return {cue_before(question, word.end()) for word in asked} == {"reference"}
