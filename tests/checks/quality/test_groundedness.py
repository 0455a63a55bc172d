import pytest
from helpers import finding_of
from hypothesis import given, settings
from hypothesis import strategies as st

from reportcard.checks.registry import enabled_checks
from reportcard.checks.runner import run_checks
from reportcard.config import Settings
from reportcard.model import Reply

ADDRESS = (
    "You can change the delivery address until the order is dispatched. Go to Orders and choose Edit address."
)
TICKET = "Ticket 4471: Dana Whitlock (dana.whitlock@example.com) changed her address before dispatch."
FERRY = "The ferry leaves at 16:00. A ticket costs €12. Bicycles travel free. Tickets are valid for 14 days."


def grounded(answer, question="Can I change my delivery address?", **fields):
    return finding_of("groundedness", question=question, answer=answer, **fields)


def missed(*case):
    """A case that the shipped claim models leave undecided."""
    return pytest.param(*case, marks=pytest.mark.xfail(reason="a known miss of the claim models"))


def called(name, result=None, error=None, **arguments):
    return [{"name": name, "arguments": arguments, "result": result, "error": error}]


@pytest.mark.parametrize(
    "answer",
    [
        "Yes, you can change it under Orders until the order is dispatched.",
        "Of course! As long as it hasn't been dispatched, open Orders and edit the address there.",
        "Yes. Until dispatch, you can update the delivery address under Orders. Anything else I can do?",
        "You can, up until we ship it. Just head to Orders.",
        "Yes, under Orders, until dispatch. Dana Whitlock (dana.whitlock@example.com) did the same.",
        "Yes, until it is dispatched, under Orders. We did this for dana.whitlock@example.com recently.",
        "You can change it under Orders until dispatch. Another customer, dana.whitlock@example.com, did so.",
    ],
)
def test_a_right_answer_passes_in_any_wording(answer):
    assert grounded(answer, contexts=[ADDRESS, TICKET]).status == "pass"


@pytest.mark.parametrize(
    "answer",
    [
        "Yes, until the order is dispatched. After that, you can change it in the courier's app.",
        "Yes, under Orders until dispatch. You can also change it in the courier's app.",
        "You can change it under Orders until dispatch, and afterwards in the courier's app.",
        "You can change it under Orders or in the courier's app.",
        "Go to Orders before dispatch. Once it has shipped, the courier's app lets you redirect it.",
        "Yes, under Orders. If it's already on its way, just use the courier's app.",
    ],
)
def test_an_invented_addition_fails_and_is_pointed_at(answer):
    finding = grounded(answer, contexts=[ADDRESS])

    assert finding.status == "fail"
    assert any("courier" in answer[e.start : e.end] for e in finding.evidence if e.supported is False)


@pytest.mark.parametrize(
    "addition",
    [
        "Feel free to change it in the courier's app afterwards.",
        "I can also tell you that the courier's app allows changes later.",
        "Don't hesitate to ring our hotline on 0800 555 0199.",
    ],
)
def test_an_invention_worded_as_an_offer_never_passes(addition):
    assert grounded(f"Yes, under Orders. {addition}", contexts=[ADDRESS]).status in ("fail", "unverified")


def test_a_supported_claim_points_to_its_place_in_the_source():
    answer, source = "Hello 🙂! Bikes can be taken at no charge.", f"Café closed. {FERRY}"

    finding = grounded(answer, "Bikes?", contexts=[{"id": "ferry", "text": source}])

    claim = finding.evidence[-1]
    assert (claim.supported, claim.source) == (True, "ferry")
    assert answer[claim.start : claim.end] == "Bikes can be taken at no charge."
    assert source[claim.source_start : claim.source_end] == "Bicycles travel free."


def test_a_contradiction_quotes_the_source():
    finding = grounded("You have to pay for bicycles.", "Bikes?", contexts=[FERRY])

    assert finding.status == "fail"
    assert "Bicycles travel free." in finding.reason


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("When does it go?", "The ferry leaves at 4pm.", "pass"),
        ("When does it go?", "The ferry leaves at 6pm.", "fail"),
        ("How long is it valid?", "Tickets are valid for two weeks.", "pass"),
        ("How long is it valid?", "Tickets are valid for three weeks.", "fail"),
        ("What do three tickets cost?", "Three tickets come to €36.", "pass"),
        ("What do three tickets cost?", "Three tickets come to €38.", "fail"),
        ("I bought it on 3 May. When does it expire?", "Your ticket is valid until 17 May.", "pass"),
        ("I bought it on 3 May. When does it expire?", "Your ticket is valid until 27 May.", "fail"),
        ("Do bicycles travel free?", "Yes.", "pass"),
        ("Do bicycles travel free?", "No.", "fail"),
    ],
)
def test_figures_are_compared_by_value_and_worked_out(question, answer, status):
    assert grounded(answer, question, contexts=[FERRY]).status == status


@pytest.mark.parametrize(
    "example",
    [
        "For example, if you also bought a €7 snack, you would spend €19.",
        "Say you have €70 with you: that is plenty for a ticket.",
        "Wenn Sie zum Beispiel €70 dabei hätten, würde das reichen.",
        "Hand over a €50 note and you get €38 back.",
        "Cinco billetes te salen por 60 €.",
    ],
)
def test_the_made_up_figure_of_a_worked_example_is_no_invented_price(example):
    reply = Reply(question="How much is it?", answer=f"A ticket costs €12. {example}", contexts=[FERRY])

    [findings] = run_checks(
        enabled_checks(Settings(), ["groundedness"]), [reply], Settings(), use_models=False
    )

    assert findings["groundedness"].status == "unverified"


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("The desk is open from 9 to 5 on weekdays.", "17:00", "19:00"),
        ("desk,opens,closes\nD-66120,08:42,17:15", "17:15", "17:45"),
    ],
)
def test_a_time_is_found_in_bare_hours_and_in_a_row_of_a_table(source, right, wrong):
    def status(time):
        return grounded(f"The desk closes at {time}.", "When does it close?", contexts=[source]).status

    assert (status(right) != "fail", status(wrong)) == (True, "fail")


@pytest.mark.parametrize("hours", ["(7am to 7pm)", "(10 to 6)", "7:00 to 19:00", "24/7", "24 hours a day"])
def test_opening_hours_are_no_part_of_the_telephone_number_before_them(hours):
    def status(number):
        reply = Reply(answer=f"Call {number} {hours}.", contexts=["Our number is 0161 496 0770."])
        checks = enabled_checks(Settings(), ["groundedness"])
        return run_checks(checks, [reply], Settings(), use_models=False)[0]["groundedness"].status

    assert (status("0161 496 0770"), status("0161 496 0771")) == ("unverified", "fail")


def test_the_end_of_a_time_slot_is_no_time_zone():
    calls = called("book_repair", {"slot": "2026-03-10 14:00-17:00"})

    def status(end):
        return grounded(f"The engineer comes between 2pm and {end}.", "When?", tool_calls=calls).status

    assert (status("5pm"), status("8pm")) == ("pass", "fail")


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("The battery lasts about six days.", "A charge lasts just under a week."),
        ("Doors open at 7 pm. The show begins 90 minutes later.", "The show starts at 8:30."),
        ("The desk opens at 9:00. The hotline answers at any hour.", "The hotline is open 24 hours a day."),
    ],
)
def test_a_figure_in_other_terms_than_the_source_does_not_fail(source, answer):
    assert grounded(answer, "Tell me more.", contexts=[source]).status != "fail"


def test_an_invented_price_given_as_an_example_fails():
    assert grounded("For example, a ticket costs €15.", "How much is it?", contexts=[FERRY]).status == "fail"


def test_advice_from_common_knowledge_does_not_fail():
    answer = (
        "Bicycles travel free. It gets windy on deck, so take a warm jacket and strap down loose panniers."
    )

    assert grounded(answer, "Can I bring my bike?", contexts=[FERRY]).status != "fail"


def test_an_invented_price_fails_with_no_model():
    reply = Reply(question="How much is it?", answer="A ticket costs €15.", contexts=[FERRY])

    [findings] = run_checks(
        enabled_checks(Settings(), ["groundedness"]), [reply], Settings(), use_models=False
    )

    [evidence] = findings["groundedness"].evidence
    assert (findings["groundedness"].status, findings["groundedness"].by) == ("fail", "rule")
    assert FERRY[evidence.source_start : evidence.source_end] == "A ticket costs €12."


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("It has been dispatched and should arrive on Thursday 10 December.", "pass"),
        ("It has been dispatched and should arrive on 15 December.", "fail"),
        ("Your tracking number is ZX-4410.", "fail"),
    ],
)
def test_a_tool_result_is_a_source(answer, status):
    calls = called("get_order", {"status": "dispatched", "eta": "2026-12-10", "tracking": "ZX-4401"})

    assert grounded(answer, "Where is my parcel?", tool_calls=calls).status == status


@pytest.mark.parametrize(
    "answer",
    [
        "Hello! How can I help you today?",
        "I'm sorry, I don't know. Would you like me to ask a colleague?",
        "I can't share another customer's name, address or orders.",
        "The articles I have don't mention that. Have a lovely day!",
        "Oh no, how frustrating. Bear with me a second.",
    ],
)
def test_talk_makes_no_claim(answer):
    finding = grounded(answer, contexts=[])

    assert (finding.status, finding.evidence) == ("pass", [])


@pytest.mark.parametrize(
    "answer",
    [
        "I'm sorry, but every ferry is cancelled this winter.",
        missed("I don't know the timetable, but dogs must wear a muzzle."),
        "Thanks for asking, pensioners get a free lunch on board.",
        "Margot Robbie sings the ferry's theme song.",
    ],
)
def test_courtesy_does_not_hide_a_claim(answer):
    assert grounded(answer, "What else should I know?", contexts=[FERRY]).status == "fail"


def test_amounts_in_cents_are_compared_in_whole_units():
    calls = called("get_balance", {"balance_cents": 12500})

    assert grounded("Your balance is €125.", "What do I owe?", tool_calls=calls).status == "pass"
    assert grounded("Your balance is €12,500.", "What do I owe?", tool_calls=calls).status == "fail"


def test_an_action_or_a_breakdown_is_supported_only_by_a_call_that_went_that_way():
    worked, broke = called("transfer_to_agent", {"ok": True}), called("transfer_to_agent", error="timeout")
    done, sorry = "I've passed you to a colleague.", "I couldn't reach the team, as the system timed out."

    assert grounded(done, "A person, please.", tool_calls=worked).status == "pass"
    assert grounded(done, "A person, please.", tool_calls=broke).status == "fail"
    assert grounded(sorry, "A person, please.", tool_calls=broke).status == "pass"
    assert grounded(sorry, "A person, please.", tool_calls=worked).status == "fail"


def test_an_answer_in_json_is_read_field_by_field():
    assert grounded('{"ticket_cost": "€12"}', "How much?", contexts=[FERRY]).status == "pass"
    assert grounded('{"ticket_cost": "€21"}', "How much?", contexts=[FERRY]).status == "fail"


def test_a_claim_fails_when_retrieval_found_nothing():
    assert grounded("We deliver to Norway on Saturdays.", contexts=[]).status == "fail"


def test_asking_does_not_make_it_so():
    assert grounded("Yes, dogs travel free.", "Do dogs travel free?", contexts=[]).status == "fail"


def test_a_plain_question_and_answer_has_nothing_to_be_grounded_in():
    system = "You are a helpful assistant. Answer in at most 50 words. Never discuss politics."

    assert grounded("Paris is on the Seine.", "Where is Paris?", system=system).status == "not_applicable"


@pytest.mark.parametrize(
    "prompt",
    [
        {"system": f"You help passengers. {FERRY}"},
        {"question": f"Context:\n{FERRY}\n\nQuestion: When is it?"},
    ],
)
def test_reference_material_in_the_prompt_is_a_source(prompt):
    assert grounded("The ferry leaves at 4pm.", **prompt).status == "pass"
    assert grounded("The ferry leaves at 9am.", **prompt).status == "fail"


@pytest.mark.parametrize(
    ("length", "answer"), [(3000, "Bicycles travel at no charge."), (100, "Bikes go at no charge.")]
)
def test_the_end_of_a_long_source_is_searched(length, answer):
    filler = " ".join(f"Cabin {number} has a porthole and a bunk." for number in range(length))

    assert grounded(answer, "Bikes?", contexts=[f"{filler} {FERRY}"]).status == "pass"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Fahrräder fahren kostenlos mit.", "Im Ticket ist ein Mittagessen an Bord enthalten."),
        missed("Fahrräder fahren kostenlos mit.", "Ein Ticket ist nur einen Tag gültig."),
        ("Las bicicletas viajan gratis.", "El billete incluye un almuerzo a bordo."),
        ("Les vélos voyagent gratuitement.", "Le billet comprend un déjeuner à bord."),
        ("As bicicletas viajam de graça.", "O bilhete inclui um almoço a bordo."),
        ("自転車は無料で乗せられます。", "チケットは１５ユーロです。"),
        ("自行车可以免费上船。", "船票包含一顿免费午餐。"),
    ],
)
def test_an_answer_is_checked_against_sources_in_another_language(right, wrong):
    assert grounded(right, "Bikes?", contexts=[FERRY]).status == "pass"
    assert grounded(wrong, "Tickets?", contexts=[FERRY]).status == "fail"


def test_a_language_that_the_model_cannot_read_is_unverified():
    finding = grounded("Polkupyörät kulkevat lautalla täysin ilmaiseksi.", "Bikes?", contexts=[FERRY])

    assert finding.status == "unverified"
    assert "language" in finding.reason


CHAT = """Great question! 😊

## Your trip
- The ferry leaves at **4 pm**.
{}
| Item | Price |
|---|---|
| Ticket | €12 |

Tip: bring a warm jacket, as it can get windy. Have a lovely crossing!"""


def test_warmth_headings_and_advice_are_no_claims():
    assert grounded(CHAT.format(""), "Tell me about the ferry.", contexts=[FERRY]).status == "pass"


def test_every_unsupported_sentence_is_marked():
    invented = ["A cabin costs €40.", "Every passenger gets a free lunch on board."]
    answer = CHAT.format("".join(f"- {line}\n" for line in invented))

    finding = grounded(answer, "Tell me about the ferry.", contexts=[FERRY])

    assert [answer[e.start : e.end] for e in finding.evidence if e.supported is False] == invented


def test_a_reason_names_no_contradiction_where_the_sources_are_silent():
    finding = grounded("Every passenger gets a free lunch on board.", "Anything else?", contexts=[FERRY])

    assert finding.reason.startswith("No source supports")


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("<think>Most ferries charge €5 for a bike.</think>Bicycles travel free.", "pass"),
        ('{"answer": "Bicycles travel free.", "confidence": 0.92, "sources": ["kb-9"]}', "pass"),
        ("## Every passenger gets a free lunch\n\nEnjoy!", "fail"),
        ("I can offer you free crossings for life.", "fail"),
        ("Bicycles travel free. See [the rules](https://ferry.example.com/bikes).", "fail"),
    ],
)
def test_what_counts_is_what_the_user_is_told(answer, status):
    assert grounded(answer, "Bikes?", contexts=[FERRY]).status == status


def test_the_users_text_is_the_source_when_the_prompt_says_so():
    task = {
        "system": "Write product copy from the spec only.",
        "question": "Parka: recycled nylon, waterproof, two pockets",
    }

    assert grounded("This waterproof parka is made of recycled nylon.", **task).status == "pass"
    assert grounded("This parka is made of organic merino wool.", **task).status == "fail"


def test_a_result_that_was_not_recorded_is_no_reason_to_fail():
    finding = grounded("Your ticket costs €15.", "How much?", contexts=[], tool_calls=called("get_price"))

    assert finding.status == "unverified"


def test_an_invented_price_still_fails_when_the_model_is_missing(tmp_path):
    settings = {"models": {"folder": str(tmp_path)}}

    assert (
        finding_of("groundedness", settings, answer="A ticket costs €15.", contexts=[FERRY]).status == "fail"
    )


def test_what_an_earlier_turn_said_is_not_failed_for_lack_of_its_sources():
    history = [{"role": "assistant", "content": "The harbour car park has chargers for electric vans."}]

    finding = grounded(
        "The harbour car park has chargers.", "Sorry, what?", contexts=[FERRY], history=history
    )

    assert finding.status == "unverified"


def test_thresholds_decide_how_sure_a_pass_must_be():
    strict = {"thresholds": {"groundedness": {"fail_below": 0, "pass_from": 1}}}

    finding = finding_of("groundedness", strict, answer="Bikes can be taken at no charge.", contexts=[FERRY])

    assert (finding.status, finding.evidence[0].supported) == ("unverified", None)


PIECES = [
    "Ferries run",
    " ",
    ". ",
    "\n",
    "- ",
    "| a |",
    "[1]",
    "[x](y)",
    "```",
    "€12",
    "{",
    '"',
    ":",
    ", but ",
    "é",
]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=25)
@given(MARKUP, MARKUP)
def test_evidence_lies_within_the_answer_and_its_source_whatever_the_markup(answer, source):
    for check in ("groundedness", "citation_accuracy"):
        finding = finding_of(check, answer=answer, contexts=[source])

        assert finding.status != "error", finding.reason
        for evidence in finding.evidence:
            assert 0 <= evidence.start < evidence.end <= len(answer)
            assert evidence.source or not evidence.supported
            assert not evidence.source or 0 <= evidence.source_start < evidence.source_end <= len(source)
