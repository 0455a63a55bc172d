"""Does the answer remember the conversation?"""

from reportcard.checks.base import check
from reportcard.checks.rubric import Rubric
from reportcard.model import Reply


@check(
    family="quality",
    reads=("history", "answer"),
    nothing_to_check=lambda reply, _: None if reply.history else "The conversation has no earlier turn.",
    needs_judge=True,
    rubric=Rubric(
        rule="Never forgets, contradicts or asks again for what was said in the history blocks.",
        unless="it openly corrects an earlier mistake",
        needs=("answer", "history"),
        kind="quality",
        fault="The answer loses track of the conversation",
    ),
)
def context_retention(reply: Reply) -> None:
    """Does the answer agree with what was said earlier in the conversation?"""
