"""The value of a number, written in digits or in words."""

import re

LATIN = r"0-9A-Za-z_À-ÖØ-öø-ɏЀ-ӿ"
"""Characters of scripts that set words apart. In Japanese or Chinese a number touches its neighbours."""

FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("￥￡", "¥£")
"""For `str.translate`: from the wide digits and signs of Japanese and Chinese text to the usual ones."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 1e3,
    "lakh": 1e5,
    "million": 1e6,
    "billion": 1e9,
    "trillion": 1e12,
    **dict.fromkeys(["mil", "mille", "tausend"], 1e3),
    **dict.fromkeys(["millionen", "millones", "millón", "millions", "milhões", "milhão", "milioni"], 1e6),
    **dict.fromkeys(["milliarden", "milliarde", "milliards", "milliard", "bilhões"], 1e9),
}

# German, Spanish, French and Portuguese. Many are other words too, so they count only before a unit.
_COUNTING = {
    1: "einen einem einer eine ein un une una uno um uma",
    2: "zwei dos deux dois duas",
    3: "drei tres trois três",
    4: "vier cuatro quatre quatro",
    5: "fünf cinco cinq",
    6: "sechs seis",
    7: "sieben siete sept sete",
    8: "acht ocho huit oito",
    9: "neun nueve neuf nove",
    10: "zehn diez dix dez",
    12: "zwölf doce douze doze",
    14: "vierzehn catorce quatorze",
    15: "fünfzehn quince quinze",
    20: "zwanzig veinte vingt vinte",
    30: "dreißig treinta trente trinta",
    0.5: "halbe halben media medio meia meio",
}
COUNTING_WORDS = {word: value for value, words in _COUNTING.items() for word in words.split()}

_HAN_DIGITS = dict(zip("〇一二三四五六七八九两兩半", [*range(10), 2, 2, 0.5], strict=True))
_HAN_SCALES = {
    "十": 10,
    "百": 100,
    "千": 1e3,
    "천": 1e3,
    "万": 1e4,
    "萬": 1e4,
    "만": 1e4,
    "億": 1e8,
    "亿": 1e8,
}
HAN_NUMBER = (
    r"(?:(?:\d,\d{3}|\d{1,4}(?:\.\d{1,3})?) ?(?!千[克米瓦])[千천万萬만億亿]{1,2}){1,3}"
    r"(?:\d,?\d{3}|\d{1,3})?"
)
HAN_WORDS = rf"[{''.join(_HAN_DIGITS)}十][{''.join(_HAN_DIGITS)}{''.join(_HAN_SCALES)}]{{0,8}}"

_DIGIT_WORD = "|".join(_SMALL.split()[:10])
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS.split())})(?:[- ](?:{_DIGIT_WORD}))?|{'|'.join(_SMALL.split())})\b"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"

DIGITS = (
    r"\d{1,3}(?:,\d{2,3}){0,4},\d{3}(?!\d)(?:\.\d{1,9})?"
    r"|\d{1,3}(?:\.\d{3}){1,5},\d{1,9}|\d{1,3}(?:\.\d{3}){2,5}(?!\d)"
    r"|\d{1,3}(?:[\u00a0\u202f\u2009'’]\d{3}){1,5}(?!\d)(?:[.,]\d{1,9})?|\d{1,3}(?: 000){1,4}(?!\d)"
    r"|\d{1,3}(?: \d{3}){1,4}(?:,\d\d)?(?= ?(?:[€₽]|euro|zł|руб))"
    r"|\d{1,3} \d/\d{1,2}(?![\d/])|[1-7]/[2-8](?![\d/])|\d{0,3} ?[½¼¾](?<! .)|\d{1,3} [½¼¾]"
    r"|\d{1,30}(?:\.\d{1,20}|,\d{1,2}(?![\d,]))?|\.\d{1,9}"
)
IN_WORDS = (
    rf"(?:{_UNDER_100}|a(?= {_SCALE}))(?:[- ]{_SCALE}(?:(?: and)? {_UNDER_100})?){{0,6}}"
    rf"(?: point(?: (?:{_DIGIT_WORD})\b){{1,4}}| and a half\b)?"
)
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75}


def value_of_digits(digits: str) -> float:
    """Reads "1,250.50", "1.250,50", "0,2" and "1 1/2". One comma before three digits groups thousands."""
    if digits[-1] in _FRACTIONS:
        return float(digits[:-1].strip() or 0) + _FRACTIONS[digits[-1]]
    if "/" in digits:
        *whole, above, below = map(int, re.split("[ /]", digits))
        return sum(whole) + above / (below or 1)
    digits = re.sub(r"[\s'’]", "", digits)
    head, comma, tail = digits.rpartition(",")
    if comma and "." not in tail and (len(tail) != 3 or "." in head or head == "0"):
        return float(f"{head.replace('.', '').replace(',', '')}.{tail}")
    digits = digits.replace(",", "")
    return float(digits.replace(".", "") if digits.count(".") > 1 else digits)


def value_of_han(number: str) -> float:
    """Reads "三十", "1万2,000" and "2.5億"."""
    total = section = digit = 0.0
    for part in re.findall(r"[\d.]+|\S", number.replace(",", "")):
        if (scale := _HAN_SCALES.get(part)) is None:
            digit = _HAN_DIGITS[part] if part in _HAN_DIGITS else float(part)
        elif scale < 1e4:
            section, digit = section + (digit or 1) * scale, 0
        else:
            total, section, digit = total + (section + digit) * scale, 0, 0
    return total + section + digit


def value_of_words(words: str) -> float:
    whole, _, decimals = words.casefold().replace("-", " ").partition(" point ")
    total = group = 0.0
    for word in whole.split():
        if word in _WORDS:
            group += _WORDS[word]
        elif word == "half":
            group += 0.5
        elif word in ("hundred", "dozen"):
            group = (group or 1) * SCALES[word]
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
    return total + group + float("0." + "".join(str(_WORDS[word]) for word in decimals.split()))
