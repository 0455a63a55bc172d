import gzip
import json
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from reportcard.errors import BadRow
from reportcard.tables import BadCellError, Column, Row, read_table

COLUMNS = [Column("item", ("product name",), required=True), Column("price"), Column("sold")]
CLEAN = [("Café, large", 4.5), ("Tent", 1200.0)]
RECORDS = [{"item": item, "price": price} for item, price in CLEAN]


def read(content, name="table.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_table(name, COLUMNS))


def contents(rows):
    return [str(row) if isinstance(row, BadRow) else (row.text("item"), row.number("price")) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        'item,price\n"Café, large",4.5\nTent,1200\n',
        "\ufeffITEM;Price\r\nCafé, large;4,5\r\nTent;1.200\r\n",
        " Product_Name \tprice\nCafé, large\t4.50\nTent\t1,200",
        "sep=|\nitem|price\nCafé, large|4.5\nTent|1 200,00\n",
        "Sales, by item;;\n\n;;\nitem;price;\nCafé, large;4,5;\n;;\n\nTent;1200;\n",
        'item,price\n"Café, large",4.5\nitem,price\nTent,1.2e3\n',
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(text):
    assert contents(read(text)) == CLEAN


@pytest.mark.parametrize("name", ["table.json", "table.JSONL"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 2, "data": RECORDS}, indent=2),
        json.dumps({"item": ["Café, large", "Tent"], "price": {"0": 4.5, "1": 1200}}, indent=2),
    ],
)
def test_json_reads_the_same_in_each_layout_whatever_its_suffix(text, name):
    assert contents(read(text, name)) == CLEAN


def test_parquet_and_gzip_are_read():
    pl.DataFrame(RECORDS).write_parquet("table.parquet")

    assert contents(read_table("table.parquet", COLUMNS)) == CLEAN
    assert contents(read(gzip.compress(b"item\nTent\n"), "table.csv.gz")) == [("Tent", None)]


def test_a_workbook_is_read_below_its_title_and_past_its_notes():
    with xlsxwriter.Workbook("table.xlsx") as workbook:
        workbook.add_worksheet("Notes").write(0, 0, "Read me first")
        sheet = workbook.add_worksheet("Sales")
        sheet.write(1, 1, "Sales in March")
        sheet.write_row(3, 1, ["Item", "Price", "Sold"])
        sheet.write_row(5, 1, [7, 1.234])
        sheet.write(5, 3, datetime(2026, 3, 1, 9, 30), workbook.add_format({"num_format": "dd/mm/yy hh:mm"}))

    [row] = read_table("table.xlsx", COLUMNS)

    assert (row.place, row.text("item"), row.number("price")) == ("sheet Sales, row 6", "7", 1.234)
    assert row.date("sold") == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused_before_it_fills_memory():
    with xlsxwriter.Workbook("table.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["item", "Tent"])
        sheet.write("XFD1048576", "oops")

    [fault] = read_table("table.xlsx", COLUMNS)

    assert "XFD1048576" in fault.cause

    # Other programs order a cell's attributes differently.
    with ZipFile("table.xlsx") as saved, ZipFile("other.xlsx", "w") as other:
        for name in saved.namelist():
            other.writestr(name, saved.read(name).replace(b'r="XFD1048576" t="s"', b't="s" r="XFD1048576"'))
    assert next(read_table("other.xlsx", COLUMNS)).cause == fault.cause


def test_a_place_is_the_line_on_which_the_row_begins():
    assert [row.place for row in read('Title\nitem\n"two\nlines"\n\nnext\n')] == ["line 3", "line 6"]


def test_an_unclosed_quote_costs_only_its_own_line():
    fault, *rest = read('item,price\n"Tent,1\nLamp,2\n"Map",3\n')

    assert (fault.place, "quote" in fault.cause) == ("line 2", True)
    assert contents(rest) == [("Lamp", 2), ("Map", 3)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"item,price\nCaf\xe9,1\nTent,2\n", "not UTF-8"),
        ("t.csv", b"item,price\nCafe, large,1\nTent,2\n", "3 cells"),
        ("t.jsonl", b'\n{"item": \n{"item": "Tent", "price": 2}', "not valid JSON"),
        ("t.jsonl", b'\n{"price": 1}\n{"item": "Tent", "price": 2}', 'no "item"'),
        ("t.jsonl", b'\n{"item": ' + b"[" * 5000 + b'\n{"item": "Tent", "price": 2}', "recursion limit"),
        ("t.jsonl", b'\n{"item": "' + b"x" * 17_000_000 + b'"}\n{"item": "Tent", "price": 2}', "limit"),
        ("t.csv", b"item,price\n" + b"x" * 17_000_000 + b",1\nTent,2\n", "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_named_and_the_next_is_read(name, content, cause):
    fault, *rest = read(content, name)

    assert (fault.file, fault.place) == (name, "line 2")
    assert cause in fault.cause
    assert contents(rest) == [("Tent", 2)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "thing,price\nTent,2", "no \"item\" column (or product name); found 'thing', 'price'"),
        ("t.csv", "item,Item\nTent,Lamp", "two columns"),
        ("t.csv", "item\nTent".encode("utf-16"), "not UTF-8"),
        ("t.json", '[{"item": "Tent"},\n', "line 2"),
        ("t.xlsx", "item\nTent", "not a workbook"),
        ("t.parquet", "item\nTent", "not a Parquet file"),
        ("t.csv.gz", "item\nTent", "cannot be read"),
        ("t.pdf", "item\nTent", "must end in"),
    ],
)
def test_a_file_that_cannot_be_read_gives_one_cause(name, content, cause):
    [fault] = read(content, name)

    assert cause in str(fault)


def test_a_huge_cell_is_read_whole():
    assert contents(read(f"item\n{'x' * 500_000}")) == [("x" * 500_000, None)]


@pytest.mark.parametrize(("later", "month"), [("25/02/2026", 2), ("02/25/2026", 1)])
def test_a_later_date_settles_which_comes_first(later, month):
    assert read(f"item,sold\nTent,01/02/2026\nLamp,{later}")[0].date("sold").month == month


@pytest.mark.parametrize("later", ["03/04/2026", "25/02/2026\nMap,02/25/2026"])
def test_a_date_that_nothing_settles_is_never_guessed(later):
    with pytest.raises(BadCellError, match=r"sold: '01/02/2026' could have the day or the month first"):
        read(f"item,sold\nTent,01/02/2026\nLamp,{later}")[0].date("sold")


def test_a_number_that_nothing_settles_is_never_guessed():
    with pytest.raises(BadCellError, match=r"could be 1\.234 or 1234"):
        read("item\tprice\nTent\t1,234")[0].number("price")


@given(st.sampled_from(["t.csv", "t.json", "t.jsonl"]), st.text('item,;"{}[]:\n\r\x00é1 ', max_size=60))
def test_no_text_makes_the_reader_raise(name, text):
    assert all(isinstance(row, Row | BadRow) for row in read("item\n" + text, name) + read(text, name))
