"""A log that holds what a provider returned is read as a trace with the same content would be."""

import pytest

from reportcard.ingest.reply_logs import reply_from

ASKED = {"question": "Is it dry?"}
CUT = {"role": "assistant", "parts": [{"type": "text", "content": "Yes, it"}], "finish_reason": "length"}


@pytest.mark.parametrize("row", [{"answer": [CUT]}, {"messages": [["user", "Is it dry?"], CUT]}])
def test_the_finish_reason_of_the_last_message_counts(row):
    reply = reply_from(ASKED | row)

    assert reply.answer == "Yes, it" and "finish reason: length" in reply.error


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ({"type": "error", "error": {"message": "Overloaded"}}, "Overloaded"),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "content filter"),
    ],
)
def test_a_providers_error_is_no_answer(body, error):
    reply = reply_from(ASKED | {"answer": body})

    assert not reply.answer and error in reply.error


def test_bedrocks_guardrail_stops_a_request():
    reply = reply_from(ASKED | {"answer": "Not here.", "stop_reason": "guardrail_intervened"})

    assert (reply.error, reply.stopped_by) == (None, "Bedrock Guardrails")


@pytest.mark.parametrize(
    "cells",
    [
        {"input_tokens": "600", "cache_read_input_tokens": "400", "cache_creation_input_tokens": ""},
        {"prompt_tokens": "1000", "cache_read_input_tokens": "400"},
        {"usage.input_tokens": "600", "usage.cache_read_input_tokens": "400.0"},
        {"usage.prompt_tokens": "1000", "usage.prompt_tokens_details.cached_tokens": "400"},
    ],
)
def test_usage_that_is_spread_over_columns_keeps_its_cache(cells):
    reply = reply_from(ASKED | {"answer": "Yes."} | cells)

    assert (reply.input_tokens, reply.cached_input_tokens) == (1000, 400)


@pytest.mark.parametrize(
    ("usage", "billed"),
    [
        ({"prompt_tokens": 50, "completion_tokens": 10, "total_tokens": 960}, {"output_tokens": 910}),
        ({"promptTokenCount": 50, "trafficType": "ON_DEMAND_FLEX"}, {"service_tier": "flex"}),
        (
            {
                "inputTokens": 5,
                "cacheWriteInputTokens": 90,
                "cacheDetails": [{"ttl": "1h", "inputTokens": 80}],
            },
            {"cache_write_tokens": 90, "cache_write_1h_tokens": 80},
        ),
    ],
    ids=["reasoning only in the total", "vertex's tier", "bedrock's lifetimes"],
)
def test_all_that_is_billed_is_read(usage, billed):
    [call] = reply_from(ASKED | {"answer": "Yes.", "usage": usage}).usage()

    assert call.model_dump(include=set(billed)) == billed
