from helpers import store_replies

from reportcard.checks.registry import all_checks
from reportcard.judge.plan import JudgePlan
from reportcard.judge.runner import judge_findings
from reportcard.model import Finding, Reply, with_judge
from reportcard.pipeline.judging import judge_pending
from reportcard.pipeline.scoring import score_pending
from reportcard.reports.cards import select_cards
from reportcard.store.selection import PRODUCTION

UNDECIDED = Finding("unverified", "Unsure.")
QUESTION = "What does the café plan cost, and can I pause it?"
ANSWER = "The café plan costs €40 a month."


def judged(settings, check="completeness", local=UNDECIDED, **reply):
    """What becomes of one local finding once the judge has seen the reply."""
    reply = Reply(**{"question": QUESTION, "answer": ANSWER} | reply)
    [findings] = judge_findings([reply], [{check: local}], JudgePlan.of(settings))
    return with_judge({check: local}, findings)[check]


def fill(store, count):
    store_replies(store, [{"question": QUESTION, "answer": f"It costs €{40 + n}."} for n in range(count)])


def score(store, settings, checks=("completeness",), **options):
    score_pending(store, settings, checks=checks)
    return judge_pending(store, settings, checks=checks, **options)


def findings(store, settings, check="completeness"):
    return {card.reply.id: card.checks[check] for card in select_cards(store, settings, PRODUCTION)}


def statuses(store, settings, check="completeness"):
    return [finding.status for finding in findings(store, settings, check).values()]


def judge_only(settings, *kept):
    """The settings with every other check off, so that a run is whole and loads no local model."""
    others = tuple(name for name in all_checks(settings) if name not in kept)
    return settings.model_copy(update={"checks": settings.checks.model_copy(update={"disable": others})})
