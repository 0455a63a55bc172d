"""The judge's cached answers, and how far it has come with each reply."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import orjson

from reportcard.model import Origin, Status
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, column_of, having_any, insert_rows, text_list
from reportcard.store.selection import Selection, condition


class WaitingReply(NamedTuple):
    key: str
    origin: Origin
    judge_progress: str


class JudgeProgress(NamedTuple):
    judge_progress: str
    statuses: dict[str, Status]
    replies: int


def waiting_for_judge(db: Connection, selection: Selection, settled: Collection[str]) -> list[WaitingReply]:
    """The replies whose `judge_progress` is none of `settled`, newest first."""
    where, parameters = condition(db, selection)
    query = f"""
        SELECT key, origin, coalesce(judge_progress, '') FROM graded_replies
        WHERE {where} AND coalesce(judge_progress, '') NOT IN ({TEXT_LIST})
        ORDER BY happened_at DESC, place DESC"""
    return [WaitingReply(*row) for row in db.execute(query, [*parameters, text_list(settled)]).fetchall()]


def unseen_keys(db: Connection, selection: Selection) -> list[str]:
    """The scored replies that the judge has neither seen nor passed over."""
    where, parameters = condition(db, selection)
    query = f"SELECT key FROM graded_replies WHERE {where} AND judge_progress = ''"
    return column_of(db, query, parameters)


def judged_keys(db: Connection, selection: Selection, limit: int) -> list[str]:
    """The newest replies that the judge has seen."""
    where, parameters = condition(db, selection)
    query = f"""
        SELECT key FROM graded_replies
        WHERE {where} AND regexp_matches(judge_progress, ' (done|partial)$')
        ORDER BY happened_at DESC, place DESC LIMIT ?"""
    return column_of(db, query, [*parameters, limit])


def judge_progress(db: Connection, selection: Selection) -> list[JudgeProgress]:
    where, parameters = condition(db, selection)
    query = f"SELECT judge_progress, statuses, count(*) FROM graded_replies WHERE {where} GROUP BY ALL"
    return [
        JudgeProgress(progress or "", orjson.loads(statuses or "{}"), replies)
        for progress, statuses, replies in db.execute(query, parameters).fetchall()
    ]


def cached_answers(db: Connection, questions: Collection[str]) -> dict[str, str]:
    where, parameters = having_any("judge_answers", "question", questions)
    return dict(
        db.execute(f"SELECT question, answer FROM judge_answers WHERE {where}", parameters).fetchall()
    )


def cache_answers(db: Connection, answers: Mapping[tuple[str, str], str]) -> None:
    """Takes them by reply key and question. Those of a reply that was erased meanwhile are dropped."""
    query = f"""
        SELECT key, question FROM (SELECT key FROM replies WHERE key IN ({TEXT_LIST}))
        LEFT JOIN judge_answers USING (key)"""
    known = set(db.execute(query, [text_list({key for key, _ in answers})]).fetchall())
    stored_keys = {key for key, _ in known}
    rows = [
        {"key": key, "question": question, "answer": answer}
        for (key, question), answer in answers.items()
        if key in stored_keys and (key, question) not in known
    ]
    insert_rows(db, "judge_answers", rows)
