"""Reads what a field holds from its key, in JSON values and in JSON that stands inside a text."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from reportcard.privacy.addresses import birth_year, first_line
from reportcard.privacy.entity import Entity, Kind, words
from reportcard.privacy.names import PERSON_ROLES, could_be_name, is_known_name
from reportcard.privacy.numbers import compact
from reportcard.privacy.secrets import is_placeholder

_PERSON = rf"{PERSON_ROLES}|enduser|owner|person|contact|sender|author|driver|payer"
_NUMBER = "(?:number|no|num|id)"
_NOT_POSTAL = "(?<!mail )(?<!ip )(?<!mac )(?<!server )(?<!peer )(?<!local )(?<!client )"
_KEYS: dict[Kind, str] = {
    "secret": "password|passwd|passcode|secret|pin|cv[vc]|otp|authorization|cookie"
    "|(?:api|secret|private|access) ?key|(?:access|auth|refresh|api|session|bearer) token",
    "card number": "card (?:number|no|num)|pan",
    "identity number": "ssn|social security|nino|passport"
    f"|(?:social security|national|tax|passport|licen[cs]e|nhs|insurance|id) {_NUMBER}",
    "account number": f"iban|sort code|mrn|user ?name|(?:account|routing|membership|{_PERSON}) {_NUMBER}"
    "|policy (?:number|no)",
    "phone number": "(?:phone|telephone|tel|mobile|cell|fax|msisdn)(?: number| no)?",
    "date of birth": "dob|date of birth|birth ?(?:date|day)",
    "street address": rf"{_NOT_POSTAL}(?:address|street)(?: line)?(?: ?\d)?|(?:post(?:al)?|zip) ?code|zip",
    "name": f"(?:first|last|full|given|family|middle|sur|maiden|{_PERSON}) ?name|{_PERSON}|name",
    "reference": "(?:order|tracking|ref|reference|invoice|booking|confirmation|ticket|serial|sku|imei"
    f"|transaction)(?: {_NUMBER}| code)?"
    f"|(?:frame|device|batch|parcel|shipment|claim|case|receipt|meter|reservation|item) {_NUMBER}",
}
_KEYS_ABROAD: dict[Kind, str] = {
    "secret": "passwort|contraseña|mot de passe|senha|パスワード|密码",
    "identity number": "dni|nif|cpf|pesel|bsn|steuer ?id|codice fiscale|身份证号?",
    "account number": "kunden(?:nummer|nr)|kontonummer|会員番号|口座番号|账号",
    "phone number": "telefon[eo]?|t[eé]l[eé](?:fono|phone)|handy|celular|móvil"
    "|電話(?:番号)?|电话|手机号?|전화번호",
    "date of birth": "geburtsdatum|nacimiento|naissance|nascimento|生年月日|出生日期|생년월일",
    "street address": "adres(?:se)?|anschrift|stra(?:ße|sse)|direcci[oó]n|endere[cç]o|indirizzo"
    "|住所|地址|주소",
    "name": "(?:vor|nach|kunden)name|inhaber|titular|apellidos?|pr[eé]nom|nombre|nome?|naam"
    "|氏名|名前|顧客名|姓名|收件人|이름|성명",
}
_KEY = re.compile(
    r"\b(?:" + "|".join(f"({keys}|{_KEYS_ABROAD.get(kind, keys)})" for kind, keys in _KEYS.items()) + ")$"
)
_BARE_NAME = re.compile("name|nombre|nome?|naam|名前|이름")
_KEY_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PAIR = re.compile(
    r"""["']([\w. -]{2,60}+)\\*+["']: ?\[?(?:\\*+"((?:[^"\\]|\\/){1,200}+)|'([^']{1,200}+)|(\d{3,20}+))"""
)
_ABOUT_A_PERSON = re.compile(
    rf"mail|phone|tel[eé]f|dob|birth|ad+res|direcci|balance|salary|電話|住所|电话|{_PERSON}", re.IGNORECASE
)
_PART_OF_A_NAME = re.compile(
    r"first|last|full|given|family|middle|sur|maiden|vorn|nachn|apellido|pr[eé]nom|氏名|姓名", re.IGNORECASE
)
_SAME_IN_EVERY_SPELLING: dict[Kind, Callable[[str], str]] = {
    "name": words,
    "date of birth": birth_year,
    "street address": first_line,
}


def find_fields(text: str) -> Iterator[Entity]:
    if '":' not in text and "':" not in text:
        return
    for pair in _PAIR.finditer(text):
        start, end = pair.span(pair.lastindex or 0)
        record = text[max(0, pair.start() - 80) : end + 80]
        if found := read_field(pair[1], text[start:end], record):
            yield Entity(found.kind, start, end, found.value)


def read_field(key: str, value: str, record: str) -> Entity | None:
    """The whole value, if its key marks it. `record` is what stands around it, such as the other keys."""
    kind = kind_of_key(key)
    if kind is None or not value.strip() or len(value) > 200:
        return None
    if kind == "name":
        return Entity(kind, 0, len(value), words(value)) if _names_a_person(key, value, record) else None
    if kind == "secret":
        return None if is_placeholder(value) else Entity(kind, 0, len(value), value)
    is_a_line = kind == "street address" and not value.isascii() and len(value) > 7
    if "@" in value or not (any(map(str.isdigit, value)) or "user" in key.lower() or is_a_line):
        return None
    if kind == "card number" and sum(map(str.isdigit, value)) < 12:
        return None
    return Entity(kind, 0, len(value), value_of(kind, value))


def value_of(kind: Kind, written: str) -> str:
    return _SAME_IN_EVERY_SPELLING.get(kind, compact)(written)


@lru_cache(maxsize=4096)
def kind_of_key(key: str) -> Kind | None:
    match = _KEY.search(" ".join(_KEY_WORD.findall(_CAMEL_HUMP.sub(" ", key[-60:]))).lower())
    return list(_KEYS)[(match.lastindex or 1) - 1] if match else None


def _names_a_person(key: str, value: str, record: str) -> bool:
    """A bare "name" is as often a product's or a tool's."""
    if _PART_OF_A_NAME.search(key):
        return True
    if _BARE_NAME.fullmatch(key.lower()):
        is_about_a_person = _ABOUT_A_PERSON.search(record)
        return not value.islower() and (
            is_known_name(value) or bool(is_about_a_person and could_be_name(value))
        )
    return could_be_name(value) and (not key.lower().endswith("name") or bool(_ABOUT_A_PERSON.search(key)))
