from datetime import UTC, datetime, timedelta

from helpers import json_lines, write_log

from reportcard.config import Settings, load_settings
from reportcard.pipeline.signals import update_signals
from reportcard.reports.signals import signal_totals, signal_trend
from reportcard.store.erasure import DeletionSet, erase
from reportcard.store.selection import keys_named

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def turn(name, after_s, question, answer="The gym opens at 7 am.", session="s1", **more):
    when = (START + timedelta(seconds=after_s)).isoformat()
    return {
        "id": name,
        "question": question,
        "answer": answer,
        "session_id": session,
        "timestamp": when,
    } | more


OPENING = turn("a", 0, "When does the gym open?")
COMPLAINT = turn("b", 30, "That's wrong, the door says 8.", "Sorry, it opens at 8 am.")


def signals_after(cli, store, *rows, settings=None):
    if rows:
        cli("import", write_log("log.jsonl", rows))
    update_signals(store, settings or Settings(), use_models=True)
    cards = json_lines(cli("cards", "--format", "jsonl").stdout)
    return {card["id"]: card["signals"] for card in cards if card["signals"]}


def test_a_signal_is_stored_on_the_reply_that_caused_it(cli, store):
    assert signals_after(cli, store, COMPLAINT, OPENING) == {"a": ["correction"]}


def test_a_turn_from_a_later_import_raises_the_signal(cli, store):
    assert signals_after(cli, store, OPENING) == {}
    assert signals_after(cli, store, COMPLAINT) == {"a": ["correction"]}


def test_a_turn_that_arrives_late_for_the_middle_takes_the_signal_over(cli, store):
    signals_after(cli, store, OPENING, COMPLAINT)
    assert signals_after(cli, store, turn("between", 10, "Is there a sauna?", "Yes.")) == {
        "between": ["correction"]
    }


def test_a_signal_goes_when_the_turn_that_raised_it_does(cli, store):
    signals_after(cli, store, OPENING, COMPLAINT)
    with store.transaction() as db:
        erase(db, DeletionSet(set(keys_named(db, "b")), set()))
    assert signals_after(cli, store) == {}


def test_only_new_replies_and_their_neighbours_are_read(cli, store):
    signals_after(cli, store, *(turn(f"t{n}", n * 200, "Hello") for n in range(20)))
    assert update_signals(store, Settings()) == 0
    cli("import", write_log("more.jsonl", [turn("last", 9000, "Bye")]))
    assert update_signals(store, Settings()) == 2


def test_the_models_read_what_rules_have_read_and_rules_leave_that_alone(cli, store):
    cli("import", write_log("log.jsonl", [OPENING, COMPLAINT | {"question": "Das stimmt doch nicht."}]))

    counts = [update_signals(store, Settings(), use_models=use) for use in (False, True, False, True)]

    assert counts == [2, 2, 0, 0]
    assert signals_after(cli, store) == {"a": ["correction"]}


def test_rules_still_raise_signals_when_the_model_cannot_be_loaded(cli, store):
    settings = Settings.model_validate({"models": {"folder": "empty"}})

    assert signals_after(cli, store, OPENING, COMPLAINT, settings=settings) == {"a": ["correction"]}


def test_other_sessions_and_other_customers_raise_nothing(cli, store):
    rows = [
        OPENING,
        COMPLAINT | {"session_id": "s2"},
        OPENING | {"id": "c", "session_id": None},
        COMPLAINT | {"id": "d", "session_id": None},
        OPENING | {"id": "e", "session_id": "kiosk", "user_id": "u1"},
        COMPLAINT | {"id": "f", "session_id": "kiosk", "user_id": "u2"},
    ]
    assert signals_after(cli, store, *rows) == {}


def test_a_repeat_counts_only_within_two_minutes(cli, store):
    again = "What time do you open the gym?"
    rows = [OPENING, turn("b", 120, again), OPENING | {"id": "c", "session_id": "s2"}]
    assert signals_after(cli, store, *rows, turn("d", 121, again, session="s2")) == {"a": ["repeat"]}


def test_a_handoff_that_was_asked_for_is_stored_once(cli, store):
    passed = turn("b", 20, "Get me a human.", "Done.", tool_calls=[{"name": "transfer_to_agent"}])
    assert signals_after(cli, store, OPENING, passed) == {"a": ["handoff"]}


def test_a_reply_that_hands_over_by_itself_has_the_signal(cli, store):
    rows = [
        turn("said", 0, "My card was cloned.", "I'm transferring you to a colleague now."),
        turn("offered", 0, "Hi", "If that fails, I will pass you to a colleague.", "s2"),
        turn("money", 0, "Move £5.", "Done.", "s3", tool_calls=[{"name": "transfer_funds"}]),
        turn("failed", 0, "Hi", "Sorry.", "s4", tool_calls=[{"name": "transferToHuman", "error": "closed"}]),
    ]
    assert signals_after(cli, store, *rows) == {"said": ["handoff"]}


def test_number_signals_need_no_scoring_and_follow_the_table(cli, store, facts):
    wrong = turn("wrong", 0, "What is the joining fee for students?", "The joining fee is £25.")
    assert signals_after(cli, store, wrong, settings=load_settings()) == {"wrong": ["number_mismatch"]}
    facts.write_text(facts.read_text().replace("£10", "£25.00"))
    assert signals_after(cli, store, settings=load_settings()) == {}


def test_the_trend_counts_signals_against_all_replies(cli, store):
    signals_after(cli, store, OPENING, COMPLAINT, turn("c", 86_400, "Hello", session="s2"))
    assert [day.share("correction") for day in signal_trend(store).values()] == [0.5, 0]
    assert (signal_totals(store).replies, signal_totals(store).raised) == (3, {"correction": 1})


def test_a_limited_pass_leaves_the_turn_before_for_the_next_pass(cli, store):
    signals_after(cli, store, OPENING)
    cli("import", write_log("more.jsonl", [COMPLAINT]))
    assert update_signals(store, Settings(), limit=1) == 1
    assert signals_after(cli, store) == {"a": ["correction"]}
