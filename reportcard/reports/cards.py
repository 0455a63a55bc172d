"""Report cards, from the store. They hold raw text: mask them before anyone sees them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from reportcard.backends.prices import cost_of
from reportcard.checks.base import Check
from reportcard.checks.registry import all_checks, why_off
from reportcard.config import Settings
from reportcard.model import Card, Evidence, Family, Finding, Reply
from reportcard.privacy import Masker
from reportcard.store.database import Store
from reportcard.store.grades import load_grades
from reportcard.store.selection import Order, Selection, keys_named, select_keys
from reportcard.store.signals import signal_names

_CARDS_PER_TRANSACTION = 2000
_URGENCY = ("fail", "error", "unverified", "pass", "not_applicable")


@dataclass(frozen=True)
class EnabledChecks:
    """The checks that a card must answer for, and those that are off."""

    family_of: dict[str, Family]
    not_checked: dict[str, str]

    @classmethod
    def of(cls, settings: Settings, extra: Sequence[Check] = ()) -> Self:
        checks = all_checks(settings, extra).values()
        off = {check.name: reason for check in checks if (reason := why_off(check, settings))}
        return cls({check.name: check.family for check in checks if check.name not in off}, off)

    def of_family(self, family: Family) -> list[str]:
        return [name for name, own in self.family_of.items() if own == family]

    def card(
        self,
        reply: Reply,
        findings: Mapping[str, Finding],
        cost_usd: float | None,
        signals: tuple[str, ...] = (),
    ) -> Card:
        checks = {name: findings.get(name) or Finding.not_scored() for name in self.family_of}
        return Card(reply, checks, self.family_of, cost_usd, self.not_checked, signals)


def cards_of(store: Store, settings: Settings, keys: Sequence[str]) -> Iterator[Card]:
    """The cards with these keys, in that order, read a few at a time."""
    enabled = EnabledChecks.of(settings)
    for start in range(0, len(keys), _CARDS_PER_TRANSACTION):
        some = keys[start : start + _CARDS_PER_TRANSACTION]
        with store.transaction() as db:
            stored, signals = load_grades(db, some), signal_names(db, some)
        for grade in (row.decode() for row in stored):
            cost_usd = grade.cost_usd if grade.current else cost_of(grade.reply, settings).usd
            yield enabled.card(grade.reply, grade.findings, cost_usd, signals.get(grade.reply.key, ()))


def select_cards(
    store: Store,
    settings: Settings,
    selection: Selection,
    order: Order = "oldest",
    limit: int | None = None,
    offset: int = 0,
) -> Iterator[Card]:
    with store.transaction() as db:
        keys = select_keys(db, selection, order, limit, offset)
    return cards_of(store, settings, keys)


def find_cards(store: Store, settings: Settings, name: str) -> list[Card]:
    """The card with this key, else all those with this id or trace id."""
    with store.transaction() as db:
        keys = keys_named(db, name)
    return list(cards_of(store, settings, keys))


def by_urgency(findings: Mapping[str, Finding]) -> dict[str, Finding]:
    return dict(sorted(findings.items(), key=lambda named: _URGENCY.index(named[1].status)))


def masked(card: Card, settings: Settings) -> Card:
    """The card with personal data hidden. Every text keeps its length, so the evidence still fits."""
    masker = Masker(card.reply, settings)
    reply = masker.reply()
    source_ids = {old.id: new.id for old, new in zip(card.reply.sources(), reply.sources(), strict=True)}

    def masked_evidence(item: Evidence) -> Evidence:
        source = item.source and source_ids.get(item.source, item.source)
        return replace(item, source=source, label=item.label and masker.text(item.label))

    checks = {
        name: replace(
            found, reason=masker.text(found.reason), evidence=[*map(masked_evidence, found.evidence)]
        )
        for name, found in card.checks.items()
    }
    return replace(card, reply=reply, checks=checks)
