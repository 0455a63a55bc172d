"""Keeps what reviewers counted when the replies are pruned: verdicts and numbers, and no text."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from reportcard.model import Status
from reportcard.store.database import Connection
from reportcard.store.grades import load_grades
from reportcard.store.reviews import SampleKind, load_labels, load_reviews
from reportcard.store.rows import TEXT_LIST, insert_rows, text_list
from reportcard.store.signals import signal_names

_FIGURES_OF_A_FINDING = ("status", "score", "by", "fingerprint")


class PrunedReplies(NamedTuple):
    """One reply that people saw, or all those of a round that nobody saw and that have the same statuses."""

    round: int | None
    sample: SampleKind | None
    replies: int
    first_day: datetime
    last_day: datetime
    statuses: dict[str, Status]
    reviewed: dict[str, Any] | None


def keep_counts(db: Connection, keys: Collection[str]) -> None:
    """Call it in the transaction that deletes these replies."""
    reviews = [review for review in load_reviews(db) if review.key in keys]
    labels = [label for label in load_labels(db) if label.key in keys]
    seen = list({one.key for one in reviews} | {one.key for one in labels})
    signals = signal_names(db, seen)
    reviewed: dict[str, dict[str, Any]] = {}
    for grade in (row.decode() for row in load_grades(db, seen)):
        findings = {
            name: {part: getattr(found, part) for part in _FIGURES_OF_A_FINDING}
            for name, found in grade.findings.items()
        }
        key = grade.reply.key
        reviewed[key] = {"findings": findings, "signals": signals.get(key, ()), "reviews": [], "labels": []}
    for review in reviews:
        reviewed[review.key]["reviews"].append(
            [review.reviewer, review.false_claim, review.acted, review.covered]
        )
    for key, *label in labels:
        reviewed[key]["labels"].append(label)

    query = f"""
        SELECT round, sample, count(*), min(happened_at)::DATE, max(happened_at)::DATE,
            statuses, if(key IN ({TEXT_LIST}), key, NULL) AS seen
        FROM graded_replies LEFT JOIN review_frames USING (key)
        WHERE key IN ({TEXT_LIST}) AND origin = 'production' AND (round IS NOT NULL OR seen IS NOT NULL)
        GROUP BY round, sample, statuses, seen"""
    rows = [
        dict(
            zip(PrunedReplies._fields, (*figures, key and orjson.dumps(reviewed[key]).decode()), strict=True)
        )
        for *figures, key in db.execute(query, [text_list(reviewed), text_list(keys)]).fetchall()
    ]
    insert_rows(db, "pruned_reviews", rows)


def load_pruned(db: Connection) -> list[PrunedReplies]:
    rows = db.execute("FROM pruned_reviews ORDER BY rowid").fetchall()
    return [
        PrunedReplies._make((*figures, orjson.loads(statuses or "{}"), reviewed and orjson.loads(reviewed)))
        for *figures, statuses, reviewed in rows
    ]
