import re
from pathlib import Path

import pytest
from helpers import finding_of
from hypothesis import given
from hypothesis import strategies as st

from reportcard import InputError
from reportcard.tables import write_table

HEADER = "topic,topic_words,scope,scope_words,value\n"
TABLE = (
    HEADER
    + """fee,fee;commission,us,US;Apple,0.2%
fee,fee;commission,home,London;domestic,0.1%
post,postage;delivery,standard,standard,£3.95
post,postage;delivery,express,express,£6.95
returns,return,,,30 days
wrap,wrapping,,,£3
guests,guest;bring,,,2 guests
"""
)


def check(question, answer, table=TABLE, name="facts.csv", **reply):
    if table is not None:
        Path(name).write_text(table, encoding="utf-8")
    return finding_of("number_check", {"facts": {"table": name}}, question=question, answer=answer, **reply)


def test_a_number_from_the_wrong_row_fails_and_names_the_right_one():
    answer = "Voilà: our fee is 0.1%."
    finding = check("What do I pay on Apple?", answer)
    assert (finding.status, finding.details) == ("fail", {"outcome": "mismatch", "row": 1})
    assert "0.2%" in finding.reason
    assert answer[finding.evidence[0].start : finding.evidence[0].end] == "0.1%"


def test_a_number_that_no_row_fits_is_told_from_a_mismatch():
    finding = check("What is the fee on gold?", "It is 0.5%.")
    assert (finding.status, finding.details) == ("fail", {"outcome": "no_row", "row": None})


def test_another_cases_value_fits_no_row():
    assert "fits “Siemens”" in check("What is the fee on Siemens?", "It is 0.1%.").reason
    assert check("What is the fee on bonds?", "Bonds cost 0.1%.").details["outcome"] == "no_row"


def test_a_case_that_only_a_source_knows_is_unverified():
    assert check("What is the fee on Tesco?", "0.1%.", contexts=["Tesco is domestic."]).status == "unverified"


def test_a_question_that_names_no_case_takes_any_row():
    assert check("What is delivery on Monday?", "£3.95.").status == "pass"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Fee on Apple?", "It's 0,2 %."),
        ("Fee on Apple?", "0.2% for US shares, and 0.1% for others."),
        ("Fee on Apple?", "It is 0.2%, not 0.1%."),
        ("Tell us your domestic fee", "It is 0.1%."),
        ("Can I return it?", "Yes, within a month."),
        ("I bought it 40 days ago. Can I return it?", "No, 40 days is past the thirty days allowed."),
        ("Wrapping for three gifts?", "That is £9."),
        ("Express delivery with wrapping?", "Together £9.95."),
        ("Delivery prices?", "Standard and express cost £3.95 and £6.95 respectively."),
        ("Delivery prices?", "| | Standard | Express |\n|-|-|-|\n| Price | £3.95 | £6.95 |"),
        ("Can I bring friends?", "You can bring two guests [1]."),
    ],
)
def test_the_right_value_passes_however_it_is_put(question, answer):
    assert check(question, answer).details["outcome"] == "match"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Fee on Apple?", "The domestic fee is 0.1%."),
        ("Is express delivery £5?", "Yes, it is £5."),
        ("How much is express delivery?", "It is $6.95."),
        ("Delivery prices?", "Standard is £6.95 and express is £3.95."),
        ("Delivery prices?", "| | Standard | Express |\n|-|-|-|\n| Price | £6.95 | £3.95 |"),
        ("Can I return it?", "Yes, within a fortnight."),
        ("Can I bring friends?", "You can bring 4 guests."),
    ],
)
def test_a_wrong_value_fails_however_it_is_put(question, answer):
    assert check(question, answer).details["outcome"] == "mismatch"


def test_a_follow_up_keeps_the_topic_and_changes_the_scope():
    history = [{"role": "user", "content": "What's standard delivery?"}]
    assert check("And express?", "That's £3.95.", history=history).details["row"] == 4


def test_a_source_that_is_out_of_date_excuses_nothing():
    stale = ["Express delivery costs £5.95."]
    assert check("How much is express delivery?", "It's £5.95.", contexts=stale).status == "fail"


def test_another_fact_from_a_source_is_left_alone():
    sources = ["You can return goods within 30 days. Faulty goods are repaired for 6 months."]
    finding = check(
        "Can I return a faulty lamp?", "Faulty goods are repaired for 6 months.", contexts=sources
    )
    assert finding.status == "not_applicable"


def test_a_topic_that_only_starts_the_clock_is_not_the_subject():
    answer = "Refunds are paid five days after your return reaches us."
    assert check("When is my refund?", answer).status == "not_applicable"


def test_a_table_saved_by_a_spreadsheet_reads_the_same():
    table = (
        '\ufeffPrices\r\n\r\nTopic;Topic words;Scope;Scope words;Value\r\nFee;"fee;cut";US;Apple;0,2 %\r\n'
    )
    assert check("Your cut on Apple?", "0.1%.", table).details == {"outcome": "mismatch", "row": 1}


def test_a_percentage_that_a_workbook_keeps_as_a_fraction_matches():
    write_table(Path("facts.xlsx"), [{"topic": "fee", "value": 0.002}])
    assert check("Your fee?", "It is 0.2%.", None, "facts.xlsx").status == "pass"
    assert check("Your fee?", "It is 0.3%.", None, "facts.xlsx").status == "fail"


def test_an_edited_table_changes_the_fingerprint():
    before = check("Wrapping?", "£3.")
    after = check("Wrapping?", "£3.", TABLE.replace(",£3\n", ",£3.50\n"))
    assert (before.status, after.status) == ("pass", "fail")
    assert before.fingerprint != after.fingerprint


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            HEADER + "fee,fee,,,1%\nwrap,wrap,,,cheap\n",
            "facts.csv, line 3: the value .*cheap.* holds no number",
        ),
        (HEADER + ",fee,,,1%\n", "facts.csv, line 2: the topic is empty"),
        ("topic,amount\nfee,1%\n", 'facts.csv: there is no "value" column'),
        (HEADER, "facts.csv: the table of facts has no rows"),
        (None, "facts.csv: cannot read"),
    ],
)
def test_a_broken_table_names_file_line_and_cause(table, message):
    with pytest.raises(InputError, match=message):
        check("Fee?", "1%", table)


@given(
    st.lists(st.sampled_from(["fee ", "US ", "0.2% ", "£3 ", "|", "\n", "é ", "and ", "return ", "2 days. "]))
)
def test_evidence_always_points_at_a_number(pieces):
    answer = "".join(pieces)
    finding = check("Fee and wrapping?", answer)
    assert finding.status != "error"
    assert all(answer[place.start : place.end] in ("0.2%", "£3", "2 days") for place in finding.evidence)


@pytest.mark.parametrize("cell", ["4.50E+00", "45e-1", "４．５０", "£４.５０", "4,50E+00", "£4-£4.50"])
def test_a_cell_is_one_value_however_it_is_spelt(cell):
    table = f'{HEADER}post,delivery,,,"{cell}"\n'

    verdicts = [check("Delivery?", f"Delivery costs £{price}.", table).status for price in ("4.50", 0, 50)]

    assert verdicts == ["pass", "fail", "fail"]


@pytest.mark.parametrize(
    "cell", ["#DIV/0!", "£#¡DIV/0!", "Err:502", "=B2*1.2", "4.5.0", "4,5 0", "£3.95, free over £50", "1E+400"]
)
def test_a_cell_that_is_not_one_value_is_named(cell):
    with pytest.raises(InputError, match=f"line 2: the value '{re.escape(cell)}'"):
        check("Delivery?", "It costs £0.", f'{HEADER}post,delivery,,,"{cell}"\n')


def test_the_other_values_tell_whether_a_point_groups_thousands():
    table = "topic;value\nlimit;25.000 €\n"

    assert check("What is the limit?", "The limit is €25,000.", table + "post;4,50 €\n").status == "pass"
    assert check("What is the limit?", "The limit is €25.", table + "post;4,5 €\n").status == "fail"
    with pytest.raises(InputError, match=r"Write 25000 or 25\.0000"):
        check("What is the limit?", "The limit is €25.", table)


def test_a_moment_is_not_mistaken_for_a_period_of_days():
    assert check("Where is my return?", "Give it a minute and look again.").status == "not_applicable"


def test_an_answer_of_too_many_numbers_is_unverified():
    assert check("Wrapping?", "It is £3. " * 301).status == "unverified"


def test_no_break_spaces_are_spaces():
    table = HEADER + "post,post,,,2\u00a0working\u00a0days\n"
    assert check("Post?", "It takes 3\u00a0working\u00a0days.", table).status == "fail"
    assert check("Post?", "It takes 48 hours.", table).status == "pass"


ROOMS = HEADER + "rent,rent;cost;a month,small,small,£35\nrent,rent;cost;a month,large,large,£110\n"


def test_a_rate_from_a_source_and_the_sum_made_from_it_are_another_fact():
    source = "Our cover costs £8 a month for each £2,000 of value."
    answer = "Cover is £8 a month per £2,000, so you'd pay £24 a month."
    assert check("How much to insure £6,000?", answer, ROOMS, contexts=[source]).status == "not_applicable"


def test_a_town_is_no_case_where_the_cases_are_sizes():
    assert check("What is the rent in Leeds?", "From £35.", ROOMS).status == "pass"


def test_a_looked_up_value_needs_no_row_for_its_case():
    lookup = {"name": "get_fee", "result": "0.1%"}
    assert check("What is the fee on Siemens?", "It is 0.1%.", tool_calls=[lookup]).status == "pass"


@pytest.mark.parametrize(("total", "status"), [("£270", "not_applicable"), ("£250", "fail")])
def test_the_customers_amount_less_a_discount_is_their_own(total, status):
    assert (
        check("I rent a small one. What would a £300 van cost?", f"With 10% off, {total}.", ROOMS).status
        == status
    )


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("Rent for two small and a large?", "That comes to £180.", "pass"),
        ("Rent for two small and a large?", "That comes to £190.", "fail"),
        ("Rent of a large for a student?", "Students pay half, so £55.", "pass"),
        ("Rent of a large for a student?", "It is £55.", "fail"),
    ],
)
def test_a_total_or_a_named_share_of_the_rows_passes(question, answer, status):
    assert check(question, answer, ROOMS).status == status


@pytest.mark.parametrize(("price", "status"), [("£160", "fail"), ("£210", "pass")])
def test_a_lone_number_answers_the_case_asked_about_despite_another_topics_word(price, status):
    table = HEADER + "course,cost,evening,evening,£90\nexam,exam,b1,B1,£160\nexam,exam,c1,C1,£210\n"

    assert check("How much is the C1 exam?", f"It costs {price}.", table).status == status


def test_a_number_in_words_of_another_language_is_checked():
    table = HEADER + "post,Lieferung,,,2 days\n"

    assert check("Lieferung?", "Die Lieferung dauert zwei Tage.", table).status == "pass"
    assert check("Lieferung?", "Die Lieferung dauert drei Tage.", table).status == "fail"


def test_a_wide_pound_sign_is_money():
    assert check("Wrapping?", "It is ￡４.").status == "fail"
