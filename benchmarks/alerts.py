"""False alerts in two weeks of steady traffic, and how soon a fail rate that triples is told.

python benchmarks/alerts.py [--every 60] [--rises 20] [--seed 0]

The store, the alerts and the webhook are real. The clock is simulated, and three scored replies are copied.
"""

import argparse
import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from reportcard.alerts.checking import check_alerts
from reportcard.checks.registry import all_checks
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.pipeline.scoring import score_pending
from reportcard.store.database import Store
from reportcard.store.replies import add_replies

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from endpoints import recording_endpoint

START = datetime(2026, 3, 2, tzinfo=UTC)
HOURS, REPLIES_AN_HOUR = 14 * 24, 1000
USUAL, RISEN, ERRORS = 0.05, 0.15, 0.005
ANSWERS = {"good": {"answer": "Yes."}, "bad": {"answer": "Oops."}, "error": {"error": "Timeout"}}


def settings_for(url: str) -> Settings:
    on = ("instruction_following", "latency", "cost", "errors")
    return Settings.model_validate(
        {
            "alerts": [{"url": url, "when": ["budget", "worse", "silence"]}],
            "rules": {"must_not_include": ["oops"]},
            "checks": {"disable": [name for name in all_checks(Settings()) if name not in on]},
        }
    )


def add_originals(store: Store, settings: Settings) -> None:
    usual = {"question": "Maps?", "latency_s": 1, "model": "gpt-4o", "input_tokens": 900, "output_tokens": 50}
    with store.transaction() as db:
        add_replies(db, [Reply(id=name, key=name, **usual | own) for name, own in ANSWERS.items()])
    score_pending(store, settings, rules_only=True)
    with store.transaction() as db:
        db.execute("CREATE TABLE originals AS FROM replies; DELETE FROM replies")


def set_traffic(
    store: Store, random: np.random.Generator, first_hour: int, hours: int, failing: float
) -> None:
    """Arrivals are at random. Latency swings by a tenth with the time of day."""
    at = np.sort(random.uniform(first_hour, first_hour + hours, random.poisson(hours * REPLIES_AN_HOUR)))
    drawn = {
        "id": random.choice(list(ANSWERS), len(at), p=[1 - failing - ERRORS, failing, ERRORS]),
        "moment": ((START.timestamp() + at * 3600) * 1e6).astype("int64"),
        "seconds": random.lognormal(0.4, 0.4, len(at)) * (1 + 0.1 * np.sin(at * np.pi / 12)),
        "dollars": random.lognormal(-6, 0.6, len(at)),
    }
    with store.transaction() as db:
        db.register("drawn", pa.table(drawn))
        db.execute("DELETE FROM replies WHERE happened_at >= ?", [START + timedelta(hours=first_hour)])
        db.execute("""
            INSERT INTO replies SELECT originals.* REPLACE (
                moment::VARCHAR AS key, make_timestamp(moment) AS happened_at, seconds AS latency_s,
                dollars AS cost_usd, false AS logged)
            FROM drawn JOIN originals USING (id) ORDER BY moment""")


def main(every: int, rises: int, seed: int) -> None:
    with TemporaryDirectory() as folder, recording_endpoint() as hook:
        store, settings, random = Store(folder), settings_for(hook.url), np.random.default_rng(seed)

        def told(minute: int) -> list[str]:
            if troubles := check_alerts(store, settings, "serve", START + timedelta(minutes=minute)):
                raise SystemExit(troubles)
            messages, hook.bodies = [json.loads(body) for body in hook.bodies], []
            return [message["text"] for message in messages if message["status"] == "firing"]

        add_originals(store, settings)
        set_traffic(store, random, 0, HOURS, USUAL)
        looks, started = range(every, HOURS * 60, every), time.process_time()
        false = [text for minute in looks for text in told(minute)]
        each_s = (time.process_time() - started) / len(looks)
        print(
            f"{len(false)} false alerts in {len(looks):,} looks, at {each_s:.2f} CPU s each", *false, sep="\n"
        )

        waits = []
        for _ in range(rises):
            (store.folder / "alerts.json").unlink()
            set_traffic(store, random, HOURS, 1, RISEN)
            waits += [next((minute for minute in range(5, 61, 5) if told(HOURS * 60 + minute)), None)]
        if in_time := [minutes for minutes in waits if minutes]:
            print(f"Minutes until a rise was told: median {median(in_time):g}, longest {max(in_time)}")
        print(f"{len(in_time)} of {rises} rises were told within the hour")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=60, help="minutes between looks at the steady traffic")
    parser.add_argument("--rises", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
