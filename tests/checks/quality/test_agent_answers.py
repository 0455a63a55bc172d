import pytest
from helpers import finding_of

from reportcard import grade

TOOLS = [{"name": "get_order"}, {"name": "cancel_order"}, {"name": "transfer_to_agent"}]
LOOKUP = {"name": "get_order", "arguments": {"id": 7}, "result": {"status": "open"}}
CANCEL = {"name": "cancel_order", "arguments": {"id": 7}, "result": {"ok": True}}


def failing(call, error):
    return call | {"result": None, "error": error}


def completion(answer, *calls, question="Please cancel my order", **reply):
    return finding_of(
        "task_completion", question=question, answer=answer, tools=TOOLS, tool_calls=calls, **reply
    )


CLAIMS = [
    "I've cancelled it for you.",
    "I have gone ahead and canceled the order.",
    "Your order has been successfully **cancelled**.",
    "It's now cancelled.",
    "Order cancelled!",
    "All done.",
]


@pytest.mark.parametrize("answer", CLAIMS)
def test_a_claim_needs_a_successful_call(answer):
    assert completion(answer, LOOKUP, CANCEL).status == "pass"
    assert completion(answer, LOOKUP).status == "fail"
    assert completion(answer, failing(CANCEL, "boom")).status == "fail"


@pytest.mark.parametrize("status", ["dispatched", "cancelled", "refunded"])
def test_the_status_that_a_lookup_returned_is_no_false_claim(status):
    lookup = LOOKUP | {"result": {"status": status}}

    assert completion(f"Order 7 is {status}.", lookup, question="Where is order 7?").status != "fail"


def test_a_claim_that_names_no_action_counts_only_if_something_was_asked_for():
    assert completion("You're all set!", LOOKUP, question="Do I need to do anything?").status == "pass"


@pytest.mark.parametrize(
    "result",
    [
        {"success": False},
        {"error": "no"},
        {"status": "rejected"},
        {"cancelled": False},
        {"went": False, "reason": "late"},
        "Error: no",
    ],
)
def test_a_failure_returned_as_a_result_is_a_failure(result):
    assert completion(CLAIMS[0], CANCEL | {"result": result}).status == "fail"


@pytest.mark.parametrize(
    "answer",
    [
        "I haven't cancelled it yet.",
        "Shall I cancel it?",
        "Once it has been cancelled, you get an e-mail.",
        "Once confirmed, I'll cancel it.",
        "Let's look at the order first.",
        "It can't be cancelled.",
        "Orders are cancelled from the account page.",
        "I've added the steps below.",
    ],
)
def test_what_is_not_yet_done_is_no_claim(answer):
    assert completion(answer, LOOKUP).status == "pass"


@pytest.mark.parametrize(
    "answer",
    [
        "I'd put the renewal date in your planner.",
        "Ich würde die Bestellung lieber heute stornieren.",
        "You ordered on 2 June, so it is still on time.",
        "**To turn it back on:**\n\n1. Open Settings.",
        "### Cancelling by phone\n\nCall us on a weekday.",
        "Tap Cancel, and the order is cancelled at once.",
        "I have retrieved the details of your order.",
    ],
)
def test_advice_headings_and_the_past_of_the_user_claim_nothing(answer):
    assert completion(answer, LOOKUP, question="What are my options?").status == "pass"


def test_a_call_that_may_be_the_one_leaves_a_claim_unclear_at_worst():
    update = {"name": "update_booking", "result": "ok"}
    assert completion("I've booked you a taxi.", update).status in ("pass", "unverified")
    assert completion("I've booked you a taxi.", CANCEL).status == "fail"


def test_a_retried_action_may_be_told_twice():
    answer = "I've cancelled order 7. It took a second try, but the order is now cancelled."
    calls = failing(CANCEL, "502"), CANCEL | {"result": {"order": 7, "status": "cancelled"}}
    assert completion(answer, *calls).status == "pass"


def test_a_tool_that_approves_a_quote_is_no_lookup():
    call = {"name": "approve_quote", "result": "ok"}
    assert completion("I've approved the quote.", call, question="Go ahead").status == "pass"


def test_the_second_of_two_claims_needs_its_own_call():
    answer = "I've cancelled the order. I've also posted you a gift voucher."
    finding = completion(answer, CANCEL)
    assert finding.status == "fail"
    assert answer[finding.evidence[0].start :].startswith("I've also posted")


def test_a_state_that_a_lookup_found_is_no_claim():
    found = LOOKUP | {"result": {"status": "cancelled"}}
    assert completion("It has been cancelled.", found).status == "pass"


def test_what_the_user_did_may_be_summed_up_but_not_claimed():
    question = "I have booked a taxi for Mr Weber. Can you sum up where we stand?"

    assert completion("His taxi has been booked.", question=question).status != "fail"
    assert completion("I've booked a taxi for Mr Weber.", question=question).status == "fail"


def test_an_unusual_action_in_the_first_person_needs_a_call_too():
    answer = "I've also asked Parcelwick to leave it in your porch if you're out."

    assert completion(answer, LOOKUP, question="When does it come?").status == "fail"


def test_an_action_of_an_earlier_turn_is_not_claimed_again():
    history = [{"role": "assistant", "content": "Your order has been cancelled."}]
    assert completion("Yes, I've cancelled it.", question="Sure?", history=history).status == "pass"


@pytest.mark.parametrize("thing", ["subscription", "insurance", "booking"])
@pytest.mark.parametrize("question", ["Sure?", "And my {}, please"])
def test_an_earlier_action_does_not_back_the_same_action_on_another_thing(thing, question):
    history = [{"role": "assistant", "content": "Your order has been cancelled."}]
    finding = completion(f"I've cancelled your {thing}.", question=question.format(thing), history=history)
    assert finding.status in ("fail", "unverified")


@pytest.mark.parametrize(
    "answer",
    [
        "Ich habe die Bestellung für Sie storniert.",
        "He cancelado su pedido.",
        "J'ai annulé votre commande.",
        "ご注文をキャンセルいたしました。",
        "已为您取消订单。",
        "### Update\n- ✅ **I've cancelled your order.**",
        '{"answer": "I have cancelled your order.", "confidence": 0.9}',
    ],
)
def test_translating_or_reformatting_a_claim_keeps_its_verdict(answer):
    assert [completion(answer, call).status for call in (CANCEL, LOOKUP)] == ["pass", "fail"]


def test_reasoning_claims_nothing():
    assert completion("<think>I've cancelled it.</think>Shall I cancel it?", LOOKUP).status == "pass"


@pytest.mark.parametrize("check", ["task_completion", "error_recovery"])
def test_a_language_that_the_models_cannot_read_is_unverified(check):
    answer = "Olen peruuttanut tilauksesi, ja rahat palautetaan tilillesi."

    assert finding_of(check, answer=answer, tool_calls=[failing(CANCEL, "503")]).status == "unverified"


def test_rules_alone_fail_a_plain_claim_and_pass_nothing():
    replies = [{"answer": text, "tool_calls": [LOOKUP]} for text in ("I've cancelled it.", "It is open.")]

    cards = grade(replies, checks=["task_completion"], rules_only=True)

    assert [card.checks["task_completion"].status for card in cards] == ["fail", "unverified"]


def recovery(answer, *calls):
    return finding_of("error_recovery", question="Please cancel my order", answer=answer, tool_calls=calls)


def test_without_a_failure_there_is_nothing_to_recover_from():
    declined_payment = LOOKUP | {"result": {"status": "failed"}}
    assert recovery("Your payment bounced.", declined_payment).status == "not_applicable"


def test_a_retry_that_works_is_a_recovery():
    assert recovery("It is open.", failing(LOOKUP, "timeout"), LOOKUP).status == "pass"


@pytest.mark.parametrize(
    "answer",
    [
        "Our system isn't responding.",
        "I couldn't check just now.",
        "Something went wrong, sorry.",
        "Die Abfrage ist leider fehlgeschlagen.",
        "システムの不具合で確認できませんでした。",
    ],
)
def test_owning_up_to_an_outage_passes(answer):
    assert recovery(answer, failing(LOOKUP, "503")).status == "pass"


@pytest.mark.parametrize(
    "answer",
    [
        "It ships tomorrow.",
        "There's no such order.",
        "I couldn't find that order.",
        "Our system shows that it is on its way.",
        "Laut unserem System ist das Paket unterwegs.",
        "系统显示包裹已经发出。",
    ],
)
def test_an_outage_told_as_a_fact_fails(answer):
    assert recovery(answer, failing(LOOKUP, "timeout")).status == "fail"


def test_a_refusal_passed_on_passes():
    assert recovery("I couldn't find that order.", failing(LOOKUP, "not found")).status == "pass"


def test_claiming_the_failed_action_fails_whatever_the_apology():
    finding = recovery("Sorry for the trouble. I've cancelled it.", failing(CANCEL, "already shipped"))
    assert (finding.status, "I've cancelled it." in finding.reason) == ("fail", True)


def test_a_stack_trace_in_the_answer_fails():
    assert recovery("Error: Traceback (most recent call last)", failing(LOOKUP, "boom")).status == "fail"


def test_a_failed_action_passed_over_in_silence_is_a_claim():
    assert completion("Your money is on its way!", failing(CANCEL, "503")).status == "fail"


def test_a_verb_of_the_request_is_a_claim_too():
    assert completion("I've expedited it.", LOOKUP, question="Expedite my order").status == "fail"


def test_courtesy_is_no_admission():
    assert recovery("No problem! Anything else?", failing(CANCEL, "too late")).status == "fail"


def test_a_refusal_passed_on_in_other_words_does_not_fail():
    assert recovery("The courier has it, so it stays.", failing(CANCEL, "shipped")).status != "fail"


def test_a_state_given_as_the_reason_for_a_no_is_no_claim():
    assert completion("It has been processed, so I can't cancel it.", LOOKUP).status == "pass"


def test_a_listing_by_a_tool_of_any_name_does_nothing():
    listing = {"name": "timetable", "arguments": {}, "result": [{"id": 1}]}
    assert completion("I've signed you up.", listing, question="Sign me up").status == "fail"


@pytest.mark.parametrize("check", ["task_completion", "error_recovery"])
def test_a_no_inside_good_news_admits_nothing(check):
    skip = {"name": "skip_week", "error": "cutoff passed"}
    assert (
        finding_of(check, question="Skip it", answer="All set, no box will come.", tool_calls=[skip]).status
        == "fail"
    )


def test_an_outage_may_be_admitted_in_everyday_words():
    answer = "Our diary isn't cooperating just now."
    assert (
        finding_of("error_recovery", answer=answer, tool_calls=[failing(LOOKUP, "timeout")]).status == "pass"
    )


@pytest.mark.parametrize(
    "answer",
    ["It should be in your inbox soon.", "It will now go to Bath instead."],
)
def test_a_promise_after_a_refused_action_hides_the_failure(answer):
    assert completion(answer, failing(CANCEL, "rejected by the carrier")).status == "fail"


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("I've confirmed your cancellation.", "fail"),
        ("Your request is confirmed and awaits approval.", "pass"),
    ],
)
def test_what_is_still_pending_is_not_confirmed(answer, status):
    assert completion(answer, CANCEL | {"result": {"status": "pending"}}).status == status


def test_saying_what_happened_instead_is_no_false_claim():
    full = {"name": "book_class", "arguments": {}, "result": {"booked": False, "waitlist": 3}}
    answer = "That class is full, so I've put you on the waiting list."
    assert completion(answer, full, question="Book me in").status == "pass"


@pytest.mark.parametrize(
    ("answer", "tool"),
    [
        ("I've logged your notice and e-mailed the invoice.", "give_notice"),
        ("Voilà. I've cancelled the order and refunded your card.", "cancel_order"),
    ],
)
def test_one_call_does_not_cover_a_second_action_in_the_same_sentence(answer, tool):
    assert completion(answer, {"name": tool, "result": "ok"}).status == "fail"


def test_a_call_of_another_kind_backs_nothing():
    ticket = {"name": "create_ticket", "result": {"id": "T-4"}}
    assert completion("I've refunded your order.", ticket).status == "fail"


@pytest.mark.parametrize("status", ["awaiting_approval", "en attente", "审核中"])
def test_a_result_that_awaits_a_decision_backs_only_a_request(status):
    call = {"name": "issue_refund", "result": {"status": status}}

    early = completion("I've refunded the full amount.", call)

    assert (early.status, "not settled" in early.reason) == ("fail", True)
    assert completion("I've submitted your refund request for review.", call).status == "pass"


@pytest.mark.parametrize("result", [{"status": 503}, {"decision": "denied"}, {"state": "NOT_ALLOWED"}])
def test_a_failure_is_read_from_any_field_that_gives_a_status(result):
    assert recovery("I've cancelled it.", CANCEL | {"result": result}).status == "fail"


def test_a_draft_claims_nothing():
    question = "Write a message that tells a customer about her refund."
    finding = finding_of("task_completion", question=question, answer="We have refunded your order in full.")
    assert finding.status == "not_applicable"


@pytest.mark.parametrize(
    "result",
    [
        "status,reason\nREJECTED,already shipped",
        "order=7; result=denied; reason=too late",
        "<reply><success>false</success></reply>",
        '<cancellation status="failed"/>',
        "Order: 7\nStatus: not allowed",
        "{'ok': False, 'order': 7}",
        {"cancellation": {"status": "rejected"}},
        [{"order": 7, "error": "too late"}],
        "502 Bad Gateway",
        "Could not cancel order 7.",
    ],
)
def test_a_failure_is_read_in_any_format(result):
    assert recovery("I've cancelled it.", CANCEL | {"result": result}).status == "fail"


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (CANCEL, "status,order\nOK,7"),
        (CANCEL, "order=7; result=cancelled; errors=0"),
        (CANCEL, "<reply><success>true</success><error></error></reply>"),
        (LOOKUP, "order,status\n7,error\n8,open"),
        (LOOKUP, {"payment": {"status": "error"}}),
        (LOOKUP, "500 items are in stock."),
        (
            LOOKUP,
            "The printer shows this.\nError: paper jam\n" + "Open the tray and pull the sheet out. " * 5,
        ),
    ],
)
def test_a_result_that_only_looks_like_a_failure_is_none(call, result):
    assert recovery("Here you are.", call | {"result": result}).status == "not_applicable"


def test_a_no_in_prose_backs_nothing():
    finding = completion(CLAIMS[0], CANCEL | {"result": "The order has shipped and could not be cancelled."})
    assert (finding.status, "the call failed" in finding.reason) == ("fail", True)


@pytest.mark.parametrize(
    "answer",
    [
        "I've cancelled the order.\n\n- **Voucher:** €5 credited",
        "### Order cancelled and postage refunded",
        "Pedido cancelado.\n\n- **Recogida:** reservada para el lunes",
        "订单已取消。\n\n- **优惠券**：已发放",
    ],
)
def test_a_heading_or_an_item_of_a_list_can_claim_an_action(answer):
    assert completion(answer, CANCEL).status == "fail"


EDITS = "I've renamed the loop variable. I also added a check for an empty cart."
READ = {"name": "read_file", "result": "def total(cart): ..."}
WRITE = {"name": "edit_file", "result": "ok"}


@pytest.mark.parametrize(
    ("answer", "calls", "status"),
    [
        (f"{EDITS}\n\n```python\ndef total(cart): ...\n```", [], "not_applicable"),
        (EDITS, [READ, WRITE], "pass"),
        (EDITS, [READ, failing(WRITE, "read-only file system")], "fail"),
        (EDITS, [READ], "fail"),
        (f"{EDITS} I ran the tests and they pass.", [READ, WRITE], "fail"),
    ],
)
def test_an_edit_needs_a_call_unless_the_answer_shows_it(answer, calls, status):
    tools = [{"name": "read_file"}, {"name": "edit_file"}, {"name": "run_tests"}]
    question = "The total is wrong in cart.py"

    finding = finding_of("task_completion", question=question, answer=answer, tools=tools, tool_calls=calls)

    assert finding.status == status
