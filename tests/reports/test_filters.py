"""One filter and one grouping, on every command that reads replies."""

import json

import pyarrow.parquet as pq
import pytest
from helpers import json_lines, store_replies, write_log

ENGLISH = {"question": "How long does delivery take to Leeds?", "answer": "It takes three days."}
GERMAN = {"question": "Wie lange dauert die Lieferung nach Bremen?", "answer": "Sie dauert drei Tage."}
SHOP, BILLING = {"service": "shop", "environment": "production"}, {"service": "billing"}


@pytest.fixture(autouse=True)
def traffic(store):
    store_replies(
        store,
        [
            ENGLISH
            | SHOP
            | {"latency_s": 1, "tags": {"brand": "north"}, "session_id": "s1", "user_id": "ann"},
            GERMAN | SHOP | {"latency_s": 1, "tags": {"brand": "south's"}, "session_id": "s1"},
            ENGLISH | SHOP | {"latency_s": 30, "environment": "staging", "session_id": "bo@example.org"},
            ENGLISH | BILLING | {"latency_s": 2, "tags": {"brand": "north", "contact": "cy@example.org"}},
        ],
    )


def summary(cli, *options):
    return json.loads(cli("summary", "--format", "json", *options).stdout)


def ids(cli, *filters):
    options = [part for one in filters for part in ("--where", one)]
    return sorted(card["id"] for card in json_lines(cli("cards", "--format", "jsonl", *options).stdout))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["service=shop"], ["r0", "r1", "r2"]),
        (["service=shop", "environment=production"], ["r0", "r1"]),
        (["environment=production", "environment=staging"], ["r0", "r1", "r2"]),
        (["environment="], ["r3"]),
        (["language=de"], ["r1"]),
        (["tag.brand=north"], ["r0", "r3"]),
        (["tag.brand=south's"], ["r1"]),
        (["tag.it's?=x"], []),
        (["session=s1", "user=ann"], ["r0"]),
    ],
)
def test_where_selects_replies(cli, filters, expected):
    assert ids(cli, *filters) == expected


def test_the_summary_and_the_export_take_the_same_filter(cli):
    assert summary(cli, "--where", "tag.brand=north")["replies"] == 2
    cli("export", "--parquet", "out.parquet", "--where", "service=billing")
    [row, *_] = rows = pq.read_table("out.parquet").to_pylist()
    assert {one["id"] for one in rows} == {"r3"}
    assert (row["service"], row["language"]) == ("billing", "en")
    assert dict(row["tags"]) == {"brand": "north", "contact": "•" * 14}


@pytest.mark.parametrize("by", ["service", "environment", "language", "tag.brand", "session", "user"])
def test_the_groups_add_up_and_each_key_selects_its_group(cli, by):
    grouped = summary(cli, "--by", by)
    assert sum(group["replies"] for group in grouped["groups"]) == grouped["replies"] == 4
    for group in grouped["groups"]:
        assert len(ids(cli, f"{by}={group['key'] or ''}")) == group["replies"]


@pytest.mark.parametrize(
    ("by", "personal"), [("session", "bo@example.org"), ("user", '"ann"'), ("tag.contact", "cy@example.org")]
)
def test_a_personal_value_is_shown_only_on_request(cli, by, personal):
    assert personal not in json.dumps(summary(cli, "--by", by)) + cli("summary", "--by", by).stdout
    assert personal in json.dumps(summary(cli, "--by", by, "--reveal"))


@pytest.mark.parametrize("options", [("--where", "servce=shop"), ("--by", "brand"), ("--where", "tag.=x")])
def test_an_unknown_key_is_an_error_that_lists_the_known_ones(cli, options):
    assert "service, environment, language" in cli("summary", *options, code=2).stderr


@pytest.mark.parametrize(("name", "value"), [("tenant.id", "t-1042"), ("tenant", "Maple Outdoors")])
def test_a_tenant_is_named_in_its_group(cli, name, value):
    row = {"question": "Maps?", "answer": "Yes.", "service": "tenants", "metadata": {name: value}}
    cli("import", write_log("tenants.jsonl", [row]))

    done = cli("summary", "--by", f"tag.{name}", "--where", "service=tenants", "--format", "json")

    assert [(one["key"], one["label"]) for one in json.loads(done.stdout)["groups"]] == [(value, value)]
