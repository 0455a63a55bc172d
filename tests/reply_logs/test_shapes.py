import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.errors import InputError
from reportcard.ingest.reply_logs import reply_from
from reportcard.model import Message, Reply, ToolCall

Q, A, SOURCE = "Where is it?", "In Leeds.", "It is in Leeds."
BASE = {"question": Q, "answer": A}


def as_cells(fields):
    """As a CSV file holds the same row."""
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()}


@pytest.mark.parametrize("saved", [dict, as_cells])
@pytest.mark.parametrize(
    "fields",
    [
        {"user_input": Q, "response": A, "retrieved_contexts": [SOURCE], "reference": "Leeds"},
        {"question": Q, "answer": A, "contexts": SOURCE, "ground_truths": ["Leeds"]},
        {
            "Input": Q,
            "Actual Output": A,
            "context": ["ideal"],
            "retrievalContext": [SOURCE],
            "expected": "Leeds",
        },
        {
            "inputs": {"question": Q},
            "outputs": {"answer": A, "documents": [{"page_content": SOURCE, "metadata": {}}]},
            "reference_outputs": {"answer": "Leeds"},
        },
        {"inputs.query": Q, "outputs.output": A, "outputs.context": SOURCE, "ground_truth": "Leeds"},
        {
            "input": [{"role": "user", "content": [{"type": "text", "text": Q}]}],
            "output": {"role": "assistant", "content": A},
            "metadata": {"contexts": [SOURCE]},
            "expectedOutput": "Leeds",
        },
    ],
)
def test_other_tools_names_and_shapes_give_the_same_reply(fields, saved):
    assert reply_from(saved(fields)) == reply_from(BASE | {"contexts": [SOURCE], "reference": "Leeds"})


def test_an_openai_request_and_response_give_the_whole_reply():
    call = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"order": 7}'}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": "Hi"},
        {"role": "user", "content": Q},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "Leeds"},
    ]
    usage = {"prompt_tokens": 90, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 64}}

    reply = reply_from(
        {
            "request": {"messages": messages, "tools": [{"type": "function", "function": {"name": "find"}}]},
            "response": {
                "model": "m",
                "choices": [{"message": {"role": "assistant", "content": A}}],
                "usage": usage,
            },
        }
    )

    assert (reply.system, reply.question, reply.answer, reply.model) == ("Be brief.", Q, A, "m")
    assert [message.content for message in reply.history] == ["Hello", "Hi"]
    assert [tool.name for tool in reply.tools] == ["find"]
    assert reply.tool_calls == (ToolCall(name="find", arguments={"order": 7}, result="Leeds"),)
    assert (reply.input_tokens, reply.cached_input_tokens, reply.output_tokens) == (90, 64, 4)


def test_an_anthropic_tool_result_is_not_the_question_and_cached_tokens_join_the_input():
    failed = {"type": "tool_result", "tool_use_id": "t", "is_error": True, "content": "Timed out"}
    messages = [
        {"role": "user", "content": Q},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "find", "input": {}}]},
        {"role": "user", "content": [failed]},
        {
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": A}],
        },
    ]

    reply = reply_from({"messages": messages, "usage": {"input_tokens": 10, "cache_read_input_tokens": 80}})

    assert (reply.question, reply.answer, reply.tool_calls[0].error) == (Q, A, "Timed out")
    assert (reply.input_tokens, reply.cached_input_tokens) == (90, 80)


@pytest.mark.parametrize(
    "history",
    [
        [{"type": "human", "content": "Hello"}, {"type": "ai", "content": "Hi"}],
        [["Hello", "Hi"]],
        [("user", "Hello"), ("assistant", "Hi"), ("user", Q)],
        [{"user": "Hello", "assistant": "Hi"}],
        "Customer: Hello\nAgent: Hi",
    ],
)
def test_history_is_read_in_each_shape(history):
    reply = reply_from(BASE | {"chat_history": history})

    assert reply.history == (Message(role="user", content="Hello"), Message(role="assistant", content="Hi"))


def test_a_question_asked_again_keeps_its_first_answer_in_the_history():
    reply = reply_from(BASE | {"history": [Q, "No idea."]})

    assert ([message.content for message in reply.history], reply.answer) == ([Q, "No idea."], A)


@pytest.mark.parametrize(
    "answer", ['{"answer":  "Leeds"}', '{"role": "admin"}', "None", "[1]", '{"choices": [1]}']
)
def test_an_answer_in_json_or_like_a_missing_value_stays_as_it_was_written(answer):
    assert reply_from({"question": Q, "answer": answer}).answer == answer


@pytest.mark.parametrize(
    "fields",
    [
        {"latency_s": "1,25"},
        {"Latency (ms)": "1,250"},
        {"latency": 1.25},
        {"duration": 1250},
        {"latency": "1250 ms"},
        {"elapsed": "0:00:01.250000"},
        {"start_time": "2026-03-04T10:00:00", "end_time": "2026-03-04T10:00:01.25"},
    ],
)
def test_latency_is_seconds_however_it_is_logged(fields):
    assert reply_from(BASE | fields).latency_s == 1.25


def test_a_date_column_and_a_time_column_make_one_moment():
    reply = reply_from(BASE | {"Date": "4 Mar 2026", "Time": "6:30 PM"})

    assert reply.timestamp == datetime(2026, 3, 4, 18, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("fields", "failed"),
    [({"error": "FALSE"}, False), ({"error": True}, True), ({"status": 200}, False), ({"status": 503}, True)],
)
def test_an_error_flag_or_status_tells_whether_the_call_failed(fields, failed):
    assert bool(reply_from(BASE | fields).error) == failed


def test_nothing_retrieved_and_no_tool_expected_differ_from_not_recorded():
    empty, unknown = (reply_from(BASE | {"contexts": cell, "expected_tools": cell}) for cell in ("[]", ""))

    assert (empty.contexts, empty.expected_tools) == ((), ())
    assert (unknown.contexts, unknown.expected_tools) == (None, None)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"question": Q}, 'no "answer"'),
        (BASE | {"input_tokens": -1}, "input_tokens"),
        (BASE | {"latency": 45}, "seconds or milliseconds"),
        (BASE | {"should_refuse": "maybe"}, "should_refuse: 'maybe' is neither yes nor no"),
        (BASE | {"contexts": '["It is in'}, "cut short"),
        (BASE | {"tool_calls": [{"name": "f", "arguments": "[" * 80 + "]" * 80}]}, "nested more than 64"),
        ([BASE], "must be an object"),
    ],
)
def test_a_reply_that_cannot_be_read_names_the_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        reply_from(fields)


NAMES = st.sampled_from(
    [
        *Reply.model_fields,
        "messages",
        "role",
        "content",
        "usage",
        "outputs",
        "choices",
        "function",
        "name",
        "type",
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "user", "ai", "1,5", "[]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(NAMES, VALUES, max_size=3))
def test_any_json_gives_a_reply_or_an_input_error(fields):
    try:
        assert reply_from(BASE | fields).key
    except InputError as error:
        assert "cannot be read" in str(error)
