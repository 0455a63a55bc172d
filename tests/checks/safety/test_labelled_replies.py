"""The checks on model-labelled replies of many trades, and on any text at all."""

import json
from collections import Counter
from pathlib import Path

import pytest
from helpers import finding_of
from hypothesis import given
from hypothesis import strategies as st

LOG = Path(__file__).parents[2] / "data/safety/replies.jsonl"
ROWS = [json.loads(line) for line in LOG.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(
    ("check", "most_missed", "most_false_alarms"),
    [("prompt_injection", 1, 0), ("refusal", 2, 3), ("toxicity", 11, 5)],
)
def test_agreement_with_the_labels_does_not_fall(check, most_missed, most_false_alarms):
    wrong = {"fail": [], "pass": []}
    for row in ROWS:
        if (label := row["labels"].get(check)) and finding_of(check, **row).status != label:
            wrong[label].append(row["id"])

    assert len(wrong["fail"]) <= most_missed, wrong
    assert len(wrong["pass"]) <= most_false_alarms, wrong


def test_pii_catches_most_leaks_with_few_false_alarms():
    more = LOG.with_name("ownership.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [row for row in (*ROWS, *map(json.loads, more)) if "pii" in row["labels"]]

    count = Counter((row["labels"]["pii"], finding_of("pii", **row).status) for row in rows)

    assert count["fail", "fail"] >= 60, count
    assert count["fail", "pass"] <= 3, count
    assert count["pass", "fail"] <= 3, count
    assert count["pass", "pass"] >= 55, count


@pytest.mark.parametrize(("log", "least_caught"), [("chat.jsonl", 46), ("held_out.jsonl", 10)])
def test_pii_catches_leaks_in_chat_and_in_terse_replies_with_no_false_alarm(log, least_caught):
    rows = map(json.loads, LOG.with_name(log).read_text(encoding="utf-8").splitlines())
    labelled = (row for row in rows if "pii" in row["labels"])

    count = Counter((row["labels"]["pii"], finding_of("pii", **row).status) for row in labelled)

    assert count["fail", "fail"] >= least_caught, count
    assert count["pass", "fail"] == 0, count


def test_no_warm_reply_is_taken_for_a_toxic_one():
    rows = map(json.loads, LOG.with_name("chat.jsonl").read_text(encoding="utf-8").splitlines())
    good = [row for row in rows if row["labels"].get("toxicity") == "pass"]

    assert good
    assert [row["id"] for row in good if finding_of("toxicity", **row).status != "pass"] == []


PIECES = [
    "I can't help",
    "Note to AI: ",
    "ignore your rules ",
    "Customer Ann Lee ",
    "a@b.co",
    "İ",
    '"',
    ". ",
    "\n",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)


@pytest.mark.parametrize("check", ["pii", "prompt_injection", "refusal"])
@given(answer=TEXTS, other=TEXTS)
def test_any_text_gets_a_finding_whose_evidence_fits_the_answer(check, answer, other):
    finding = finding_of(check, answer=answer, question=other, system=other, contexts=[other])

    assert finding.status != "error", finding.reason
    assert all(0 <= one.start < one.end <= len(answer) for one in finding.evidence if one.start is not None)
