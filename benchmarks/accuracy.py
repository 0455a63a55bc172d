"""Agreement of the checks with the labels of any reply log.

    python benchmarks/accuracy.py tests/data/desks/*/replies.jsonl
    python benchmarks/accuracy.py answers.csv --check correctness --part report --wrong

A row's `labels` give "pass" or "fail" by check name; with --check, a `label` column does too. Settings come
from --config, or else from the reportcard.toml beside each log. Only `fail` counts as a catch.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from scipy.stats import mannwhitneyu

from reportcard import Card, Finding, Reply, ReportcardError, Settings, grade, load_settings
from reportcard.errors import BadRow
from reportcard.ingest.reply_logs import reply_from
from reportcard.model import family_status
from reportcard.tables import Column, read_table

PARTS = ("fit", "report")


class Judged(NamedTuple):
    is_bad: bool
    finding: Finding


def labelled_replies(log: Path, check: str | None, part: str | None) -> Iterator[Reply]:
    """Rows with one first source, or else one question, fall in one part. Training uses only "fit"."""
    for row in read_table(log, [Column("label"), Column("answer", aliases=("output", "response"))]):
        if isinstance(row, BadRow):
            print(row, file=sys.stderr)
            continue
        reply = reply_from(row.others | {"answer": row.values.get("answer")})
        if check and (label := row.text("label")):
            reply = reply.model_copy(update={"labels": {check: label}})
        shared = reply.contexts[0].text if reply.contexts else reply.question or reply.answer or ""
        if reply.labels and part in (None, PARTS[crc32(shared.encode()) % 2]):
            yield reply


def settings_for(log: Path, config: Path | None) -> Settings:
    beside = log.with_name("reportcard.toml")
    return load_settings(config or beside) if config or beside.exists() else Settings()


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} {part / whole:.0%}" if whole else "-"


def auc(judged: list[Judged]) -> str:
    """The chance that a good reply scores above a bad one. With no score, an undecided one ranks midway."""
    good, bad = [], []
    for is_bad, finding in judged:
        by_status = {"pass": 1.0, "fail": 0.0}.get(finding.status, 0.5)
        (bad if is_bad else good).append(by_status if finding.score is None else finding.score)
    return f"{mannwhitneyu(good, bad).statistic / len(good) / len(bad):.3f}" if good and bad else "-"


def figures(judged: list[Judged]) -> dict[str, str]:
    count = Counter((is_bad, finding.status) for is_bad, finding in judged)
    bad = sum(is_bad for is_bad, _ in judged)
    good, caught, alarms = len(judged) - bad, count[True, "fail"], count[False, "fail"]
    undecided = sum(finding.status in ("unverified", "error") for _, finding in judged)
    return {
        "caught": share(caught, bad),
        "false alarms": share(alarms, good),
        "bad passed": share(count[True, "pass"], bad),
        "good passed": share(count[False, "pass"], good - count[False, "not_applicable"]),
        "undecided": share(undecided, len(judged)),
        "AUC": auc(judged),
        "F1": f"{2 * caught / (caught + alarms + bad):.3f}" if bad else "-",
    }


def print_checks(cards: list[Card], only: str | None, show_wrong: bool) -> None:
    by_check: dict[str, list[Judged]] = defaultdict(list)
    for card in cards:
        for check, label in card.reply.labels.items():
            if label in ("pass", "fail") and check in card.checks and only in (None, check):
                finding = card.checks[check]
                by_check[check].append(Judged(label == "fail", finding))
                if show_wrong and (label == "fail") != (finding.status == "fail"):
                    print(f"{card.reply.id}: {check} is {finding.status}, not {label}. {finding.reason}")
    table = {check: figures(judged) for check, judged in sorted(by_check.items())}
    for name, cells in [
        ("check", list(figures([]))),
        *((check, row.values()) for check, row in table.items()),
    ]:
        print(f"{name:<22}" + "".join(f"{cell:>15}" for cell in cells))


def print_cards(cards: list[Card]) -> None:
    """Whole cards, on quality and safety. A bad reply is caught only by a check that its labels name."""
    good, bad, alarms = Counter[str](), Counter[str](), Counter[str]()
    for card in cards:
        status = family_status([card.families["quality"], card.families["safety"]])
        faults = [check for check, label in card.reply.labels.items() if label == "fail"]
        (bad if faults else good)[status] += 1
        bad["caught"] += any(card.checks[check].status == "fail" for check in faults if check in card.checks)
        if status == "fail" and not faults:
            alarms.update(name for name, finding in card.checks.items() if finding.status == "fail")
    bad_count = bad.total() - bad["caught"]
    print(
        f"\nGood replies: {share(good['fail'], good.total())} fail, {share(good['pass'], good.total())} pass"
    )
    print("Checks that fail them:", ", ".join(f"{name} {n}" for name, n in alarms.most_common()) or "none")
    print(f"Bad replies: {share(bad['caught'], bad_count)} caught, {share(bad['pass'], bad_count)} pass")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--check", help="run this check alone")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--part", choices=PARTS, help="use one half of the rows")
    parser.add_argument("--wrong", action="store_true", help="list each miss and false alarm")
    options = parser.parse_args()

    cards: list[Card] = []
    started = time.process_time()
    for log in options.logs:
        replies = labelled_replies(log, options.check, options.part)
        checks = [options.check] if options.check else None
        cards += grade(replies, settings_for(log, options.config), checks=checks)
    if not cards:
        sys.exit('No row has labels. For a "label" column, name its check with --check.')
    print_checks(cards, options.check, options.wrong)
    if not options.check:
        print_cards(cards)
    print(f"{len(cards)} replies in {time.process_time() - started:.1f} CPU seconds, loading included")


if __name__ == "__main__":
    try:
        main()
    except ReportcardError as error:
        sys.exit(str(error))
