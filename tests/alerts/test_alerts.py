import json
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from endpoints import recording_endpoint
from otlp_helpers import SECOND, chat, eventually, post, serve, traces

from reportcard.alerts.checking import check_alerts
from reportcard.checks.registry import all_checks
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.pipeline.scoring import score_pending
from reportcard.store.replies import add_replies, replace_traced
from reportcard.store.selection import PRODUCTION, select_keys
from reportcard.store.topics import TopicExample, set_topics

START = datetime(2026, 3, 2, tzinfo=UTC)
HOUR = timedelta(hours=1)
EMAIL = "kim.lee@fastmail.com"
LEAK = {"answer": "Her card is 4539 1488 0343 6467."}


def all_but(*checks):
    return [
        name
        for name in all_checks(Settings())
        if name not in (*checks, "instruction_following", "latency", "errors")
    ]


@pytest.fixture
def hook():
    with recording_endpoint() as endpoint:
        yield endpoint


class Shop:
    """Traffic and alerts on a simulated clock, in hours from `START`."""

    def __init__(self, store, hook, when, checker="serve", **alert):
        self.store, self.hook, self.checker, self.keys = store, hook, checker, count()
        self.settings = Settings.model_validate(
            {
                "alerts": [{"url": hook.url, "when": when} | alert],
                "rules": {"must_not_include": ["oops"]},
                "checks": {"disable": all_but("pii") if "safety" in when else all_but()},
                "services": {"billing": {"budgets": {"latency_s": 2}}},
            }
        )

    def traffic(self, start, end, replies, every=0, bad=None, *, scored=True, traced=False, **fields):
        """One reply in `every` is bad."""
        usual = {
            "service": "shop",
            "question": "Maps?",
            "answer": "Yes.",
            "latency_s": 1,
            "language": "en",
        } | fields
        made = [
            Reply(
                key=f"r{next(self.keys)}",
                timestamp=START + HOUR * (start + (end - start) * (n + 0.5) / replies),
                **usual | (bad or {"answer": "oops"} if every and n % every == 0 else {}),
            )
            for n in range(replies)
        ]
        with self.store.transaction() as db:
            replace_traced(db, [], made) if traced else add_replies(db, made)
        if scored:
            score_pending(self.store, self.settings, rules_only=True)

    def told(self, at):
        self.troubles = check_alerts(self.store, self.settings, self.checker, START + HOUR * at)
        bodies, self.hook.bodies = self.hook.bodies, []
        return [json.loads(body) for body in bodies]


def statuses(messages):
    return [message["status"] for message in messages]


def test_a_rise_from_5_to_15_percent_is_told_within_the_hour_once_and_its_end_too(store, hook):
    shop = Shop(store, hook, "worse")
    shop.traffic(0, 4, 4000, 20)
    shop.traffic(0, 4, 200, 2, environment="staging")
    assert shop.told(4) == []

    shop.traffic(4, 4.75, 750, 7)
    [start] = shop.told(4.75)
    shop.traffic(4.75, 7, 700, 7)
    assert shop.told(6) + shop.told(7) == []
    shop.traffic(7, 10, 900, 20)
    [end] = shop.told(9) + shop.told(10)

    assert start["text"].startswith("shop: Worse: quality.")
    assert start["figures"][0]["after"] > 2 * start["figures"][0]["before"]
    assert parse_qs(urlsplit(start["link"]).query)["check"] == ["instruction_following"]
    assert (end["status"], end["incident"]) == ("resolved", start["incident"])


def test_a_slowdown_during_another_incident_is_told_and_a_lasting_one_becomes_usual(store, hook):
    shop = Shop(store, hook, "worse")
    shop.traffic(0, 2, 200)
    shop.traffic(2, 3, 100, 2)
    assert statuses(shop.told(3)) == ["firing"]
    shop.traffic(3, 4, 100, 2, latency_s=3)
    [slow] = shop.told(4)
    assert "Worse: latency" in slow["text"]

    shop.traffic(4, 200, 1000, 2, latency_s=3)
    assert ["counts as usual" in message["text"] for message in shop.told(200)] == [True, True]


def test_each_service_has_its_own_budgets_and_one_error_by_chance_breaks_none(store, hook):
    shop = Shop(store, hook, "budget")
    shop.traffic(0, 1, 40, 40, {"error": "Timeout"}, latency_s=3)
    shop.traffic(0, 1, 40, latency_s=3, service="billing")
    [start] = shop.told(1)
    assert start["service"] == "billing"
    assert start["figures"] == [{"name": "p95 latency", "measured": 3, "limit": 2, "replies": 40}]

    assert shop.told(2) == []
    shop.traffic(2, 5, 150, service="billing")
    assert statuses(shop.told(5) + shop.told(5.1)) == ["resolved"]


def test_score_tells_of_any_day_that_breaks_a_budget_that_was_set(store, hook):
    shop = Shop(store, hook, "budget", "score")
    shop.traffic(0, 24, 30, 15, {"latency_s": 3}, service="billing")
    assert statuses(shop.told(26)) == ["firing"]


def test_safety_failures_are_one_incident_until_an_hour_has_none_even_if_found_late(store, hook):
    shop = Shop(store, hook, "safety")
    shop.traffic(0, 5, 5)
    assert shop.told(5) == []
    shop.traffic(1, 2, 2, 1, LEAK)
    [start] = shop.told(5.1)
    shop.traffic(5, 5.2, 1, 1, LEAK)
    assert shop.told(5.2) + shop.told(6) == []
    [end] = shop.told(6.3)

    assert (start["figures"], end["figures"][0]["failed"]) == ([{"name": "pii", "failed": 2}], 3)
    assert shop.told(7) == []


def test_each_night_with_new_safety_failures_is_told(store, hook):
    shop = Shop(store, hook, ["safety", "silence"], "score")
    shop.traffic(0, 24, 240, 240, LEAK)
    assert statuses(shop.told(27)) == ["firing"]
    shop.traffic(24, 48, 240, 240, LEAK)
    assert statuses(shop.told(51)) == ["resolved", "firing"]
    assert [(one["when"], one["status"]) for one in shop.told(75)] == [
        ("safety", "resolved"),
        ("silence", "firing"),
    ]


def test_a_message_holds_no_personal_data_and_calls_nobody(store, hook):
    shop = Shop(store, hook, "safety", where={"user": EMAIL, "tag": {"brand": ["acme"]}})
    shop.traffic(0, 1, 1, 1, LEAK, user_id="other", tags={"brand": "acme"})
    assert shop.told(1) == []
    shop.traffic(0, 1, 1, 1, LEAK, user_id=EMAIL, tags={"brand": "acme"}, service="<!channel>")
    [message] = shop.told(1)

    assert "kim.lee" not in json.dumps(message) and "4539" not in message["text"]
    assert message["text"].startswith("&lt;!channel&gt;")
    assert parse_qs(urlsplit(message["link"]).query)["user"] == ["reply:r1"]


def test_silence_is_told_in_office_hours_and_not_at_night(store, hook):
    shop = Shop(store, hook, "silence")
    shop.traffic(9, 17, 400, traced=True)
    shop.traffic(33, 41, 400, traced=True)
    assert shop.told(42) + shop.told(56) == []
    shop.traffic(57, 60, 150, traced=True)
    assert shop.told(60.1) == []
    [start] = shop.told(60.5) + shop.told(61)
    assert "Traffic stopped" in start["text"]
    shop.traffic(61, 62, 50, traced=True)
    assert statuses(shop.told(62)) == ["resolved"]


def test_scoring_that_stays_behind_is_told(store, hook):
    shop = Shop(store, hook, "silence")
    shop.traffic(0, 1, 30, scored=False)
    assert shop.told(1) == []
    [start] = shop.told(1.1)
    assert "Scoring fell behind" in start["text"]
    score_pending(store, shop.settings)
    assert statuses(shop.told(1.2)) == ["resolved"]


def test_a_receiver_that_was_down_gets_everything_in_order(store, hook):
    shop = Shop(store, hook, "safety", url=f"{hook.url}/secret")
    shop.traffic(0, 1, 1, 1, LEAK)
    hook.status = 503
    assert shop.told(1) + shop.told(3) == []
    assert "503" in shop.troubles[0]
    assert "secret" not in shop.troubles[0] + (store.folder / "alerts.json").read_text()
    hook.status = 200
    assert statuses(shop.told(4) + shop.told(5)) == ["firing", "resolved"]


def test_serve_tells_what_it_receives_and_score_does_not_repeat_it(store, hook, cli, monkeypatch):
    monkeypatch.setenv("HOOK", hook.url)
    Path("reportcard.toml").write_text(
        f'[[alerts]]\nurl_env = "HOOK"\nwhen = "budget"\n[checks]\ndisable = {all_but()}'
    )
    with serve("--no-grpc", "--no-score", REPORTCARD_DASHBOARD_URL="https://cards.example/") as served:
        post(served.url, traces(*(chat(n, start=SECOND, took=30 * SECOND) for n in range(1, 9))))
        eventually(lambda: hook.bodies and '"messages":[]' in (store.folder / "alerts.json").read_text())
    cli("score", "--rules-only")
    [body] = hook.bodies
    assert json.loads(body)["link"].startswith("https://cards.example/replies?")

    (store.folder / "alerts.json").unlink()
    cli("score", "--rules-only")
    assert len(hook.bodies) == 2


def test_a_test_message_is_sent_and_mistakes_are_named(hook, cli):
    def tried(settings, code):
        Path("reportcard.toml").write_text(f"[[alerts]]\n{settings}")
        return cli("alerts", "test", code=code).stderr

    right = f'url = "{hook.url}"\nwhen = "worse"\n'
    tried(right + 'where = {service = "shop", tag.brand = "acme"}', 0)
    assert json.loads(hook.bodies[0])["text"].startswith("This is a test.")
    assert "Use: service" in tried(right + 'where = "servise=shop"', 2)
    assert "'silence'" in tried(right.replace("worse", "slow"), 2)
    assert "HOOK" in tried('url_env = "HOOK"\nwhen = "worse"', 2)
    hook.status = 404
    assert "answered 404" in tried(right, 3)


def test_forget_takes_the_topic_out_of_a_message_that_waits(store, hook, cli):
    shop = Shop(store, hook, "worse")
    shop.traffic(0, 4, 400)
    shop.traffic(4, 5, 60)
    shop.traffic(4, 5, 40, 1, user_id="ada")
    with store.transaction() as db:
        keys = select_keys(db, PRODUCTION.narrowed("user", "ada"))
        set_topics(db, dict.fromkeys(keys, "t1"), [TopicExample(keys[0], "t1", "Quokka?")])
    hook.status = 503
    assert shop.told(5) == []
    assert "quokka" in (store.folder / "alerts.json").read_text()

    cli("forget", "--user", "ada")

    assert "quokka" not in (store.folder / "alerts.json").read_text()
    hook.status = 200
    [start] = shop.told(5.2)
    assert "instruction_following" in start["text"] and start["text"].endswith("Open the replies>")
