"""Calls and prompt tokens that the judge takes for a support-desk reply, counted at a loopback server.

    python benchmarks/judge_cost.py

Tokens are counted with o200k_base, over the messages and the response schema.
"""

import json
import sys
from pathlib import Path
from statistics import median
from time import process_time

from reportcard.checks.registry import enabled_checks
from reportcard.checks.runner import run_checks
from reportcard.config import Settings, load_settings
from reportcard.config.settings import JudgeSettings
from reportcard.ingest.reply_logs import read_reply_log
from reportcard.judge.examples import STARTER_CRITERIA
from reportcard.judge.plan import JudgePlan
from reportcard.judge.runner import judge_findings
from reportcard.stats import percentile

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))
from judge.server import Call, JudgeServer, running  # noqa: E402

SETUPS = {"default": {}, "with the starter criteria": {"criteria": STARTER_CRITERIA}}


def prompt_tokens(call: Call) -> int:
    import litellm

    schema = {"role": "system", "content": json.dumps(call.body["response_format"])}
    return litellm.token_counter("gpt-4o", messages=[schema, *call.body["messages"]])


def measure(server: JudgeServer, desk: Path, settings: Settings) -> list[tuple[int, int, float]]:
    """Calls, prompt tokens and CPU seconds (the server's included) for each reply."""
    replies = list(read_reply_log(desk / "replies.jsonl"))
    local = run_checks(enabled_checks(settings), replies, settings, use_models=False)
    plan, rows = JudgePlan.of(settings), []
    for reply, findings in zip(replies, local, strict=True):
        server.calls.clear()
        started = process_time()
        judge_findings([reply], [findings], plan)
        seconds = process_time() - started
        rows.append((len(server.calls), sum(map(prompt_tokens, server.calls)), seconds))
    return rows


def main() -> None:
    with running() as server:
        for name, setup in SETUPS.items():
            judge = JudgeSettings(model="openai/umpire", api_base=server.url, **setup)
            rows = []
            for desk in sorted((TESTS / "data" / "desks").glob("*/reportcard.toml")):
                settings = load_settings(desk).model_copy(update={"judge": judge})
                rows += measure(server, desk.parent, settings)
            calls, tokens, seconds = zip(*rows, strict=True)
            print(
                f"{name}: {len(rows)} replies; calls median {median(calls):g}, most {max(calls)};"
                f" prompt tokens median {median(tokens):,.0f}, p95 {percentile(tokens, 0.95):,},"
                f" most {max(tokens):,}; CPU median {median(seconds) * 1000:.0f} ms"
            )


if __name__ == "__main__":
    main()
