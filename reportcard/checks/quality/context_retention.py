"""Does the answer remember the conversation?"""

from reportcard.checks.base import Check

CHECK = Check(
    name="context_retention",
    family="quality",
    about="Does the answer keep to what was said earlier in the conversation?",
    reads=("history", "answer"),
    nothing_to_check=lambda reply, _: None if reply.history else "Nothing was said earlier.",
    needs_judge=True,
)
