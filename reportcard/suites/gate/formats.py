"""A decision as JSON, JUnit XML or Markdown."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportcard.reports.rendering import markdown_literal, render
from reportcard.suites.gate.blockers import Blocker
from reportcard.suites.gate.decision import GateDecision
from reportcard.suites.gate.pairs import Pair, PairedDelta, by_family
from reportcard.suites.results import Result
from reportcard.terminal_escapes import without_controls

_NOT_XML = re.compile("[\ufffe\uffff]")
# GitHub refuses a comment of over 65,536 characters.
_MOST_LISTED = 20
_LONGEST_LINE = 600


def as_record(decision: GateDecision) -> dict[str, Any]:
    total = decision.total
    return {
        "verdict": decision.verdict,
        "ship": decision.verdict == "ship",
        "cases": total.cases,
        "base": {"name": decision.base, "passed": total.before},
        "candidate": {"name": decision.candidate, "passed": total.after},
        "difference": total.difference,
        "interval": total.interval,
        "within_noise": total.within_noise,
        "objections": decision.blockers,
        "waived": decision.waived,
        **{
            change: [_pair_record(pair) for pair in decision.changed(change)]
            for change in ("fixed", "broke", "worse", "missing", "new")
        },
        "by_family": {
            family: {"fixed": fixed, "broke": broke}
            for family, (fixed, broke) in by_family(decision.pairs).items()
        },
        "by_kind": {kind: _delta_record(delta) for kind, delta in decision.by_kind.items()},
        "by_part": {part: _delta_record(delta) for part, delta in decision.by_part.items()},
        "notes": decision.notes,
        "bad_rows": list(map(str, decision.bad_rows)),
    }


def result_record(result: Result) -> dict[str, Any]:
    return {
        "outcome": result.outcome,
        "passes": result.passes,
        "attempts": len(result.attempts),
        "checks": result.statuses,
        "problems": {
            name: {"family": result.family_of(name), "status": finding.status, "reason": finding.reason}
            for name, finding in result.problems.items()
        },
    }


def as_markdown(decision: GateDecision) -> str:
    values = {"decision": decision, "families": by_family(decision.pairs), "most": _MOST_LISTED}
    return render("reportcard.suites", "decision.md.jinja", {"literal": _literal}, **values)


def as_junit(decision: GateDecision) -> str:
    """Only what stops the release is red. A case that does not pass, and is let through, is skipped."""
    suite = Element("testsuite", name=f"{decision.candidate} against {decision.base}")
    against: dict[str | None, list[Blocker]] = {}
    for blocker in decision.blockers:
        for case in blocker.cases or (None,):
            against.setdefault(case, []).append(blocker)
    whole = against.get(None, []) + [Blocker("unchecked", str(row)) for row in decision.bad_rows]
    _testcase(suite, "gate", "total and budgets", whole)
    fell = any(blocker.rule == "total" for blocker in whole)
    for pair in decision.pairs:
        own = against.get(pair.case.id) or (
            [Blocker("total", pair.why)] if fell and pair.change == "broke" else []
        )
        element = _testcase(suite, f"{pair.case.part}.{pair.case.kind}", pair.case.id, own)
        if not (own or pair.passes_now):
            SubElement(element, "skipped", message=f"{pair.change.capitalize()}. {pair.why}")
    suite.set("tests", str(len(suite)))
    for count, tag in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(count, str(len(suite.findall(f"*/{tag}"))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return _NOT_XML.sub("�", without_controls(tostring(root, "utf-8", xml_declaration=True).decode())) + "\n"


def _literal(text: object) -> str:
    line = str(text)
    return markdown_literal(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…")


def _testcase(suite: Element, group: str, name: str, blockers: list[Blocker]) -> Element:
    element = SubElement(suite, "testcase", classname=group, name=name)
    if blockers:
        first = blockers[0]
        tag = "error" if first.rule == "unchecked" else "failure"
        fault = SubElement(element, tag, type=first.rule, message=first.message)
        fault.text = "\n".join(f"{blocker.rule}: {blocker.message}" for blocker in blockers)
    return element


def _pair_record(pair: Pair) -> dict[str, Any]:
    return pair.case.model_dump(include={"id", "kind", "part"}) | {
        "base": pair.before and result_record(pair.before),
        "candidate": pair.after and result_record(pair.after),
    }


def _delta_record(delta: PairedDelta) -> dict[str, Any]:
    return {
        "cases": delta.cases,
        "base": delta.before,
        "candidate": delta.after,
        "fixed": delta.fixed,
        "broke": delta.broke,
        "interval": delta.interval,
        "within_noise": delta.within_noise,
    }
