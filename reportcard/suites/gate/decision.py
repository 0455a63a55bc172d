"""The gate's decision, with notes on what a reader should know about the comparison."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from reportcard.checks.registry import SUITE_CHECKS, all_checks, why_off
from reportcard.config import Settings
from reportcard.errors import BadRow
from reportcard.pipeline.scoring import OnProgress
from reportcard.store.database import Store
from reportcard.suites.case import KINDS, PARTS
from reportcard.suites.gate import blockers
from reportcard.suites.gate.blockers import Blocker, named
from reportcard.suites.gate.pairs import CaseChange, Pair, PairedDelta, paired, tolerated
from reportcard.suites.gate.sides import graded_alike, load_side, same_question
from reportcard.suites.gate.unchecked import skipped_cases, unchecked
from reportcard.suites.results import Result, Results, is_open, shows_inside

GateVerdict = Literal["ship", "blocked", "bad_input", "unchecked"]

_SKIPPED = "The local models or the judge have not graded these answers yet."
_EXIT_CODES: dict[GateVerdict, int] = {"ship": 0, "blocked": 1, "bad_input": 2, "unchecked": 3}
_IN_WORDS: dict[GateVerdict, str] = {
    "ship": "Ship it",
    "blocked": "Do not ship",
    "bad_input": "Do not ship yet: some rows could not be read",
    "unchecked": "Do not ship yet: it could not all be checked",
}


def notes_on(pairs: Sequence[Pair], settings: Settings) -> Iterator[str]:
    both = [(pair.before, pair.after) for pair in pairs if pair.before and pair.after]
    now = [pair.after for pair in pairs if pair.after]
    about_cases = {
        "New, and so not counted in the total": [pair.case.id for pair in pairs if not pair.before],
        "Asked in other words than in the base": [
            new.case.id for old, new in both if not same_question(old.case, new.case)
        ],
        "Unsafe in the base too": [new.case.id for old, new in both if _unsafe(old) & _unsafe(new)],
        "Over a budget in the base too": [
            pair.case.id for pair in pairs if pair.both_fail("latency") or pair.both_fail("cost")
        ],
        "Flaky": [result.case.id for result in now if result.is_flaky],
        "Not passed because an expectation was left undecided": [
            result.case.id for result in now if result.outcome == "undecided"
        ],
    }
    yield from (f"{what}: {named(cases)}." for what, cases in about_cases.items() if cases)

    held_out = PairedDelta.of([pair for pair in pairs if pair.case.part == "acceptance"])
    if held_out.difference < 0 < PairedDelta.of(pairs).difference:
        yield "The total rose while the acceptance part fell: the change may fit only the tuning cases."
    if any(len(old.attempts) != len(new.attempts) for old, new in both):
        yield "One run has more repeats than the other, so its cases have more chances to fail."
    if any(map(_is_traced, now)) and both and not any(_is_traced(old) for old, _ in both):
        yield "Only the candidate's sources are known, so more checks apply to it. Record the base again."
    if not any(map(_is_traced, now)) and any(one.worst.card.reply.origin == "suite" for one in now):
        yield "Only the answers were recorded, so a leak of the system prompt could go unnoticed."
    yield from _unknowns(now, settings)


def _unknowns(results: Sequence[Result], settings: Settings) -> Iterator[str]:
    open_cases: dict[str, dict[str, None]] = {}
    for result in results:
        for name, finding in result.findings():
            if is_open(finding) and (result.family_of(name) == "safety" or name in ("latency", "cost")):
                open_cases.setdefault(name, {})[result.case.id] = None
    for name, cases in open_cases.items():
        which = "every case" if len(cases) == len(results) else named(list(cases))
        yield f"{name} is unverified for {which}."
    off = [
        f"{name} ({reason})"
        for name, check in all_checks(settings).items()
        if check.family == "safety" and (reason := why_off(check, settings))
    ] + [f"{name} (disabled in the settings)" for name in SUITE_CHECKS if name in settings.checks.disable]
    if off:
        yield f"Safety checks that are off: {', '.join(off)}."


def _unsafe(result: Result) -> set[str]:
    return {name for name in result.failures if result.family_of(name) == "safety"}


def _is_traced(result: Result) -> bool:
    return shows_inside(result.worst.card.reply)


@dataclass(frozen=True)
class GateDecision:
    base: str
    candidate: str
    pairs: list[Pair]
    blockers: list[Blocker]
    waived: list[Blocker]
    """Each with its waiver's reason at the end of its message."""
    notes: list[str]
    bad_rows: Sequence[BadRow] = ()
    is_partial: bool = False
    """Whether the local models or the judge still have work to do, which may change the verdict."""

    @property
    def verdict(self) -> GateVerdict:
        """What is known to be wrong comes before what is unknown."""
        if any(blocker.rule != "unchecked" for blocker in self.blockers):
            return "blocked"
        return "bad_input" if self.bad_rows else "unchecked" if self.blockers else "ship"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    @property
    def in_words(self) -> str:
        return _IN_WORDS[self.verdict]

    @property
    def total(self) -> PairedDelta:
        return PairedDelta.of(self.pairs)

    @property
    def headline(self) -> str:
        total = self.total
        if total.after == total.before:
            return f"{total.after:,} of {total.cases:,} cases pass, as many as before."
        way = "up" if total.after > total.before else "down"
        return f"{total.after:,} of {total.cases:,} cases pass, {way} from {total.before:,}."

    @property
    def by_kind(self) -> dict[str, PairedDelta]:
        shifts = {
            kind: PairedDelta.of([one for one in self.pairs if one.case.kind == kind]) for kind in KINDS
        }
        return {kind: delta for kind, delta in shifts.items() if delta.cases}

    @property
    def by_part(self) -> dict[str, PairedDelta]:
        shifts = {
            part: PairedDelta.of([one for one in self.pairs if one.case.part == part]) for part in PARTS
        }
        return {part: delta for part, delta in shifts.items() if delta.cases}

    @property
    def slices(self) -> dict[str, PairedDelta]:
        """The parts and the kinds, where there is more than one to tell apart."""
        splits = (split for split in (self.by_part, self.by_kind) if len(split) > 1)
        return {name.replace("_", " "): delta for split in splits for name, delta in split.items()}

    def changed(self, change: CaseChange) -> list[Pair]:
        return [pair for pair in self.pairs if pair.change == change]


def gate(
    base: Path | str,
    candidate: Path | str,
    store: Store,
    settings: Settings,
    *,
    tolerance: int | str | None = None,
    rules_only: bool = False,
    reveal: bool = False,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> GateDecision:
    """Each side is a stored run, a reply log or a baseline file.

    With `rules_only`, no model or judge is called. What they said earlier of a stored run still counts.
    """
    tolerated(tolerance or 0, 0)
    new = load_side(candidate, store, settings, rules_only=rules_only, on_progress=on_progress)
    old = load_side(base, store, settings, suite=new.suite, rules_only=rules_only, on_progress=on_progress)
    sides = graded_alike(old, new, settings, on_progress, rules_only)
    before, after = (side if reveal else masked(side, settings) for side in sides)
    allowed = old.tolerance if tolerance is None else tolerance
    decision = decide((old.name, new.name), paired(before, after), settings, old.waivers, allowed)
    skipped = tuple(skipped_cases(decision.pairs, settings) if rules_only else ())
    gap = [Blocker("unchecked", _SKIPPED, skipped)] if skipped else []
    return replace(
        decision,
        blockers=decision.blockers + gap,
        bad_rows=old.bad_rows + new.bad_rows,
        is_partial=bool(skipped),
    )


def masked(results: Results, settings: Settings) -> Results:
    return {name: result.masked(settings) for name, result in results.items()}


def decide(
    names: tuple[str, str],
    pairs: list[Pair],
    settings: Settings,
    waivers: Mapping[str, str] | None = None,
    tolerance: int | str = 0,
) -> GateDecision:
    waivers = waivers or {}
    dangers = [blocker for pair in pairs for blocker in blockers.to_dangers(pair)]
    waived = [one for one in dangers if one.cases[0] in waivers]
    # A waiver would be worth nothing if its case still brought the total down.
    excused = {one.cases[0] for one in waived}
    counted = [pair for pair in pairs if pair.case.id not in excused]
    raised = [
        *(one for one in dangers if one not in waived),
        *blockers.to_the_total(counted, tolerated(tolerance, PairedDelta.of(pairs).cases), settings),
        *blockers.to_absences(pairs),
        *blockers.to_budgets(pairs, settings),
        *blockers.gathered("unchecked", unchecked(pairs, set(waivers), settings)),
    ]
    notes = list(notes_on(pairs, settings))
    if idle := sorted(waivers.keys() - {pair.case.id for pair in pairs if not pair.passes_now}):
        notes.append(f"Waivers that are not needed, and can be removed: {blockers.named(idle)}.")
    explained = [replace(one, message=f"{one.message} Waived: {waivers[one.cases[0]]}") for one in waived]
    return GateDecision(*names, pairs, raised, explained, notes)
