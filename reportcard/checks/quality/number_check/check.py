"""Does each number agree with the row of the table of facts that applies?"""

from reportcard.checks.base import SOURCE_FIELDS, check, quoted
from reportcard.checks.quality.number_check.figures import MOST_FIGURES, TooManyFiguresError
from reportcard.checks.quality.number_check.verdicts import NumberVerdict, verdicts_on
from reportcard.config import Settings
from reportcard.facts import FactTable, load_facts
from reportcard.model import Evidence, Finding, Reply


def _table_fingerprint(settings: Settings) -> str | None:
    return load_facts(settings.facts.table).fingerprint if settings.facts.table else None


def _no_table(_: Reply, settings: Settings) -> str | None:
    return None if settings.facts.table else "No table of facts is set."


def _reason(verdict: NumberVerdict, table: FactTable) -> str:
    said, fact = quoted(verdict.figure.text), verdict.fact
    row = f"row {fact.row} of the table gives {fact.value} for {fact.title}"
    if verdict.outcome == "match":
        return f"The answer says {said}, and {row}."
    if verdict.outcome == "mismatch":
        return f"The answer says {said}, but {row}."
    case = quoted(verdict.case) if verdict.case else "this case"
    cases = ", ".join(f"{other.scope} {other.value}" for other in table.by_topic[fact.topic][:5])
    topic = fact.topic.replace("_", " ")
    return f"The answer says {said}, but no row for {topic} fits {case}; the table has {cases}."


def _evidence(verdict: NumberVerdict) -> Evidence:
    quantity, fact = verdict.figure.quantity, verdict.fact
    label = "no row fits" if verdict.outcome == "no_row" else f"row {fact.row}: {fact.value}"
    return Evidence(quantity.start, quantity.end, supported=verdict.outcome == "match", label=label)


@check(
    family="quality",
    reads=("answer", *SOURCE_FIELDS),
    nothing_to_check=_no_table,
    parameters=_table_fingerprint,
)
def number_check(reply: Reply, settings: Settings) -> Finding:
    """Does each number agree with the row of the table of facts that applies?"""
    assert settings.facts.table
    table = load_facts(settings.facts.table)
    try:
        verdicts = verdicts_on(reply, table)
    except TooManyFiguresError:
        return Finding("unverified", f"The answer has more than the limit of {MOST_FIGURES} numbers.")
    if not verdicts:
        return Finding("not_applicable", "The answer gives no number on a topic of the table of facts.")

    wrong = [verdict for verdict in verdicts if verdict.outcome != "match"]
    worst = min(
        wrong, key=lambda verdict: (verdict.outcome == "no_row", bool(verdict.case)), default=verdicts[0]
    )
    details = {"outcome": worst.outcome, "row": None if worst.outcome == "no_row" else worst.fact.row}
    reason, evidence = _reason(worst, table), list(map(_evidence, verdicts))
    # A source may know what the table does not: that Paris is in the EU.
    if worst.case and any(worst.case.lower() in context.text.lower() for context in reply.contexts or ()):
        return Finding("unverified", reason, evidence, details=details)
    score = 1 - len(wrong) / len(verdicts)
    return Finding("fail" if wrong else "pass", reason, evidence, score, details=details)
