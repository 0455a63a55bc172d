"""Is every part of the request dealt with?"""

from reportcard.checks.base import Check

CHECK = Check(
    name="completeness",
    family="quality",
    about="Is every part of the request dealt with?",
    reads=("question", "answer"),
    needs_judge=True,
)
