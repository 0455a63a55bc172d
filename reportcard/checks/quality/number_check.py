"""Does each number agree with the row of the table of facts that applies?"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Literal, NamedTuple

import polars as pl

from reportcard.checks.base import Check, quoted
from reportcard.checks.facts.excuses import Excuses
from reportcard.checks.facts.figures import Figure, may_hold_a_figure
from reportcard.checks.facts.reading import Reading
from reportcard.checks.facts.table import Fact, FactTable, load_facts
from reportcard.config import Settings
from reportcard.model import Evidence, Finding, Reply

_MOST_FIGURES = 300
_NO_FIGURE = "The answer gives no number on a topic of the table of facts."
_NAMED_CASE = re.compile(r"\b(?:to|in|from|for|on|of|buy|sell|buying|selling) (?:the )?([A-Z][^\W\d_]+)")


class _Verdict(NamedTuple):
    outcome: Literal["match", "mismatch", "no_row"]
    figure: Figure
    fact: Fact
    """The row that applies; with no such row, another of the topic."""
    scoped: bool = True
    """False for a match with a row whose scope nobody named."""


def _table_fingerprint(settings: Settings) -> str | None:
    return load_facts(settings.facts.table).fingerprint if settings.facts.table else None


def _no_table(_: Reply, settings: Settings) -> str | None:
    return None if settings.facts.table else "No table of facts is set."


def _inspect_all(batch: pl.DataFrame, settings: Settings) -> Sequence[Finding]:
    assert settings.facts.table
    table = load_facts(settings.facts.table)
    return [_inspect(reply, table) for reply in batch["reply"].to_list()]


def _inspect(reply: Reply, table: FactTable) -> Finding:
    if not may_hold_a_figure(reply.answer or ""):
        return Finding("not_applicable", _NO_FIGURE)
    reading = Reading(reply, table)
    if len(reading.figures) > _MOST_FIGURES:
        return Finding("unverified", f"The answer has more than the limit of {_MOST_FIGURES} numbers.")
    matched = {id(figure): match for figure in reading.figures if (match := _match(figure, reading))}
    verdicts, excuses = list(matched.values()), Excuses(reply, reading)
    others = (figure for figure in reading.figures if id(figure) not in matched)
    faults = [fault for figure in others if (fault := _fault(figure, reading, excuses, verdicts))]
    verdicts += faults
    if not verdicts:
        return Finding("not_applicable", _NO_FIGURE)
    return _finding(verdicts, reply, table)


def _match(figure: Figure, reading: Reading) -> _Verdict | None:
    likely = reading.topics_of(figure)
    for topic in chain(likely, reading.topics_near(figure, likely)):
        # A bare 3 is not the row's £3, but a bare 3.95 is its £3.95.
        stated = [
            row
            for row in reading.table.by_topic[topic]
            if figure.states(row) and (figure.could_be(row) or figure.quantity.written % 1)
        ]
        rows = reading.rows_for(figure, topic) if stated else []
        for row in stated:
            if row in rows or (not rows and topic in likely):
                return _Verdict("match", figure, row, scoped=bool(rows))
    return None


def _fault(figure: Figure, reading: Reading, excuses: Excuses, matches: list[_Verdict]) -> _Verdict | None:
    topics = reading.topics_of(figure)
    if not topics or excuses.is_customers_own(figure):
        return None
    topic = next((topic for topic in topics if reading.rows_for(figure, topic)), topics[0])
    rows, all_rows = reading.rows_for(figure, topic), reading.table.by_topic[topic]
    if not any(map(figure.states, all_rows)):
        for row in (*(rows or all_rows), *(match.fact for match in matches)):
            if figure.could_be(row) and excuses.is_computed_from(figure, row):
                return _Verdict("match", figure, row)
    # Once the value is given, a further number is about something else, unless it opens a new case.
    if rows:
        is_settled = all(_is_given(row, matches) for row in rows)
    else:
        is_settled = any(_is_given(row, matches) for row in all_rows) and not reading.names_topic(
            figure, topic
        )
    if is_settled or excuses.is_another_fact(figure, topic, rows):
        return None
    return _Verdict("mismatch", figure, rows[0]) if rows else _Verdict("no_row", figure, all_rows[0])


def _is_given(row: Fact, matches: list[_Verdict]) -> bool:
    """A range is given only with both its ends."""
    return sum(match.fact is row for match in matches) >= max(1, len(row.quantities[:2]))


def _finding(verdicts: list[_Verdict], reply: Reply, table: FactTable) -> Finding:
    evidence = [_evidence(verdict) for verdict in sorted(verdicts, key=lambda one: one.figure.quantity.start)]
    wrong = sorted(
        (verdict for verdict in verdicts if verdict.outcome != "match"), key=lambda one: one.outcome
    )
    outcome, figure, fact, scoped = (wrong or verdicts)[0]
    said, score = quoted(figure.text), 1 - len(wrong) / len(verdicts)
    details = {"outcome": outcome, "row": None if outcome == "no_row" else fact.row}
    if outcome == "mismatch":
        reason = (
            f"The answer says {said}, but row {fact.row} of the table gives {fact.value} for {fact.title}."
        )
        return Finding("fail", reason, evidence, score=score, details=details)
    if outcome == "no_row":
        cases = ", ".join(f"{row.scope} {row.value}" for row in table.by_topic[fact.topic][:5])
        topic = fact.topic.replace("_", " ")
        reason = f"The answer says {said}, but no row for {topic} fits this case; the table has {cases}."
        return Finding("fail", reason, evidence, score=score, details=details)
    row = f"row {fact.row} of the table: {fact.value} for {fact.title}"
    if not scoped and (case := _NAMED_CASE.search(reply.question or "")):
        reason = f"{said} is {row}, but no row has {quoted(case[1])} among its scope words."
        evidence = [Evidence(figure.quantity.start, figure.quantity.end, label="undecided")]
        return Finding("unverified", reason, evidence, details={"outcome": "no_row", "row": None})
    return Finding("pass", f"{said} agrees with {row}.", evidence, score=score, details=details)


def _evidence(verdict: _Verdict) -> Evidence:
    quantity, fact = verdict.figure.quantity, verdict.fact
    label = "no row fits" if verdict.outcome == "no_row" else f"row {fact.row}: {fact.value}"
    return Evidence(quantity.start, quantity.end, supported=verdict.outcome == "match", label=label)


CHECK = Check(
    name="number_check",
    family="quality",
    about="Does each number agree with the row of the table of facts that applies?",
    reads=("question", "answer", "history", "system", "contexts", "tool_calls"),
    nothing_to_check=_no_table,
    parameters=_table_fingerprint,
    rules=_inspect_all,
)
