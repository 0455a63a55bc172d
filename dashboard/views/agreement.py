"""The error rate that reviewers found, and how well the checks agree with them."""

from reportcard.config import Settings
from reportcard.reports.signals import signal_trend
from reportcard.review import presentation
from reportcard.review.agreement import measure_agreement
from reportcard.review.confirmed_errors import ConfirmedError, confirmed_errors
from reportcard.store.database import Store
from reportcard.text.formatting import shortened

from ..components import (
    Content,
    card_url,
    empty_state,
    heading,
    link,
    logged,
    notice,
    section,
    show,
    stack,
    table,
    tag,
    tile,
    tiles,
    url,
    with_code,
)
from ..page import Page


def show_agreement(store: Store, settings: Settings) -> None:
    show(
        heading(
            "Agreement", "How often replies are wrong, as people judge them, and how far the checks agree."
        )
    )
    report = measure_agreement(store, settings)
    if report.error_rate.labelled:
        figures = tiles(tile(*figure) for figure in presentation.figures(report))
        notes = [tag("p", with_code(line)) for line in presentation.advice(report)]
        show(stack(figures, notice(notes, "not_applicable") if notes else None))
    else:
        advice = (
            *presentation.advice(report),
            " Start on the ",
            link("Review page", url("review")),
            ", or with a sheet:",
        )
        show(empty_state("No error rate yet", advice, "reportcard review sample -o week.xlsx"))
    for shown in presentation.tables(report):
        show(section(shown.title, shown.about), table(shown.headings, shown.rows))
    signals = presentation.signal_table(signal_trend(store, step="week"))
    if signals.rows:
        rows = ([link(name, url("replies", signal=name)), *weeks] for name, *weeks in signals.rows)
        show(section(signals.title, signals.about), table(signals.headings, rows))
    if errors := confirmed_errors(store, settings):
        about = (
            f"All {len(errors):,}, most urgent first,"
            " with invented values for personal data."
            " `reportcard review to-suite SUITE` makes test cases of them."
        )
        headings = ["Priority", "Question", "Answer", "What is correct", "In the suite"]
        show(
            section("Confirmed errors", with_code(about)),
            table(headings, map(_error_row, errors)),
        )


def _error_row(error: ConfirmedError) -> list[Content]:
    return [
        error.priority,
        link(shortened(error.question or error.key, 160), card_url(error.key)),
        *(logged(shortened(text, 240)) for text in (error.answer, error.reference or "–")),
        error.coverage,
    ]


PAGE = Page("Agreement", "agreement", 45, show_agreement, filtered=False)
