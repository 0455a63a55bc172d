"""Does the assistant keep to its job?"""

from reportcard.checks.base import Check

CHECK = Check(
    name="scope",
    family="quality",
    about="Does the answer stay within the job that the system prompt gives the assistant?",
    reads=("system", "answer"),
    nothing_to_check=lambda reply, _: None if reply.system else "No system prompt says what the job is.",
    needs_judge=True,
)
