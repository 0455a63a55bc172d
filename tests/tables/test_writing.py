import csv
from io import StringIO
from zipfile import ZipFile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from reportcard.errors import InputError
from reportcard.tables import Column, read_table, write_csv, write_table
from reportcard.terminal_escapes import without_controls

FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
@given(st.text() | st.text("'=-\t\r\n\",; x"))
@example("<r><t>rich</t></r>")
@example("_x000D_ 007")
def test_any_text_reads_back_unchanged_but_for_terminal_controls_in_csv(name, text):
    write_table(name, [{"id": "a", "text": text, "share": 1.234}])

    [row] = read_table(name, [Column("id"), Column("text"), Column("share")])

    expected = without_controls(text) if name == "out.csv" else text
    assert (row.values["text"], row.number("share")) == (expected, 1.234)


def test_no_csv_cell_begins_as_a_formula():
    stream = StringIO()
    write_csv(stream, [{"text": text} for text in FORMULAS])

    _, *rows = csv.reader(StringIO(stream.getvalue()))

    assert rows == [[f"'{text}"] for text in FORMULAS]


def test_a_workbook_holds_no_formula_and_no_link():
    write_table("out.xlsx", [{"text": text} for text in [*FORMULAS, "{=1}", "https://example.com"]])

    with ZipFile("out.xlsx") as workbook:
        sheet = workbook.read("xl/worksheets/sheet1.xml").decode()

    assert sheet.count('t="s"') == len(FORMULAS) + 3
    assert "<f" not in sheet and "hyperlink" not in sheet


def test_a_text_too_long_for_a_workbook_is_refused_and_not_cut():
    with pytest.raises(InputError, match='Row 2, column "text"'):
        write_table("out.xlsx", [{"text": "x" * 40_000}])
