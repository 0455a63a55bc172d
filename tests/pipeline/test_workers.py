from pathlib import Path

import pytest
from distributed import LocalCluster
from helpers import store_replies

from reportcard import load_settings
from reportcard.pipeline.executors import local_workers
from reportcard.pipeline.scoring import score_pending
from reportcard.reports.cards import select_cards
from reportcard.store.database import Store
from reportcard.store.selection import Selection

ROWS = [{"question": "Open?", "answer": f"Until {n % 24}:00.", "latency_s": n % 13} for n in range(2200)]
CHECKS = ["fatal", "latency", "instruction_following"]
SCORE = ("score", "--rules-only", "--checks", ",".join(CHECKS))
KILLS_ITS_WORKER_ONCE = """
import os
from pathlib import Path
from reportcard import Finding, check

@check(family="quality")
def fatal(reply):
    if reply.id == "r2100" and not Path({marker!r}).exists():
        Path({marker!r}).touch()
        os.kill(os.getpid(), 9)
    return Finding("pass", "Survived.")
"""


def findings(store, settings):
    return {
        card.reply.key: [card.checks[name] for name in CHECKS]
        for card in select_cards(store, settings, Selection())
    }


@pytest.fixture
def fatal(tmp_path, store):
    """Settings with a check that kills the first process to reach the second batch."""
    Path("fatal.py").write_text(KILLS_ITS_WORKER_ONCE.format(marker=str(tmp_path / "killed")))
    Path("reportcard.toml").write_text('[checks]\ncustom = ["fatal.py"]')
    store_replies(store, ROWS)
    return load_settings()


def findings_from_one_process(settings):
    assert Path("killed").exists()
    store = Store("alone")
    store_replies(store, ROWS)
    with local_workers(1) as workers:
        score_pending(store, settings, checks=CHECKS, rules_only=True, workers=workers)
    return findings(store, settings)


def test_a_pool_that_loses_a_process_resumes_with_the_same_findings(store, cli, fatal):
    assert "run the command again" in cli(*SCORE, "--workers", 2, code=3).stderr
    cli(*SCORE, "--workers", 2)
    assert findings(store, fatal) == findings_from_one_process(fatal)


def test_a_cluster_that_loses_a_worker_gives_the_same_findings(store, cli, fatal):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        cli(*SCORE, "--scheduler", cluster.scheduler_address)
    assert findings(store, fatal) == findings_from_one_process(fatal)
