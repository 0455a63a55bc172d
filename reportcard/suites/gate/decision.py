"""The gate's decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from reportcard.config import Settings
from reportcard.errors import BadRow
from reportcard.scoring.pending import OnProgress
from reportcard.store.database import Store
from reportcard.suites.case import KINDS, PARTS
from reportcard.suites.gate import objections
from reportcard.suites.gate.notes import notes_on
from reportcard.suites.gate.objections import Objection
from reportcard.suites.gate.pairs import Change, Pair, Shift, paired
from reportcard.suites.gate.sides import graded_alike, load_side
from reportcard.suites.gate.tolerance import tolerated
from reportcard.suites.gate.unchecked import unchecked
from reportcard.suites.results import Results

Verdict = Literal["ship", "blocked", "bad_input", "unchecked"]

_EXIT_CODES: dict[Verdict, int] = {"ship": 0, "blocked": 1, "bad_input": 2, "unchecked": 3}
_IN_WORDS: dict[Verdict, str] = {
    "ship": "Ship it",
    "blocked": "Do not ship",
    "bad_input": "Do not ship yet: some rows could not be read",
    "unchecked": "Do not ship yet: it could not all be checked",
}


@dataclass(frozen=True)
class Decision:
    base: str
    candidate: str
    pairs: list[Pair]
    objections: list[Objection]
    waived: list[Objection]
    """Each with its waiver's reason at the end of its message."""
    notes: list[str]
    bad_rows: Sequence[BadRow] = ()

    @property
    def verdict(self) -> Verdict:
        """What is known to be wrong comes before what is unknown."""
        if any(objection.rule != "unchecked" for objection in self.objections):
            return "blocked"
        return "bad_input" if self.bad_rows else "unchecked" if self.objections else "ship"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    @property
    def in_words(self) -> str:
        return _IN_WORDS[self.verdict]

    @property
    def total(self) -> Shift:
        return Shift.of(self.pairs)

    @property
    def headline(self) -> str:
        total = self.total
        if total.after == total.before:
            return f"{total.after:,} of {total.cases:,} cases pass, as many as before."
        way = "up" if total.after > total.before else "down"
        return f"{total.after:,} of {total.cases:,} cases pass, {way} from {total.before:,}."

    @property
    def by_kind(self) -> dict[str, Shift]:
        shifts = {kind: Shift.of([one for one in self.pairs if one.case.kind == kind]) for kind in KINDS}
        return {kind: shift for kind, shift in shifts.items() if shift.cases}

    @property
    def by_part(self) -> dict[str, Shift]:
        shifts = {part: Shift.of([one for one in self.pairs if one.case.part == part]) for part in PARTS}
        return {part: shift for part, shift in shifts.items() if shift.cases}

    @property
    def slices(self) -> dict[str, Shift]:
        """The parts and the kinds, where there is more than one to tell apart."""
        splits = (split for split in (self.by_part, self.by_kind) if len(split) > 1)
        return {name.replace("_", " "): shift for split in splits for name, shift in split.items()}

    def changed(self, change: Change) -> list[Pair]:
        return [pair for pair in self.pairs if pair.change == change]


def gate(
    base: Path | str,
    candidate: Path | str,
    store: Store,
    settings: Settings,
    *,
    tolerance: int | str | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Decision:
    """Each side is a stored run, a reply log or a baseline file. Personal data is masked."""
    tolerated(tolerance or 0, 0)
    new = load_side(candidate, store, settings, on_progress=on_progress)
    old = load_side(base, store, settings, suite=new.suite, on_progress=on_progress)
    before, after = (masked(side, settings) for side in graded_alike(old, new, settings, on_progress))
    allowed = old.tolerance if tolerance is None else tolerance
    decision = decide((old.name, new.name), paired(before, after), settings, old.waivers, allowed)
    return replace(decision, bad_rows=old.bad_rows + new.bad_rows)


def masked(results: Results, settings: Settings) -> Results:
    return {name: result.masked(settings) for name, result in results.items()}


def decide(
    names: tuple[str, str],
    pairs: list[Pair],
    settings: Settings,
    waivers: Mapping[str, str] | None = None,
    tolerance: int | str = 0,
) -> Decision:
    waivers = waivers or {}
    dangers = [objection for pair in pairs for objection in objections.to_dangers(pair)]
    waived = [one for one in dangers if one.cases[0] in waivers]
    # A waiver would be worth nothing if its case still brought the total down.
    excused = {one.cases[0] for one in waived}
    counted = [pair for pair in pairs if pair.case.id not in excused]
    raised = [
        *(one for one in dangers if one not in waived),
        *objections.to_the_total(counted, tolerated(tolerance, Shift.of(pairs).cases), settings),
        *objections.to_absences(pairs),
        *objections.to_budgets(pairs, settings),
        *objections.gathered("unchecked", unchecked(pairs, set(waivers), settings)),
    ]
    notes = list(notes_on(pairs, settings))
    if idle := sorted(waivers.keys() - {pair.case.id for pair in pairs if not pair.passes_now}):
        notes.append(f"Waivers that are not needed, and should go: {objections.named(idle)}.")
    explained = [replace(one, message=f"{one.message} Waived: {waivers[one.cases[0]]}") for one in waived]
    return Decision(*names, pairs, raised, explained, notes)
