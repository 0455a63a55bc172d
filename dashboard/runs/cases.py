"""One case on screen."""

from markupsafe import Markup

from reportcard.model import Reply, Status
from reportcard.suites.results import Outcome, Result
from reportcard.text.formatting import dollars, seconds

from ..card import drawn_answer
from ..components import Content, badge, card_url, footnote, link, logged, stack, tag

_STATUSES: dict[Outcome, Status] = {
    "passed": "pass",
    "failed": "fail",
    "errored": "error",
    "undecided": "unverified",
}


def outcome_badge(result: Result | None) -> Markup:
    if result is None:
        return badge("not_applicable", "not asked")
    words = f"flaky, {result.passes} of {len(result.attempts)}" if result.is_flaky else result.outcome
    return badge(_STATUSES[result.outcome], words)


def case_link(result: Result) -> Markup:
    return link(result.case.id, card_url(result.worst.card.reply.key))


def asked(reply: Reply, *, with_answers: bool = True) -> Markup:
    """The conversation up to the question."""
    earlier = (turn for turn in reply.history if with_answers or turn.role == "user")
    return tag(
        "div",
        (tag("div.muted", logged(f"{turn.role.capitalize()}: {turn.content}")) for turn in earlier),
        tag("b", logged(reply.question or "")),
    )


def answer_tile(name: str, result: Result | None) -> Markup:
    label = tag("div.label", name, outcome_badge(result))
    if result is None:
        return tag("div", label)
    card = result.worst.card
    problems: list[Content] = [
        tag("p.small", tag("b", f"{check} ({result.family_of(check)}): "), finding.reason)
        for check, finding in result.problems.items()
    ]
    figures = f"{seconds(card.reply.latency_s)} · cost {dollars(card.cost_usd)} · "
    return stack(
        label,
        tag("div", drawn_answer(card) if card.reply.answer else "No answer came."),
        tag("div", problems, footnote(figures, link("Open the card", card_url(card.reply.key)))),
    )
