"""Release 0.1.0 made this store from the logs beside it, and labelled one reply. Never make it again."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from helpers import json_lines

from reportcard.pipeline.importing import import_paths
from reportcard.review.labels import labels_of
from reportcard.store.database import Store

STORES = Path(__file__).parents[1] / "data" / "stores"
LOGS = Path("logs")
STORED = 42


@pytest.fixture(autouse=True)
def released(store):
    store.create_folder()
    store.path.write_bytes(gzip.decompress((STORES / "format-1-logs.duckdb.gz").read_bytes()))
    shutil.copytree(STORES / "format-1-logs", LOGS)


def row(own_id):
    return next(one for one in json_lines((LOGS / "ids.jsonl").read_text()) if one["id"] == own_id)


def added(store, *rows):
    Path("more.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return import_paths(store, [Path("more.jsonl")]).new_replies


def test_old_rows_keep_their_keys_and_labels_and_are_read_more_fully(store, cli):
    def cards():
        return {card["key"]: card for card in json_lines(cli("cards", "--format", "jsonl").stdout)}

    before = cards()
    for _ in range(2):
        report = import_paths(store, [LOGS])
        assert (report.new_replies, report.known_replies, report.bad_rows) == (0, STORED, 0)
    cli("score", "--rules-only")

    after = cards()
    assert {key: card["id"] for key, card in after.items()} == {
        key: card["id"] for key, card in before.items()
    }
    by_id = {card["id"]: card for card in after.values()}
    assert (by_id["service"]["service"], by_id["metadata"]["tags"]) == ("shop", {"brand": "acme"})
    assert (by_id["responses"]["answer"], by_id["row-21"]["service"]) == ("In Hull.", "shop")
    assert by_id["cut-off"]["checks"]["errors"]["status"] == "fail"
    assert labels_of(store, by_id["cut-off"]["key"])


@pytest.mark.parametrize(
    "change",
    [{"answer": "In Hull."}, {"model": "other"}, {"version": "2"}, {"contexts": ["New."]}, {"latency_s": 2}],
)
def test_an_old_id_with_other_content_is_another_reply(store, change):
    assert added(store, row("billing") | change) == 1
    assert added(store, row("billing")) == 0


def test_only_one_row_can_be_an_old_reply(store):
    assert added(store, row("service")) == 0
    assert added(store, row("service") | {"service": "billing"}) == 1
    assert added(store, row("service"), row("service") | {"service": "billing"}) == 0


def test_an_old_log_with_no_ids_adds_only_what_it_has_gained(store):
    rows = json_lines((LOGS / "long.jsonl").read_text())

    assert added(store, *rows, rows[0]) == 1


@pytest.mark.parametrize("was_read_again", [False, True])
def test_an_old_row_that_is_forgotten_stays_out(store, cli, was_read_again):
    if was_read_again:
        import_paths(store, [LOGS])
    cli("forget", "--user", "bo")

    report = import_paths(store, [LOGS])

    assert (report.new_replies, report.erased_replies) == (0, {"forgotten": 1})


def test_old_rows_that_are_pruned_stay_out(store, cli):
    cli("prune", "--before", "2100-01-01")

    report = import_paths(store, [LOGS])

    assert (report.new_replies, report.erased_replies) == (0, {"pruned": STORED})


def test_what_is_kept_of_a_forgotten_row_has_neither_its_key_nor_a_digest_that_another_store_has(store, cli):
    def kept(one):
        with one.transaction() as db:
            rows = db.execute("FROM earlier_readings").fetchall()
        return {word for row in rows for cell in row if cell for word in cell.split()}

    other = Store("other")
    shutil.copytree(store.folder, other.folder)
    import_paths(store, [LOGS])
    keys = {card["key"] for card in json_lines(cli("cards", "--format", "jsonl").stdout)}

    cli("forget", "--user", "bo")

    assert kept(store) and kept(store).isdisjoint(keys | kept(other))
