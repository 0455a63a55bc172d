import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from otlp_helpers import as_protobuf, chat, log, logs, span, traces

from reportcard.errors import BadRow
from reportcard.ingest.inbox import encode
from reportcard.ingest.otlp import MAX_NESTING, MalformedError, Rejection
from reportcard.ingest.otlp_files import is_otlp_file, read_otlp_file
from reportcard.ingest.otlp_json import decode_json, parse_json
from reportcard.ingest.otlp_protobuf import decode_protobuf

texts = st.text(max_size=20)
values = st.recursive(
    texts
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)


def from_json(request, signal="traces"):
    return list(decode_json(parse_json(json.dumps(request).encode()), signal))


def places_in(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places_in(node[key])


def read(path):
    assert is_otlp_file(path)
    items = list(read_otlp_file(path))
    batches = [item for item in items if not isinstance(item, BadRow)]
    records = [record for batch in batches for record in (*batch.spans, *batch.logs)]
    return [int(record.trace_id, 16) for record in records], [
        item for item in items if isinstance(item, BadRow)
    ]


@given(st.dictionaries(texts, values, max_size=4))
def test_both_encodings_give_back_the_attributes_that_were_sent(attributes):
    request = traces(span(1, attributes, parent=7), resource={"service.name": "shop"})

    [decoded] = from_json(request)

    assert decoded.attributes == attributes
    assert list(decode_protobuf(as_protobuf(request), "traces")) == [decoded]


@settings(max_examples=400)
@given(st.data(), st.sampled_from(["traces", "logs"]))
def test_json_with_any_field_replaced_is_refused_or_can_be_stored(data, signal):
    attributes = {"a": [1, 2.5, True, {"b": "c"}]}
    whole = span(1, attributes) | {
        "status": {"code": 2},
        "droppedAttributesCount": 1,
        "events": [{"name": "e"}],
    }
    request = traces(whole) if signal == "traces" else logs(log(1, "event", attributes))
    node, key = data.draw(st.sampled_from(list(places_in(request))))
    node[key] = data.draw(any_json)

    with suppress(MalformedError):
        assert all(encode(record).count(b"\n") == 1 for record in from_json(request, signal))


@settings(max_examples=400)
@given(st.integers(0, 300), st.binary(max_size=4), st.sampled_from(["traces", "logs"]))
def test_protobuf_with_any_bytes_replaced_is_refused_or_can_be_stored(place, noise, signal):
    body = as_protobuf(traces(chat(1, start=10**18)))

    with suppress(MalformedError):
        records = decode_protobuf(body[:place] + noise + body[place + len(noise) :], signal)
        assert all(encode(record).count(b"\n") == 1 for record in records)


@given(st.binary(max_size=60), st.sampled_from(["a.pb", "a.json", "a.json.gz"]))
def test_a_file_of_any_bytes_gives_rows_and_never_an_exception(tmp_path, content, name):
    (tmp_path / name).write_bytes(content)

    assert all(isinstance(item, BadRow) for item in read_otlp_file(tmp_path / name))


def test_half_a_surrogate_pair_costs_one_character_and_no_more():
    [decoded] = from_json(traces(span(1, {"text": "whole \U0001f600, half \ud83d, spelt \\ud83d"})))

    assert decoded.attributes["text"] == "whole \U0001f600, half \ufffd, spelt \\ud83d"


@pytest.mark.parametrize("trace_id", ["AAAAAAAAAAAAAAAAAAAAqw==", "0" * 30 + "AB"])
def test_ids_in_base64_or_capitals_become_lower_case_hex(trace_id):
    [decoded] = from_json(traces(span(1) | {"traceId": trace_id}))

    assert decoded.trace_id == "0" * 30 + "ab"


def test_an_integer_too_large_for_otlp_does_not_cost_its_span():
    [decoded] = from_json(traces(span(1, {"large": 10**21})))

    assert decoded.attributes == {"large": 1e21}


def test_a_value_nested_past_the_limit_costs_only_its_span():
    def nested(depth):
        return {"inner": nested(depth - 1)} if depth else "core"

    request = traces(span(1, {"a": nested(MAX_NESTING)}), span(2, {"a": nested(MAX_NESTING + 1)}))

    for kept, refused in (from_json(request), decode_protobuf(as_protobuf(request), "traces")):
        assert kept.attributes == {"a": nested(MAX_NESTING)}
        assert isinstance(refused, Rejection) and "nested" in refused.cause


FIRST, SECOND = traces(chat(1)), logs(log(2, "gen_ai.choice", "Hello"))
LINES = f"{json.dumps(FIRST)}\n{json.dumps(SECOND)}\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.jsonl", LINES.encode()),
        ("windows.json", b"\xef\xbb\xbf" + LINES.replace("\n", "\r\n\r\n").encode()),
        ("with-metrics.json", b'{"resourceMetrics":[]}\n' + LINES.encode()),
        ("lines.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("indented.json", json.dumps(FIRST | SECOND, indent=2).encode()),
        ("array.json", f"[\n{json.dumps(FIRST)},\n{json.dumps(SECOND)}\n]".encode()),
        (
            "collector.pb",
            b"".join(len(body).to_bytes(4) + body for body in map(as_protobuf, (FIRST, SECOND))),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_way_of_saving_requests_reads_alike(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)

    assert read(tmp_path / name) == ([1, 2], [])


def test_a_bare_protobuf_request_is_a_file_too(tmp_path):
    (tmp_path / "request.pb").write_bytes(as_protobuf(FIRST))

    assert read(tmp_path / "request.pb") == ([1], [])


def test_a_bad_line_or_span_is_named_and_the_rest_are_read(tmp_path):
    path = tmp_path / "spans.jsonl"
    path.write_text("\n".join([json.dumps(FIRST)[:50], json.dumps(traces(chat(0), chat(3)))]))

    found, [torn, no_id] = read(path)

    assert found == [3]
    assert str(torn).startswith(f"{path}, line 1: it is not valid JSON")
    assert str(no_id) == f"{path}, line 2: a span was refused: it has no trace id"


def test_a_reply_log_that_speaks_of_spans_is_not_otlp(tmp_path):
    (tmp_path / "log.jsonl").write_text(json.dumps({"question": "What is this?", "answer": FIRST}))

    assert not is_otlp_file(tmp_path / "log.jsonl")
