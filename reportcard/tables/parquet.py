"""Reads Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from pathlib import Path

from reportcard.tables.columns import Columns
from reportcard.tables.records import UNDECODED, RawRow, RowError, header_fault, is_undecoded

_BATCH_ROWS = 500


def read_parquet(path: Path, columns: Columns) -> Iterator[RawRow | RowError]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            if fault := header_fault(file.schema_arrow.names, columns):
                yield fault
                return
            # A UUID or a trace id is saved as so many bytes.
            ids = [field.name for field in file.schema_arrow if pa.types.is_fixed_size_binary(field.type)]
            read = {field.name for field in file.schema_arrow if columns.name_of(field.name)}
            batches = file.iter_batches(_BATCH_ROWS)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            for number, cells in enumerate(rows, 1):
                cells |= {name: cells[name].hex() for name in ids if cells[name]}
                cells = {name: _as_written(cell) for name, cell in cells.items()}
                texts = (cell for name, cell in cells.items() if isinstance(cell, str) and name in read)
                place = f"row {number}"
                yield RowError(place, UNDECODED) if any(map(is_undecoded, texts)) else RawRow(place, cells)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        yield RowError("", f"not a Parquet file that can be read: {error}")


def _as_written(value: object) -> object:
    """Parquet gives every object in a column the fields of all of them, and fills the gaps with nulls."""
    if isinstance(value, dict):
        return {name: _as_written(item) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_as_written(item) for item in value]
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
