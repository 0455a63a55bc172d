"""How the application is doing, and whether anything has just got worse."""

from collections.abc import Mapping

from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import FAMILIES, Family
from reportcard.reports.budgets import BudgetResult, budget_results
from reportcard.reports.causes import commonest_causes
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.deployments import summarise_deployments, unmatched_services
from reportcard.reports.filters import MEASURE_FILTERS
from reportcard.reports.summary import Summary, summarise
from reportcard.reports.tally import Tally
from reportcard.store.database import Store
from reportcard.store.health import recent_problems
from reportcard.text.formatting import counted, dollars, percent, seconds

from ..components import (
    Content,
    badge,
    heading,
    link,
    notice,
    section,
    show,
    stack,
    tag,
    tile,
    tiles,
    with_code,
)
from ..components.rates import rate_figure
from ..deployments import deployment_table
from ..filters import Filters, choose_scope, none_in_period
from ..listing import cause_table
from ..page import Page
from ..regressions import latest_changes
from ..trends import Trends, Write, signal_tiles

_CAUSES_SHOWN = 8
_PROBLEMS_SHOWN = 3


def show_overview(store: Store, settings: Settings) -> None:
    filters = choose_scope(store, settings, heading("Overview"))
    problems = _problems(store)
    if filters is None:
        show(problems)
        return
    selection = filters.selection(settings)
    summary = summarise(store, settings, selection)
    trends = Trends.of(store, settings, filters, summary)
    if not summary.replies:
        show(stack(problems, none_in_period(filters)))
        return
    deployments = summarise_deployments(store, settings, selection)
    # Several services share no budget.
    own = settings.for_service(next(iter(deployments)).service).budgets if len(deployments) == 1 else None
    budgets = {result.name: result for result in budget_results(summary, own)} if own else {}
    together = section("All services together", "Choose one above to see it alone.")
    show(
        stack(
            problems,
            map(notice, unmatched_services(store, settings)),
            latest_changes(store, settings, filters, deployments),
            None if own else (deployment_table(deployments, settings, filters), together),
            tiles(
                _family(family, summary, budgets.get(f"{family} fail rate"), trends) for family in FAMILIES
            ),
            trends.left_out(),
            _axes(summary.axes),
            _measures(summary, budgets, own.cost_usd if own else None, trends),
            _causes(store, settings, filters),
            signal_tiles(store, selection, trends),
            _gaps(coverage_notes(summary)),
        )
    )


def _problems(store: Store) -> Content:
    with store.transaction() as db:
        problems = recent_problems(db)[:_PROBLEMS_SHOWN]
    title = with_code("Some of what was sent this week was not stored. `reportcard doctor` says more.")
    lines = (tag("p", f"{problem.cause} ({counted(problem.times, 'time')})") for problem in problems)
    return notice((tag("b", title), lines)) if problems else None


def _family(family: Family, summary: Summary, budget: BudgetResult | None, trends: Trends) -> Markup:
    tally, address = summary.families[family], trends.filters.replies_url
    counts = (
        link(f"{tally.failed:,} failed", address(family=family)),
        link(f"{tally.passed:,} passed", address(family=family, status="pass")),
        link(f"{tally.undecided:,} undecided", address(family=family, status="unverified")),
    )
    note: list[Content] = [Markup(", ").join(counts), f" of {tally.applicable:,}"]
    if budget and tally.undecided:
        note.append(tag("p.small", f"The {budget}."))
    checks = {name: summary.checks[name] for name in summary.checks_of(family)}
    failing = (
        tag("a", tag("span.whole", name), tag("span.muted", str(own)), href=address(check=name))
        for name, own in sorted(checks.items(), key=lambda check: -check[1].failed)
        if own.failed
    )
    return tag(
        "section",
        tile(
            family.capitalize(), rate_figure(tally), note, _budget_badge(budget, percent) if budget else None
        ),
        trends.failures(family),
        tag("div.ranking", failing),
        aria_label=family.capitalize(),
    )


def _axes(tallies: dict[str, Tally]) -> Content:
    each = (tile(axis.capitalize(), rate_figure(tally), tally.breakdown) for axis, tally in tallies.items())
    return tag("div.compact", tiles(each)) if tallies else None


def _measures(
    summary: Summary, budgets: Mapping[str, BudgetResult], cost_limit: float | None, trends: Trends
) -> Markup:
    latency, cost = summary.latency, summary.cost
    timed, priced = f"{latency.replies:,} timed", f"{cost.replies:,} of {summary.replies:,} priced"
    if latency.replies:
        timed += f" · p50 {seconds(latency.p50_s)} · p99 {seconds(latency.p99_s)}"
    if cost.replies:
        priced += f" · {dollars(cost.total_usd)} in all"
    errors = f"{summary.errors:,} of {counted(summary.replies, 'reply')} failed or had an empty answer"
    mean_cost = (
        BudgetResult("cost per request", cost.per_request_usd, cost_limit, cost.replies, False)
        if cost_limit
        else None
    )
    figures = (
        ("p95 latency", lambda one: one.latency.p95_s, seconds, budgets.get("p95 latency"), timed, "latency"),
        ("Cost per request", lambda one: one.cost.per_request_usd, dollars, mean_cost, priced, "cost"),
        ("Error rate", lambda one: one.error_rate, percent, budgets.get("error rate"), errors, "errors"),
    )
    return tiles(
        tag(
            "section",
            tile(name, write(figure(summary)), note, _budget_badge(budget, write) if budget else None),
            trends.against_budget(
                name, figure, write, budget.limit if budget else None, **MEASURE_FILTERS[area]
            ),
            aria_label=name,
        )
        for name, figure, write, budget, note, area in figures
    )


def _budget_badge(budget: BudgetResult, write: Write) -> Markup:
    words = {"pass": "within {} budget", "fail": "over {} budget"}.get(budget.status, "{} budget not checked")
    return badge(budget.status, words.format(write(budget.limit)))


def _causes(store: Store, settings: Settings, filters: Filters) -> Content:
    causes = commonest_causes(store, settings, filters.selection(settings), _CAUSES_SHOWN)
    title = tag(
        "div.label", section("Commonest causes"), link("All causes", filters.replies_url(view="causes"))
    )
    return tag("div", title, cause_table(causes, filters.replies_url)) if causes else None


def _gaps(gaps: list[str]) -> Content:
    items = (tag("li", with_code(gap)) for gap in gaps)
    return tag("div", section("What was not checked"), tag("ul", items)) if gaps else None


PAGE = Page("Overview", "overview", 10, show_overview)
