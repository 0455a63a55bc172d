"""The gate's decision: whether the candidate may ship."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from reportcard.config import Settings
from reportcard.errors import BadRow
from reportcard.progress import OnProgress, no_progress
from reportcard.store.database import Store
from reportcard.suites.case import KINDS, PARTS
from reportcard.suites.gate import blockers
from reportcard.suites.gate.blockers import Blocker
from reportcard.suites.gate.notes import notes_on
from reportcard.suites.gate.pairs import CaseChange, Pair, PairedDelta, paired, tolerated
from reportcard.suites.gate.sides import graded_alike, load_side
from reportcard.suites.gate.unchecked import skipped_cases, unchecked
from reportcard.suites.results import masked_results
from reportcard.text.formatting import first_few

GateVerdict = Literal["ship", "blocked", "bad_input", "unchecked"]

_SKIPPED = "The local models or the judge have not graded these answers yet."
_EXIT_CODES: dict[GateVerdict, int] = {"ship": 0, "blocked": 1, "bad_input": 2, "unchecked": 3}
_IN_WORDS: dict[GateVerdict, str] = {
    "ship": "Ship it",
    "blocked": "Do not ship",
    "bad_input": "Do not ship yet: some rows could not be read",
    "unchecked": "Do not ship yet: it could not all be checked",
}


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
        deltas = {
            kind: PairedDelta.of([one for one in self.pairs if one.case.kind == kind]) for kind in KINDS
        }
        return {kind: delta for kind, delta in deltas.items() if delta.cases}

    @property
    def by_part(self) -> dict[str, PairedDelta]:
        deltas = {
            part: PairedDelta.of([one for one in self.pairs if one.case.part == part]) for part in PARTS
        }
        return {part: delta for part, delta in deltas.items() if delta.cases}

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
    on_progress: OnProgress = no_progress,
) -> GateDecision:
    """Each side is a stored run, a reply log or a baseline file.

    With `rules_only`, no model or judge is called. What they said earlier of a stored run still counts.
    """
    tolerated(tolerance or 0, 0)
    new = load_side(candidate, store, settings, rules_only=rules_only, on_progress=on_progress)
    old = load_side(base, store, settings, suite=new.suite, rules_only=rules_only, on_progress=on_progress)
    sides = graded_alike(old, new, settings, on_progress, rules_only)
    before, after = (side if reveal else masked_results(side, settings) for side in sides)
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


def decide(
    names: tuple[str, str],
    pairs: list[Pair],
    settings: Settings,
    waivers: Mapping[str, str] | None = None,
    tolerance: int | str = 0,
) -> GateDecision:
    waivers = waivers or {}
    dangers = [blocker for pair in pairs for blocker in blockers.landmine_and_safety(pair)]
    waived = [one for one in dangers if one.cases[0] in waivers]
    # A waiver would be worth nothing if its case still brought the total down.
    excused = {one.cases[0] for one in waived}
    counted = [pair for pair in pairs if pair.case.id not in excused]
    raised = [
        *(one for one in dangers if one not in waived),
        *blockers.falling_total(counted, tolerated(tolerance, PairedDelta.of(pairs).cases), settings),
        *blockers.missing_and_errored(pairs),
        *blockers.broken_budgets(pairs, settings),
        *blockers.gathered("unchecked", unchecked(pairs, set(waivers), settings)),
    ]
    notes = list(notes_on(pairs, settings))
    if idle := sorted(waivers.keys() - {pair.case.id for pair in pairs if not pair.passes_now}):
        notes.append(f"Waivers that are not needed, and can be removed: {first_few(idle)}.")
    explained = [replace(one, message=f"{one.message} Waived: {waivers[one.cases[0]]}") for one in waived]
    return GateDecision(*names, pairs, raised, explained, notes)
