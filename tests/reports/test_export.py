from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import polars as pl
import pytest
from helpers import store_replies
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from reportcard import Settings
from reportcard.pipeline.scoring import score_pending

TRACE_ID, SPAN_ID = "5b" * 16, "7c" * 8
EMAIL = "ines.costa@mailbox.example"


@pytest.fixture(autouse=True)
def scored(store):
    traced = {"answer": "Yes.", "latency_s": 12, "trace_id": TRACE_ID, "span_id": SPAN_ID}
    store_replies(store, [traced, {"error": f"No account for {EMAIL}", "trace_id": "request 7"}])
    score_pending(store, Settings(), rules_only=True)


@pytest.fixture
def backend():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200 if self.path == "/v1/logs" else 404)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_parquet_has_a_row_for_each_finding(cli):
    cli("export", "--parquet", "findings.parquet")
    latency = pl.read_parquet("findings.parquet").filter(check="latency")
    assert latency.select("id", "status", "value").rows() == [("r0", "fail", 12), ("r1", "unverified", None)]


def test_events_are_masked_and_point_to_the_span_that_answered(cli, backend):
    cli("export", "--otlp", backend.url)

    [body] = backend.bodies
    assert EMAIL.encode() not in body
    events = ExportLogsServiceRequest.FromString(body).resource_logs[0].scope_logs[0].log_records
    assert {event.event_name for event in events} == {"gen_ai.evaluation.result"}
    of_span = [
        event for event in events if (event.trace_id.hex(), event.span_id.hex()) == (TRACE_ID, SPAN_ID)
    ]
    attributes = [{item.key: item.value.string_value for item in event.attributes} for event in of_span]
    labels = {found["gen_ai.evaluation.name"]: found["gen_ai.evaluation.score.label"] for found in attributes}
    assert (labels["latency"], labels["errors"]) == ("fail", "pass")


def test_a_backend_that_refuses_is_reported(cli, backend):
    assert (
        "stopped accepting events after 0" in cli("export", "--otlp", f"{backend.url}/wrong", code=3).stderr
    )
