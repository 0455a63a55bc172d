from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportcard.tables import BadCellError, Row, parse_date, parse_list, parse_number


@pytest.mark.parametrize(
    "spelling",
    ["1234.5", "1234,5", "1,234.5", "1.234,5", "1\u202f234,50", "1'234.5", "1.2345E+3", "１２３４．５"],
)
def test_a_number_is_read_in_each_spelling(spelling):
    assert parse_number(spelling) == 1234.5


@pytest.mark.parametrize("text", ["about 9", "1,23,4", "inf", "1e999", ".", "True"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(BadCellError, match="not a number"):
        parse_number(text)


@pytest.mark.parametrize("spelling", ["8400", "8,400", "8.400", "8400.0", 8400.0])
def test_a_count_has_no_fraction_to_mistake_a_thousands_mark_for(spelling):
    assert Row({"tokens": spelling}).whole_number("tokens") == 8400


@pytest.mark.parametrize("nothing", ["", " ", "N/A", "null", "#DIV/0!", float("nan"), None])
def test_a_missing_number_is_unknown_and_not_zero(nothing):
    assert Row({"price": nothing}).number("price") is None


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-04T18:00:00Z",
        "2026-03-04 19:00+01:00",
        "2026/03/04 18:00",
        "04.03.2026 18:00",
        "4 Mar 2026 18:00",
        "March 4, 2026 6:00 PM",
        "Wed, 04 Mar 2026 13:00:00 EST",
        "46085,75",
        1772647200,
        "1772647200000",
    ],
)
def test_a_date_is_read_in_each_spelling(spelling):
    assert parse_date(spelling) == datetime(2026, 3, 4, 18, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["March 4", "18:00", "yesterday", "31/31/2026", "12", "4 Mar 2026 18:00 IST"]
)
def test_a_date_with_a_part_missing_or_unclear_is_refused(text):
    with pytest.raises(BadCellError):
        parse_date(text)


@pytest.mark.parametrize("spelling", ['["a", "it\'s"]', "['a', \"it's\"]", "['a'\n \"it's\"]", "a; it's"])
def test_a_list_is_read_as_json_python_numpy_or_a_person_writes_it(spelling):
    assert parse_list(spelling, separators=";") == ["a", "it's"]


@pytest.mark.parametrize("text", ["[1] See the terms [2]", "[{(1, 2): 3}]", "[...]"])
def test_a_text_that_only_looks_like_a_list_is_one_item(text):
    assert parse_list(text) == [text]


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,"]))
def test_any_amount_reads_back_under_any_marks(cents, marks):
    spelling = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))

    assert parse_number(spelling) == cents / 100
