"""The rules hold their targets on the labelled desks."""

from collections import Counter
from pathlib import Path

import pytest

from reportcard import grade
from reportcard.ingest.reply_logs import read_reply_log

DESKS = Path(__file__).parents[2] / "data" / "desks"
TOOL_CHECKS = ["tool_selection", "tool_arguments", "task_completion", "error_recovery", "token_efficiency"]


@pytest.mark.parametrize(
    ("checks", "caught", "false_alarms"), [(["number_check"], 0.85, 0.03), (TOOL_CHECKS, 0.8, 0.05)]
)
def test_rules_catch_most_bad_replies_and_spare_good_ones(checks, caught, false_alarms):
    count = Counter(
        (card.reply.labels.get(check), card.checks[check].status == "fail")
        for log in DESKS.glob("*/replies.jsonl")
        for card in grade(read_reply_log(log), log.with_name("reportcard.toml"), checks=checks)
        for check in checks
    )
    assert count["fail", True] / (count["fail", True] + count["fail", False]) >= caught
    assert count["pass", True] / (count["pass", True] + count["pass", False]) <= false_alarms
