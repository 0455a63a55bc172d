"""The reactions in the CSV file are model-written and model-labelled. No head was trained on them."""

import csv
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.signals.conversation import ConversationTurn, conversation_signals

CASES = Path(__file__).parents[1] / "data/signals/reactions.csv"
NOW = datetime(2026, 3, 2, tzinfo=UTC)


def raised_by(question, answer, next, use_models=True, **_):
    turn = ConversationTurn(
        Reply(question=question, answer=answer, timestamp=NOW), Reply(question=next, timestamp=NOW)
    )
    return conversation_signals([turn], Settings(), use_models=use_models)[0]


def test_most_reactions_raise_their_signal_and_few_near_misses_raise_any():
    cases = list(csv.DictReader(CASES.read_text(encoding="utf-8").splitlines()))
    raised = [case["signal"] in raised_by(**case) for case in cases if case["signal"]]
    false = [bool(raised_by(**case)) for case in cases if not case["signal"]]
    assert sum(raised) / len(raised) >= 0.8
    assert sum(false) / len(false) <= 0.1


@pytest.mark.parametrize(
    "message",
    [
        "no, that's all, thanks",
        "No thanks.",
        "Nein danke, das genügt.",
        "Yes, please go ahead and cancel my booking.",
        "And my other booking?",
        "Can I transfer my booking to someone else?",
    ],
)
def test_an_ordinary_next_message_raises_nothing(message):
    assert raised_by("Can you cancel my booking?", "It can be cancelled for free.", message) == []


@pytest.mark.parametrize(
    ("signal", "messages"),
    [
        (
            "correction",
            ["You've got that wrong.", "Das ist so nicht richtig.", "それは間違いです。", "这是错的。"],
        ),
        (
            "handoff",
            ["A human, now.", "Je voudrais un vrai conseiller.", "担当の人と話したい。", "请帮我转人工客服"],
        ),
    ],
)
def test_rewording_or_translating_a_message_keeps_its_signal(signal, messages):
    assert [raised_by("When do you open?", "At 9.", one) for one in messages] == [[signal]] * len(messages)


@pytest.mark.parametrize("message", ["THAT'S WRONG", "thats wrong", "That’s  wrong!!!"])
def test_case_and_apostrophes_do_not_matter(message):
    assert raised_by("When do you open?", "At 9.", message) == ["correction"]


def test_accepting_an_offer_of_a_person_is_asking_for_one():
    assert raised_by("It's broken", "Sorry. Shall I get a colleague for you?", "Yes please") == ["handoff"]
    assert raised_by("It's broken", "Sorry. Shall I send a new one?", "Yes please") == []


@pytest.mark.parametrize(
    ("message", "signal"),
    [("THAT'S WRONG", "correction"), ("when do you open", "repeat"), ("Let me talk to a human", "handoff")],
)
def test_the_plainest_cases_need_no_model(message, signal):
    assert raised_by("When do you open?", "At 9.", message, use_models=False) == [signal]


def test_with_no_times_nothing_shows_that_a_question_was_repeated_soon():
    asked = Reply(question="When does the gym open?", answer="At 7.")
    assert conversation_signals([ConversationTurn(asked, asked)], Settings()) == [[]]


@given(st.text(), st.text(), st.text())
def test_any_text_can_be_read(question, answer, message):
    assert set(raised_by(question, answer, message)) <= {"correction", "repeat", "handoff"}
