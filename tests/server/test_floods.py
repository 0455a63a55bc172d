import gzip
import json

import pytest
from floods import JSON_FLOODS, PROTOBUF_FLOODS, field, in_a_span, in_a_value
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData
from otlp_helpers import JSON, PROTOBUF, as_protobuf, chat, client, post, span, stored_traces, traces

from reportcard.ingest.otlp import MAX_EVENTS_IN_A_SPAN, MalformedError, TooLargeError
from reportcard.ingest.otlp_files import read_otlp_file
from reportcard.ingest.otlp_json import parse_json
from reportcard.ingest.otlp_protobuf import decode_protobuf

texts = st.text('a"\\{[,\n😀u', max_size=8)
values = st.recursive(
    texts | st.booleans() | st.integers(-9, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=12,
)


@pytest.mark.parametrize("kind", PROTOBUF_FLOODS)
def test_protobuf_elements_of_every_kind_are_counted(kind):
    with pytest.raises(TooLargeError):
        next(decode_protobuf(PROTOBUF_FLOODS[kind](4000), "traces", max_elements=1000))
    list(decode_protobuf(PROTOBUF_FLOODS[kind](800), "traces", max_elements=1000))


@pytest.mark.parametrize("kind", JSON_FLOODS)
def test_json_elements_of_every_kind_are_counted(kind):
    with pytest.raises(TooLargeError):
        parse_json(JSON_FLOODS[kind](4000), max_elements=1000)
    assert parse_json(JSON_FLOODS[kind](900), max_elements=1000)


@pytest.mark.parametrize(("floods", "headers"), [(PROTOBUF_FLOODS, PROTOBUF), (JSON_FLOODS, JSON)])
def test_a_flood_gets_413_and_the_next_request_is_stored(url, store, floods, headers):
    body = gzip.compress(floods["events"](4_000_000), 1)

    answer = client.post(f"{url}/v1/traces", content=body, headers=headers | {"content-encoding": "gzip"})

    assert (answer.status_code, b"1,000,000" in answer.content) == (413, True)
    assert post(url, traces(chat(1))).is_success
    assert stored_traces(store) == [1]


def test_a_saved_flood_is_refused_too(cli, tmp_path):
    (tmp_path / "events.json.gz").write_bytes(gzip.compress(JSON_FLOODS["events"](4_000_000), 1))
    spans = traces(*map(span, range(1, 200)), resource={"large": "x" * 10**6})
    (tmp_path / "copies.json").write_text(json.dumps(spans))

    assert "it holds over 1,000,000" in cli("import", "events.json.gz", code=2).stderr
    assert "its resource is too large" in str(next(read_otlp_file(tmp_path / "copies.json")))


def test_a_span_with_too_many_events_costs_only_itself():
    body = in_a_span(field(11, b"") * (MAX_EVENTS_IN_A_SPAN + 1)) + as_protobuf(traces(chat(1)))

    refused, kept = decode_protobuf(body, "traces")

    assert "20,000 events" in refused.cause and kept.attributes


def test_a_batch_of_embeddings_is_no_flood():
    body = in_a_value(field(5, field(1, b"\x21" + b"\x0a" * 8) * 2000))

    [decoded] = decode_protobuf(body, "traces", max_elements=1000)

    assert len(decoded.attributes[""]) == 2000


def elements_in(message):
    return sum(
        len(value) + sum(map(elements_in, value)) if described.is_repeated else elements_in(value)
        for described, value in message.ListFields()
        if described.message_type
    )


@given(st.dictionaries(texts, values, min_size=1, max_size=4))
def test_the_count_in_protobuf_is_that_of_its_own_parser(attributes):
    body = as_protobuf(traces(span(1, attributes | {"pad": "*" * 300})))
    count = elements_in(TracesData.FromString(body))

    assert len(list(decode_protobuf(body, "traces", max_elements=count))) == 1
    with pytest.raises(TooLargeError):
        list(decode_protobuf(body, "traces", max_elements=count - 1))


@settings(max_examples=400)
@given(st.integers(0, 500), st.binary(max_size=4), st.integers(0, 4))
def test_counting_damaged_protobuf_refuses_it_or_changes_nothing(place, noise, cut):
    body = as_protobuf(traces(chat(1, "*" * 200, start=10**18, attributes={"a": [1.5, {"b": []}]})))
    body = body[:place] + noise + body[place + cut :]

    try:
        counted = list(decode_protobuf(body, "traces", max_elements=100))
    except MalformedError:
        return
    assert counted == list(decode_protobuf(body, "traces"))


@given(texts)
def test_json_inside_a_text_is_not_counted(text):
    request = {text: text + "{[," * 100 + text}

    assert parse_json(json.dumps(request).encode(), max_elements=1) == request


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "\\", "ud83d", "é", '"']), max_size=6).map("".join))
def test_half_pairs_are_repaired_as_python_would(text):
    expected = (text + ".").encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    assert parse_json(json.dumps(text + ".").encode()) == expected
