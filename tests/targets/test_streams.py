import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.model import Reply
from reportcard.targets import ResponseReader, describe_app

ANSWER = "We open at 9."


def sse(*events):
    return "".join(event if isinstance(event, str) else f"data: {json.dumps(event)}\n\n" for event in events)


def read(body, path=None, content_type="text/event-stream", size=7):
    reader = ResponseReader(describe_app("http://127.0.0.1:8000", answer_path=path), 200, content_type)
    content = body.encode()
    for start in range(0, len(content), size):
        reader.feed(content[start : start + size])
    return reader.outcome()


def chat(finish_reason=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish_reason}]}


def block(**delta):
    return {"type": "content_block_delta", "delta": delta}


def gemini(finish_reason=None, **part):
    return {"candidates": [{"content": {"parts": [part]}, "finishReason": finish_reason}]}


CHAT = [
    chat(reasoning_content="Hmm."),
    chat(tool_calls=[{"id": "1", "function": {"name": "hours", "arguments": "{}"}}]),
    chat(content="We open "),
    {"choices": [{"index": 1, "delta": {"content": "Another choice"}}]},
    chat(content="at 9."),
]
RESPONSES = [
    {"type": "response.created", "response": {"status": "in_progress", "error": None}},
    {"type": "response.reasoning_summary_text.delta", "delta": "Hmm."},
    {"type": "response.function_call_arguments.delta", "delta": "{}"},
    {"type": "response.mcp_call.failed"},
    {"type": "response.output_text.delta", "delta": ANSWER},
    {"type": "response.output_text.done", "text": ANSWER},
]
ANTHROPIC = [
    {
        "type": "message_start",
        "message": {"model": "claude", "usage": {"input_tokens": 5, "cache_read_input_tokens": 90}},
    },
    block(type="thinking_delta", thinking="Hmm."),
    block(type="input_json_delta", partial_json="{}"),
    block(type="text_delta", text=ANSWER),
]
VERCEL = [
    {"type": "start-step"},
    {"type": "reasoning-delta", "delta": "Hmm."},
    {"type": "tool-input-delta", "inputTextDelta": "{}"},
    {"type": "tool-output-error", "errorText": "The tool failed, and the model went on."},
    {"type": "text-delta", "delta": ANSWER},
]
GEMINI = [gemini(text="Hmm.", thought=True), gemini(text=ANSWER)]
STOP = {"type": "message_stop"}


def anthropic_end(reason):
    return {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}}


@pytest.mark.parametrize(
    ("events", "end", "path"),
    [
        (CHAT, chat("stop"), "choices.0.delta.content"),
        (RESPONSES, {"type": "response.completed", "response": {"error": None}}, "delta"),
        (ANTHROPIC, STOP, "delta.text"),
        (VERCEL, {"type": "finish"}, "delta"),
        (GEMINI, gemini("STOP", text=""), "candidates.0.content.parts.0.text"),
    ],
    ids=["chat", "responses", "anthropic", "vercel", "gemini"],
)
def test_only_the_text_is_the_answer_and_only_the_last_event_makes_it_whole(events, end, path):
    first_choice = [event for event in events if "Another" not in str(event)]

    for outcome in read(sse(*events, end)), read(sse(*first_choice, end), path):
        assert (outcome.answer, outcome.error) == (ANSWER, None)
    assert (read(sse(*events)).answer, read(sse(*events)).error_kind) == (ANSWER, "broken_stream")


@pytest.mark.parametrize(
    ("events", "failure"),
    [
        (VERCEL, {"type": "error", "errorText": "Overloaded"}),
        (RESPONSES, {"type": "response.failed", "response": {"error": {"message": "Overloaded"}}}),
        (RESPONSES, {"type": "error", "code": "server_error", "message": "Overloaded"}),
        (ANTHROPIC, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
        (CHAT, "event: error\ndata: Overloaded\n\n"),
        (CHAT, 'event: error\ndata: {"detail": "Overloaded"}\n\n'),
    ],
)
def test_an_error_event_fails_the_stream_and_the_text_is_kept(events, failure):
    outcome = read(sse(*events, failure, "data: [DONE]\n\n"))

    assert (outcome.answer, outcome.error, outcome.error_kind) == (ANSWER, "Overloaded", "broken_stream")


@pytest.mark.parametrize(
    "ending", ["event: error\n\n", 'data: {"a": 1}\nevent: error\n\n', "data: [DONE]\n\n"]
)
def test_an_error_needs_no_message_and_done_is_no_message_stop(ending):
    events = ANTHROPIC if "DONE" in ending else [*ANTHROPIC, STOP]

    assert read(sse(*events, ending)).error_kind == "broken_stream"


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        ([*CHAT, chat("length")], "length"),
        ([*CHAT, chat("content_filter")], "content_filter"),
        ([*ANTHROPIC, anthropic_end("max_tokens"), STOP], "max_tokens"),
        ([*VERCEL, {"type": "finish", "finishReason": "content-filter"}], "content-filter"),
        ([*GEMINI, gemini("MAX_TOKENS")], "MAX_TOKENS"),
        (
            [
                *RESPONSES,
                {
                    "type": "response.incomplete",
                    "response": {"incomplete_details": {"reason": "max_output_tokens"}},
                },
            ],
            "max_output_tokens",
        ),
    ],
)
def test_an_answer_that_was_cut_off_fails_with_its_finish_reason(events, reason):
    outcome = read(sse(*events))

    assert (outcome.answer, outcome.error_kind) == (ANSWER, "incomplete")
    assert reason in outcome.error


def test_so_does_one_that_was_not_streamed():
    body = {"choices": [{"message": {"content": "We open"}, "finish_reason": "length"}]}

    outcome = read(json.dumps(body), content_type="application/json")

    assert (outcome.answer, outcome.error_kind) == ("We open", "incomplete")


def test_usage_is_gathered_from_several_events_with_the_cache_inside_the_input():
    outcome = read(sse(*ANTHROPIC, anthropic_end("end_turn"), STOP))

    assert (outcome.model, outcome.input_tokens, outcome.output_tokens) == ("claude", 95, 7)


@given(st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 40))
def test_an_event_on_several_data_lines_is_one_event(newline, size):
    lines = json.dumps(chat("stop", content=ANSWER), indent=1).split("\n")

    outcome = read("".join(f"data: {line}{newline}" for line in lines) + newline, size=size)

    assert (outcome.answer, outcome.error) == (ANSWER, None)


def test_an_apps_own_events_are_read_by_their_path_and_their_names():
    body = 'event: thinking\ndata: {"text": "Hmm."}\n\ndata: {"text": "We "}\ndata: {"text": "open."}\n'

    assert read(body, "text").answer == "We open."


def test_json_lines_from_ollama_need_their_last_line():
    line = {"created_at": "now", "message": {"content": ANSWER, "thinking": "Hmm."}, "done": False}
    last = {"created_at": "now", "done": True, "prompt_eval_count": 8, "eval_count": 3}

    whole = read(f"{json.dumps(line)}\n{json.dumps(last)}", content_type="application/x-ndjson")

    assert (whole.answer, whole.error, whole.output_tokens) == (ANSWER, None, 3)
    assert read(json.dumps(line), content_type="application/x-ndjson").error_kind == "broken_stream"


NAMES = "type choices candidates delta message response usage error content tool_calls done contentBlockDelta"
KINDS = ["error", "message_start", "content_block_start", "response.incomplete", "text-delta", "x"]
VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | st.sampled_from(KINDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES.split()), inner),
    max_leaves=10,
)


@given(st.lists(VALUES, max_size=4), st.sampled_from([None, "delta"]))
def test_any_events_give_an_answer_or_an_error(events, path):
    outcome = read("".join(f"data: {json.dumps(event)}\n\n" for event in events), path)

    assert outcome.error_kind or outcome.answer.strip()


@pytest.mark.parametrize(
    ("first", "last", "kind"),
    [
        ({}, {"event": "error", "message": "Overloaded"}, "broken_stream"),
        ({}, {"status": "error", "message": "Overloaded"}, "broken_stream"),
        ({"type": "RUN_STARTED"}, {"type": "RUN_ERROR", "message": "Overloaded"}, "broken_stream"),
        ({"type": "RUN_STARTED"}, {}, "broken_stream"),
        ({"type": "RUN_STARTED"}, {"type": "RUN_FINISHED"}, None),
        ({}, {"type": "search", "status": "error"}, None),
        ({}, {"details": {"finish_reason": "length"}}, "incomplete"),
        ({}, {"type": "message-end", "delta": {"finish_reason": "MAX_TOKENS"}}, "incomplete"),
    ],
)
def test_a_stream_that_is_read_by_a_path_can_fail_too(first, last, kind):
    outcome = read(sse(first, {"words": ANSWER}, last), "words")

    assert (outcome.answer, outcome.error_kind) == (ANSWER, kind)


@pytest.mark.parametrize(
    ("last", "kind"),
    [
        ('d:{"finishReason":"stop"}', None),
        ('d:{"finishReason":"length"}', "incomplete"),
        ('3:"Overloaded"', "broken_stream"),
        ("", "broken_stream"),
    ],
)
def test_vercels_numbered_parts_are_a_stream(last, kind):
    body = f'f:{{"messageId":"m"}}\ng:"Hmm."\n0:"We open "\n0:"at 9."\n{last}\n'

    outcome = read(body, content_type="text/plain; charset=utf-8")

    assert (outcome.answer, outcome.error_kind) == (ANSWER, kind)


def test_cache_writes_and_the_tier_reach_the_reply():
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 90}
    start = {"type": "message_start", "message": {"usage": usage, "service_tier": "priority"}}

    outcome = read(sse(start, block(text=ANSWER), anthropic_end("end_turn"), STOP))

    [call] = Reply(calls=outcome.calls).usage()
    assert (call.input_tokens, call.cache_write_tokens, call.service_tier) == (95, 90, "priority")
