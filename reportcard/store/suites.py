"""Stores suite runs, the case behind each of their replies, and the votes of blind reviews."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from reportcard.model import Finding
from reportcard.store.database import Connection
from reportcard.store.grades import FINDINGS, findings_json
from reportcard.store.rows import TEXT_LIST, insert_rows, stored_time, text_list, value_of


@dataclass(frozen=True)
class Run:
    id: str
    suite: str
    label: str | None
    target: str
    started_at: datetime
    cases: int
    repeats: int

    @property
    def name(self) -> str:
        return self.label or self.id


@dataclass(frozen=True)
class StoredAnswer:
    key: str
    attempt: int
    turns_left: int
    case: str
    findings: dict[str, Finding] = field(default_factory=dict)


class Vote(NamedTuple):
    preferred: str
    other: str
    tie: bool
    reviewer: str


def save_run(db: Connection, run: Run, answers: Sequence[StoredAnswer]) -> None:
    """Adds to the answers that the run has so far."""
    if not db.execute("FROM suite_runs WHERE id = ?", [run.id]).fetchall():
        insert_rows(db, "suite_runs", [asdict(replace(run, started_at=stored_time(run.started_at)))])
    rows = [
        asdict(answer) | {"run": run.id, "findings": findings_json(answer.findings)} for answer in answers
    ]
    insert_rows(db, "suite_answers", rows)


def list_runs(db: Connection) -> list[Run]:
    """Newest first. A run whose replies have all been erased is left out."""
    query = "FROM suite_runs WHERE id IN (SELECT run FROM suite_answers) ORDER BY started_at DESC"
    return [Run(*row) for row in db.execute(query).fetchall()]


def label_by_traces(db: Connection, run_id: str) -> None:
    """Give a run with no label the version that its app reports."""
    query = """
        UPDATE suite_runs SET label = (SELECT mode(version) FROM replies WHERE run = $1)
        WHERE id = $1 AND label IS NULL"""
    db.execute(query, [run_id])


def count_traced(db: Connection, trace_ids: Iterable[str]) -> int:
    """How many of these traces have their outermost span, whose parent is named by the trace id's end."""
    query = f"""
        SELECT count(DISTINCT trace_id) FROM spans
        WHERE trace_id IN ({TEXT_LIST}) AND parent_id = right(trace_id, 16)"""
    return int(value_of(db, query, [text_list(trace_ids)]))


def answers_of(db: Connection, run_id: str) -> list[StoredAnswer]:
    query = """
        SELECT key, attempt, turns_left, "case", findings FROM suite_answers
        WHERE run = ? ORDER BY attempt, turns_left DESC"""
    return [
        StoredAnswer(key, attempt, turns_left, case, FINDINGS.validate_json(findings))
        for key, attempt, turns_left, case, findings in db.execute(query, [run_id]).fetchall()
    ]


def save_case_findings(db: Connection, by_key: Mapping[str, dict[str, Finding]]) -> None:
    query = f"""
        UPDATE suite_answers SET findings = new.findings
        FROM ({TEXT_LIST}) AS keys (key) POSITIONAL JOIN ({TEXT_LIST}) AS new (findings)
        WHERE suite_answers.key = keys.key"""
    db.execute(query, [text_list(by_key), text_list(map(findings_json, by_key.values()))])


def save_vote(db: Connection, vote: Vote) -> None:
    """It replaces the same reviewer's earlier vote on the two replies."""
    delete_vote(db, vote.preferred, vote.other, vote.reviewer)
    query = """
        INSERT INTO suite_votes SELECT $1, $2, $3, $4
        WHERE (SELECT count(*) FROM suite_answers WHERE key IN ($1, $2)) = 2"""
    db.execute(query, vote)


def delete_vote(db: Connection, one: str, other: str, reviewer: str) -> None:
    query = "DELETE FROM suite_votes WHERE key IN ($1, $2) AND reply_key IN ($1, $2) AND reviewer = $3"
    db.execute(query, [one, other, reviewer])


def votes_among(db: Connection, keys: Sequence[str]) -> list[Vote]:
    query = f"FROM suite_votes WHERE key IN ({TEXT_LIST}) AND reply_key IN ({TEXT_LIST})"
    return [Vote(*row) for row in db.execute(query, [text_list(keys)] * 2).fetchall()]
