import json

import pytest
from replies.recordings import RECORDED, SCENARIOS, recorded_replies, recording

from reportcard.backends.prices import cost_of
from reportcard.checks.registry import all_checks
from reportcard.checks.runner import run_checks
from reportcard.config import Settings
from reportcard.replies import duplicate_interval


def scenarios(ending):
    return [
        name
        for name in SCENARIOS
        if name.endswith(ending) and name.startswith("corpus/") and "no-content" not in name
    ]


def tidy(value):
    return " ".join(value.split()) if isinstance(value, str) else value


def as_expected(reply, expected):
    found = reply.model_dump() | {
        "error": bool(reply.error),
        "contexts": [context.text for context in reply.contexts or ()],
        "tool_calls": [{"name": call.name, "arguments": call.arguments} for call in reply.tool_calls],
        "tool_names": [call.name for call in reply.tool_calls],
    }
    if passage := expected.get("sources_have"):
        sources = [source.text for source in reply.sources() if source.kind in ("context", "tool")]
        found["sources_have"] = passage if any(passage in source for source in sources) else sources
    if "cost_usd" in expected:
        found["cost_usd"] = round(cost_of(reply, Settings()).usd, 9)
    if statuses := expected.get("statuses"):
        checks = all_checks(Settings())
        [findings] = run_checks([checks[name] for name in statuses], [reply], Settings(), use_models=False)
        found["statuses"] = {name: finding.status for name, finding in findings.items()}
    return {field: tidy(found[field]) for field in expected}


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_recording_gives_its_expected_replies(name):
    expected = json.loads((RECORDED / f"{name}.expected.json").read_text(encoding="utf-8"))

    replies = recorded_replies(name)

    assert len(replies) == len(expected)
    for wanted in expected:
        wanted = {field: tidy(value) for field, value in wanted.items()}
        assert wanted in [as_expected(reply, wanted) for reply in replies]


@pytest.mark.parametrize("name", scenarios("/multi-turn"))
def test_history_holds_the_earlier_turns(name):
    first, second, third = recorded_replies(name)

    assert first.history == ()
    assert [message.role for message in third.history] == ["user", "assistant"] * 2
    earlier = [first.question, first.answer, second.question, second.answer]
    assert [message.content for message in third.history] == earlier


@pytest.mark.parametrize("name", scenarios("/plain"))
def test_a_plain_call_has_its_system_prompt_once_and_no_retrieval(name):
    [reply] = recorded_replies(name)

    assert reply.system.count("You are the support assistant") == 1
    assert reply.contexts is None
    assert reply.content_hint is None
    assert 0 < reply.latency_s < 10


@pytest.mark.parametrize("name", scenarios("/tool-call"))
def test_a_tool_call_has_its_result(name):
    [reply] = recorded_replies(name)

    [call] = reply.tool_calls
    assert "shipped" in call.result
    assert call.error is None
    assert len(reply.calls) == 2


@pytest.mark.parametrize(
    "setup", ["otel-genai", "openinference-langchain", "vercel-ai", "anthropic-sdk", "litellm"]
)
def test_the_tools_on_offer_come_with_their_schema(setup):
    [reply] = recorded_replies(f"corpus/{setup}/tool-call")

    [tool] = reply.tools
    assert (tool.name, tool.parameters["required"]) == ("lookup_order", ["order_id"])


@pytest.mark.parametrize("name", scenarios("/error"))
def test_an_error_quotes_the_provider(name):
    [reply] = recorded_replies(name)

    assert "server had an error" in reply.error


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("corpus/otel-genai-no-content/rag", "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"),
        ("corpus/openinference-langchain/long-history", "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"),
        ("corpus/anthropic-sdk-openinference/long-history", "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"),
        ("cases/truncated-json", "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"),
    ],
)
def test_missing_text_comes_with_the_setting_that_records_it(name, setting):
    [reply] = recorded_replies(name)

    assert setting in reply.content_hint


def test_a_span_with_impossible_times_has_no_latency():
    assert [reply.latency_s for reply in recorded_replies("cases/end-before-start")] == [None, None]


def test_langfuse_names_the_session_the_user_and_the_version():
    [reply] = recorded_replies("corpus/langfuse/tool-call")

    assert (reply.session_id, reply.user_id, reply.version) == ("chat-7", "u-3", "1.4")


@pytest.mark.parametrize("name", scenarios("/double-instrumented-no-root"))
def test_the_traces_of_one_call_have_overlapping_intervals(name):
    spans, _ = recording(name)
    traces = {span.trace_id for span in spans}

    intervals = [duplicate_interval(span for span in spans if span.trace_id == trace) for trace in traces]

    assert len(traces) == 1 or max(start for start, _ in intervals) < min(end for _, end in intervals)
