"""The labelled reactions are model-written and model-labelled. No rule was fitted to the held-out ones."""

import csv
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.model import Reply
from reportcard.signals.conversation import conversation_signals

CASES = Path(__file__).parents[1] / "data/signals"
NOW = datetime(2026, 3, 2, tzinfo=UTC)


def raised_by(question, answer, next, **_):
    return conversation_signals(
        Reply(question=question, answer=answer, timestamp=NOW), Reply(question=next, timestamp=NOW)
    )


@pytest.mark.parametrize("name", ["tuning.csv", "held_out.csv"])
def test_most_reactions_raise_their_signal_and_few_near_misses_raise_any(name):
    cases = list(csv.DictReader((CASES / name).read_text(encoding="utf-8").splitlines()))
    raised = [case["signal"] in raised_by(**case) for case in cases if case["signal"]]
    false = [bool(raised_by(**case)) for case in cases if not case["signal"]]
    assert sum(raised) / len(raised) >= 0.8
    assert sum(false) / len(false) <= 0.1


@pytest.mark.parametrize(
    "message",
    [
        "no, that's all, thanks",
        "No thanks.",
        "Yes, please go ahead and cancel my booking.",
        "And my other booking?",
        "Can I transfer my booking to someone else?",
    ],
)
def test_an_ordinary_next_message_raises_nothing(message):
    assert raised_by("Can you cancel my booking?", "It can be cancelled for free.", message) == []


@pytest.mark.parametrize("message", ["THAT'S WRONG", "thats wrong", "That’s  wrong!!!"])
def test_case_and_apostrophes_do_not_matter(message):
    assert raised_by("When do you open?", "At 9.", message) == ["correction"]


def test_with_no_times_nothing_shows_that_a_question_was_repeated_soon():
    asked = Reply(question="When does the gym open?", answer="At 7.")
    assert conversation_signals(asked, asked) == []


@given(st.text(), st.text(), st.text())
def test_any_text_can_be_read(question, answer, message):
    assert set(raised_by(question, answer, message)) <= {"correction", "repeat", "handoff"}
