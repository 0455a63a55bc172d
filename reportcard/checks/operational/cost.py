"""What the reply's model calls cost."""

from reportcard.backends.prices import Bill, bill_for, table_version
from reportcard.checks.base import Check, each
from reportcard.config import Settings
from reportcard.model import Finding, Reply, Status
from reportcard.text.figures import dollars


def _budget(settings: Settings) -> str:
    default = "default " if settings.budgets.is_default("cost_usd") else ""
    return f"the {default}budget of {dollars(settings.budgets.cost_usd)}"


def within_budget(reply: Reply, settings: Settings) -> Finding:
    bill, budget = bill_for(reply, settings), _budget(settings)
    over = bill.known_usd > settings.budgets.cost_usd
    if bill.usd is None and over:
        return Finding("fail", f"The reply cost at least {dollars(bill.known_usd)}, over {budget}.")
    if bill.usd is None:
        return Finding("unverified", _why_unknown(bill))
    status: Status = "fail" if over else "pass"
    tokens = f"{reply.input_tokens or 0:,} + {reply.output_tokens or 0:,} tokens"
    reason = f"The reply cost {dollars(bill.usd)} for {tokens}, {'over' if over else 'within'} {budget}."
    return Finding(status, reason, value=bill.usd, unit="dollars")


def _why_unknown(bill: Bill) -> str:
    if bill.uncounted:
        return (
            "The tokens were not recorded, so the cost is unknown; a stream reports them only when asked to."
        )
    if model := bill.unpriced[0]:
        return f'No price is known for {model}; add [prices."{model}"] with input and output to the settings.'
    return "The model was not recorded, so the cost is unknown."


CHECK = Check(
    name="cost",
    family="operational",
    about="Did the reply stay within the cost budget?",
    reads=("model", "input_tokens", "cached_input_tokens", "output_tokens", "calls"),
    rules=each(within_budget),
    parameters=lambda settings: (
        settings.budgets.cost_usd,
        _budget(settings),
        settings.prices,
        table_version(),
    ),
)
