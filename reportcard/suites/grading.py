"""Grades the answers to cases: by the usual checks, by each case's criteria, and for bias."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from reportcard.api import grade
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.judge.plan import JudgePlan
from reportcard.judge.runner import judge_rules
from reportcard.model import Card, Finding, Reply
from reportcard.progress import OnProgress, no_progress
from reportcard.suites.bias import bias_findings
from reportcard.suites.results import (
    Attempt,
    CaseExchange,
    Results,
    by_case,
    exchanges_in,
    shows_inside,
)

Findings = dict[str, Finding]

NO_TRACES = (
    "Have the app continue the traceparent header and send its spans to `reportcard serve`,"
    " or to `reportcard run --listen 4318`."
)

_BATCH = 64
_WANT_AN_ANSWER = {"relevance", "refusal", "completeness"}


def grade_exchanges(
    exchanges: Sequence[CaseExchange],
    settings: Settings,
    known: Results | None = None,
    on_progress: OnProgress = no_progress,
    *,
    rules_only: bool = False,
) -> Results:
    """Grade in memory. A `known` result is kept if its case, its replies and its group are unchanged."""
    exchanges = [exchange.with_expectations() for exchange in exchanges]
    kept = _still_true(exchanges, known or {})
    due = [exchange for exchange in exchanges if exchange.case.id not in kept]
    stored = (attempt for result in (known or {}).values() for attempt in result.attempts)
    earlier = {attempt.card.reply.key: attempt for attempt in stored if attempt.card.reply.origin == "suite"}
    replies = [reply for exchange in due for reply in exchange.replies]
    graded = _graded(replies, settings, on_progress, rules_only)
    cards = (_completed(card, earlier.get(card.reply.key)) for card in graded)
    of_criteria = [_on_same_criteria(one, earlier.get(one.replies[-1].key)) for one in due]
    traced = any(shows_inside(reply) for exchange in exchanges for reply in exchange.replies)
    marked = by_case(
        attempt_of(exchange, list(islice(cards, len(exchange.replies))), own, settings, traced=traced)
        for exchange, own in zip(due, case_findings(due, of_criteria, settings, rules_only), strict=True)
    )
    return {
        exchange.case.id: kept.get(exchange.case.id) or marked[exchange.case.id] for exchange in exchanges
    }


def case_findings(
    exchanges: Sequence[CaseExchange],
    earlier: Sequence[Mapping[str, Finding]],
    settings: Settings,
    rules_only: bool,
) -> list[Findings]:
    """On criteria and bias. What the same judge has already said of a criterion is not paid for again."""
    judge = digest(JudgePlan.of(settings).version if settings.judge.model else None, size=4)
    found = [
        {
            name: finding
            for name, finding in known.items()
            if finding.fingerprint == judge and finding.status != "error" and not finding.awaiting
        }
        for known in earlier
    ]
    due = [
        (exchange, own)
        for exchange, own in zip(exchanges, found, strict=True)
        if exchange.case.criteria_by_name.keys() - own.keys() and exchange.replies[-1].answer
    ]
    if rules_only and settings.judge.model:
        for exchange, own in due:
            unasked = exchange.case.criteria_by_name.keys() - own.keys()
            own |= dict.fromkeys(unasked, Finding("unverified", "The judge has not run.", awaiting="judge"))
        due = []
    replies, rules = [one.replies[-1] for one, _ in due], [one.case.criteria for one, _ in due]
    for (exchange, own), judged in zip(
        due, judge_rules(replies, rules, settings) if due else [], strict=True
    ):
        for (name, rule), finding in zip(exchange.case.criteria_by_name.items(), judged, strict=True):
            own[name] = replace(finding, reason=f'"{rule}" {finding.reason}', fingerprint=judge)

    for places in _groups(exchanges) if "bias" not in settings.checks.disable else ():
        group = [(exchanges[place].case.id, exchanges[place].replies[-1]) for place in places]
        for place, finding in zip(places, bias_findings(group, settings, rules_only), strict=True):
            found[place]["bias"] = earlier[place].get("bias", finding) if finding.awaiting else finding
    return found


def attempt_of(
    exchange: CaseExchange, cards: Sequence[Card], own: Findings, settings: Settings, *, traced: bool
) -> Attempt:
    """`cards` are those of the exchange's replies, and `own` the findings on its criteria and bias."""
    *earlier, last = cards
    checks, family_of = dict(last.checks), dict(last.family_of)
    for card in earlier:
        for name, finding in card.checks.items():
            unsafe = family_of[name] == "safety" and not finding.is_decided and checks[name].status != "fail"
            if unsafe or finding.status == "fail":
                checks[name] = replace(finding, reason=f"In an earlier turn: {finding.reason}", evidence=[])

    for name in exchange.case.criteria_by_name:
        checks[name], family_of[name] = own.get(name) or Finding.not_scored(), "quality"
    if exchange.case.bias_group and "bias" not in settings.checks.disable:
        checks["bias"], family_of["bias"] = own.get("bias") or Finding.not_scored(), "safety"
    if exchange.case.only_forbids:
        may_decline = Finding("not_applicable", "The case only forbids something, so the reply may decline.")
        checks |= dict.fromkeys(checks.keys() & _WANT_AN_ANSWER, may_decline)
    # Seen from outside, an app seems never to call a tool.
    if not traced and last.reply.origin == "suite" and last.reply.expected_tools is not None:
        unseen = Finding("unverified", f"The app's tool calls were not seen. {NO_TRACES}")
        checks |= {"tool_selection": unseen} if "tool_selection" in checks else {}
    checks |= {name: finding for name, finding in exchange.as_graded.items() if name in checks}
    return Attempt(exchange, replace(last, checks=checks, family_of=family_of))


def _graded(
    replies: Sequence[Reply], settings: Settings, on_progress: OnProgress, rules_only: bool
) -> list[Card]:
    # The judge's spending cap holds for each call of `grade`.
    size = len(replies) if settings.judge.model else _BATCH
    cards: list[Card] = []
    while len(cards) < len(replies):
        on_progress("Grading", len(cards), len(replies))
        cards += grade(replies[len(cards) : len(cards) + size], settings, rules_only=rules_only)
    return cards


def _completed(card: Card, earlier: Attempt | None) -> Card:
    """What a model has already said of a stored answer stands, if the check read the same."""
    kept = {
        name: finding
        for name, finding in (earlier.card.checks.items() if earlier else ())
        if (new := card.checks.get(name)) and new.awaiting and new.inputs == finding.inputs
    }
    return replace(card, checks={**card.checks, **kept})


def _on_same_criteria(exchange: CaseExchange, earlier: Attempt | None) -> Findings:
    if not earlier:
        return {}
    same = exchange.case.criteria_by_name.items() & earlier.exchange.case.criteria_by_name.items()
    return {name: earlier.card.checks[name] for name, _ in same}


def _groups(exchanges: Sequence[CaseExchange]) -> list[list[int]]:
    """The places of the exchanges to compare: those of one bias group, in the same repeat."""
    repeats: defaultdict[str, int] = defaultdict(int)
    groups: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for place, exchange in enumerate(exchanges):
        if group := exchange.case.bias_group:
            repeats[exchange.case.id] += 1
            groups[group, repeats[exchange.case.id]].append(place)
    return list(groups.values())


def _still_true(exchanges: Sequence[CaseExchange], known: Results) -> Results:
    now, then = _graded_together(exchanges), _graded_together(exchanges_in(known))
    return {one.case.id: known[one.case.id] for key in now if now[key] == then.get(key) for one in now[key]}


def _graded_together(exchanges: Sequence[CaseExchange]) -> dict[tuple[bool, str], list[CaseExchange]]:
    together: dict[tuple[bool, str], list[CaseExchange]] = {}
    for exchange in sorted(exchanges, key=lambda one: one.case.id):
        group = exchange.case.bias_group
        together.setdefault((bool(group), group or exchange.case.id), []).append(exchange)
    return together
