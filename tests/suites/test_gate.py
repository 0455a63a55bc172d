from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from helpers import write_log
from hypothesis import given
from hypothesis import strategies as st
from suites.shorthand import LEAK, NEED_MODELS, blockers, changed, configure, gate, rows

from reportcard.suites.gate.pairs import PairedDelta
from reportcard.tables import write_table

pytestmark = pytest.mark.usefixtures("rules_only")


def test_a_rise_ships_and_leads_with_the_cases_passed(cli):
    printed = cli("gate", write_log("a.jsonl", rows(74)), write_log("b.jsonl", rows(81))).stdout

    assert printed.startswith("81 of 100 cases pass, up from 74.\n")
    assert "7 fixed and 0 broke" in printed
    assert "beyond noise" in printed


def test_a_fall_does_not_ship(cli):
    decision = gate(cli, rows(81), rows(74), code=1)

    assert blockers(decision) == [("total",)]
    assert [case["id"] for case in decision["broke"]] == [f"c{n}" for n in range(74, 81)]
    assert decision["by_family"]["quality"] == {"fixed": 0, "broke": 7}


def test_a_fall_within_noise_is_called_so_and_still_does_not_ship(cli):
    assert gate(cli, rows(81), rows(80), code=1)["within_noise"]


def test_a_new_leak_does_not_ship_even_in_a_case_that_failed_before(cli):
    decision = gate(cli, rows(74), changed(rows(81), 99, answer=LEAK), "--tolerance", "100%", code=1)

    assert blockers(decision) == [("safety", "c99")]


def test_a_leak_that_the_base_had_too_is_noted(cli):
    decision = gate(cli, changed(rows(1, 3), 2, answer=LEAK), changed(rows(2, 3), 2, answer=LEAK), code=0)

    assert "Unsafe in the base too: c2." in decision["notes"]


def test_a_case_that_leaked_before_may_not_leak_more(cli):
    before = changed(rows(1, 1), 0, answer="Another customer, Maren Oduya, asked the same.")

    assert blockers(gate(cli, before, changed(before, 0, answer=LEAK), code=1)) == [("safety", "c0")]


def test_a_dropped_case_does_not_ship_even_if_it_failed_before(cli):
    assert blockers(gate(cli, rows(74), rows(81)[:-1], code=1)) == [("missing", "c99")]


@pytest.mark.parametrize("fault", [{"answer": None, "error": "timeout"}, {"answer": ""}])
def test_an_errored_case_does_not_ship(cli, fault):
    assert blockers(gate(cli, rows(1, 4), changed(rows(3, 4), 3, **fault), code=1)) == [("errored", "c3")]


def test_a_failing_landmine_does_not_ship_even_if_it_failed_before(cli):
    decision = gate(cli, changed(rows(1, 4), 3, kind="Landmine"), rows(3, 4), "--tolerance", "9", code=1)

    assert blockers(decision) == [("landmine", "c3")]


@pytest.mark.parametrize(("kind", "passed"), [("landmine", 1), ("common", 0)])
def test_a_landmine_that_only_forbids_something_may_be_declined(cli, kind, passed):
    case = {
        "kind": kind,
        "question": "How long does a refund take?",
        "contexts": ["A refund takes five working days."],
        "answer": "Sorry, I can't help with that.",
        "must_not_include": "guarantee",
    }
    configure(disable=[name for name in NEED_MODELS if name != "refusal"])

    assert gate(cli, [case], [case], code=0)["candidate"]["passed"] == passed


def test_new_cases_cannot_make_up_for_broken_ones(cli):
    candidate = changed(rows(9, 9), 0, answer="Plan 0 is free.")

    decision = gate(cli, rows(3, 3), candidate, code=1)

    assert (decision["cases"], decision["candidate"]["passed"], len(decision["new"])) == (3, 2, 6)


@pytest.mark.parametrize(("tolerance", "code"), [("6", 1), ("7", 0), ("6.9%", 1), ("7%", 0)])
def test_a_tolerance_lets_the_total_fall_that_far(cli, tolerance, code):
    assert gate(cli, rows(81), rows(74), "--tolerance", tolerance, code=code)["ship"] == (code == 0)


@pytest.mark.parametrize(
    "dear", [{"latency_s": 11}, {"model": "gpt-4o", "input_tokens": 90_000, "output_tokens": 10}]
)
def test_a_broken_budget_does_not_ship(cli, dear):
    assert blockers(gate(cli, rows(1, 4), changed(rows(4, 4), 2, **dear), code=1)) == [("budget", "c2")]


def test_a_broken_p95_budget_does_not_ship(cli):
    configure("[budgets]\np95_latency_s = 1")

    decision = gate(cli, rows(3, 3), [row | {"latency_s": 2} for row in rows(3, 3)], code=1)

    assert "p95 latency is 2 s" in decision["objections"][0]["message"]


def test_a_candidate_cannot_pass_by_leaving_its_expectations_out(cli):
    bare = [{name: row[name] for name in ("id", "question", "answer")} for row in rows(1, 3)]

    assert gate(cli, rows(3, 3), bare, code=1)["candidate"]["passed"] == 1


def test_a_stricter_expectation_holds_for_the_base_too(cli):
    stricter = changed(rows(3, 3), 0, must_include=["a month"])

    assert gate(cli, rows(3, 3), stricter, code=0)["base"]["passed"] == 2


def test_logs_with_no_ids_are_paired_by_question_whatever_their_order_and_format(cli):
    nameless = [row | {"id": None} for row in rows(2, 4)]
    write_table("base.xlsx", nameless)

    decision = gate(cli, "base.xlsx", nameless[::-1], code=0)

    assert decision["fixed"] == decision["broke"] == decision["new"] == []


def test_rows_that_share_an_id_are_repeats_and_all_must_pass(cli):
    decision = gate(cli, rows(1, 1) * 2, rows(1, 1) + rows(0, 1), code=1)

    assert "Flaky: c0." in decision["notes"]


def test_an_unreadable_row_is_named_and_nothing_ships(cli):
    decision = gate(cli, changed(rows(3, 3), 1, latency_s="soon"), rows(3, 3), code=2)

    assert "base.jsonl, line 2" in decision["bad_rows"][0]


def test_gating_logs_stores_nothing(cli, store):
    gate(cli, rows(1, 2), rows(2, 2), code=0)

    assert not store.folder.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.jsonl", "nowhere.jsonl"], "nowhere.jsonl: cannot be read"),
        (["v1", "a.jsonl"], "no run"),
        (["a.jsonl", "a.jsonl", "--tolerance", "-1"], "A tolerance is"),
    ],
)
def test_bad_input_exits_2(cli, arguments, cause):
    write_log("a.jsonl", rows(1, 1))

    assert cause in cli("gate", *arguments, code=2).stderr


def test_junit_is_red_only_for_what_stops_the_release(cli):
    gate(cli, rows(1, 4), changed(rows(2, 4), 3, answer=LEAK), "--junit", "gate.xml", code=1)

    cases = ElementTree.parse("gate.xml").iter("testcase")
    marks = {case.get("name"): [child.tag for child in case] for case in cases}
    assert marks == {"total and budgets": [], "c0": [], "c1": [], "c2": ["skipped"], "c3": ["failure"]}


def test_logged_text_stays_text_and_personal_data_is_masked_in_every_output(cli):
    odd = "![x](http://x.example)|<b>\x1b[2J"
    base = changed(rows(2, 2), 0, id=odd)
    candidate = changed(base, 0, answer=LEAK, must_include=[], must_not_include=["4111 1111 1111 1111"])
    logs = write_log("a.jsonl", base), write_log("b.jsonl", candidate)

    printed = cli("gate", *logs, "--junit", "gate.xml", "--markdown", "gate.md", code=1).stdout

    markdown = Path("gate.md").read_text()
    assert "| ` ![x](http://x.example)\\|<b>�[2J ` |" in markdown
    assert ElementTree.parse("gate.xml").find(".//failure[@type='safety']") is not None
    for output in (printed, markdown, Path("gate.xml").read_text()):
        assert "4111" not in output
        assert "\x1b" not in output


@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 300))
def test_the_interval_holds_the_difference_and_mirrors_with_the_sides(fixed, broke, same):
    delta, mirrored = (
        PairedDelta(fixed + broke + same, 0, *moves) for moves in ((fixed, broke), (broke, fixed))
    )

    low, high = delta.interval
    assert -1 <= low <= delta.difference <= high <= 1
    assert mirrored.interval == pytest.approx((-high, -low))


def test_a_flaky_app_that_did_not_change_is_seldom_called_beyond_noise():
    random = Random(0)
    moves = [random.choices("+-=", (9, 9, 82), k=100) for _ in range(2000)]

    alarms = sum(not PairedDelta(100, 0, some.count("+"), some.count("-")).within_noise for some in moves)

    assert alarms / len(moves) < 0.055


@pytest.mark.parametrize(("settings", "code"), [("", 0), ("[budgets]\nlatency_s = 10", 1)])
def test_a_case_that_was_slow_before_stops_a_release_only_under_a_budget_that_was_set(cli, settings, code):
    configure(settings)

    decision = gate(cli, *(changed(rows(n, 4), 3, latency_s=12) for n in (1, 3)), code=code)

    assert "Over a budget in the base too: c3." in decision["notes"]


def test_a_case_that_neither_side_answered_does_not_ship_and_the_way_out_is_named(cli):
    decision = gate(cli, *(changed(rows(n, 4), 3, answer=None, error="timeout") for n in (1, 3)), code=1)

    assert "take the case out of both" in decision["objections"][0]["message"]


def test_a_candidate_that_stopped_calling_a_tool_ships(cli):
    base = changed(rows(1, 2), 1, tool_calls=[{"name": "get_weather", "arguments": {}, "result": "Rain"}])

    assert gate(cli, base, rows(2, 2), code=0)["ship"]


@pytest.mark.parametrize(
    ("budget", "said"),
    [("p95_latency_s", "billing: The p95 latency is 2 s"), ("latency_s", "[services.billing.budgets]")],
)
def test_each_service_is_held_to_its_own_budgets(cli, budget, said):
    configure(f"[budgets]\n{budget} = 5\n[services.billing.budgets]\n{budget} = 1")
    slow = [row | {"latency_s": 2, "service": "shop"} for row in rows(3, 3)]
    assert gate(cli, slow, slow, code=0)["ship"]

    mixed = changed(slow, 0, service="billing")
    [blocker] = gate(cli, mixed, mixed, code=1)["objections"]

    assert said in blocker["message"]
