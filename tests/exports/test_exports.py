import gzip
import json
from base64 import b64decode
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.errors import BadRow
from reportcard.ingest.exports.export import export_in, read_export
from reportcard.pipeline.importing import import_paths
from reportcard.replies import build_replies
from reportcard.tables import write_table

EXPORTS = Path(__file__).parents[1] / "data" / "exports"
NAMES = sorted(path.name.removesuffix(".expected.json") for path in EXPORTS.glob("*.expected.json"))
QUESTION, ANSWER = "How long is the frame warranty?", "Frames are covered for 5 years."
CALL_ID = "call_Zx81hQp4TnA0"


def files_of(name):
    return [path for path in EXPORTS.glob(f"{name}.*") if "expected" not in path.name]


def sample(name):
    text = (EXPORTS / name).read_text()
    return [json.loads(line) for line in text.splitlines()] if name.endswith("l") else json.loads(text)


def saved(name, *rows):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return path


@pytest.fixture
def cards(cli):
    def import_and_list(*paths, code=0):
        cli("import", *paths, code=code)
        found = map(json.loads, cli("cards", "--format", "jsonl").stdout.splitlines())
        return sorted(found, key=lambda card: card["timestamp"] or "")

    return import_and_list


def assert_expected(found, name):
    expected = sample(f"{name}.expected.json")
    assert [{field: card[field] for field in expected[0]} for card in found] == expected


@pytest.mark.parametrize("name", NAMES)
def test_an_export_gives_its_expected_replies_once(cards, store, name):
    assert_expected(cards(*files_of(name)), name)
    assert import_paths(store, files_of(name)).new_spans == 0


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
@pytest.mark.parametrize("name", ["langsmith", "litellm-standard-payload"])
def test_it_gives_the_same_in_any_table_format(cards, name, suffix):
    rows = sample(f"{name}.jsonl")
    if suffix == "json":
        Path("export.json").write_text(json.dumps({"data": rows, "cursors": {}}, indent=2))
    elif suffix == "parquet":
        as_text = [
            {k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in r.items()} for r in rows
        ]
        pl.DataFrame(as_text).write_parquet("export.parquet")
    else:
        write_table(f"export.{suffix}", rows)

    assert_expected(cards(f"export.{suffix}"), name)


@pytest.mark.parametrize("parent", ["parent_span_id", "parentId"])
def test_a_table_of_spans_in_an_unknown_shape_is_refused(cli, parent):
    root = {"trace_id": "t", "id": "a", "input": QUESTION, "output": ANSWER}
    saved("logs/spans.jsonl", root, root | {"id": "b", parent: "a"})

    done = cli("import", "logs", code=2)

    assert f"this is a table of spans, since it has '{parent}'" in done.stderr
    assert "Imported 0 replies" in done.stdout


def test_so_is_one_whose_spans_name_no_parent_but_not_a_log_of_several_turns_in_a_trace(cli):
    call = {"trace_id": "t", "type": "llm", "input": QUESTION, "output": ANSWER}

    done = cli("import", saved("spans.jsonl", call, call | {"type": "tool"}), code=2)

    assert "this is a table of spans, since it has 'type'" in done.stderr
    assert "Imported 2 replies" in cli("import", saved("turns.jsonl", call, call | {"input": "And?"})).stdout


def test_a_span_from_the_console_exporter_keeps_its_status_and_service(cards):
    span = {
        "context": {"trace_id": "0xab", "span_id": "0x01"},
        "start_time": "2026-03-02T09:00:00Z",
        "status": {"status_code": "ERROR", "description": "Overloaded"},
        "attributes": {"gen_ai.operation.name": "chat"},
        "resource": {"attributes": {"service.name": "shop"}},
    }

    [card] = cards(saved("console.jsonl", span))

    assert (card["error"], card["service"]) == ("Overloaded", "shop")


def test_a_bad_row_of_an_export_is_named_and_the_rest_load(cli):
    first, second = sample("litellm-standard-payload.jsonl")

    done = cli("import", saved("log.jsonl", first | {"startTime": "soon"}, second), code=2)

    assert "log.jsonl, line 1: not readable as an export from LiteLLM: start_time: 'soon'" in done.stderr
    assert done.stdout.startswith("Imported 1 reply from 1 file, exported by LiteLLM")


def test_a_langfuse_trace_speaks_for_observations_that_have_no_texts(cards):
    trace = sample("langfuse-trace.json")["trace"] | {"tags": ["vip"], "environment": "staging"}
    trace["metadata"] = json.dumps({"brand": "acme", "resourceAttributes": {"service.name": "shop"}})
    trace["observations"] = [one | {"input": None, "output": None} for one in trace["observations"]]

    [card] = cards(saved("trace.json", trace))

    assert_expected([card], "langfuse-trace")
    assert (card["service"], card["environment"], card["user_id"]) == ("shop", "staging", "u-1")
    assert card["tags"] == {"brand": "acme", "vip": "true"}


def test_langfuses_traces_and_observations_join_across_files_and_imports(cards):
    trace = sample("langfuse-trace.json")["trace"]
    observations = trace.pop("observations")
    saved("blob/observations/1.jsonl.gz", *observations)
    saved("blob/scores/1.jsonl", {"id": "s", "trace_id": trace["id"], "name": "helpful", "value": 1})

    [alone] = cards(saved("blob/traces/1.jsonl", trace))
    [joined] = cards("blob")

    assert (alone["question"], alone["answer"], alone["latency_s"]) == (QUESTION, ANSWER, 1.8)
    assert_expected([joined], "langfuse-trace")
    assert (joined["session_id"], joined["contexts"][0]["id"]) == ("s-1", "warranty")


def test_langsmith_runs_can_be_nested_and_their_session_is_in_the_metadata(cards):
    root, retriever, call = sample("langsmith.jsonl")[:3]
    message = {"type": "tool", "content": "No such order.", "tool_call_id": CALL_ID, "status": "error"}
    tool = retriever | {"id": "t", "run_type": "tool", "name": "find_order"}
    tool |= {"inputs": {"input": "{'order': 7}"}, "outputs": {"output": message}}
    root["extra"]["metadata"] = {"thread_id": "chat-9", "brand": "acme", "ls_run_depth": 0}

    [card] = cards(saved("runs.json", root | {"child_runs": [retriever, tool, call]}))

    assert (card["session_id"], card["tags"]) == ("chat-9", {"brand": "acme"})
    assert card["contexts"][0]["id"] == "warranty"
    [used] = card["tool_calls"]
    assert (used["name"], used["arguments"], used["error"]) == ("find_order", {"order": 7}, "No such order.")


def test_langsmiths_root_runs_alone_are_replies_and_a_crash_is_an_error(cards):
    first, second = sample("langsmith.jsonl")[::3]
    crash = {"outputs": None, "error": "TimeoutError('search')Traceback (most recent call last): …"}

    answered, crashed = cards(saved("runs.jsonl", first | {"outputs": {"output": "5 years"}}, second | crash))

    assert (answered["answer"], answered["error"]) == ("5 years", None)
    assert (crashed["question"], crashed["error"]) == ("Do you open on Sundays?", "TimeoutError('search')")


def test_mlflows_data_frame_and_its_second_version_are_read(cards):
    def of_version_2(span):
        ids = {name: f"0x{b64decode(span[name]).hex()}" for name in ("trace_id", "span_id")}
        return {
            "name": span["name"],
            "context": ids,
            "parent_id": span["parent_span_id"] and f"0x{b64decode(span['parent_span_id']).hex()}",
            "start_time": span["start_time_unix_nano"],
            "end_time": span["end_time_unix_nano"],
            "status_code": span["status"]["code"].removeprefix("STATUS_CODE_"),
            "attributes": span["attributes"],
        }

    traces = [list(map(of_version_2, one["data"]["spans"])) for one in sample("mlflow-recorded.jsonl")]
    pd.DataFrame({"request_id": "r", "request_metadata": "{}", "spans": traces}).to_csv("traces.csv")

    found = cards("traces.csv")

    assert_expected(found, "mlflow-recorded")
    assert [bool(card["error"]) for card in found] == [False, False, True, False]
    assert found[1]["tool_calls"][0]["result"] == "Left on Monday"


def test_times_that_were_saved_as_floats_are_still_times(cards):
    traces = sample("mlflow-recorded.jsonl")
    for span in (span for trace in traces for span in trace["data"]["spans"]):
        span |= {name: float(span[name]) for name in ("start_time_unix_nano", "end_time_unix_nano")}

    found = cards(saved("floats.jsonl", *traces))

    assert all(card["timestamp"].startswith("2026") and card["latency_s"] > 0.001 for card in found)
    assert_expected(found, "mlflow-recorded")


def spend_log(**changes):
    payload = sample("litellm-standard-payload.jsonl")[0]
    kept = ("call_type", "startTime", "endTime", "model", "prompt_tokens", "completion_tokens", "end_user")
    return {name: payload[name] for name in kept} | {
        "request_id": payload["id"],
        "cache_hit": "None",
        "metadata": json.dumps({"spend_logs_metadata": {"brand": "acme"}, "user_api_key": "hash"}),
        "request_tags": '["User-Agent: curl", "team:web"]',
        "messages": "{}",
        "response": json.dumps(payload["response"]),
        "proxy_server_request": json.dumps({"messages": payload["messages"]}),
        **changes,
    }


def test_a_spend_log_has_its_question_in_the_proxys_request_and_embeddings_are_no_replies(cards):
    [card] = cards(
        saved("spend.jsonl", spend_log(), spend_log(request_id="e", call_type="aembedding", response="{}"))
    )

    assert (card["id"], card["question"], card["answer"]) == ("chatcmpl-bike1", QUESTION, ANSWER)
    assert (card["user_id"], card["tags"]) == ("u-1", {"brand": "acme", "team": "web"})


def test_a_spend_log_with_no_texts_keeps_its_figures_and_names_the_setting(cards):
    [card] = cards(saved("spend.jsonl", spend_log(response="{}", proxy_server_request="{}")))

    assert (card["question"], card["answer"], card["input_tokens"]) == (None, None, 412)
    assert "store_prompts_in_spend_logs" in card["content_hint"]


def test_a_chat_response_is_a_reply_whatever_its_call_type(cards):
    assert len(cards(saved("spend.jsonl", spend_log(call_type="pass_through_endpoint")))) == 1


def test_an_answer_from_litellms_cache_used_no_tokens(cards):
    [card] = cards(saved("spend.jsonl", spend_log(cache_hit="True")))

    assert (card["answer"], card["output_tokens"]) == (ANSWER, 0)


def test_a_retry_that_succeeded_is_one_reply_and_a_failure_is_an_error(cards):
    first, second = sample("litellm-standard-payload.jsonl")
    failed = {"status": "failure", "error_str": "RateLimitError", "response": {}}
    failed |= {"prompt_tokens": 0, "completion_tokens": 0}
    attempt = (
        first | failed | {"id": "a", "startTime": "2026-03-02 08:59:58", "endTime": "2026-03-02 08:59:59"}
    )

    found = cards(saved("log.jsonl", attempt, first, second | failed))

    assert [(card["answer"], card["error"]) for card in found] == [(ANSWER, None), (None, "RateLimitError")]


def test_a_request_that_litellms_guardrail_stopped_is_no_error(cards):
    guardrail = {"guardrail_name": "words", "guardrail_status": "guardrail_intervened"}
    metadata = json.dumps({"guardrail_information": [guardrail]})

    [card] = cards(saved("spend.jsonl", spend_log(status="failure", response="{}", metadata=metadata)))

    assert (card["question"], card["error"], card["stopped_by"]) == (QUESTION, None, "words")


def invocation(request, response, **changes):
    row = sample("bedrock.jsonl")[0]
    row["input"]["inputBodyJson"] = request or row["input"]["inputBodyJson"]
    row["output"]["outputBodyJson"] = response or row["output"]["outputBodyJson"]
    return row | changes


def test_the_calls_of_a_tool_loop_are_one_reply(cards):
    asked = {"role": "user", "content": [{"text": QUESTION}]}
    use = {
        "role": "assistant",
        "content": [{"toolUse": {"toolUseId": CALL_ID, "name": "terms", "input": {}}}],
    }
    result = {"role": "user", "content": [{"toolResult": {"toolUseId": CALL_ID, "content": [{"text": "5"}]}}]}
    events = [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockStart": {"start": {"toolUse": {"toolUseId": CALL_ID, "name": "terms"}}}},
        {"messageStop": {"stopReason": "tool_use"}},
    ]
    first = invocation({"messages": [asked]}, events, requestId="a", timestamp="2026-03-02T08:59:58Z")

    [card] = cards(saved("log.json.gz", invocation({"messages": [asked, use, result]}, None), first))

    assert (card["answer"], card["input_tokens"], card["latency_s"]) == (ANSWER, 824, 3.8)
    assert [(call["name"], call["result"]) for call in card["tool_calls"]] == [("terms", "5")]


@pytest.mark.parametrize(
    ("asked", "returned"),
    [
        (None, {"type": "message", "role": "assistant", "content": [{"type": "text", "text": ANSWER}]}),
        (None, [{"type": "content_block_delta", "delta": {"text": ANSWER}}, {"type": "message_stop"}]),
        ({"prompt": QUESTION}, {"generation": ANSWER, "stop_reason": "stop"}),
        ({"prompt": QUESTION}, [{"outputs": [{"text": ANSWER[:6]}]}, {"outputs": [{"text": ANSWER[6:]}]}]),
        ({"inputText": QUESTION}, {"results": [{"outputText": ANSWER, "completionReason": "FINISH"}]}),
    ],
    ids=["claude", "claude's stream", "llama", "mistral's stream", "titan"],
)
def test_bedrock_logs_each_models_own_body(cards, asked, returned):
    arn = "arn:aws:bedrock:us-east-1:111122223333:inference-profile/us.model-v1:0"
    row = invocation(asked, returned, operation="InvokeModel", modelId=arn)
    row["input"]["cacheReadInputTokenCount"] = 88

    [card] = cards(saved("events.json", {"events": [{"logStreamName": "aws", "message": json.dumps(row)}]}))

    assert (card["question"], card["answer"], card["error"]) == (QUESTION, ANSWER, None)
    assert (card["model"], card["input_tokens"], card["cached_input_tokens"]) == ("us.model-v1:0", 500, 88)


@pytest.mark.parametrize("name", ["events.json", "insights.csv"])
def test_bedrocks_log_is_known_in_any_of_cloudwatchs_shapes(cards, name):
    write_table("insights.csv", [{"@timestamp": "2026-03-02", "@message": invocation(None, None)}])
    saved("events.json", {"events": [{"timestamp": 1, "message": json.dumps(invocation(None, None))}]})

    assert [(card["question"], card["answer"]) for card in cards(name)] == [(QUESTION, ANSWER)]


def test_bedrocks_guardrail_can_stop_invoke_model(cards):
    body = {"role": "assistant", "content": "Not here.", "amazon-bedrock-guardrailAction": "INTERVENED"}

    [card] = cards(saved("log.jsonl", invocation(None, body, operation="InvokeModel")))

    assert (card["answer"], card["stopped_by"]) == ("Not here.", "Bedrock Guardrails")


def test_bedrocks_large_bodies_are_read_from_beside_the_log(cards):
    row = invocation(None, None)
    saved("logs/data/a-1_input.json.gz", row["input"].pop("inputBodyJson"))
    row["input"]["inputBodyS3Path"] = "s3://logs/data/a-1_input.json.gz"
    throttled = row | {"requestId": "b", "errorCode": "ThrottlingException", "input": None, "output": None}
    embedding = row | {"requestId": "c", "modelId": "amazon.titan-embed-text-v2:0"}
    saved("logs/1.json.gz", row, throttled | {"timestamp": "2026-03-03T09:00:00Z"}, embedding)

    found = [(card["question"], card["error"]) for card in cards("logs")]

    assert found == [(QUESTION, None), (None, "ThrottlingException")]


def test_batches_that_reuse_their_ids_are_paired_by_name_and_billed_as_batches(cards):
    requests, results = sample("openai-batch.input.jsonl"), sample("openai-batch.jsonl")
    expired = {"response": None, "error": {"code": "batch_expired", "message": "It expired."}}
    saved("in/monday_input.jsonl", requests[0])
    saved("in/monday_output.jsonl", results[0])
    saved("in/tuesday_input.jsonl", requests[1] | {"custom_id": "ask-1"})
    saved("in/tuesday_errors.jsonl", results[1] | {"custom_id": "ask-1"} | expired)

    failed, answered = cards("in")

    assert (failed["question"], failed["error"]) == ("Do you open on Sundays?", "It expired.")
    assert (answered["id"], answered["question"]) == ("ask-1", QUESTION)
    assert answered["calls"][0]["service_tier"] == "batch"


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["out"], "are in its input file"),
        (["a"], "Name its output file"),
        (["a", "b", "out"], "both a.jsonl"),
    ],
)
def test_a_batch_file_without_its_one_partner_is_refused(cli, names, cause):
    paths = [
        saved(f"{name}.jsonl", *sample(f"openai-batch{'' if name == 'out' else '.input'}.jsonl"))
        for name in names
    ]

    assert cause in cli("import", *paths, code=2).stderr


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@pytest.mark.parametrize(
    "name", [path.name for path in EXPORTS.glob("*.json*") if "expected" not in path.name]
)
@given(st.data())
def test_any_value_in_any_field_gives_spans_or_a_bad_row(caplog, name, data):
    document = sample(name)
    rows = document if isinstance(document, list) else [document]
    export = export_in(EXPORTS / name, "utf-8")
    for holder, key in data.draw(st.lists(st.sampled_from(list(places_in(rows))), min_size=1, max_size=8)):
        holder[key] = data.draw(
            st.sampled_from([None, "", "x", -1, 1e300, 10**30, True, [], [[1]], {"a": 1}])
        )

    spans = read_export(export, saved("export.jsonl", *rows), "utf-8")
    build_replies(span for span in spans if not isinstance(span, BadRow))

    assert not caplog.records
