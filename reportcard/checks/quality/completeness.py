"""Does the answer cover every part of the request?"""

from reportcard.checks.base import check
from reportcard.checks.rubric import Rubric
from reportcard.model import Reply


@check(
    family="quality",
    reads=("question", "answer"),
    needs_judge=True,
    rubric=Rubric(
        rule="Deals with every part of the user's request, by answering it, declining it or asking for"
        " what it needs.",
        fault="Part of the request is left unanswered",
    ),
)
def completeness(reply: Reply) -> None:
    """Does the answer cover every part of the request?"""
