"""Reads the table of facts. A value is a number, a range or a word; anything else is an error."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from reportcard.digest import digest
from reportcard.errors import BadRow, InputError
from reportcard.tables import BadCellError, Column, Row, read_table, shown
from reportcard.text.numerals import FULL_WIDTH
from reportcard.text.phrases import Phrases
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.terms import content_stems

_COLUMNS = (
    Column("topic", required=True),
    Column("topic_words", aliases=("keywords",)),
    Column("scope"),
    Column("scope_words"),
    Column("value", required=True),
)
_NOTHING = re.compile(r"free(?: of charge)?|none|nil|no (?:charge|fee|cost)|included|waived", re.IGNORECASE)
_NO_FIGURE = re.compile(
    r"unlimited|no (?:limit|minimum|maximum)|not (?:offered|available|allowed)|never|(?:same|next)[ -].*day|"
    r"instant(?:ly)?|immediate(?:ly)?",
    re.IGNORECASE,
)
_SCIENTIFIC = re.compile(r"(?<![\w.,])(\d+(?:[.,]\d+)?)[eE]([+-]?\d{1,2})(?![\w.,])")
_DECIMAL_MARK = re.compile(r"\d([.,])\d\d?(?![\d.,])")
_EITHER_WAY = re.compile(r"(?<![\d.,])([1-9]\d{0,2})([.,])(\d{3})(?![\d.,]|[eE][+-]?\d)")
# Each language has its own spelling of #DIV/0! and the like. Err:502 is LibreOffice's.
_ERROR_OR_FORMULA = re.compile(r"#|^=|^(?:Err|Fehler|Erreur|Error): ?\d+$")
_RANGE_WORD = re.compile(
    r"\s*(?:[-‐‑–—~〜]|to|and|until|till|through|bis|und|à|et|a|al|y|e|até|tot|から|至|到)\s*", re.IGNORECASE
)
# The 2 of m2 belongs to the unit.
_DIGIT = re.compile(r"(?<![^\W\d_])[\d²³]")
_EXAMPLES = "Write it as in £3.95, 0.2% or 3-5 days."


@dataclass(frozen=True, eq=False)
class Fact:
    row: int
    """Counting from 1, below the header."""
    topic: str
    topic_words: tuple[str, ...]
    scope: str
    """Empty when the fact always applies."""
    scope_words: tuple[str, ...]
    value: str
    quantities: tuple[Quantity, ...] = field(repr=False)

    @property
    def scope_key(self) -> str:
        """Two topics can give one scope different words."""
        return f"{self.topic}\n{self.scope}"

    @property
    def title(self) -> str:
        return (f"{self.topic} ({self.scope})" if self.scope else self.topic).replace("_", " ")


class FactTable:
    def __init__(self, facts: list[Fact]) -> None:
        self.fingerprint = digest([repr(fact) for fact in facts])
        self.by_topic: dict[str, list[Fact]] = defaultdict(list)
        self.vocabulary: dict[str, set[str]] = defaultdict(set)
        for fact in facts:
            self.by_topic[fact.topic].append(fact)
            self.vocabulary[fact.topic] |= content_stems(" ".join((fact.topic, *fact.topic_words)))
        self.topics = Phrases((fact.topic, word) for fact in facts for word in fact.topic_words)
        self.scopes = Phrases((fact.scope_key, word) for fact in facts for word in fact.scope_words)


def load_facts(path: Path) -> FactTable:
    """The table as it is now. It is read again only when the file has changed."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path}: cannot read the table of facts: {error.strerror}.") from error
    return _read(path, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=8)
def _read(path: Path, _version: tuple[int, int]) -> FactTable:
    facts, faults = [], []
    rows = list(read_table(path, _COLUMNS))
    cells = (row.values.get("value") for row in rows if isinstance(row, Row))
    decimal_mark = _decimal_mark_among(cell for cell in cells if isinstance(cell, str))
    for number, row in enumerate(rows, 1):
        if isinstance(row, BadRow):
            faults.append(row)
            continue
        try:
            facts.append(_fact(number, row, decimal_mark))
        except BadCellError as error:
            faults.append(row.bad(error))
    # Leaving a bad row out would turn the right answers that rely on it into failures.
    if faults:
        raise InputError("\n".join(map(str, faults[:20])))
    if not facts:
        raise InputError(f"{path}: the table of facts has no rows.")
    return FactTable(facts)


def _fact(number: int, row: Row, decimal_mark: str | None) -> Fact:
    topic, scope, value = (_plain(row.text(column) or "") for column in ("topic", "scope", "value"))
    if not topic or not value:
        raise BadCellError(f"the {'value' if topic else 'topic'} is empty.")
    # A workbook's number is no text to be read, and a file with semicolons may well have decimal commas.
    is_plain = not isinstance(row.values["value"], str) or (
        not decimal_mark and row.usual_decimal_mark == "."
    )
    value = plain_value(value, "." if is_plain else decimal_mark)
    topic_words, scope_words = _words(row, "topic_words"), _words(row, "scope_words")
    scope = scope or "".join(scope_words[:1])
    return Fact(
        number,
        topic.casefold(),
        topic_words or (topic,),
        scope.casefold(),
        (*scope_words, scope) if scope else (),
        value,
        tuple(quantities_in(value)),
    )


def _plain(text: str) -> str:
    """A no-break space may group thousands, but before a word it is only a space."""
    return re.sub(r"\s+(?=\D)", " ", text.strip())


def _words(row: Row, column: str) -> tuple[str, ...]:
    return tuple(str(word).strip() for word in row.items(column, separators=";,|\n") or ())


def _decimal_mark_among(cells: Iterable[str]) -> str | None:
    """The one that these values give away, if they agree."""
    marks = {mark for cell in cells for mark in _DECIMAL_MARK.findall(cell.translate(FULL_WIDTH))}
    return marks.pop() if len(marks) == 1 else None


def plain_value(cell: str, decimal_mark: str | None = ".") -> str:
    """The cell with its numbers in their usual spelling. With no `decimal_mark`, 25.000 is an error."""
    value = cell.translate(FULL_WIDTH)
    if decimal_mark == ",":
        value = _EITHER_WAY.sub(lambda n: n[1] + n[3] if n[2] == "." else f"{n[1]}.{n[3]}0", value)
    elif decimal_mark is None and (unclear := _EITHER_WAY.search(value)) and unclear[2] == ".":
        whole, _, rest = unclear.groups()
        raise BadCellError(
            f"the value {shown(cell)} can be read in two ways. Write {whole}{rest} or {whole}.{rest}0."
        )
    return _SCIENTIFIC.sub(_written_out, value)


def quantities_in(value: str) -> list[Quantity]:
    """One for a number, two for a range, none for a word such as "unlimited". Raises BadCellError."""
    if _NOTHING.fullmatch(value):
        return quantities("0")
    if _ERROR_OR_FORMULA.search(value):
        raise BadCellError(f"the value {shown(value)} is a spreadsheet's error or formula. Fix the cell.")
    found = quantities(value)
    if not found:
        if _NO_FIGURE.fullmatch(value):
            return []
        raise BadCellError(f"the value {shown(value)} holds no number. {_EXAMPLES}")
    is_range = len(found) == 2 and _RANGE_WORD.fullmatch(value, found[0].end, found[1].start)
    if len(found) > 1 and not is_range:
        raise BadCellError(f"the value {shown(value)} holds several numbers. Give each a row of its own.")
    if _DIGIT.search(value, 0, found[0].start) or _DIGIT.search(value, found[-1].end):
        raise BadCellError(f"the value {shown(value)} cannot be read as one number. {_EXAMPLES}")
    return found


def _written_out(number: re.Match[str]) -> str:
    return f"{Decimal(number[1].replace(',', '.')).scaleb(int(number[2])):f}"
