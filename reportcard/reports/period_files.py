"""A period's report as one self-contained HTML, Markdown or JSON file."""

import re
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined

from reportcard.config import Settings
from reportcard.reports.period import PeriodReport
from reportcard.reports.records import summary_record
from reportcard.reports.tally import FailRate
from reportcard.text import figures
from reportcard.text.marks import answer_pieces


def write_report(report: PeriodReport, settings: Settings, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".json":
        path.write_bytes(orjson.dumps(_record(report, settings), option=orjson.OPT_INDENT_2))
        return
    templates = Environment(
        loader=PackageLoader("reportcard.reports"),
        autoescape=suffix == ".html",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "seconds": figures.seconds,
        "dollars": figures.dollars,
        "percent": figures.percent,
        "fail_rate": FailRate.of,
        "counted": figures.counted,
        "literal": markdown_literal,
        "answer_pieces": answer_pieces,
    }
    path.write_text(templates.get_template(f"period{suffix}.jinja").render(report=report), encoding="utf-8")


def markdown_literal(text: object) -> str:
    """Text as a code span on one line, in which no renderer finds a link, an image or a tag."""
    line = " ".join(str(text).split()).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}"


def _record(report: PeriodReport, settings: Settings) -> dict[str, Any]:
    return {
        "since": report.since,
        "until": report.until,
        "summary": summary_record(report.summary, settings),
        "previous": summary_record(report.previous, settings),
        "changes": [
            {
                change.kind: change.name,
                "before": change.before._asdict(),
                "after": change.after._asdict(),
                "difference": change.difference,
                "interval": change.interval and list(map(float, change.interval)),
                "trend": change.trend,
            }
            for change in report.changes
        ],
        "causes": [cause._asdict() for cause in report.causes],
        "worst": [
            card.reply.model_dump(mode="json", include={"id", "key", "timestamp", "question", "answer"})
            | {
                "families": card.families,
                "failures": {name: found.reason for name, found in card.failures.items()},
            }
            for card in report.worst
        ],
    }
