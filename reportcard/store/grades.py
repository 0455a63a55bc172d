"""Stores the findings of each reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson
from pydantic import TypeAdapter

from reportcard.model import Finding, Reply, with_judge
from reportcard.store.database import Connection
from reportcard.store.outcomes import copy_outcomes, outcome_in
from reportcard.store.replies import with_stored_mentions
from reportcard.store.rows import (
    TEXT_LIST,
    column_of,
    delete_rows,
    having_any,
    insert_rows,
    text_list,
    value_of,
)
from reportcard.store.selection import Selection, condition

FINDINGS = TypeAdapter(dict[str, Finding])


@dataclass
class Grade:
    """A reply with all that scoring knows of it."""

    reply: Reply
    content: str
    revision: int = 0
    current: bool = False
    """False before the first scoring, and after the reply has changed."""
    local: dict[str, Finding] = field(default_factory=dict)
    judged: dict[str, Finding] = field(default_factory=dict)
    progress: dict[str, str] = field(default_factory=dict)
    judge_progress: str = ""
    cost_usd: float | None = None

    @property
    def findings(self) -> dict[str, Finding]:
        return with_judge(self.local, self.judged) if self.current else {}


@dataclass(frozen=True)
class StoredGrade:
    """A grade as it was read. Decoding is left to whoever needs it, outside the transaction."""

    body: str
    content: str
    graded_content: str | None = None
    revision: int = 0
    findings: str = "{}"
    judged: str = "{}"
    progress: str = "{}"
    judge_progress: str = ""
    cost_usd: float | None = None
    mentions: str | None = None

    def decode(self) -> Grade:
        return Grade(
            reply=with_stored_mentions(Reply.model_validate_json(self.body), self.mentions),
            content=self.content,
            revision=self.revision,
            current=self.content == self.graded_content,
            local=FINDINGS.validate_json(self.findings),
            judged=FINDINGS.validate_json(self.judged),
            progress=orjson.loads(self.progress),
            judge_progress=self.judge_progress,
            cost_usd=self.cost_usd,
        )


def load_grades(db: Connection, keys: Sequence[str]) -> list[StoredGrade]:
    """The grades of the stored replies among `keys`, in that order."""
    replies = _by_key(db, "replies", "body, content", keys)
    columns = "content, revision, findings, judged, progress, judge_progress, cost_usd, mentions"
    grades = _by_key(db, "grades", columns, keys)
    return [StoredGrade(*replies[key], *grades.get(key, ())) for key in keys if key in replies]


def pending_keys(
    db: Connection,
    selection: Selection,
    unfinished: Callable[[Mapping[str, str]], bool],
    limit: int | None = None,
) -> list[str]:
    """The selected replies whose progress is `unfinished`, as they are stored. `limit` takes the last."""
    where, parameters = condition(db, selection)
    due = outcome_in(db, "progress", unfinished)
    query = f"SELECT key FROM replies WHERE {where} AND {due} ORDER BY rowid DESC LIMIT ?"
    return column_of(db, query, [*parameters, limit])[::-1]


def count_unfinished(
    db: Connection, selection: Selection, unfinished: Callable[[Mapping[str, str]], bool]
) -> int:
    where, parameters = condition(db, selection)
    query = f"SELECT count(*) FROM replies WHERE {where} AND {outcome_in(db, 'progress', unfinished)}"
    return int(value_of(db, query, parameters))


def grade_row(grade: Grade, causes: Sequence[str]) -> dict[str, Any]:
    """The row that `save_grades` takes."""
    findings = grade.findings
    recall = findings.get("retrieval_recall")
    return {
        "key": grade.reply.key,
        "content": grade.content,
        "revision": grade.revision + 1,
        "statuses": _json({name: finding.status for name, finding in findings.items()}),
        "progress": _json(grade.progress),
        "judge_progress": grade.judge_progress,
        "causes": list(causes),
        "cost_usd": grade.cost_usd,
        "reciprocal_rank": recall.details.get("reciprocal_rank") if recall and recall.details else None,
        "uncovered": _is_uncovered(findings.get("context_relevance")),
        "findings": findings_json(grade.local),
        "mentions": grade.reply.mentions and grade.reply.mentions.model_dump_json(),
        "judged": findings_json(grade.judged),
    }


def findings_json(findings: dict[str, Finding]) -> str:
    return FINDINGS.dump_json(findings, exclude_defaults=True).decode()


def _is_uncovered(relevance: Finding | None) -> bool:
    if relevance and relevance.status == "fail":
        return relevance.by == "judge" or not relevance.evidence
    return bool(relevance and relevance.details and relevance.details.get("uncovered"))


def save_grades(db: Connection, rows: Sequence[dict[str, Any]]) -> list[str]:
    """Returns the keys that were not saved, because another scorer has saved them since they were read."""
    query = f"""
        SELECT key, coalesce(revision, 0) FROM (FROM replies WHERE key IN ({TEXT_LIST}))
        LEFT JOIN grades USING (key)"""
    revisions = dict(db.execute(query, [text_list(row["key"] for row in rows)]).fetchall())
    # A reply that was erased meanwhile has no revision, and its findings must not come back.
    fresh = {row["key"]: row for row in rows if revisions.get(row["key"]) == row["revision"] - 1}
    if replaced := [key for key in fresh if revisions[key]]:
        delete_rows(db, "grades", "key", replaced)
    insert_rows(db, "grades", list(fresh.values()))
    copy_outcomes(db, fresh)
    return [key for key in revisions if key not in fresh]


def _by_key(db: Connection, table: str, columns: str, keys: Sequence[str]) -> dict[str, Sequence[Any]]:
    where, parameters = having_any(table, "key", keys)
    rows = db.execute(f"SELECT key, {columns} FROM {table} WHERE {where}", parameters).fetchall()
    return {row[0]: row[1:] for row in rows}


def _json(values: Mapping[str, str]) -> str:
    return orjson.dumps(values, option=orjson.OPT_SORT_KEYS).decode()
