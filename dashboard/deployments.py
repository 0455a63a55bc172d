"""A row for each service and environment, and the choice of one."""

from collections.abc import Mapping

from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import FAMILIES
from reportcard.reports.deployments import Deployment
from reportcard.reports.summary import Summary
from reportcard.text.formatting import dollars, percent, seconds, shortened

from .components import Content, badge, link, table, tag, url
from .filters import Filters, filters_of
from .ranking import rate_cell


def deployment_table(summaries: Mapping[Deployment, Summary], settings: Settings, filters: Filters) -> Markup:
    def row(deployment: Deployment, summary: Summary) -> list[Content]:
        def address(**changes: str) -> str:
            return filters.replies_url(**filters_of(deployment), **changes)

        return [
            link(
                shortened(str(deployment), 60),
                url("", since=filters.values["since"], **filters_of(deployment)),
            ),
            _budgets(deployment, summary, settings),
            link(f"{summary.replies:,}", address()),
            *(rate_cell(summary.families[family], family, address) for family in FAMILIES),
            seconds(summary.latency.p95_s),
            dollars(summary.cost.per_request_usd),
            percent(summary.error_rate),
        ]

    failed = (f">{family.capitalize()} failed" for family in FAMILIES)
    headings = ["Service", "Budgets", ">Replies", *failed, ">p95", ">Cost per request", ">Errors"]
    return tag("section", table(headings, (row(*item) for item in summaries.items())), aria_label="Services")


def _budgets(deployment: Deployment, summary: Summary, settings: Settings) -> Content:
    results = deployment.budgets(summary, settings)
    words = {"fail": "{} over budget", "unverified": "{} not checked"}
    badges = [
        tag("div", badge(one.status, words[one.status].format(one.name)), title=str(one))
        for one in results
        if one.status != "pass"
    ]
    return badges or badge("pass", "within")
