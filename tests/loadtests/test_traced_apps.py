import json
import time
from dataclasses import replace
from pathlib import Path

from helpers import json_lines
from load_runs import answered, store_run

from reportcard import sample_app
from reportcard.model import Span, new_trace_id
from reportcard.pipeline.drain import store_spans
from reportcard.server.listener import running_receiver


def in_production(cli):
    cards = json_lines(cli("cards", "--format", "jsonl").stdout)
    return sorted(card["answer"] for card in cards if card["origin"] == "production")


def own_trace(answer, seconds_ago=0):
    """A model call of an app that started a trace of its own."""

    def said(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    start_ns = time.time_ns() - seconds_ago * 10**9
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": said("user", "When do you open?"),
        "gen_ai.output.messages": said("assistant", answer),
    }
    return Span(
        new_trace_id("production"), "b" * 16, "", "chat", start_ns, start_ns + 1, attributes=attributes
    )


def test_past_its_capacity_the_sample_app_loses_its_sources_and_production_sees_none_of_it(load, cli, store):
    with running_receiver(store) as receiver, sample_app.running(otlp_endpoint=receiver, capacity=20) as url:
        report = load(url, "--shape", "spike", "--from", 10, "--rate", 100, "--duration", 3)

    calm, spike, _ = report["stages"]
    assert (report["traced"], report["knee_rate"]) == (report["requests"], 100)
    assert calm["with_sources"] > 0.8 * calm["traced"] and spike["with_sources"] < 0.5 * spike["traced"]
    assert spike["checks"]["citation_accuracy"]["rate"] > 0.5
    assert "have no sources" in report["headline"]
    assert in_production(cli) == []


def test_an_app_that_ignores_traceparent_stays_out_of_production_but_its_customers_do_not(cli, store):
    traces = [own_trace("We open at nine."), own_trace("At nine."), own_trace("We open at nine.", 3600)]
    store_run(store, (1, [answered(30)]), latency_s=60)
    store_spans(store, traces)

    assert "ignores `traceparent`" in cli("loads", "grade", "--sample", 0).stdout
    assert in_production(cli) == ["At nine.", "We open at nine."]
    cli("rebuild")
    assert in_production(cli) == ["At nine.", "We open at nine."]


def test_a_run_is_held_to_the_budgets_of_the_service_that_it_names(load, target):
    Path("reportcard.toml").write_text("[services.billing.budgets]\nlatency_s = 0.000001")
    assert load(target.url, "--duration", 0.4)["status"] == "pass"

    report = load(target.url, "--duration", 0.4, "--service", "billing", code=1)

    assert (report["service"], report["checks"]["latency"]["rate"]) == ("billing", 1)


def test_or_of_the_one_that_its_traces_name(cli, store):
    Path("reportcard.toml").write_text("[services.billing.budgets]\np95_latency_s = 1")
    run = store_run(store, (1, [answered(2)]))
    cli("loads", "grade", "--sample", 0)
    [card] = json_lines(cli("cards", "--run", run.id, "--format", "jsonl").stdout)
    span = replace(own_trace("We open at nine."), trace_id=card["trace_id"])
    store_spans(store, [replace(span, resource={"service.name": "billing"})])

    assert "budget 1 s" in " ".join(cli("loads", "grade", "--sample", 0, code=1).stdout.split())
