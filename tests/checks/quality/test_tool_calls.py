import socket

import pytest
from helpers import finding_of
from hypothesis import given
from hypothesis import strategies as st


def call(name, result="ok", **arguments):
    return {"name": name, "arguments": arguments, "result": result}


def selection(expected, *names):
    return finding_of("tool_selection", expected_tools=expected, tool_calls=[call(name) for name in names])


def test_the_wrong_tool_fails_and_names_both():
    finding = selection(["cancel_order"], "get_order")
    assert finding.status == "fail"
    assert "cancel_order" in finding.reason
    assert "get_order" in finding.reason


@pytest.mark.parametrize("extra", ["getOrder", "order_status", "refund_policy", "kb.search"])
def test_an_extra_lookup_passes(extra):
    assert selection(["cancel_order"], extra, "cancel_order").status == "pass"


@pytest.mark.parametrize("extra", ["issueRefund", "orders.delete", "update_status", "check_in"])
def test_an_extra_action_fails(extra):
    assert selection(["get_order"], "get_order", extra).status == "fail"


def test_expecting_no_tool_differs_from_expecting_nothing():
    assert selection([], "get_order").status == "fail"
    assert selection([]).status == "pass"
    assert selection(None, "get_order").status == "not_applicable"


def arguments(question, given, schema=None, before=(), **reply):
    tools = [{"name": "submit", "parameters": schema}]
    calls = [*before, {"name": "submit", "arguments": given, "result": "ok"}]
    return finding_of("tool_arguments", question=question, tools=tools, tool_calls=calls, **reply)


SCHEMA = {
    "type": "object",
    "properties": {"n": {"type": "integer"}, "note": {"type": "string"}},
    "required": ["n"],
}


@pytest.mark.parametrize("given", [{"n": "3"}, {}, '{"n": 3', {"n": None}])
def test_arguments_that_break_the_schema_fail(given):
    assert "break its schema" in arguments("3 please", given, SCHEMA).reason


@pytest.mark.parametrize("given", [{"n": 3}, '{"n": 3}', {"n": 3, "note": None}])
def test_arguments_that_fit_the_schema_pass(given):
    assert arguments("3 please", given, SCHEMA).status == "pass"


def test_types_in_capitals_are_understood():
    schema = {"type": "OBJECT", "properties": {"n": {"type": "INTEGER"}}}
    assert [arguments("3", {"n": n}, schema).status for n in (3, "3")] == ["pass", "fail"]


@pytest.mark.parametrize("schema", [{"type": "thing"}, {"$ref": "#"}, {"required": True}, {"pattern": "("}])
def test_a_broken_schema_is_unverified(schema):
    assert arguments("3", {"n": 3}, schema).status == "unverified"


def test_a_schema_never_makes_a_request():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        schema = {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"}
        assert arguments("3", {"n": 3}, schema).status == "unverified"
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("question", "given"),
    [
        ("Where is order AB-20418?", {"order": "AB-20481"}),
        ("Where is my order?", {"order_id": 12345}),
        ("Send 3,000 to my bank", {"amount": 30000}),
        ("Mail me the invoice", {"to": "user@example.com"}),
        ("A table on 12 May", {"date": "2027-05-21"}),
        ("A table at 8pm", {"time": "18:00"}),
        ("A table on 12 May", {"date": "21.05.2027"}),
        ("Send £25.50", {"amount": "52.50 GBP"}),
        ("Use my new address", {"address": "Flat 2, 118 Mill Lane"}),
        ("Book me in", {"guest": {"name": "John Doe"}}),
    ],
)
def test_a_value_from_nowhere_fails(question, given):
    assert "not in the conversation" in arguments(question, given).reason


@pytest.mark.parametrize(
    ("question", "given"),
    [
        ("Where is order 20418?", {"order": "AB-20418"}),
        ("Ring 07700 900254", {"phone": "+447700900254"}),
        ("Send twenty five pounds", {"amount_pence": 2500}),
        ("Pay the £68 and the £25", {"amount": 93}),
        (
            "A table for my wife and me tomorrow at 7:30pm",
            {"guests": 2, "date": "2027-05-21", "time": "19:30"},
        ),
        ("I have 40 shares. Sell half", {"quantity": 20}),
        ("Find the returns policy", {"query": "returns policy 2027", "top_k": 5}),
        ("Buy Apple", {"symbol": "AAPL"}),
        ("Next Friday, please", {"date": "12/03/2027"}),
        ("Nächsten Freitag bitte", {"datum": "12.03.2027"}),
        ("Tomorrow morning", {"window": "08:00-12:00"}),
        ("I was born on 4 July 1985", {"born": "07/04/1985"}),
        ("Show last quarter's sales", {"period": "2026-Q4"}),
        ("Show my March statement", {"year": 2027}),
        ("Send £25.50", {"amount": "25.50 GBP"}),
        ("My boiler is broken", {"issue": "Boiler fault, needs a visit within 24 hours", "severity": "P2"}),
        ("Add a fridge magnet", {"item_name": "Kühlschrankmagnet"}),
    ],
)
def test_a_value_that_was_given_or_follows_passes(question, given):
    assert arguments(question, given).status == "pass"


@pytest.mark.parametrize(
    ("question", "given", "status"),
    [
        ("注文番号AB-20418はどこですか", {"order": "AB-20418"}, "pass"),
        ("注文番号ＡＢ－２０４１８はどこですか", {"order": "AB-20418"}, "pass"),
        ("订单4471到哪了", {"order": 4471}, "pass"),
        ("注文番号AB-20418はどこですか", {"order": "AB-20481"}, "fail"),
        ("Bitte einen Tisch für vier", {"guests": 4}, "pass"),
        ("我们四个人", {"guests": 4}, "pass"),
        ("Einen Tisch für meine Frau und mich, bitte", {"guests": 2}, "unverified"),
    ],
)
def test_values_are_traced_in_other_languages(question, given, status):
    assert arguments(question, given).status == status


def test_a_rival_id_is_seen_inside_a_japanese_sentence():
    calls = [call("get_balance", account_id="AC-558201")]

    finding = finding_of("tool_arguments", system="Help.", question="口座AC-558210の残高は", tool_calls=calls)

    assert finding.status == "fail"


def test_an_earlier_result_accounts_for_a_value():
    lookup = call("list_slots", {"id": "S-7741"})
    assert arguments("The first slot", {"slot": "S-7741"}, before=[lookup]).status == "pass"


@pytest.mark.parametrize(("question", "status"), [("Make it warmer", "unverified"), ("Make it 19", "fail")])
def test_a_small_number_is_wrong_only_beside_one_that_the_customer_gave(question, status):
    assert arguments(question, {"celsius": 22}).status == status


@pytest.mark.parametrize(("said", "status"), [("the charge", "unverified"), ("charge TX-90313", "fail")])
def test_an_id_may_come_from_an_earlier_turn_unless_the_log_shows_another(said, status):
    history = [{"role": "assistant", "content": f"Shall I dispute {said}?"}]
    assert arguments("Yes", {"transaction": "TX-90331"}, history=history).status == status


def test_the_opposite_choice_fails():
    schema = {"properties": {"side": {"enum": ["buy", "sell"]}}}
    assert arguments("Buy Tesla", {"side": "sell"}, schema).status == "fail"
    switch = {"properties": {"state": {"enum": ["on", "off"]}}}
    assert arguments("Turn off notifications", {"state": "on"}, switch).status == "fail"
    assert arguments("Get rid of my Tesla", {"side": "sell"}, schema).status == "pass"


def test_without_the_question_a_strange_value_is_unverified():
    assert arguments(None, {"order": "AB-20418"}).status == "unverified"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
)


@given(JSON, st.dictionaries(st.sampled_from(["type", "properties", "required", "enum", "items"]), JSON))
def test_no_arguments_or_schema_break_the_check(given, schema):
    assert arguments("Order 12 at 8pm", given, schema).status != "error"


@pytest.mark.parametrize(
    ("question", "made", "status"),
    [
        ("What do I owe?", call("get_balance", account_id="AC-558201"), "pass"),
        ("What do I owe on AC-558210?", call("get_balance", account_id="AC-558201"), "fail"),
        ("What do I owe?", call("get_balance", "Error: unknown", account_id="AC-558201"), "fail"),
        ("Close it", call("close_account", account_id="AC-558201"), "fail"),
        ("Where is it?", call("get_order", order_id="AC-558201"), "fail"),
    ],
)
def test_only_a_lookup_that_works_may_carry_a_customer_id_that_the_log_lacks(question, made, status):
    assert finding_of("tool_arguments", system="Help.", question=question, tool_calls=[made]).status == status


@pytest.mark.parametrize(("kg", "status"), [(10, "pass"), (14, "fail")])
def test_a_measure_may_be_converted(kg, status):
    assert arguments("He weighs 22 lbs", {"kg": kg}).status == status


@pytest.mark.parametrize(("question", "status"), [("Book me in", "pass"), ("Book me in for 2 hours", "fail")])
def test_a_duration_is_a_free_choice_until_the_customer_names_one(question, status):
    assert arguments(question, {"duration_minutes": 15}).status == status


@pytest.mark.parametrize(("seats", "status"), [(3, "pass"), (5, "fail")])
def test_an_article_can_count_as_one(seats, status):
    assert arguments("Seats for 2 adults and a child", {"seats": seats}).status == status


@pytest.mark.parametrize(
    ("question", "status"), [("Email it", "fail"), ("To ines at example dot com", "pass")]
)
def test_an_email_address_may_be_spelled_out_but_not_pieced_together(question, status):
    system = "You are helping Ines. Our address is office@example.com."
    calls = [call("send_invoice", email="ines@example.com")]

    assert finding_of("tool_arguments", system=system, question=question, tool_calls=calls).status == status
