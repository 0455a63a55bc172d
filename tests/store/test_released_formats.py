"""A store of each format that was ever released opens whole. Never make these files again."""

import gzip
import json
from pathlib import Path

import pytest
from helpers import json_lines, write_log

from reportcard.pipeline.importing import import_paths
from reportcard.review.labels import labels_of
from reportcard.store.database import FORMAT_VERSION, Store

STORES = Path(__file__).parents[1] / "data" / "stores"
COLUMNS = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE database_name = 'store'"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def released(request, store):
    store.create_folder()
    store.path.write_bytes(gzip.decompress((STORES / f"format-{request.param}.duckdb.gz").read_bytes()))
    return store


def test_it_has_the_tables_of_a_new_store(released):
    with released.transaction() as old, Store("new").transaction() as new:
        assert set(old.execute(COLUMNS).fetchall()) == set(new.execute(COLUMNS).fetchall())


def test_its_findings_signals_labels_and_spans_are_all_there(released, cli):
    def cards():
        found = json_lines(cli("cards", "--format", "jsonl").stdout)
        return {card["id"]: card for card in found if card["origin"] == "production"}

    before = cards()
    assert len(before) == 5
    assert before["slow"]["checks"]["latency"]["status"] == "fail"
    assert before["slow"]["signals"] == ["correction", "thumbs_down"]
    assert labels_of(released, before["slow"]["key"])

    cli("rebuild")
    assert [card["answer"] for card in cards().values()] == [card["answer"] for card in before.values()]


@pytest.mark.parametrize("released", [2], indirect=True)
def test_its_dimensions_runs_and_erasures_are_there(released, cli):
    chosen = ("--where", "service=shop", "--where", "tag.brand=north")
    assert json.loads(cli("summary", *chosen, "--format", "json").stdout)["replies"] == 2
    assert [run["label"] for run in json.loads(cli("runs", "--format", "json").stdout)] == ["v1"]

    forgotten = {"user_id": "bo", "question": "Maps?", "answer": "Yes.", "timestamp": "2026-03-01T11:00:00Z"}
    assert import_paths(released, [Path(write_log("log.jsonl", [forgotten]))]).erased_replies == {
        "forgotten": 1
    }
