"""Whether retrieval or generation is to blame for a reply that fails on quality."""

from typing import Literal, NamedTuple

from reportcard.model import Card

_RETRIEVAL_CHECKS = ("retrieval_recall", "context_relevance")
_EXCUSED_BY_POOR_SOURCES = {"correctness", "completeness", "relevance", "refusal"}
"""An answer can fail these because the right source was missing. Any other failure is the model's."""

_HEADLINES = {
    "retrieval": "Retrieval is to blame.",
    "generation": "Generation is to blame.",
    "both": "Retrieval and generation are both to blame.",
    "unknown": "It is unclear whether retrieval or generation is to blame.",
}


class Blame(NamedTuple):
    culprit: Literal["retrieval", "generation", "both", "unknown"]
    reason: str

    @property
    def headline(self) -> str:
        return _HEADLINES[self.culprit]


def blame_for(card: Card) -> Blame | None:
    failed = [name for name in card.failures if card.family_of[name] == "quality"]
    if not failed:
        return None
    of_answer = [name for name in failed if name not in _RETRIEVAL_CHECKS]
    unexcused = [name for name in of_answer if name not in _EXCUSED_BY_POOR_SOURCES]
    retrieval = _retrieval_verdict(card)
    if retrieval == "fail":
        # Sources can hold the answer and still fail, as noise: the check's own reason says which.
        reasons = (card.checks[name].reason for name in _RETRIEVAL_CHECKS if name in failed)
        lack = "The retrieved sources lack what the question needs."
        fault = next(reasons, "Retrieval found nothing." if card.reply.contexts == () else lack)
        if unexcused:
            return Blame("both", f"{fault} The answer also fails {', '.join(unexcused)}, for another reason.")
        return Blame("retrieval", fault)
    if retrieval == "pass":
        return Blame(
            "generation", f"The sources fit the question, but the answer fails {', '.join(of_answer)}."
        )
    if card.reply.contexts is None:
        return Blame("generation", f"No retrieval was recorded, and the answer fails {', '.join(of_answer)}.")
    if unexcused:
        return Blame(
            "generation",
            f"The answer fails {', '.join(unexcused)} with these sources."
            " No check could tell whether they were the right sources.",
        )
    return Blame("unknown", "No check could tell whether the sources hold what the question needs.")


def _retrieval_verdict(card: Card) -> Literal["pass", "fail"] | None:
    correctness = card.failures.get("correctness")
    blamed = (correctness.details or {}).get("blame") if correctness else None
    statuses = [card.checks[name].status for name in _RETRIEVAL_CHECKS if name in card.checks]
    if blamed == "retrieval" or "fail" in statuses or card.reply.contexts == ():
        return "fail"
    return "pass" if blamed == "generation" or "pass" in statuses else None
