"""OTLP requests, and a real `reportcard serve` to send them to."""

import json
import os
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from reportcard.pipeline.drain import drain
from reportcard.sockets import LOOPBACK, free_port

JSON = {"content-type": "application/json"}
PROTOBUF = {"content-type": "application/x-protobuf"}
SECOND = 10**9
client = httpx.Client(timeout=60, trust_env=False)


def any_value(value):
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case str():
            return {"stringValue": value}
        case list():
            return {"arrayValue": {"values": [any_value(item) for item in value]}}
    return {"kvlistValue": {"values": pairs(value)}}


def pairs(attributes):
    return [{"key": key, "value": any_value(value)} for key, value in attributes.items()]


def span(trace, attributes=None, *, number=1, parent=0, start=None, took=SECOND):
    start = start or time.time_ns() - 5 * SECOND
    return {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "step",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + took),
        "attributes": pairs(attributes or {}),
    }


def chat_attributes(question="Do you sell maps?", answer="Yes, we do."):
    def message(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o-mini",
        "gen_ai.input.messages": message("user", question),
        "gen_ai.output.messages": message("assistant", answer),
        "gen_ai.usage.input_tokens": 20,
        "gen_ai.usage.output_tokens": 5,
    }


def chat(trace, question="Do you sell maps?", answer="Yes, we do.", attributes=None, **where):
    """A model call, which alone makes a reply."""
    return span(trace, chat_attributes(question, answer) | (attributes or {}), **where)


def traces(*spans, scope="shop", resource=None):
    by_scope = [{"scope": {"name": scope}, "spans": list(spans)}]
    return {"resourceSpans": [{"resource": {"attributes": pairs(resource or {})}, "scopeSpans": by_scope}]}


def log(trace, event, body, time_ns=SECOND):
    ids = {"traceId": f"{trace:032x}", "spanId": f"{1:016x}"}
    return ids | {"eventName": event, "body": any_value(body), "timeUnixNano": str(time_ns)}


def logs(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


def as_protobuf(request):
    """By protobuf's own JSON parser, which wants ids in base64."""

    def convert(fields):
        ids = fields.keys() & {"traceId", "spanId", "parentSpanId"}
        return fields | {name: b64encode(bytes.fromhex(fields[name])).decode() for name in ids}

    message = TracesData() if "resourceSpans" in request else LogsData()
    return ParseDict(json.loads(json.dumps(request), object_hook=convert), message).SerializeToString()


def post(url, request, **headers):
    path = "traces" if "resourceSpans" in request else "logs"
    return client.post(f"{url}/v1/{path}", content=json.dumps(request), headers=JSON | headers)


def column(store, query):
    """The first column of a query, once all that was acknowledged has been stored."""
    drain(store)
    with store.transaction() as db:
        return [row[0] for row in db.execute(query).fetchall()]


def stored_traces(store, table="spans"):
    return sorted(int(trace, 16) for trace in column(store, f"SELECT trace_id FROM {table}"))


def eventually(condition, patience_s=90):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@dataclass
class Served:
    process: subprocess.Popen
    port: int
    grpc_port: int
    output: Path

    @property
    def url(self):
        return f"http://{LOOPBACK}:{self.port}"

    def answers(self):
        assert self.process.poll() is None, self.output.read_text()
        try:
            return client.get(f"{self.url}/healthz").is_success
        except httpx.TransportError:
            return False


@contextmanager
def serve(*options, ui=False, **environment):
    """Serves the current folder's store on free ports."""
    port, grpc_port, output = free_port(LOOPBACK), free_port(LOOPBACK), Path("serve.log")
    command = [
        sys.executable,
        "-m",
        "reportcard",
        "serve",
        "--port",
        port,
        "--grpc-port",
        grpc_port,
        *options,
    ]
    command += [] if ui else ["--no-ui"]
    with (
        output.open("a") as errors,
        subprocess.Popen(map(str, command), stderr=errors, env=os.environ | environment) as process,
    ):
        try:
            served = Served(process, port, grpc_port, output)
            eventually(served.answers)
            yield served
        finally:
            process.terminate()
