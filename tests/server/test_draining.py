import json
import shutil
import time
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from otlp_helpers import SECOND, chat, column, log, logs, post, span, stored_traces, traces

from reportcard.ingest.otlp_json import decode_json
from reportcard.model import Reply
from reportcard.pipeline import parsing, storing
from reportcard.pipeline.drain import drain, serving, store_spans
from reportcard.replies import build_replies, building
from reportcard.store.database import Store
from reportcard.store.spans import spans_of

NOW = time.time_ns()


def decoded(*spans, scope="shop"):
    return list(decode_json(traces(*spans, scope=scope), "traces"))


def test_absorbing_counts_only_what_is_new(store):
    spans = decoded(chat(1), chat(2), span(3))

    assert store_spans(store, spans + spans)[:2] == (3, 2)
    assert store_spans(store, spans)[:2] == (0, 0)


def test_spans_come_back_as_they_were_sent(store, url):
    event = {"events": [{"name": "retry", "timeUnixNano": "5"}], "status": {"code": 2, "message": "Nul \x00"}}
    spans = [span(1, {"é": [1, {"a": 2.5}]}, start=NOW) | event, chat(1, number=2, parent=1, start=NOW + 1)]
    post(url, traces(*reversed(spans)))
    drain(store)

    with store.transaction() as db:
        assert spans_of(db, f"{1:032x}") == decoded(*spans)


def test_a_root_that_comes_late_changes_its_reply(store):
    store_spans(store, decoded(chat(1, number=2, parent=1, start=NOW)))

    assert store_spans(store, decoded(span(1, {"session.id": "s-1"}, start=NOW, took=3 * SECOND)))[:2] == (
        1,
        0,
    )
    assert column(store, "SELECT (session_id, latency_s) FROM replies") == [("s-1", 3)]


@pytest.mark.parametrize("order", [(0, 1, 0), (1, 0, 0)])
def test_messages_in_log_records_join_their_span_in_any_order_and_only_once(store, url, order):
    said = [("user", "yes"), ("assistant", "Are you sure?"), ("user", "yes")]
    messages = [log(1, f"gen_ai.{role}.message", {"content": text}) for role, text in said]
    choice = log(1, "gen_ai.choice", {"index": 0, "message": {"role": "assistant", "content": "Done."}})
    requests = logs(*messages, choice), traces(span(1, {"gen_ai.operation.name": "chat"}))
    for place in order:
        post(url, requests[place])
        drain(store)

    [reply] = map(json.loads, column(store, "SELECT body FROM replies"))
    assert (reply["question"], reply["answer"]) == ("yes", "Done.")
    assert [message["content"] for message in reply["history"]] == ["yes", "Are you sure?"]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_one_call_in_two_traces_stays_one_reply_beside_a_neighbour(store, order):
    same_call = {"gen_ai.response.id": "call-1"}
    deliveries = [
        decoded(chat(1, attributes=same_call, start=NOW, took=9 * SECOND), scope="outer"),
        decoded(chat(2, attributes=same_call, start=NOW + SECOND), scope="inner"),
        decoded(chat(3, "Open today?", "Until six.", start=NOW + 8 * SECOND), scope="inner"),
    ]
    for place in order:
        store_spans(store, deliveries[place])

    assert stored_traces(store, "replies") in ([1, 3], [2, 3])


@settings(max_examples=25)
@given(st.data())
def test_replies_are_the_same_however_their_records_are_split_ordered_and_repeated(tmp_path_factory, data):
    call = {"gen_ai.response.id": "call-1"}
    spans = [
        *decoded(chat(1, attributes=call, start=NOW, took=9 * SECOND), scope="outer"),
        *decoded(chat(2, attributes=call, start=NOW + SECOND), scope="inner"),
        *decoded(span(3, {"gen_ai.operation.name": "chat"}, start=NOW + 8 * SECOND), scope="inner"),
        *decoded(span(4, {"session.id": "s"}, start=NOW), chat(4, number=2, parent=1, start=NOW)),
    ]
    said = list(decode_json(logs(log(3, "gen_ai.user.message", {"content": "Open today?"})), "logs"))
    waiting = data.draw(st.permutations(spans + said + data.draw(st.lists(st.sampled_from(spans + said)))))
    store = Store(tmp_path_factory.mktemp("store"))

    while waiting:
        size = data.draw(st.integers(1, 4))
        batch, waiting = waiting[:size], waiting[size:]
        store_spans(store, [one for one in batch if one in spans], [one for one in batch if one in said])

    at_once = sorted(build_replies(spans, said), key=lambda reply: reply.trace_id)
    stored = column(store, "SELECT body FROM replies ORDER BY trace_id")
    assert list(map(Reply.model_validate_json, stored)) == at_once


def test_requests_larger_than_a_batch_and_many_batches_are_all_stored(store, url):
    post(url, traces(*(chat(trace, answer="Yes. " * 400_000) for trace in range(1, 7))))
    for trace in range(7, 13):
        post(url, traces(chat(trace, answer="Yes. " * 400_000)))

    assert stored_traces(store, "replies") == list(range(1, 13))


def test_a_crash_between_committing_and_removing_a_file_doubles_nothing(store, url, tmp_path):
    post(url, traces(chat(1)))
    shutil.copytree(store.inbox, tmp_path / "before")
    drain(store)
    shutil.copytree(tmp_path / "before", store.inbox, dirs_exist_ok=True)

    assert stored_traces(store) == stored_traces(store, "replies") == [1]


def test_a_torn_file_loses_only_its_damaged_lines_which_are_set_aside(store, url):
    post(url, traces(chat(1), chat(2, answer="Certainly."), chat(3), chat(4)))
    [file] = store.inbox.iterdir()
    file.write_bytes(file.read_bytes().replace(b"Certainly", b"Curtainly")[:-20])
    post(url, traces(chat(5)))

    assert stored_traces(store) == [1, 3, 5]
    [kept] = (store.folder / "set-aside").iterdir()
    assert b"Curtainly" in kept.read_bytes()
    assert kept.name in column(store, "SELECT cause FROM problems")[0]


def breaking_on_trace_two(function):
    def broken(*arguments):
        if any(
            span.trace_id == f"{2:032x}" for spans in arguments if isinstance(spans, list) for span in spans
        ):
            raise RecursionError
        return function(*arguments)

    return broken


@pytest.mark.parametrize(
    ("module", "step", "stored_at_first"),
    [(building, "Trace", [1, 2, 3]), (parsing, "build_replies", [1, 2, 3]), (storing, "add_spans", [1, 3])],
    ids=["reading", "building", "storing"],
)
def test_what_cannot_be_processed_is_reported_blocks_nothing_and_is_tried_again_by_rebuild(
    store, url, cli, monkeypatch, module, step, stored_at_first
):
    for trace in (1, 2, 3):
        post(url, traces(chat(trace)))

    with monkeypatch.context() as broken:
        broken.setattr(module, step, breaking_on_trace_two(getattr(module, step)))
        drain(store)

    assert stored_traces(store) == stored_at_first
    assert stored_traces(store, "replies") == [1, 3]
    assert "RecursionError" in column(store, "SELECT cause FROM problems")[0]

    cli("rebuild")
    assert stored_traces(store) == stored_traces(store, "replies") == [1, 2, 3]


def test_a_trace_past_the_limit_is_kept_and_reported_but_not_read(store):
    endless = [chat(1, number=number + 1) for number in range(parsing.MAX_SPANS_IN_A_TRACE + 1)]

    assert store_spans(store, decoded(*endless, chat(2)))[:2] == (len(endless) + 1, 1)
    assert "over 20,000 spans" in column(store, "SELECT cause FROM problems")[0]


def test_a_reader_that_will_not_wait_drains_only_if_serve_does_not(store, url):
    post(url, traces(chat(1)))

    with serving(store):
        drain(store, wait=False)
    assert any(store.inbox.iterdir())
    drain(store, wait=False)
    assert not any(store.inbox.iterdir())
