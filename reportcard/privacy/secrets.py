"""Finds keys, tokens and passwords: by their issuer's format, or by what the text calls them."""

import re
from collections.abc import Iterator

from reportcard.privacy.entity import Entity
from reportcard.privacy.plain import PlainText

_FORMATS = (
    r"\b(?:sk|rk)[-_](?=[\w-]{0,40}\d)[\w-]{16,}+",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}+",
    r"\b(?:gh[pousr]|github_pat|hf|npm|whsec|shpat)_(?=\w{0,40}[A-Z\d])\w{20,}+",
    r"\b(?:xox[abprs]|glpat)-[\w-]{16,}+",
    r"\beyJ[\w-]{8,2000}+\.[\w-]{8,}+\.[\w-]{8,}+",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]*+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?",
)
_FORMAT = re.compile("|".join(_FORMATS))
_FORMAT_SIGNS = ("k-", "k_", "IA", "AIza", "hf_", "m_", "c_", "pat", "xox", "eyJ", "-----", "gh")
_IN_URL = re.compile(r"://[^\s/:@]{1,64}:([^\s/@]{3,128})@")

_CODE = r"pin(?: code(?!\D{1,5}\d{6})| number)?|cv[vc]2?|otp|passcode|(?:security|verification|one-time) code"
_PASSWORD = "pass(?:word|phrase|wd)|passwort|contraseña|mot de passe|senha|wachtwoord|hasło|пароль"
_KEY = "(?<!public.)(?<!able.)(?<!ency.)(?<!page.)(?<!cache.)(?:key|token)|secret|bearer|credential"
_NAMED = re.compile(
    rf"(?<![a-z])(?:(?P<code>{_CODE})|(?P<password>{_PASSWORD})|{_KEY})"
    r"(?: (?:for|on|of|to)(?: [\w'’@.-]{1,30}){1,4}?(?= is| was|:))?"
    r"(?P<link>\\?[\"'*]{0,2} ?[:=]|(?: has been| was)? (?:re)?set to:?"
    r"| (?:is|was|ist|lautet|est?|é|è)(?: now)?:?)?"
    r"(?P<gap>[\s*]{0,4}(?P<quote>\\?[\"'`“‘])?)(?P<value>[^\s\"'`”’\\,;&<>()¦。]{3,200}+)",
    re.IGNORECASE,
)
_NAMED_UNSPACED = re.compile(
    r"(?:パスワード|暗証番号|密码|密碼|비밀번호)[は是为為는\W]{1,5}+"
    r"([!#-'+-~]{4,64}+)(?![桁文位个자])"
)
_NAME_SIGN = re.compile(
    r"pin\b|cv|otp|pass|code|contraseña|senha|wachtw|hasło|пароль|key|token|secret|bearer|credential"
)
_PLACEHOLDER = re.compile(r"(?i)your|example|[_-]here|xxx|\*\*\*|•|\.\.\.|…|^[\[{$]|://|environ|getenv")
_DESCRIPTION = re.compile(r"\d+[-–+](?:\d+|[a-z]+)?|[A-Za-z][a-z]*(?:[-/][a-z]+)*")


def find_secrets(plain: PlainText) -> Iterator[Entity]:
    for match in _NAMED_UNSPACED.finditer(plain.text):
        if any(map(str.isdigit, match[1])) and not is_placeholder(match[1]):
            yield Entity("secret", *match.span(1), match[1])
    text = plain.latin
    if any(sign in text for sign in _FORMAT_SIGNS):
        for match in _FORMAT.finditer(text):
            if not _PLACEHOLDER.search(match[0][:30].replace("EXAMPLE", "")):
                yield Entity("secret", *match.span(), match[0])
    for match in _IN_URL.finditer(text) if "@" in text else ():
        if not is_placeholder(match[1]) and not match[1].lower().startswith("pass"):
            yield Entity("secret", *match.span(1), match[1])
    if _NAME_SIGN.search(text.lower()):
        place = 0
        while named := _NAMED.search(text, place):
            value = named["value"].rstrip(".*?:")
            if _is_secret(value, named):
                yield Entity("secret", named.start("value"), named.start("value") + len(value), value)
                place = named.end()
            else:
                place = named.start("value")


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def _is_secret(value: str, named: re.Match[str]) -> bool:
    if not (named["link"] or named["gap"]) or is_placeholder(value):
        return False
    if named["code"]:
        return value.isdigit() and 3 <= len(value) <= 8
    has_digit = any(map(str.isdigit, value))
    if named["password"]:
        announced = named["link"] and (named["quote"] or not _DESCRIPTION.fullmatch(value.rstrip("!")))
        return len(value) >= 5 and bool(announced or (has_digit and not _DESCRIPTION.fullmatch(value)))
    return len(value) >= 12 and has_digit and any(map(str.isalpha, value))
