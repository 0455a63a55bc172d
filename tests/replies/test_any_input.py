import logging
from dataclasses import replace

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from replies.recordings import SCENARIOS, chat, recording, reply_of, span

from reportcard.replies import build_replies, duplicate_interval
from reportcard.replies.dialects import vercel

NAMES = (
    "role content parts type text messages input output choices message tool_calls function arguments name"
)
NAMES += " id usage kwargs args data generations documents metadata tools system value total"
WORDS = "user assistant tool text tool_call tool_result constructor chat LLM TOOL RETRIEVER generation"
junk = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(
        [*WORDS.split(), "", "\ud83d", '[{"role": "us', '["\\ud83d"]', "[" * 3000, "{'a': {1}}"]
    ),
    lambda values: (
        st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(NAMES.split()), values, max_size=4)
    ),
    max_leaves=8,
)
scenarios = st.sampled_from(SCENARIOS)


def spoiled(value, draw):
    """The value with junk in place of one of its parts, however deep in JSON text."""
    if isinstance(value, str) and value.startswith(("[{", '{"')) and draw(st.integers(0, 5)):
        try:
            return orjson.dumps(spoiled(orjson.loads(value), draw)).decode()
        except (orjson.JSONDecodeError, orjson.JSONEncodeError):
            return draw(junk)
    if isinstance(value, dict | list) and value and draw(st.integers(0, 5)):
        copy = value.copy()
        place = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
        copy[place] = spoiled(copy[place], draw)
        return copy
    return draw(junk)


def with_junk(attributes, draw):
    keys = draw(st.lists(st.sampled_from(list(attributes)), max_size=4)) if attributes else []
    return attributes | {key: spoiled(attributes[key], draw) for key in keys}


@given(scenarios, st.randoms(use_true_random=True))
def test_the_order_of_records_does_not_matter(name, random):
    spans, logs = recording(name)

    shuffled = build_replies(random.sample(spans, len(spans)), random.sample(logs, len(logs)))

    assert shuffled == build_replies(spans, logs)


@given(st.lists(scenarios, min_size=2, max_size=6, unique=True))
def test_other_traces_in_the_batch_do_not_matter(names):
    recordings = [recording(name) for name in names]
    apart = [reply for records in recordings for reply in build_replies(*records)]

    together = build_replies(
        *([record for records in kind for record in records] for kind in zip(*recordings, strict=True))
    )

    assert {reply.key: reply for reply in together} == {reply.key: reply for reply in apart}


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(scenarios, st.data())
def test_junk_and_missing_spans_never_break_a_reader(caplog, name, data):
    spans, logs = recording(name)
    spans = [
        replace(one, attributes=with_junk(one.attributes, data.draw))
        for one in spans[:12]
        if data.draw(st.integers(0, 7)) < 7
    ]
    logs = [
        replace(log, body=spoiled(log.body, data.draw), attributes=with_junk(log.attributes, data.draw))
        for log in logs[:6]
    ]
    caplog.clear()

    duplicate_interval(spans)
    for reply in build_replies(spans, logs):
        orjson.dumps(reply.model_dump())

    assert not caplog.text


def test_spans_that_are_each_others_parent_still_give_a_reply():
    assert reply_of(chat("a", parent="b"), span("b", parent="a")).answer == "Yes."


def test_half_a_surrogate_pair_in_nested_json_is_replaced():
    assert reply_of(chat("a", "Love it \ud83c")).question == "Love it \ufffd"


@pytest.mark.parametrize("opening", ["[1", "<doc ", "<doc></", "\n[1] ", "Context ", " "])
def test_a_huge_prompt_of_unfinished_markup_is_read(opening):
    assert reply_of(chat("a", opening * 50_000)).answer == "Yes."


def test_a_fault_in_one_reader_is_logged_and_spares_the_other_traces(monkeypatch, caplog):
    monkeypatch.delattr(vercel, "read_messages")
    broken = span("b", {"ai.operationId": "ai.generateText.doGenerate"}, trace="t0")

    with caplog.at_level(logging.ERROR):
        assert reply_of(broken, chat("a")).trace_id == "t1"

    assert "Trace t0" in caplog.text
