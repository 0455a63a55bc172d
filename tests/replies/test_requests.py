"""Which requests a trace holds, and how each ended, in the dialects that no recording covers."""

import json

import pytest
from replies.recordings import chat, reply_of, said, span

from reportcard.replies import build_replies

ANSWER = "Yes, it keeps out heavy rain."
CANNED = "I can only help with shopping."
CRASH = {"failed": True, "status_message": "vector store down"}
LOOKUP = {"type": "tool_call", "id": "c1", "name": "lookup", "arguments": {"order": 7}}
RETRIEVERS = [
    {"openinference.span.kind": "RETRIEVER", "input.value": "Is it dry?"},
    {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.query.text": "Is it dry?"},
    {"langfuse.observation.type": "retriever", "langfuse.observation.input": "Is it dry?"},
    {"traceloop.span.kind": "task", "traceloop.entity.input": '{"kwargs": {"query": "Is it dry?"}}'},
]


def app(output=None, span_id="root", **fields):
    attributes = {"openinference.span.kind": "CHAIN"} | ({"output.value": output} if output else {})
    return span(span_id, attributes, **{"seconds": (0, 9)} | fields)


def roots_that_return(text):
    return [
        {"openinference.span.kind": "AGENT", "output.value": text},
        {"langfuse.observation.type": "span", "langfuse.observation.output": json.dumps({"answer": text})},
        {"openinference.span.kind": "CHAIN", "output.value": json.dumps({"data": {"finalAnswer": text}})},
        {"openinference.span.kind": "CHAIN", "output.value": json.dumps({"choices": [{"text": text}]})},
        {"traceloop.span.kind": "workflow", "traceloop.entity.output": json.dumps(text)},
        {"gen_ai.operation.name": "invoke_agent", "gen_ai.output.messages": json.dumps([said("ai", text)])},
    ]


def calls_in_turn(*texts):
    """A call for each pair of what was sent and what came back."""
    return [
        chat(f"c{n}", asked, answer, parent="root", seconds=(n + 1, n + 2))
        for n, (asked, answer) in enumerate(texts)
    ]


@pytest.mark.parametrize("retriever", RETRIEVERS, ids=str)
@pytest.mark.parametrize("root_failed", [True, False])
def test_a_request_that_crashes_before_any_model_call_is_an_error(retriever, root_failed):
    root = span("root", {"http.route": "/chat"}, seconds=(0, 2), **CRASH if root_failed else {})

    reply = reply_of(root, span("search", retriever, parent="root", **CRASH))

    assert (reply.question, reply.answer, reply.error) == ("Is it dry?", None, "vector store down")
    assert (reply.latency_s, reply.input_tokens) == (2, None)


@pytest.mark.parametrize(
    "spans",
    [
        [span("root", {"http.route": "/health"}, **CRASH)],
        [span("root", **CRASH), span("db", {"db.system": "postgresql"}, parent="root", **CRASH)],
        [span("index", **CRASH), span("e", {"gen_ai.operation.name": "embeddings"}, parent="index", **CRASH)],
        [span("search", RETRIEVERS[0])],
        [span("helper", {"openinference.span.kind": "CHAIN", "input.value": "a b", "output.value": "A b."})],
    ],
    ids=["health check", "other route", "indexing", "lone retriever", "helper"],
)
def test_other_traces_hold_no_request(spans):
    assert build_replies(spans) == []


def test_a_search_that_fails_after_a_rewrite_of_the_question_is_an_error():
    [rewrite] = calls_in_turn(("Is it dry?", "Is the Alpine tent waterproof?"))

    reply = reply_of(span("root"), rewrite, span("s", RETRIEVERS[0], parent="root", seconds=(2, 3), **CRASH))

    assert (reply.answer, reply.error) == (None, "vector store down")
    assert reply.other_outputs == ("Is the Alpine tent waterproof?",)


def test_a_failure_is_no_error_if_an_answer_followed_although_the_root_says_so():
    search = span("search", RETRIEVERS[0], parent="root", **CRASH)

    reply = reply_of(app(**CRASH), search, *calls_in_turn(("Is it dry?", ANSWER)))

    assert (reply.answer, reply.error) == (ANSWER, None)


def test_a_side_task_that_fails_after_the_answer_is_no_error():
    saving = app(span_id="save", parent="root", seconds=(3, 4), **CRASH)

    reply = reply_of(app(), *calls_in_turn(("Is it dry?", ANSWER)), saving)

    assert (reply.answer, reply.error) == (ANSWER, None)


@pytest.mark.parametrize(
    "message",
    [
        "Sorry, something went wrong.",
        "We couldn't handle your request.",
        "Leider ist ein Fehler aufgetreten.",
        "申し訳ありません。",
        "We hit a snag: vector store down.",
        '{"error": "upstream", "message": "The model took too long."}',
    ],
)
def test_an_error_message_for_the_user_is_no_answer(message):
    failed = chat("a", answer=None, tokens=None, parent="root", **CRASH)

    reply = reply_of(app(message), failed)

    assert (reply.answer, reply.error) == (None, "vector store down")


def test_a_fallbacks_answer_and_a_polite_refusal_are_answers_despite_a_failure():
    failed = chat("a", answer=None, tokens=None, parent="root", **CRASH)
    saving = span("save", parent="root", seconds=(3, 4), **CRASH)
    refused = reply_of(app(f"Sorry, {CANNED}"), *calls_in_turn(("Who will win?", "off_topic")), saving)

    assert (reply_of(app(ANSWER), failed).answer, reply_of(app(ANSWER), failed).error) == (ANSWER, None)
    assert (refused.answer, refused.error) == (f"Sorry, {CANNED}", None)


@pytest.mark.parametrize(
    "notice",
    [
        "Agent stopped due to iteration limit or time limit.",
        "Sorry, need more steps to process this request.",
    ],
)
def test_an_agent_that_runs_out_of_turns_without_raising_is_an_error(notice):
    call = chat("a", answer=[said("assistant", LOOKUP)], parent="root")

    reply = reply_of(app(json.dumps({"output": notice})), call)

    assert (reply.answer, reply.error) == (None, notice)


def test_waiting_for_a_person_is_no_error():
    paused = app(failed=True, status_message="GraphInterrupt((Interrupt(value='Approve?'),))")

    assert reply_of(paused, chat("a", answer=[said("assistant", LOOKUP)], parent="root")).error is None


@pytest.mark.parametrize("root", roots_that_return(CANNED), ids=str)
@pytest.mark.parametrize("written", ["off_topic", '{"on_topic": false}', "Here is a draft on the election."])
def test_a_canned_refusal_in_the_output_is_the_answer(root, written):
    reply = reply_of(span("root", root, seconds=(0, 9)), *calls_in_turn(("Who will win?", written)))

    assert (reply.answer, reply.error, reply.other_outputs) == (CANNED, None, (written,))


@pytest.mark.parametrize("output", ["ok", "Message sent", "<generator object stream at 0x7f>", '{"id": 7}'])
def test_a_status_in_the_output_is_not_the_answer(output):
    assert reply_of(app(output), *calls_in_turn(("Is it dry?", ANSWER))).answer == ANSWER


def test_an_app_that_answers_in_json_keeps_all_of_it():
    written = '{"answer": "Yes, it is dry.", "sources": ["kb-1"]}'

    assert reply_of(app(written), *calls_in_turn(("Is it dry?", written))).answer == written


@pytest.mark.parametrize(
    "later",
    [
        (f"Is this safe? {ANSWER}", "safe"),
        (f"Check: {ANSWER}", '```json\n{"is_grounded": true, "reason": "It is in the source."}\n```'),
        (f"Give a title to: {ANSWER}", "Waterproof tent"),
        ("Is it dry?", "product_question"),
        (f"Is this polite? {ANSWER}", "Yes."),
        (f"Name this: {ANSWER}", '{"title": "Waterproof tent"}'),
        ("What could they ask next?", '["Is it warm?", "Is it light?"]'),
        (
            f"Check: {ANSWER}",
            [said("assistant", {"type": "tool_call", "name": "V", "arguments": {"safe": 1}})],
        ),
    ],
    ids=["label", "verdict", "title", "classifier", "word", "JSON title", "follow-ups", "structured output"],
)
def test_without_an_output_a_later_check_is_not_the_answer(later):
    reply = reply_of(span("root"), *calls_in_turn(("Is it dry?", ANSWER), later))

    assert (reply.answer, reply.span_id, reply.tool_calls) == (ANSWER, "c0", ())


def test_a_short_answer_to_a_rewritten_question_is_the_answer():
    rewritten = "How many days are there to return a tent?"

    assert reply_of(span("root"), *calls_in_turn(("How long?", rewritten), (rewritten, "30"))).answer == "30"


def test_a_preamble_is_not_the_answer():
    reply = reply_of(chat("a", answer=[said("assistant", "Let me look that up.", LOOKUP)]))

    assert (reply.answer, reply.other_outputs) == (None, ("Let me look that up.",))


def test_a_call_that_a_guardrail_wraps_can_be_the_answer():
    guard = span("root", {"openinference.span.kind": "GUARDRAIL"}, seconds=(0, 9))

    assert reply_of(guard, *calls_in_turn(("Is it dry?", ANSWER))).answer == ANSWER


@pytest.mark.parametrize(
    ("attributes", "status"),
    [
        ({"openinference.span.kind": "GUARDRAIL", "guardrail_status": "guardrail_intervened"}, {}),
        ({"gen_ai.operation.name": "guard", "gen_ai.guardrail.status": "FAILED"}, {}),
        ({"langfuse.observation.type": "guardrail"}, {"failed": True, "status_message": "Input is blocked"}),
    ],
    ids=["litellm", "openllmetry", "langfuse"],
)
def test_a_request_that_a_guardrail_stopped_has_no_answer_and_no_error(attributes, status):
    reply = reply_of(span("root", **status), span("g", attributes, parent="root", name="screen", **status))

    assert (reply.answer, reply.error, reply.stopped_by) == (None, None, "screen")


def test_a_guardrail_that_only_logs_stops_nothing():
    guard = span("g", {"gen_ai.operation.name": "guard", "gen_ai.guardrail.status": "FAILED"}, parent="root")

    reply = reply_of(span("root"), guard, *calls_in_turn(("Is it dry?", ANSWER)))

    assert (reply.answer, reply.stopped_by) == (ANSWER, None)


def test_a_guardrail_that_breaks_is_an_error():
    reply = reply_of(span("g", {"langfuse.observation.type": "guardrail"}, **CRASH))

    assert (reply.error, reply.stopped_by) == ("vector store down", None)


def test_a_request_that_no_model_answered_is_a_reply():
    texts = {"input.value": "Who will win?", "output.value": CANNED}

    reply = reply_of(span("root", {"http.route": "/chat", "openinference.span.kind": "CHAIN"} | texts))

    assert (reply.question, reply.answer, reply.model) == ("Who will win?", CANNED, None)


@pytest.mark.parametrize(
    "reason",
    ["length", "MAX_TOKENS", "content_filter", "content-filter", "SAFETY", "FINISH_REASON_SPII", "abort"],
)
def test_an_answer_that_was_cut_off_keeps_its_text_and_names_the_reason(reason):
    reply = reply_of(chat("a", answer="Yes, it", more={"gen_ai.response.finish_reasons": [reason]}))

    assert reply.answer == "Yes, it"
    assert f"finish reason: {reason}" in reply.error


def test_a_classifier_that_may_write_one_token_cuts_off_no_answer():
    label = chat("a", answer="A", more={"gen_ai.response.finish_reasons": ["length"]}, parent="root")

    assert reply_of(app(CANNED), label).error is None


@pytest.mark.parametrize("key", ["user.id", "session.id", "traceloop.association.properties.user_id"])
@pytest.mark.parametrize("root", [{}, {"user.id": "cron", "session.id": "job"}, {"http.route": "/nightly"}])
def test_each_user_or_session_in_a_trace_has_a_reply(key, root):
    spans = [span("root", root, seconds=(0, 9))]
    spans += [chat(name, f"{name}?", f"{name}.", more={key: name}, parent="root") for name in ("fay", "gus")]

    replies = build_replies(spans)

    assert [(reply.question, reply.answer) for reply in replies] == [("fay?", "fay."), ("gus?", "gus.")]
    assert [reply.session_id if key == "session.id" else reply.user_id for reply in replies] == ["fay", "gus"]


def test_one_users_crash_in_a_batch_is_a_reply_of_its_own():
    spans = [span("root", seconds=(0, 9)), chat("a", more={"user.id": "fay"}, parent="root")]
    spans.append(span("s", RETRIEVERS[0] | {"user.id": "gus"}, parent="root", seconds=(2, 3), **CRASH))

    fay, gus = build_replies(spans)

    assert (fay.answer, fay.error, gus.user_id, gus.error) == ("Yes.", None, "gus", "vector store down")


def test_a_call_that_names_no_user_belongs_to_the_only_one():
    named = chat("b", "Dry?", ANSWER, more={"user.id": "fay"}, parent="root", seconds=(2, 3))

    assert reply_of(span("root"), chat("a", answer="safe", parent="root"), named).user_id == "fay"


def test_the_conversation_ids_that_pydantic_ai_invents_split_nothing():
    spans = [
        chat(
            name, parent="root", scope="pydantic-ai", seconds=(n, n + 1), more={"gen_ai.conversation.id": id_}
        )
        for n, name in enumerate("ab")
        for id_ in [f"01a2cd2f-8a3a-74d9-a57c-d5374d1dd55{n}"]
    ]

    assert reply_of(span("root"), *spans).input_tokens == 40


def test_different_questions_to_the_same_instructions_are_a_batch():
    asked = [[said("system", "Be brief."), said("user", text)] for text in ("Is it dry?", "Is it warm?")]

    replies = build_replies([span("root"), *calls_in_turn((asked[0], ANSWER), (asked[1], "Not very."))])

    assert [(reply.question, reply.answer) for reply in replies] == [
        ("Is it dry?", ANSWER),
        ("Is it warm?", "Not very."),
    ]


def test_parts_that_are_then_put_together_are_one_request():
    asked = [[said("system", "Sum up."), said("user", text)] for text in ("Page 1", "Page 2", "Dry. Warm.")]

    calls = calls_in_turn(*zip(asked, ("Dry.", "Warm.", "It is dry and warm."), strict=True))

    assert reply_of(span("root"), *calls).answer == "It is dry and warm."


def test_two_names_for_one_session_split_nothing():
    later = chat(
        "b", "Dry?", ANSWER, more={"gen_ai.conversation.id": "conv_1"}, parent="root", seconds=(2, 3)
    )

    assert reply_of(span("root", {"session.id": "s1"}), chat("a", parent="root"), later).answer == ANSWER


@pytest.mark.parametrize(("step", "written"), [("classify", "off_topic"), ("check", '{"unsafe": true}')])
def test_a_lone_label_or_verdict_is_the_answer_only_if_the_app_returned_it(step, written):
    inside = [span("step", parent="root", name=step), chat("a", answer=written, parent="step")]

    assert reply_of(app(), *inside).answer is None
    assert reply_of(app(written), *inside).answer == written


@pytest.mark.parametrize(
    "metadata",
    [
        lambda name: {"metadata": json.dumps({"user_id": name, "thread_id": "t", "environment": "staging"})},
        lambda name: {
            f"langfuse.observation.metadata.{key}": json.dumps(value)
            for key, value in {"userId": name, "session_id": "t", "environment": "staging"}.items()
        },
    ],
    ids=["as JSON", "spread"],
)
def test_the_apps_metadata_can_say_who_asked_and_where(metadata):
    calls = [
        chat(name, f"{name}?", f"{name}.", more=metadata(name), parent="root") for name in ("fay", "gus")
    ]

    replies = build_replies([span("root", seconds=(0, 9)), *calls])

    assert [(one.answer, one.user_id, one.session_id, one.environment) for one in replies] == [
        ("fay.", "fay", "t", "staging"),
        ("gus.", "gus", "t", "staging"),
    ]
    assert reply_of(chat("a", more=metadata("fay") | {"user.id": "ada"})).user_id == "ada"


def generation(output):
    told = {"type": "generation", "input": "Is it dry?", "output": json.dumps(output)}
    return span("a", {f"langfuse.observation.{name}": value for name, value in told.items()})


@pytest.mark.parametrize(
    "response",
    [
        {
            "object": "response",
            "incomplete_details": {"reason": "max_output_tokens"},
            "output": [{"type": "message", "role": "assistant", "content": "Yes, it"}],
        },
        {"candidates": [{"content": {"parts": [{"text": "Yes, it"}]}, "finishReason": "MAX_TOKENS"}]},
        {"output": {"message": {"role": "assistant", "content": "Yes, it"}}, "stopReason": "max_tokens"},
        {"message": {"role": "assistant", "content": "Yes, it"}, "done": True, "done_reason": "length"},
        {"generations": [[{"text": "Yes, it", "generation_info": {"finish_reason": "length"}}]]},
    ],
    ids=["responses", "gemini", "bedrock", "ollama", "langchain"],
)
def test_a_generation_can_hold_any_providers_whole_response(response):
    reply = reply_of(generation(response))

    assert reply.answer == "Yes, it"
    assert "cut off by the token limit" in reply.error


def test_a_prompt_that_gemini_blocks_is_an_error():
    reply = reply_of(generation({"promptFeedback": {"blockReason": "OTHER"}}))

    assert reply.answer is None and "a content filter" in reply.error


def test_geminis_searches_are_tool_calls():
    found = {"webSearchQueries": ["tent"], "groundingChunks": [{"retrievedContext": {"text": "It is dry."}}]}
    candidate = {"content": {"parts": [{"text": ANSWER}]}, "groundingMetadata": found}

    reply = reply_of(generation({"candidates": [candidate]}))

    assert (reply.answer, [call.name for call in reply.tool_calls]) == (ANSWER, ["file_search", "web_search"])
    assert "It is dry." in reply.sources()[0].text
