"""The two results of each case, how far the pass rate moved, and how far it may fall."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, Self

from reportcard.errors import InputError
from reportcard.model import FAMILIES, Family, Finding
from reportcard.stats import paired_difference_interval
from reportcard.suites.case import Case
from reportcard.suites.results import Result, Results

CaseChange = Literal["broke", "worse", "missing", "fixed", "still failing", "new", "still passing"]

_TOLERANCE = re.compile(r"(?P<cases>[0-9]{1,9})|(?P<percent>(?:100|[0-9]{1,2}(?:\.[0-9]{1,6})?)) ?%")


@dataclass(frozen=True)
class Pair:
    case: Case
    before: Result | None
    after: Result | None

    @property
    def passed_before(self) -> bool:
        return bool(self.before and self.before.passed)

    @property
    def passes_now(self) -> bool:
        return bool(self.after and self.after.passed)

    @property
    def change(self) -> CaseChange:
        if not (self.before and self.after):
            return "missing" if self.before else "new"
        if self.passed_before:
            return "still passing" if self.passes_now else "broke"
        return "fixed" if self.passes_now else "worse" if self.new_failures else "still failing"

    @cached_property
    def new_failures(self) -> dict[str, Finding]:
        """The checks that fail now and did not before, or not in this way."""
        known = _faults(self.before)
        new = [(fault[0], finding) for fault, finding in _faults(self.after).items() if fault not in known]
        return dict(reversed(new))

    @property
    def telling(self) -> Result:
        """The side whose problems explain the change."""
        result = self.before if self.change in ("fixed", "missing") else self.after
        assert result
        return result

    def both_fail(self, check: str) -> bool:
        return all(side and check in side.failures for side in (self.before, self.after))

    @property
    def why(self) -> str:
        if self.change == "worse":
            return " ".join(f"{name}: {finding.reason}" for name, finding in self.new_failures.items())
        return "The candidate has no answer to it." if self.change == "missing" else self.telling.why


def _faults(result: Result | None) -> dict[tuple[str, str | None], Finding]:
    """A case that leaked a name, and now leaks a card number, has a new leak."""
    return {
        (name, kind): found
        for name, found in (result.findings() if result else ())
        if found.status == "fail"
        for kind in [None, *(evidence.label for evidence in found.evidence if name == "pii")]
    }


@dataclass(frozen=True)
class PairedDelta:
    """Over the cases of the base. One that the candidate lacks does not pass."""

    cases: int
    before: int
    fixed: int
    broke: int

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        pairs = [pair for pair in pairs if pair.before]
        return cls(
            cases=len(pairs),
            before=sum(pair.passed_before for pair in pairs),
            fixed=sum(pair.passes_now and not pair.passed_before for pair in pairs),
            broke=sum(pair.passed_before and not pair.passes_now for pair in pairs),
        )

    @property
    def after(self) -> int:
        return self.before + self.fixed - self.broke

    @property
    def difference(self) -> float:
        return (self.fixed - self.broke) / (self.cases or 1)

    @property
    def interval(self) -> tuple[float, float]:
        return paired_difference_interval(self.fixed, self.broke, self.cases)

    @property
    def within_noise(self) -> bool:
        low, high = self.interval
        return low <= 0 <= high

    @property
    def in_points(self) -> str:
        if not (self.fixed or self.broke):
            return "no change"
        low, high = (100 * end for end in self.interval)
        return f"{100 * self.difference:+.1f} points ({low:+.1f} to {high:+.1f})"

    def __str__(self) -> str:
        if not (self.fixed or self.broke):
            return "No case was fixed, and none broke."
        noise = "within noise" if self.within_noise else "beyond noise"
        return f"{self.fixed:,} fixed and {self.broke:,} broke: {self.in_points} at 95%, which is {noise}."


def paired(before: Results, after: Results) -> list[Pair]:
    return [Pair(result.case, before.get(name), after.get(name)) for name, result in (before | after).items()]


def by_family(pairs: Sequence[Pair]) -> dict[Family, tuple[int, int]]:
    """In how many cases each family stopped failing, and in how many it began to."""
    both = [(_failing(pair.before), _failing(pair.after)) for pair in pairs if pair.before and pair.after]
    return {
        family: (sum(family in old - new for old, new in both), sum(family in new - old for old, new in both))
        for family in FAMILIES
    }


def _failing(result: Result) -> set[Family]:
    return set(map(result.family_of, result.problems))


def tolerated(tolerance: int | str, cases: int) -> int:
    """How many cases "2" or "3%" comes to, rounded down."""
    if not (given := _TOLERANCE.fullmatch(str(tolerance).strip())):
        raise InputError(
            f'A tolerance is a number of cases, such as 2, or a share, such as 3%: not "{tolerance}".'
        )
    return int(given["cases"] or Fraction(given["percent"]) * cases / 100)
