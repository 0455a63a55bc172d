"""Stores load tests whose requests are made up, so that their figures can be known exactly."""

from datetime import UTC, datetime
from random import Random

import orjson
from reportcard.loadtests.job import LoadQuestion, RequestRow, RowsHeader
from reportcard.loadtests.load_run import LoadRun, Stage
from reportcard.loadtests.recording import record, save_run

from reportcard.config import Budgets
from reportcard.model import new_trace_id
from reportcard.targets import TargetResponse


def answered(latency_s, answer="We open at nine.", **row):
    outcome = TargetResponse(answer, "m", input_tokens=1000, output_tokens=11)
    return {"latency_s": latency_s, "outcome": outcome} | row


def failed(latency_s, kind):
    return {"latency_s": latency_s, "outcome": TargetResponse(error=f"It failed: {kind}.", error_kind=kind)}


def queueing(rate, capacity, duration_s=10):
    """The requests of a stage against an app that takes `capacity` a second."""
    waits = (max(number / capacity - number / rate, 0) for number in range(round(rate * duration_s)))
    return [answered(0.2 + wait) for wait in waits]


def store_run(store, *stages, shape="ramp", label=None, **budgets):
    """Each stage is a rate and its requests."""
    random, now = Random(0), datetime.now(UTC)
    run = LoadRun(
        id=f"load-{label or 'test'}",
        started_at=now,
        address="http://127.0.0.1:1/v1/chat/completions",
        shape=shape,
        stages=[Stage(rate=rate, duration_s=len(requests) / rate) for rate, requests in stages],
        timeout_s=30,
        seed=0,
        label=label,
        budgets=Budgets(**budgets),
    )
    usual = {"question": 0, "due_at": now.timestamp(), "lag_s": 0, "first_token_s": None}
    rows = (
        RequestRow(
            new_trace_id("load"), place, planned_s=number / rate, **usual | {"lot": random.random()} | request
        )
        for place, (rate, requests) in enumerate(stages)
        for number, request in enumerate(requests)
    )
    heading = RowsHeader(run=run, questions=[LoadQuestion(text="When do you open?")])
    path = store.folder.with_name("rows.jsonl")
    path.write_bytes(b"\n".join([heading.model_dump_json().encode(), *map(orjson.dumps, rows)]))
    record(store, path)
    save_run(store, run)
    return run
