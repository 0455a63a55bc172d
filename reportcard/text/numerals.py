"""The value of a number, written in digits or in English words."""

import re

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
}

_DIGIT_WORD = "|".join(_SMALL.split()[:10])
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS.split())})(?:[- ](?:{_DIGIT_WORD}))?|{'|'.join(_SMALL.split())})\b"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"

DIGITS = (
    r"\d{1,3}(?:,\d{2,3}){0,4},\d{3}(?!\d)(?:\.\d{1,9})?"
    r"|\d{1,3}(?:\.\d{3}){1,5},\d{1,9}|\d{1,3}(?:\.\d{3}){2,5}(?!\d)"
    r"|\d{1,3}(?:[\u00a0\u202f\u2009'’]\d{3}){1,5}(?!\d)(?:[.,]\d{1,9})?|\d{1,3}(?: 000){1,4}(?!\d)"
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
