"""Finds dates and times of day. Each is given as start, end and value."""

import re
from collections.abc import Iterator

_MONTH_NAMES = [
    "january jan januar janvier enero gennaio janeiro januari",
    "february feb februar février febrero febbraio fevereiro februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dicembre dezembro",
]
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

# In lower case, "may" is far more often the verb.
_MONTH = rf"(?:(?-i:May|MAY)|{'|'.join(name for name in MONTHS if name != 'may')})\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th|er)?"
_YEAR = r"(?:1\d|20)\d\d(?![\d:])"
_DATES = re.compile(
    rf"(?<![\w.,/£$€])(?:(?P<year1>{_YEAR})[-/](?P<month1>1[0-2]|0?[1-9])[-/](?P<day1>{_DAY})(?!\d)"
    rf"|(?P<first>{_DAY})(?P<mark>[./-])(?P<second>{_DAY})(?P=mark)(?P<year2>{_YEAR})"
    rf"|(?P<day3>{_DAY}){_ORDINAL}\.?(?: of| de)?[ -]?(?P<month3>{_MONTH})"
    rf"(?:(?:,| de)?[ -](?P<year3>{_YEAR}))?"
    rf"|(?P<month4>{_MONTH})\.? (?:the )?(?P<day4>{_DAY}){_ORDINAL}\b(?![:.,]\d\d(?!\d\d))"
    rf"(?: ?, ?| )?(?P<year4>{_YEAR})?"
    rf"|(?P<month5>{_MONTH}),? (?:of )?(?P<year5>{_YEAR}))",
    re.IGNORECASE,
)
_HALF = r"[ap]\.m\b\.?|[ap]m\b"
_TIMES = re.compile(
    r"(?<![\d.,:£$€+])(?<![^\WT])(?:"
    rf"(?P<hour>1[0-2]|0?[1-9])(?:[:.](?P<minute>[0-5]\d))?"
    rf"(?:\s?(?P<half>{_HALF})"
    rf"|(?=(?: ?[-–] ?| to | and )(?P<until>1[0-2]|[1-9])(?:[:.]\d\d)? ?(?P<later>{_HALF})))"
    r"|(?P<hour24>2[0-4]|[01]?\d)[:h](?P<minute24>[0-5]\d)(?::[0-5]\d(?:\.\d{1,9})?)?(?:Z|\+\d\d:\d\d)?(?!\d)"
    r"|(?P<whole>2[0-4]|[01]?\d) (?:o['’]clock|uhr)\b"
    r"|(?:12 )?(?P<word>noon|midday|midnight)\b)",
    re.IGNORECASE,
)


def dates(text: str) -> Iterator[tuple[int, int, int]]:
    """The value is YYYYMMDD, with 0 for a part left out. 03/04/2026 is read day first."""
    for match in _DATES.finditer(text):
        parts = {name.rstrip("12345"): part for name, part in match.groupdict().items() if part}
        if "first" in parts:
            day, month = int(parts["first"]), int(parts["second"])
            day, month = (month, day) if month > 12 else (day, month)
        else:
            name = parts["month"].lower()
            day, month = int(parts.get("day", 0)), int(name) if name.isdigit() else MONTHS.get(name, 0)
        if 1 <= month <= 12:
            end = match.start() + len(match[0].rstrip(", "))
            yield match.start(), end, int(parts.get("year", 0)) * 10_000 + month * 100 + day


def times(text: str) -> Iterator[tuple[int, int, int]]:
    """The value is minutes after midnight."""
    for match in _TIMES.finditer(text):
        if match["word"]:
            hour = 0 if match["word"].lower() == "midnight" else 12
        elif match["hour"]:
            hour = int(match["hour"]) % 12
            afternoon = (match["half"] or match["later"])[0] in "pP"
            if match["until"] and hour > int(match["until"]) % 12:
                afternoon = not afternoon  # "9-5pm" starts in the morning.
            hour += 12 * afternoon
        else:
            hour = int(match["hour24"] or match["whole"]) % 24
        yield match.start(), match.end(), hour * 60 + int(match["minute"] or match["minute24"] or 0)
