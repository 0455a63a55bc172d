"""Replies in groups: by any key that they can be filtered by, or by day or hour."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.privacy import Masker
from reportcard.reports.filters import NO_VALUE, require_key, verdict_filter
from reportcard.reports.summary import Summary, summarise_by, summarise_groups
from reportcard.reports.topics import NO_TOPIC_YET, topic_names
from reportcard.store.database import Store
from reportcard.store.dimensions import SAME_AS, TAG, TOOL, named_documents, source_digest
from reportcard.store.rankings import rank_groups
from reportcard.store.replies import load_replies
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.text.formatting import excerpt

MOST_GROUPS = 1000
NOT_RECORDED = "not recorded"
TROUBLE = {"repeat": "Repeats", "correction": "Corrections", "handoff": "Hand-offs"}
"""The signals that count against a conversation, besides its failed turns."""

_RANKED = ("session", "user", "source", "topic")


@dataclass(frozen=True)
class Group:
    key: str | None
    """What a filter takes to select the group. It never shows a personal value. None is "not recorded"."""
    label: str
    summary: Summary
    about: str | None = None
    """A topic's typical question, or a document's title."""
    sample_key: str | None = None
    """In a ranking: the key of its first reply."""
    failed: int | None = None
    """In a ranking: the replies that failed any check."""
    signals: Mapping[str, int] = field(default_factory=dict)
    """In a ranking of conversations: the replies that raised each of `TROUBLE`."""

    @property
    def filter_value(self) -> str:
        return self.key or NO_VALUE


class GroupLabel(NamedTuple):
    key: str
    text: str
    about: str | None = None


class Grouping(NamedTuple):
    groups: list[Group]
    total: int
    """How many groups there are, with those past the limit."""


def group_replies(
    store: Store,
    settings: Settings,
    by: str,
    selection: Selection = PRODUCTION,
    *,
    limit: int = MOST_GROUPS,
    reveal: bool = False,
) -> Grouping:
    """Where there can be many groups, those with the most failures come first. Others are in order."""
    require_key(by, grouping=True)
    if by not in _RANKED and not by.startswith(TAG):
        found = summarise_by(store, settings, by, selection)
        groups = [Group(key, key or NOT_RECORDED, summary) for key, summary in found.items()]
        return Grouping(groups, len(groups))
    failing = verdict_filter(settings, status="fail")
    assert failing
    with store.transaction() as db:
        ranks = rank_groups(db, selection, by, failing, list(TROUBLE) if by == "session" else (), limit)
    samples = {rank.value: rank.sample_key for rank in ranks if rank.value is not None}
    summaries = summarise_groups(store, settings, selection, by, among=samples.keys())
    labels = labels_of(store, settings, by, samples, reveal=reveal)
    groups = []
    for rank in ranks:
        nameless = None, NO_TOPIC_YET if by == "topic" else NOT_RECORDED, None
        key, label, about = nameless if rank.value is None else labels[rank.value]
        if summary := summaries.get((rank.value,)):
            groups.append(Group(key, label, summary, about, rank.sample_key, rank.failed, rank.signals))
    return Grouping(groups, ranks[0].groups if ranks else 0)


def labels_of(
    store: Store, settings: Settings, by: str, samples: Mapping[str, str], *, reveal: bool = False
) -> dict[str, GroupLabel]:
    """How each value is shown. `samples` has the key of a reply that has it."""
    if by == "topic":
        names = topic_names(store, samples.keys())
        return {topic: GroupLabel(topic, str(names[topic]), names[topic].question) for topic in samples}
    if by == "source":
        with store.transaction() as db:
            replies = {reply.key: reply for reply in load_replies(db, list({*samples.values()}))}
        return {
            name: _source_label(name, replies.get(key, Reply()), None if reveal else settings)
            for name, key in samples.items()
        }
    shown = {value: value if reveal else _masked_value(by, value, settings) for value in samples}
    return {
        value: GroupLabel(value if shown[value] == value else SAME_AS + key, shown[value])
        for value, key in samples.items()
    }


def _source_label(name: str, reply: Reply, masking: Settings | None) -> GroupLabel:
    if name.startswith(TOOL) or not (document := dict(named_documents(reply)).get(name)):
        return GroupLabel(name, name)
    shown = document
    if masking:
        [shown] = Masker(Reply(contexts=(document,), mentions=reply.mentions), masking).reply().contexts or ()
    names = {document.title: shown.title, document.url: shown.url, document.id: shown.id}
    opening = excerpt(shown.text, 90)
    if name not in names:
        return GroupLabel(name, opening or name)
    text = names[name] or name
    key = name if text == name else source_digest(name)
    return GroupLabel(key, text, shown.title if shown.title != text else opening)


def _masked_value(key: str, value: str, settings: Settings) -> str:
    """The value as a card would show it."""
    if key.startswith(TAG):
        tagged = Masker(Reply(tags={key.removeprefix(TAG): value}), settings).reply()
        return next(iter(tagged.tags.values()), value)
    field = f"{key}_id"
    return str(getattr(Masker(Reply.model_validate({field: value}), settings).reply(), field))
