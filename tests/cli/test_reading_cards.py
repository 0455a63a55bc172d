import csv
import io
import json
import subprocess
import sys

import polars as pl
import pytest
from helpers import json_lines, store_replies, write_log

from reportcard import Settings
from reportcard.pipeline.scoring import score_pending

EMAIL = "ines.costa@mailbox.example"
ASKED = {
    "question": "Where is my parcel?",
    "answer": "It is on its way.",
    "input_tokens": 1000,
    "output_tokens": 0,
}
ROWS = [
    ASKED | {"model": "gpt-4o-mini", "version": "1", "latency_s": 1, "timestamp": "2026-03-01T10:00Z"},
    ASKED | {"model": "gpt-4o-mini", "version": "2", "latency_s": 31, "timestamp": "2026-03-02T10:00Z"},
    ASKED | {"answer": f"=HYPERLINK(1) Ask the other customer, {EMAIL}.", "timestamp": "2026-03-02T11:00Z"},
    ASKED | {"origin": "load", "latency_s": 99, "timestamp": "2026-03-02T12:00Z"},
]


@pytest.fixture
def scored(store):
    store_replies(store, ROWS)
    score_pending(store, Settings(), rules_only=True)


def test_a_log_goes_in_and_cards_come_out(cli):
    write_log("night.jsonl", [ROWS[1] | {"id": "a-1"}])
    assert "1 reply" in cli("score", "night.jsonl", "--rules-only").stdout

    [card] = json_lines(cli("cards", "--format", "jsonl").stdout)
    assert (card["id"], card["origin"], card["cost_usd"], card["signals"]) == (
        "a-1",
        "production",
        0.00015,
        [],
    )
    assert card["families"]["operational"] == "fail"
    assert (
        card["checks"]["latency"].items() >= {"family": "operational", "status": "fail", "value": 31}.items()
    )


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ([], ["r0", "r1", "r2", "r3"]),
        (["--family", "safety"], ["r2"]),
        (["--check", "latency", "--status", "pass"], ["r0"]),
        (["--status", "fail"], ["r1", "r2"]),
        (["--search", "OTHER CUSTOMER"], ["r2"]),
        (["--search", "' OR 1=1 --"], []),
        (["--since", "2026-03-02", "--until", "2026-03-02T12:00+01:00"], ["r1"]),
        (["--model", "gpt-4o-mini", "--version", "1"], ["r0"]),
        (["--origin", "load"], ["r3"]),
        (["--limit", "1"], ["r3"]),
    ],
)
def test_cards_can_be_filtered(scored, cli, filters, ids):
    assert [card["id"] for card in json_lines(cli("cards", "--format", "jsonl", *filters).stdout)] == ids


def test_the_summary_counts_production_alone_and_leaves_unknowns_out(scored, cli):
    summary = json.loads(cli("summary", "--format", "json", "--by", "day").stdout)
    assert summary["replies"] == 3
    assert summary["latency"] == {"replies": 2, "p50_s": 1, "p95_s": 31, "p99_s": 31}
    assert (summary["cost"]["replies"], summary["cost"]["per_request_usd"]) == (2, 0.00015)
    assert (
        summary["checks"]["latency"].items()
        >= {"fail": 1, "decided": 2, "unverified": 1, "fail_rate": 0.5}.items()
    )
    assert [(day["day"], day["replies"]) for day in summary["groups"]] == [
        ("2026-03-01", 1),
        ("2026-03-02", 2),
    ]


def test_the_printed_summary_gives_denominators_and_what_is_missing(scored, cli):
    printed = cli("summary").stdout
    assert "latency at least 33.3% 1 1 1 3" in " ".join(printed.split())
    assert "Waiting for the local models" in printed
    assert "not recorded" in cli("summary", "--by", "version").stdout


def test_screens_and_spreadsheets_are_masked_but_jsonl_is_raw(scored, cli):
    assert EMAIL not in cli("show", "r2").stdout
    assert EMAIL in cli("show", "r2", "--reveal").stdout
    assert EMAIL in cli("cards", "--format", "jsonl").stdout
    sheet = cli("cards", "--format", "csv").stdout
    assert EMAIL not in sheet
    assert list(csv.DictReader(io.StringIO(sheet)))[2]["answer"].startswith("'=")


def test_an_id_that_is_an_e_mail_address_is_masked_and_the_evidence_keeps_its_source(store, cli):
    source = {"id": f"ticket:{EMAIL}", "text": "Where is my parcel? It is on its way."}
    store_replies(store, [ASKED | {"id": EMAIL, "key": "k" * 30, "contexts": [source]}])
    score_pending(store, Settings(), checks=["context_relevance"], rules_only=True)

    card, listing = cli("show", EMAIL).stdout, cli("cards").stdout

    assert EMAIL not in card + listing + cli("cards", "--format", "csv").stdout
    assert "•: “Where is my parcel?" in card
    assert "k" * 30 in listing


def test_show_says_what_is_to_blame_and_if_asked_why_a_check_did_not_apply(store, cli):
    store_replies(
        store,
        [
            ASKED
            | {"contexts": [{"id": "hours", "text": "We open at nine."}], "expected_sources": ["parcels"]}
        ],
    )
    score_pending(store, Settings(), checks=["retrieval_recall", "correctness"], rules_only=True)

    assert "Retrieval is to blame." in cli("show", "r0").stdout
    assert "Nothing to check: correctness." in cli("show", "r0").stdout
    assert "correctness: " in cli("show", "r0", "--all").stdout


def test_parquet_holds_every_card(scored, cli):
    cli("cards", "--format", "parquet", "--output", "cards.parquet")
    cards = pl.read_parquet("cards.parquet")
    assert cards["latency_s"].to_list() == [1, 31, None, 99]
    assert cards["families"][2]["safety"] == "fail"


def test_logged_text_cannot_steer_the_terminal(store, cli):
    store_replies(store, [{"question": "[bold]Hi[/oops] \x1b[2J", "answer": "\x1b]0;title\x07 :smile:"}])
    for printed in (cli("show", "r0").stdout, cli("cards").stdout):
        assert "\x1b" not in printed
        assert "[bold]Hi[/oops]" in printed


def test_show_lists_the_replies_that_share_an_id(store, cli):
    store_replies(store, [ASKED | {"id": "same"}, ASKED | {"id": "same", "answer": "Lost."}])
    assert "2 replies are named" in cli("show", "same").stdout
    assert "Lost." in cli("show", "r1").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "nobody"], 'holds no reply "nobody"'),
        (["score", "--checks", "latancy"], 'Did you mean "latency"?'),
        (["summary", "--since", "03/04/2026"], "is not a time"),
        (["score", "--report", "night.pdf"], "must end in"),
    ],
)
def test_bad_usage_exits_2_and_says_why(cli, arguments, message):
    assert message in cli(*arguments, code=2).stderr


def test_an_empty_store_says_what_to_do_next(cli):
    assert "reportcard serve" in cli("summary").stdout
    assert json.loads(cli("summary", "--format", "json").stdout)["error_rate"] is None


def test_help_imports_nothing_heavy():
    code = "import sys, reportcard.cli.main; print(*sys.modules)"
    imported = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"duckdb", "polars", "pydantic", "torch", "litellm", "streamlit", "locust"} & set(imported)


def test_a_search_finds_all_its_words_in_any_order_or_a_key(store, cli):
    questions = ["Can I return a jacket?", "My jacket is torn. May I RETURN it?", "Can I return a hat?"]
    store_replies(
        store, ({"question": text, "id": "same", "key": f"k{n}"} for n, text in enumerate(questions))
    )

    def found(words):
        return [
            card["key"] for card in json_lines(cli("cards", "--format", "jsonl", "--search", words).stdout)
        ]

    assert (found("return jacket"), found('"return a" jacket'), found("K2")) == (["k0", "k1"], ["k0"], ["k2"])


def test_a_check_of_another_family_is_refused(cli):
    assert "belongs to safety" in cli("cards", "--family", "quality", "--check", "pii", code=2).stderr
