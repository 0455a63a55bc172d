import socket
from base64 import b64encode

import duckdb
import grpc
import psutil
import pytest
from judge.server import running as running_judge
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from otlp_helpers import (
    as_protobuf,
    chat,
    chat_attributes,
    client,
    column,
    eventually,
    log,
    logs,
    post,
    serve,
    stored_traces,
    traces,
)
from prometheus_client.parser import text_string_to_metric_families

from reportcard.checks.registry import all_checks
from reportcard.config import Settings
from reportcard.sockets import LOOPBACK, free_port


def over_grpc(served, body, service="trace.v1.TraceService", **metadata):
    with grpc.insecure_channel(f"{LOOPBACK}:{served.grpc_port}", [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            channel.unary_unary(f"/opentelemetry.proto.collector.{service}/Export")(
                body, metadata=[*metadata.items()]
            )
        except grpc.RpcError as error:
            return error.code().name
    return "OK"


def metrics(served):
    families = text_string_to_metric_families(client.get(f"{served.url}/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}


def test_grpc_takes_an_sdks_spans_and_logs_and_refuses_nonsense(store):
    with serve("--no-score") as served:
        exporter = OTLPSpanExporter(
            f"{LOOPBACK}:{served.grpc_port}", insecure=True, compression=grpc.Compression.Gzip
        )
        provider = TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        provider.get_tracer("shop").start_span("chat", attributes=chat_attributes(answer="We do.")).end()
        provider.shutdown()

        assert over_grpc(served, as_protobuf(logs(log(7, "event", "text"))), "logs.v1.LogsService") == "OK"
        assert over_grpc(served, b"", "metrics.v1.MetricsService") == "OK"
        assert over_grpc(served, b"\x0a\xff") == "INVALID_ARGUMENT"

    assert column(store, "SELECT body ->> 'answer' FROM replies") == ["We do."]
    assert stored_traces(store, "logs") == [7]


def test_rule_verdicts_do_not_wait_for_models_and_the_backlog_shows(store):
    with serve() as served:
        [models] = eventually(
            lambda: [
                child
                for child in psutil.Process(served.process.pid).children()
                if "models" in child.cmdline()
            ]
        )
        models.suspend()
        try:
            post(served.url, traces(chat(1, took=60 * 10**9), chat(0)))
            graded = eventually(lambda: column(store, "SELECT statuses ->> 'latency' FROM grades"))
            seen = metrics(served)
        finally:
            models.resume()

    assert graded == ["fail"]
    assert seen["reportcard_accepted_total traces"] == seen["reportcard_rejected_total traces"] == 1
    assert (seen["reportcard_pending_replies rules"], seen["reportcard_pending_replies models"]) == (0, 1)


def test_a_judge_that_is_set_hears_replies_as_they_arrive(store, tmp_path):
    others = [name for name in all_checks(Settings()) if name != "completeness"]
    with running_judge() as judge:
        settings = f'[judge]\nmodel = "openai/umpire"\napi_base = "{judge.url}"\n[checks]\ndisable = {others}'
        (tmp_path / "reportcard.toml").write_text(settings)
        with serve() as served:
            post(served.url, traces(chat(1, "What does the plan cost, and can I pause it?", "It costs €40.")))

            eventually(lambda: column(store, "SELECT key FROM grades WHERE judged != '{}'"))

    assert len(judge.calls) == 1


def test_a_background_process_that_dies_is_started_again(store):
    with serve("--no-score") as served:
        [storing] = eventually(psutil.Process(served.process.pid).children)
        storing.kill()
        post(served.url, traces(chat(1)))

        eventually(lambda: not any(store.inbox.iterdir()))

    assert "store process ended" in served.output.read_text()
    assert stored_traces(store) == [1]


def test_the_dashboard_is_served_and_nothing_outlives_a_killed_serve():
    ui_port = free_port(LOOPBACK)
    with serve("--ui-port", ui_port, ui=True) as served:
        assert client.get(f"http://{LOOPBACK}:{ui_port}/").status_code == 401
        children = psutil.Process(served.process.pid).children(recursive=True)
        served.process.kill()

        def ended(child):
            try:
                return child.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        assert len(children) >= 4
        eventually(lambda: all(map(ended, children)))


def test_with_a_token_only_its_holders_get_in(store):
    basic = f"Basic {b64encode(b'public-key:sesame').decode()}"
    with serve("--no-score", REPORTCARD_TOKEN="sesame") as served:
        statuses = [
            post(served.url, traces(chat(trace)), authorization=given).status_code
            for trace, given in enumerate(["Bearer sesame", basic, "", "Bearer sesam", "Basic ?"], 1)
        ]
        assert statuses == [200, 200, 401, 401, 401]
        assert client.get(f"{served.url}/metrics").status_code == 401
        for path in ("/v1/check", "/v1/feedback"):
            assert client.post(served.url + path, json={}).status_code == 401
        assert over_grpc(served, as_protobuf(traces(chat(6)))) == "UNAUTHENTICATED"
        assert over_grpc(served, as_protobuf(traces(chat(7))), authorization="Bearer sesame") == "OK"

    assert stored_traces(store) == [1, 2, 7]


def test_off_loopback_it_will_not_start_without_a_token_and_a_password(cli, monkeypatch):
    everywhere = "serve", "--host", "0.0.0.0", "--port", 0, "--no-grpc", "--ui-port", free_port(LOOPBACK)

    assert "REPORTCARD_TOKEN" in cli(*everywhere, code=2, timeout=60).stderr
    monkeypatch.setenv("REPORTCARD_TOKEN", "sesame")
    assert "REPORTCARD_DASHBOARD_PASSWORD" in cli(*everywhere, code=2, timeout=60).stderr


@pytest.mark.parametrize(("taken", "free"), [("--port", "--grpc-port"), ("--grpc-port", "--port")])
def test_a_port_that_is_taken_is_named(cli, taken, free):
    with socket.create_server((LOOPBACK, 0), reuse_port=True) as other:
        port = other.getsockname()[1]

        assert (
            f"{LOOPBACK}:{port}" in cli("serve", "--no-ui", taken, port, free, 0, code=2, timeout=60).stderr
        )


def test_a_store_of_a_newer_format_stops_it(store, cli):
    column(store, "UPDATE store_format SET version = 99")

    done = cli("serve", "--no-ui", "--no-score", "--no-grpc", "--port", 0, code=2, timeout=60)

    assert "format 99" in done.stderr


def test_while_another_program_holds_the_database_spans_wait_and_then_senders_do(store):
    stored_traces(store)
    with serve("--no-score", "--inbox-mb", 1) as served:
        with store.locked():
            shell = duckdb.connect(store.path)
        with shell:
            answers = [post(served.url, traces(chat(trace, answer="Yes. " * 120_000))) for trace in (1, 2, 3)]

            assert [answer.status_code for answer in answers] == [200, 200, 503]
            assert answers[2].headers["retry-after"] == "1"
            assert over_grpc(served, as_protobuf(traces(chat(3)))) == "UNAVAILABLE"
            seen = metrics(served)
            assert seen["reportcard_inbox_bytes"] > 10**6 and seen["reportcard_database_up"] == 0

        eventually(lambda: post(served.url, traces(chat(4))).is_success)

    assert stored_traces(store) == [1, 2, 4]
