"""Each verdict is counted for Prometheus once, and sent to a backend once."""

import re
from collections import Counter
from pathlib import Path

import pytest
from endpoints import recording_endpoint
from helpers import store_replies
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from otlp_helpers import SECOND, chat, column, eventually, post, serve, span, traces
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from reportcard.config import Settings
from reportcard.errors import ReportcardError
from reportcard.ingest.inbox import Inbox
from reportcard.ingest.intake import Intake
from reportcard.pipeline.drain import drain
from reportcard.pipeline.scoring import score_pending
from reportcard.reports.counters import MOST_DEPLOYMENTS
from reportcard.reports.evaluation_events import send_final_verdicts
from reportcard.reports.final_verdicts import scoring
from reportcard.server.metrics import Metrics

SHOP = {
    "service": "shop",
    "environment": "production",
    "question": "Do you sell maps?",
    "answer": "We sell maps.",
}
USAGE = {"model": "gpt-4o-mini", "input_tokens": 1_000_000, "output_tokens": 0}


def metrics_of(store, keeps_scoring=True):
    store.create_folder()
    return Metrics(store, Settings(), Intake(Inbox(store.inbox)), [], keeps_scoring)


def scrape(store, keeps_scoring=True):
    return totals_in(metrics_of(store, keeps_scoring))


def totals_in(metrics):
    """Gives a function that adds up the samples with a name and some labels."""
    text = generate_latest(metrics).decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def total(name, **labels):
        named = [one for one in samples if one.name == f"reportcard_{name}"]
        return sum(one.value for one in named if labels.items() <= one.labels.items())

    total.names = {one.name for one in samples}
    return total


def events(backend):
    """The service, reply and check of each."""
    found = []
    for body in backend.bodies:
        for logs in ExportLogsServiceRequest.FromString(body).resource_logs:
            for event in logs.scope_logs[0].log_records:
                texts = {
                    one.key: one.value.string_value for one in (*logs.resource.attributes, *event.attributes)
                }
                found.append(
                    (texts["service.name"], texts["reportcard.reply.id"], texts["gen_ai.evaluation.name"])
                )
    return found


def test_verdicts_latency_tokens_and_cost_are_counted_for_each_service_and_never_fall(store, cli):
    old = SHOP | USAGE | {"timestamp": "2020-01-01T00:00:00Z"}
    store_replies(
        store, [old | {"latency_s": 12}, old | {"latency_s": 1}, {"service": 'b"ot'}, {"origin": "load"}]
    )
    assert scrape(store)("replies_total") == 0
    score_pending(store, Settings(), rules_only=True)

    def check(total):
        assert total("replies_total", family="operational") == 3
        assert total("replies_total", service="shop", environment="production", status="fail") == 2
        assert total("checks_total", check="latency", status="fail") == 1
        assert [total("latency_seconds_bucket", le=le) for le in ("0.5", "1.0", "15.0", "+Inf")] == [
            0,
            1,
            2,
            2,
        ]
        assert (total("latency_seconds_sum"), total("tokens_total", direction="input")) == (13, 2_000_000)
        assert total("cost_usd_total") == pytest.approx(0.3)
        assert total("unpriced_replies_total", service='b"ot') == 1

    check(scrape(store))
    check(scrape(store))
    cli("prune", "--older-than", "30d")
    check(scrape(store))
    dashboard = (Path(__file__).parents[2] / "docs/examples/grafana.json").read_text()
    assert set(re.findall(r"reportcard_\w+", dashboard)) <= scrape(store).names


def test_a_family_waits_for_its_models_only_while_something_scores(store):
    store_replies(store, [SHOP | {"contexts": [{"id": "kb-1", "text": "Maps are sold out."}]}])
    score_pending(store, Settings(), rules_only=True)

    assert scrape(store)("replies_total", family="quality") == 0
    with scoring(store):
        assert scrape(store, keeps_scoring=False)("replies_total", family="quality") == 0
    assert scrape(store, keeps_scoring=False)("replies_total", family="quality", status="unverified") == 1


def test_a_trace_that_comes_in_parts_counts_once_and_whole(store, url):
    def after(part):
        post(url, traces(part))
        drain(store)
        score_pending(store, Settings(), rules_only=True)
        total = scrape(store)
        return total("replies_total", family="operational"), total("latency_seconds_sum")

    assert after(chat(1, number=2, parent=1, start=2 * SECOND)) == (0, 0)
    assert after(span(1, start=SECOND, took=4 * SECOND)) == (1, 4)
    late = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "stock"}
    assert after(span(1, late, number=3, parent=1, start=SECOND)) == (1, 4)


def test_a_busy_database_gives_the_last_reading_and_an_unreadable_one_gives_none(store):
    metrics = metrics_of(store)
    store_replies(store, [SHOP | {"latency_s": 1}])
    assert totals_in(metrics)("latency_seconds_count") == 1
    store_replies(store, [SHOP | {"id": "later", "key": "later", "latency_s": 2}])

    with store.locked():
        busy = totals_in(metrics)
    assert (busy("database_up"), busy("latency_seconds_count")) == (1, 1)
    assert busy("database_age_seconds") > 1
    assert totals_in(metrics)("latency_seconds_count") == 2

    column(store, "UPDATE store_format SET version = 99")
    unreadable = totals_in(metrics)
    assert unreadable("database_up") == 0 and "reportcard_latency_seconds_count" not in unreadable.names


def test_very_many_services_share_one_name(store):
    store_replies(store, [{"service": f"s{n}", "latency_s": 1} for n in range(MOST_DEPLOYMENTS + 5)])
    assert scrape(store)("latency_seconds_count", service="(other)") == 5


def test_verdicts_wait_for_a_backend_that_refuses_and_each_family_goes_when_it_is_final(store):
    store_replies(store, [SHOP | {"contexts": [{"id": "kb-1", "text": "Maps are sold out."}]}])
    score_pending(store, Settings(), rules_only=True)
    with recording_endpoint() as backend:
        backend.status = 404
        with pytest.raises(ReportcardError):
            send_final_verdicts(store, Settings(), backend.url, keeps_scoring=True)
        backend.status = 200
        sent = [send_final_verdicts(store, Settings(), backend.url, keeps_scoring=True) for _ in range(2)]
        early = events(backend)
        send_final_verdicts(store, Settings(), backend.url, keeps_scoring=False)

    assert sent == [1, 0]
    assert ("shop", "r0", "latency") in early and ("shop", "r0", "groundedness") not in early
    assert ("shop", "r0", "groundedness") in events(backend)
    assert set(Counter(events(backend)).values()) == {1}


def test_serve_sends_masked_verdicts(store):
    store_replies(store, [SHOP | {"error": "No account for kim.lee@fastmail.com"}])
    score_pending(store, Settings(), rules_only=True)
    with recording_endpoint() as backend:
        Path("reportcard.toml").write_text(f'[export]\notlp = "{backend.url}"')
        with serve("--no-score", "--no-grpc"):
            eventually(lambda: backend.bodies)

    assert ("shop", "r0", "errors") in events(backend)
    assert b"kim.lee" not in backend.bodies[0]
