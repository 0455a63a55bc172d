"""Services and environments are never pooled silently."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from helpers import store_replies


def replies(count, service, environment, hours_ago, **fields):
    moment = datetime.now(UTC) - timedelta(hours=hours_ago)
    said = {"question": "Is it in stock?", "answer": "It is.", "latency_s": 1, "timestamp": moment}
    return [said | {"service": service, "environment": environment} | fields] * count


@pytest.fixture(autouse=True)
def traffic(store, cli):
    """Only billing is slow, and too rarely to show in a p95 of all."""
    Path("reportcard.toml").write_text(
        "[budgets]\np95_latency_s = 2\n[services.search.budgets]\np95_latency_s = 9\n"
        '[rules]\nmust_not_include = ["free"]'
    )
    fees = {"answer": "It is free.", "contexts": [{"id": "fees", "text": "It costs a fee."}]}
    store_replies(
        store,
        replies(600, "shop", "production", 2)
        + replies(30, "shop", "production", 30)
        + replies(2, "search", "staging", 2, latency_s=5)
        + replies(30, "billing|x", "production", 30)
        + replies(10, "billing|x", "production", 2, latency_s=4)
        + replies(12, "billing|x", "production", 2, **fees),
    )
    cli("score", "--rules-only")


def test_the_summary_has_a_row_for_each_and_holds_each_to_its_own_budgets(cli):
    record = json.loads(cli("summary", "--format", "json").stdout)
    assert (record["replies"], record["latency"]["p95_s"]) == (684, 1)
    assert [(one["service"], one["replies"]) for one in record["services"]] == [
        ("billing|x", 52),
        ("search", 2),
        ("shop", 630),
    ]
    broken = [(one["service"], one["name"]) for one in record["budgets"] if one["status"] == "fail"]
    assert broken == [("billing|x", "p95 latency")]
    printed = cli("summary").stdout
    assert "search (staging)" in printed and "✗ billing|x (production): p95 latency is 4" in printed


def test_the_report_says_which_got_worse_and_where(cli):
    printed = cli("score", "--rules-only", "--since", "24h", "--report", "night.json", code=1).stdout
    assert "billing|x (production): Against the period before. Worse" in printed
    assert "in replies that used “fees”: 12 of 12 failed, against 0" in printed
    record = json.loads(Path("night.json").read_text())
    assert {one["service"] for one in record["changes"] if one["trend"] == "worse"} == {"billing|x"}
    assert record["status"] == "fail"


@pytest.mark.parametrize(("name", "billing"), [("night.md", "billing\\|x"), ("night.html", "billing|x")])
def test_the_written_report_has_a_part_for_each(cli, name, billing):
    cli("score", "--rules-only", "--since", "24h", "--report", name, code=1)
    text = Path(name).read_text()
    for deployment in (f"{billing} (production)", "search (staging)", "shop (production)"):
        assert text.count(deployment) == 2
    assert "12 used “fees”" in text


def test_a_grouping_says_when_it_covers_several(cli):
    assert "cover 3 services and 2 environments" in cli("summary", "--by", "version").stdout
    assert "cover 2 environments" in cli("summary", "--by", "service").stdout
    assert "cover" not in cli("summary", "--by", "version", "--where", "service=shop").stdout
