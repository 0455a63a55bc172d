import pytest
from replies.recordings import chat, reply_of, said, span

from reportcard.replies import build_replies, duplicate_interval

OUTER = {"trace": "t1", "scope": "one", "seconds": (0, 3)}
INNER = {"trace": "t2", "scope": "other", "seconds": (1, 2)}


def test_a_call_in_two_traces_is_one_reply_with_what_each_knows():
    reply = reply_of(chat("a", tokens=None, **OUTER), chat("b", answer=None, **INNER))

    assert (reply.trace_id, reply.answer, reply.input_tokens, reply.latency_s) == ("t1", "Yes.", 20, 3)


def test_the_user_and_session_can_come_from_either_trace():
    reply = reply_of(
        chat("a", more={"session.id": "s-1"}, **OUTER), chat("b", more={"user.id": "u-1"}, **INNER)
    )

    assert (reply.session_id, reply.user_id) == ("s-1", "u-1")


def test_a_failed_call_in_two_traces_is_one_reply():
    failure = {"answer": None, "tokens": None, "failed": True}

    assert reply_of(chat("a", **failure, **OUTER), chat("b", asked=None, **failure, **INNER)).error


@pytest.mark.parametrize(
    "difference",
    [
        {"scope": "one"},
        {"seconds": (1, 4)},
        {"asked": "Is it warm?"},
        {"answer": "No."},
        {"response_id": "r2"},
        {"response_id": None, "tokens": (21, 5)},
        {"parent": "a-span-yet-to-arrive"},
    ],
    ids=str,
)
def test_calls_in_two_traces_stay_apart_on_any_difference(difference):
    second = chat("b", **{"response_id": "r1"} | INNER | difference)

    assert len(build_replies([chat("a", response_id="r1", **OUTER), second])) == 2


def test_each_of_many_identical_calls_finds_one_partner():
    spans = []
    for n in range(500):
        start = n / 100
        spans.append(chat("a", trace=f"outer{n}", scope="one", seconds=(start, start + 9)))
        spans.append(chat("b", trace=f"inner{n}", scope="other", seconds=(start + 1, start + 8.999)))

    replies = build_replies(spans)

    assert sorted(reply.trace_id for reply in replies) == sorted(f"outer{n}" for n in range(500))


def test_a_framework_that_keeps_its_span_to_itself_absorbs_each_lone_copy():
    framework = {"scope": "openinference.instrumentation.langchain"}
    first, second = {"answer": "waterproof", "tokens": (9, 1)}, {"asked": "waterproof"}

    reply = reply_of(
        span("root", {"openinference.span.kind": "CHAIN"}, seconds=(0, 9), **framework),
        chat("a", parent="root", seconds=(1, 4), **first, **framework),
        chat("b", parent="root", seconds=(5, 8), **second, **framework),
        chat("c", trace="t2", scope="other", seconds=(2, 3), **first),
        chat("d", trace="t3", scope="other", seconds=(6, 7), **second),
    )

    assert (reply.trace_id, reply.input_tokens) == ("t1", 29)


def test_a_trace_under_the_apps_own_span_has_no_duplicate():
    assert duplicate_interval([span("root", scope="shop"), chat("a", parent="root")]) is None


def test_three_libraries_side_by_side_count_once():
    copies = [chat(name, parent="root", scope=name, seconds=(n, 9 - n)) for n, name in enumerate("abc")]

    assert reply_of(span("root"), *copies).input_tokens == 20


def test_parallel_calls_of_one_library_each_count():
    assert reply_of(span("root"), chat("a", parent="root"), chat("b", parent="root")).input_tokens == 40


@pytest.mark.parametrize(("response_id", "seconds"), [("chatcmpl-1", (2, 3)), ("__fake_id__", (0, 1))])
def test_a_reused_response_id_does_not_join_two_calls(response_id, seconds):
    same = {"parent": "root", "response_id": response_id}

    assert reply_of(span("root"), chat("a", **same), chat("b", seconds=seconds, **same)).input_tokens == 40


def test_a_call_around_several_is_their_sum():
    inner = [chat(name, parent="outer", seconds=(n, n + 1)) for n, name in enumerate("ab")]

    assert reply_of(chat("outer", tokens=(40, 10), seconds=(0, 2)), *inner).input_tokens == 40


def test_retries_inside_one_record_give_its_text_to_the_attempt_that_answered():
    attempt = {"parent": "outer", "asked": None, "answer": None, "scope": "sdk"}

    reply = reply_of(
        chat("outer", seconds=(0, 3)),
        chat("first", tokens=None, failed=True, **attempt),
        chat("second", seconds=(2, 3), **attempt),
    )

    assert (reply.question, reply.answer, reply.error) == ("Is it waterproof?", "Yes.", None)


def test_a_total_is_unknown_when_one_call_has_no_counts():
    reply = reply_of(
        span("root"), chat("a", parent="root"), chat("b", parent="root", tokens=None, seconds=(2, 3))
    )

    assert reply.input_tokens is None
    assert [usage.input_tokens for usage in reply.calls] == [20, None]


def test_zero_counts_are_unknown():
    assert reply_of(chat("a", tokens=(0, 0))).output_tokens is None


def test_the_same_tool_asked_for_twice_under_one_id_keeps_both_results():
    def asked(city):
        return said(
            "assistant", {"type": "tool_call", "id": "0", "name": "weather", "arguments": {"city": city}}
        )

    def told(text):
        return said("tool", {"type": "tool_call_response", "id": "0", "response": text})

    prompt = [said("user", "Oslo or Rome?"), asked("Oslo"), told("snow"), asked("Rome"), told("sun")]

    reply = reply_of(
        chat("a", prompt[:1], [asked("Oslo")], parent="root"),
        chat("b", prompt[:3], [asked("Rome")], parent="root", seconds=(1, 2)),
        chat("c", prompt, "Rome.", parent="root", seconds=(2, 3)),
    )

    assert [(call.arguments["city"], call.result) for call in reply.tool_calls] == [
        ("Oslo", "snow"),
        ("Rome", "sun"),
    ]
