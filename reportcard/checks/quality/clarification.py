"""Does the assistant ask when it must, and only then?"""

from reportcard.checks.base import Check

CHECK = Check(
    name="clarification",
    family="quality",
    about="Does the assistant ask when a request is unclear, and only then?",
    reads=("question", "answer"),
    needs_judge=True,
)
