"""How an app did on each case."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from reportcard.config import Settings
from reportcard.model import Card, Family, Finding, Reply, Status, family_status
from reportcard.reports.cards import masked
from reportcard.suites.case import Case

Outcome = Literal["errored", "failed", "undecided", "passed"]

_WORST_FIRST: tuple[Outcome, ...] = ("errored", "failed", "undecided", "passed")


@dataclass(frozen=True)
class CaseExchange:
    """A case, asked once. A scripted conversation has several replies, and the last answers the question."""

    case: Case
    replies: tuple[Reply, ...]
    as_graded: Mapping[str, Finding] = field(default_factory=dict)
    """The findings that masking the replies' personal data would change."""

    def with_expectations(self) -> Self:
        """What must not be said must not be said in any turn."""
        *earlier, last = self.replies
        never = {"must_not_include": self.case.must_not_include}
        replies = [reply.model_copy(update=never) for reply in earlier]
        return replace(self, replies=(*replies, last.model_copy(update=self.case.expectations)))


@dataclass(frozen=True)
class Attempt:
    exchange: CaseExchange
    card: Card
    """The last reply's, with the faults of earlier turns and the findings on criteria and bias."""

    @cached_property
    def undecided(self) -> dict[str, Finding]:
        """The case's own expectations that were not decided."""
        off = Finding("unverified", "The check that decides this is disabled in the settings.")
        own = {name: self.card.checks.get(name, off) for name in self.exchange.case.own_checks}
        return {name: finding for name, finding in own.items() if not finding.is_decided}

    @property
    def outcome(self) -> Outcome:
        if self.card.reply.errored or "errors" in self.card.failures:
            return "errored"
        return "failed" if self.card.failures else "undecided" if self.undecided else "passed"


@dataclass(frozen=True)
class Result:
    """A case passes only if it does each time it is asked."""

    attempts: tuple[Attempt, ...]

    @property
    def case(self) -> Case:
        return self.attempts[0].exchange.case

    @cached_property
    def worst(self) -> Attempt:
        return min(self.attempts, key=lambda attempt: _WORST_FIRST.index(attempt.outcome))

    @property
    def outcome(self) -> Outcome:
        return self.worst.outcome

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def passes(self) -> int:
        return sum(attempt.outcome == "passed" for attempt in self.attempts)

    @property
    def is_flaky(self) -> bool:
        return 0 < self.passes < len(self.attempts)

    @cached_property
    def failures(self) -> dict[str, Finding]:
        return {name: found for one in reversed(self.attempts) for name, found in one.card.failures.items()}

    @property
    def problems(self) -> dict[str, Finding]:
        """Why the case does not pass: its own expectations first, and then safety."""
        problems, own = self.failures or self.worst.undecided, self.case.own_checks
        names = sorted(problems, key=lambda name: (name not in own, self.family_of(name) != "safety"))
        return {name: problems[name] for name in names}

    @property
    def why(self) -> str:
        if not self.problems:
            return ""
        first, *others = self.problems
        return f"{first}: {self.problems[first].reason}" + f" Also {', '.join(others)}." * bool(others)

    def family_of(self, check: str) -> Family:
        return self.worst.card.family_of.get(check, "quality")

    def findings(self, family: Family | None = None) -> list[tuple[str, Finding]]:
        return [
            (name, finding)
            for attempt in self.attempts
            for name, finding in attempt.card.checks.items()
            if family in (None, attempt.card.family_of[name])
        ]

    @property
    def statuses(self) -> dict[str, Status]:
        """Each check's, over all attempts."""
        cards = [attempt.card for attempt in self.attempts]
        return {name: family_status(card.checks[name].status for card in cards) for name in cards[0].checks}

    def masked(self, settings: Settings) -> Self:
        return replace(self, attempts=tuple(replace(a, card=masked(a.card, settings)) for a in self.attempts))


Results = dict[str, Result]
"""By the id of the case."""


def by_case(attempts: Iterable[Attempt]) -> Results:
    grouped: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        grouped.setdefault(attempt.exchange.case.id, []).append(attempt)
    return {name: Result(tuple(several)) for name, several in grouped.items()}


def masked_results(results: Results, settings: Settings) -> Results:
    return {name: result.masked(settings) for name, result in results.items()}


def exchanges_in(results: Results) -> list[CaseExchange]:
    return [attempt.exchange for result in results.values() for attempt in result.attempts]


def shows_inside(reply: Reply) -> bool:
    """Whether anything is known of how the app came to its answer."""
    return bool(reply.system or reply.contexts is not None or reply.tools or reply.tool_calls or reply.calls)
