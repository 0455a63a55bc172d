"""A reply's tags: from `tags`, from `metadata`, and from the columns that the settings name."""

from collections.abc import Mapping, Sequence
from typing import Any

from reportcard.ingest.reply_logs import parts
from reportcard.ingest.reply_logs.columns import COLUMNS, metadata_in
from reportcard.messages import is_tag, tags_in
from reportcard.tables import Row, is_blank, parse_structure, parse_text, plain_name


def tags_of(row: Row, named: Sequence[str] = ()) -> dict[str, str]:
    """The named ones come first, so that the limit on their number never drops them."""
    if not (named or row.others or "tags" in row.values):
        return {}
    metadata = metadata_in(row.others)
    spread = {
        inner: cell
        for heading, cell in row.others.items()
        for outer, _, inner in [str(heading).partition(".")]
        if inner and plain_name(outer) in ("tag", "tags")
    }
    tags: dict[str, str] = {}
    for found in (
        {name: _named(name, row, metadata) for name in named},
        row.read("tags", _listed) or {},
        spread,
        {name: value for name, value in metadata.items() if is_tag(name) and not COLUMNS.name_of(name)},
    ):
        for name, value in found.items():
            if not is_blank(value) and not isinstance(value, dict | list):
                tags.setdefault(name, parse_text(value).strip())
    return tags


def _listed(cell: object) -> dict[str, Any]:
    value = parse_structure(cell)
    return tags_in(value if isinstance(value, dict) else parts.whole_list(value, ",;|\n"))


def _named(name: str, row: Row, metadata: Mapping[str, Any]) -> Any:
    if column := COLUMNS.name_of(name):
        return row.values.get(column)
    found = _at(row.others, name)
    return _at(metadata, name) if is_blank(found) else found


def _at(cells: object, name: str) -> Any:
    """`tenant.id` is a column of that name, or `id` inside `tenant`."""
    if not isinstance(cells := parse_structure(cells), Mapping):
        return None
    by_name = {plain_name(str(heading)): cell for heading, cell in cells.items()}
    outer, _, inner = name.partition(".")
    if plain_name(name) in by_name or not inner:
        return by_name.get(plain_name(name))
    return _at(by_name.get(plain_name(outer)), inner)
