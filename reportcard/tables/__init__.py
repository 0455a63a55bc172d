"""Tables as people save them: JSON Lines, JSON, CSV, xlsx and Parquet."""

from reportcard.tables.cells import (
    BadCellError,
    is_blank,
    is_nothing,
    masked,
    parse_boolean,
    parse_list,
    parse_structure,
    parse_text,
    shown,
)
from reportcard.tables.columns import Column, Columns, plain_name
from reportcard.tables.dates import parse_date
from reportcard.tables.numbers import parse_number
from reportcard.tables.reader import OtherTable, is_sheet, is_table, read_table, require_encoding
from reportcard.tables.row import Row
from reportcard.tables.writing import MAX_XLSX_CELL_CHARACTERS, write_csv, write_table, xlsx_bytes

__all__ = [
    "MAX_XLSX_CELL_CHARACTERS",
    "BadCellError",
    "Column",
    "Columns",
    "OtherTable",
    "Row",
    "is_blank",
    "is_nothing",
    "is_sheet",
    "is_table",
    "masked",
    "parse_boolean",
    "parse_date",
    "parse_list",
    "parse_number",
    "parse_structure",
    "parse_text",
    "plain_name",
    "read_table",
    "require_encoding",
    "shown",
    "write_csv",
    "write_table",
    "xlsx_bytes",
]
