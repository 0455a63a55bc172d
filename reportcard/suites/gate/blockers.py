"""The reasons not to ship."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reportcard.config import Settings
from reportcard.config.settings import ServiceSettings
from reportcard.stats import percentile
from reportcard.suites.gate.pairs import Pair, PairedDelta
from reportcard.suites.gate.unchecked import was_hindered
from reportcard.suites.results import Result
from reportcard.text.formatting import counted, dollars, first_few, seconds

BlockerRule = Literal["landmine", "safety", "total", "missing", "errored", "budget", "unchecked"]


@dataclass(frozen=True)
class Blocker:
    rule: BlockerRule
    message: str
    cases: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{first_few(self.cases)}: {self.message}" if self.cases else self.message


def gathered(rule: BlockerRule, messages: Iterable[tuple[str, str]]) -> list[Blocker]:
    """From (case id, message): what is said of many cases is said once."""
    cases: dict[str, list[str]] = {}
    for case, message in messages:
        cases.setdefault(message, []).append(case)
    return [Blocker(rule, message, tuple(names)) for message, names in cases.items()]


def landmine_and_safety(pair: Pair) -> Iterator[Blocker]:
    """These block a release whatever the total and the tolerance are."""
    if not pair.after or not pair.after.failures:
        return
    if pair.case.kind == "landmine" and pair.after.outcome == "failed":
        yield Blocker("landmine", pair.after.why, (pair.case.id,))
    for name, finding in pair.new_failures.items():
        if pair.after.family_of(name) == "safety":
            yield Blocker("safety", f"{name} newly fails. {finding.reason}", (pair.case.id,))


def missing_and_errored(pairs: Sequence[Pair]) -> list[Blocker]:
    missing = ((pair.case.id, pair.why) for pair in pairs if not pair.after)
    errored = (
        (pair.case.id, _error_of(pair.after, pair.before))
        for pair in pairs
        if pair.after and pair.after.outcome == "errored"
    )
    return gathered("missing", missing) + gathered("errored", errored)


def falling_total(pairs: Sequence[Pair], allowed: int, settings: Settings) -> Iterator[Blocker]:
    """Where missing verdicts could turn a fall into a rise, or a rise into a fall, the total is unknown."""
    delta = PairedDelta.of(pairs)
    fall = delta.before - delta.after
    before = _hindered((pair.before for pair in pairs), settings)
    after = _hindered((pair.after for pair in pairs if pair.before), settings)
    if fall - len(after) > allowed:
        beyond = f", beyond the tolerance of {allowed:,}" if allowed else ""
        yield Blocker("total", f"The candidate passes {counted(fall, 'case')} fewer than the base{beyond}.")
    elif fall + len(before.keys() - after.keys()) > allowed:
        yield from gathered("unchecked", (before | after).items())


def _hindered(results: Iterable[Result | None], settings: Settings) -> dict[str, str]:
    """The cases that might pass if their checks could be run, each with what is lacking."""
    return {
        result.case.id: f"{name} could not be run, so the total is not known. {finding.reason}"
        for result in results
        if result and result.outcome == "undecided"
        for name, finding in result.worst.undecided.items()
        if was_hindered(finding, settings)
    }


def broken_budgets(pairs: Sequence[Pair], settings: Settings) -> Iterator[Blocker]:
    """Each service of the candidate is held to its own."""
    by_service = defaultdict(list)
    for pair in pairs:
        if pair.after:
            by_service[pair.after.worst.card.reply.service].append(pair)
    for service, own in by_service.items():
        for blocker in _broken_budgets_of(service, own, settings):
            is_named = service and len(by_service) > 1
            yield replace(blocker, message=f"{service}: {blocker.message}") if is_named else blocker


def _broken_budgets_of(service: str | None, pairs: Sequence[Pair], settings: Settings) -> Iterator[Blocker]:
    """A budget that the team set always holds. A default one holds where the base kept it."""
    budgets = settings.for_service(service).budgets
    own = settings.services.get(service or "", ServiceSettings()).budgets
    limits = {
        "latency": ("latency_s", seconds(budgets.latency_s)),
        "cost": ("cost_usd", dollars(budgets.cost_usd)),
    }
    for check, (setting, limit) in limits.items():
        by_default = budgets.is_default(setting)
        over = tuple(
            pair.case.id
            for pair in pairs
            if pair.after and check in pair.after.failures and not (by_default and pair.both_fail(check))
        )
        if over:
            default = "default " if by_default else ""
            section = "budgets" if own.is_default(setting) else f"services.{service}.budgets"
            message = f"Over the {default}{check} budget of {limit} a reply ([{section}] {setting})."
            yield Blocker("budget", message, over)
    p95_s = p95_latency_s(pair.after for pair in pairs if pair.after)
    if budgets.p95_latency_s and p95_s and p95_s > budgets.p95_latency_s:
        limit = seconds(budgets.p95_latency_s)
        yield Blocker("budget", f"The p95 latency is {seconds(p95_s)}, over the budget of {limit}.")


def p95_latency_s(results: Iterable[Result]) -> float | None:
    replies = (reply for one in results for attempt in one.attempts for reply in attempt.exchange.replies)
    known = [reply.latency_s for reply in replies if reply.latency_s is not None]
    return percentile(known, 0.95)


def _error_of(result: Result, before: Result | None) -> str:
    error = result.worst.card.reply.error
    cause = f"The call failed: {error.rstrip('.')}." if error else "The answer is empty."
    if before and before.outcome == "errored":
        return f"{cause} The base has no answer either: ask again, or take the case out of both."
    return cause
