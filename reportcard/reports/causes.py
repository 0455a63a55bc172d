"""The commonest causes of failure, each with real examples and what its replies have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from reportcard.config import Settings
from reportcard.model import Card
from reportcard.reports.cards import EnabledChecks, cards_of, masked
from reportcard.reports.comparison import Comparison, RateChange
from reportcard.reports.groups import labels_of
from reportcard.store.database import Store
from reportcard.store.rankings import CauseCount, CommonestValue, commonest_by_cause, count_by, count_causes
from reportcard.store.selection import PRODUCTION, Selection, count_replies
from reportcard.store.topics import OTHER
from reportcard.text.formatting import excerpt, shortened

_EXAMPLES = 2
_CANDIDATES = 4
_MOST = 0.5
_NEARLY_ALL = 0.8
_ABOVE_CHANCE = 1.25


class CauseExample(NamedTuple):
    """Masked."""

    key: str
    question: str
    reason: str


class SharedValue(NamedTuple):
    by: str
    """Either "topic" or "source"."""
    key: str
    label: str
    replies: int
    example_key: str

    def __str__(self) -> str:
        return f"{self.replies:,} {'on the topic' if self.by == 'topic' else 'used'} “{self.label}”"


class Rise(NamedTuple):
    by: str
    key: str
    label: str
    failed: int
    replies: int
    failed_before: int

    def __str__(self) -> str:
        where = "on the topic" if self.by == "topic" else "in replies that used"
        return (
            f"Most of the rise is {where} “{self.label}”: {self.failed:,} of {self.replies:,} failed,"
            f" against {self.failed_before:,} in the period before."
        )


@dataclass(frozen=True)
class Cause:
    check: str
    reason: str
    """Without what is particular to one reply."""
    replies: int
    examples: list[CauseExample]
    shared: list[SharedValue]

    @property
    def key(self) -> str:
        """What `Selection.cause` takes."""
        return f"{self.check}: {self.reason}"

    def as_json(self) -> dict[str, Any]:
        examples, shared = ([one._asdict() for one in some] for some in (self.examples, self.shared))
        return vars(self) | {"examples": examples, "shared": shared}


def commonest_causes(
    store: Store, settings: Settings, selection: Selection = PRODUCTION, limit: int = 10
) -> list[Cause]:
    enabled = EnabledChecks.of(settings).family_of
    with store.transaction() as db:
        counts = count_causes(db, selection, _CANDIDATES)
    counts = [one for one in counts if one.cause.partition(": ")[0] in enabled][:limit]
    if not counts:
        return []
    shared = [_shared(store, settings, selection, counts, by) for by in ("topic", "source")]
    common = {one.cause: [found[one.cause] for found in shared if one.cause in found] for one in counts}
    # The first example shows what the replies have in common.
    keys = {
        one.cause: [each.example_key for each in common[one.cause][-1:]] + one.latest_keys for one in counts
    }
    read = cards_of(store, settings, list({key for some in keys.values() for key in some}))
    cards = {card.reply.key: card for card in read}
    causes = []
    for cause, replies, _ in counts:
        check, reason = cause.split(": ", 1)
        examples = _examples([cards[key] for key in keys[cause] if key in cards], check, settings)
        causes.append(Cause(check, reason, replies, examples, common[cause]))
    return causes


def explain_rise(store: Store, settings: Settings, period: Selection, comparison: Comparison) -> list[Rise]:
    """The topic and the source, if any, that hold most of the new failures of the rates that got worse."""
    worse = [change for change in comparison.worse if isinstance(change, RateChange)]
    names = [check for change in worse for check in comparison.after.checks_of(change.name)]
    if not names:
        return []
    now = replace(period, verdict=lambda statuses: any(statuses.get(name) == "fail" for name in names))
    before = replace(now, since=comparison.before.first, until=period.since)
    scale = comparison.after.replies / comparison.before.replies
    rises = []
    for by in ("topic", "source"):
        with store.transaction() as db:
            excess = count_replies(db, now) - scale * count_replies(db, before)
            earlier = {one.value: one.replies for one in count_by(db, before, by, None)}
            counts = [one for one in count_by(db, now, by, None) if one.value not in (None, OTHER)]
            top = max(counts, key=lambda one: one.replies - scale * earlier.get(one.value, 0), default=None)
            if not top or top.replies - scale * earlier.get(top.value, 0) < _MOST * excess:
                continue
            replies = count_replies(db, period.narrowed(by, top.value))
        # What nearly every reply has explains nothing.
        if top.value and replies < _NEARLY_ALL * comparison.after.replies:
            [label] = labels_of(store, settings, by, {top.value: top.latest_keys[0]}).values()
            rises.append(Rise(by, label.key, label.text, top.replies, replies, earlier.get(top.value, 0)))
    return rises


def _examples(cards: list[Card], check: str, settings: Settings) -> list[CauseExample]:
    distinct = {(card.reply.question, card.checks[check].reason): card for card in cards}
    shown = (masked(card, settings) for card in list(distinct.values())[:_EXAMPLES])
    return [
        CauseExample(
            card.reply.key,
            excerpt(card.reply.question, 120),
            shortened(card.checks[check].reason, 240),
        )
        for card in shown
    ]


def _shared(
    store: Store, settings: Settings, selection: Selection, counts: list[CauseCount], by: str
) -> Mapping[str, SharedValue]:
    """What most of a cause's replies have, unless the other replies have it about as often."""
    with store.transaction() as db:
        commonest = commonest_by_cause(db, selection, {one.cause: _MOST * one.replies for one in counts}, by)
        total = count_replies(db, selection) if commonest else 0

    def explains(found: CommonestValue, replies: int) -> bool:
        elsewhere = (found.everywhere - found.replies) / max(total - replies, 1)
        share = found.replies / replies
        return found.replies > 1 and found.value != OTHER and share >= _ABOVE_CHANCE * elsewhere

    telling = {
        one.cause: found
        for one in counts
        if (found := commonest.get(one.cause)) and explains(found, one.replies)
    }
    labels = labels_of(store, settings, by, {found.value: found.sample_key for found in telling.values()})
    return {
        cause: SharedValue(
            by, labels[found.value].key, labels[found.value].text, found.replies, found.sample_key
        )
        for cause, found in telling.items()
    }
