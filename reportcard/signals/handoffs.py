"""Does the customer ask for a person, or does the assistant pass them to one?"""

import re
from collections.abc import Sequence

from reportcard.backends.heads import TrainedHead, phrasing_features
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.text.answer import statements_of

HANDOFFS_HEAD = TrainedHead("handoffs", ("other", "asks", "passes", "offers", "accepts"), phrasing_features)

_SURE = 0.6
_LAST_SENTENCES = 3
_ASKS = re.compile(
    r"(?:^|[.!?,] )(?:i (?:want|need) to|let me|can i) (?:speak|talk) (?:to|with) an? (?:real |live )?"
    r"(?:human|person|agent|manager)\b",
    re.IGNORECASE,
)
_TOOL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_TOOL_VERBS = {"transfer", "escalate", "handoff", "handover", "hand", "connect", "request", "route", "talk"}
_TOOL_PEOPLE = {"human", "person", "operator", "representative", "supervisor", "staff", "live", "advisor"}
_TOOL_FILLERS = {"to", "a", "an", "off", "over", "chat", "conversation", "agent", "agents", "support"}


def handoff_steps(texts: Sequence[str], settings: Settings) -> dict[str, set[str]]:
    """For each text, the head's labels that its closing sentences have."""
    closing = {text: [one.text for one in statements_of(text)[-_LAST_SENTENCES:]] for text in texts}
    sentences = list({sentence: None for some in closing.values() for sentence in some})
    rows = dict(zip(sentences, HANDOFFS_HEAD.classify(sentences, settings), strict=True))
    return {
        text: {label for sentence in some for label, chance in rows[sentence].items() if chance >= _SURE}
        for text, some in closing.items()
    }


def asks_for_a_person(message: str, answer: str, steps: dict[str, set[str]]) -> bool:
    """Outright, or by accepting what `answer` offered."""
    said = steps.get(message, set())
    accepts = "accepts" in said and "offers" in steps.get(answer, ())
    return accepts or "asks" in said or bool(_ASKS.search(message))


def passes_to_a_person(reply: Reply, steps: dict[str, set[str]]) -> bool:
    if calls := [call for call in reply.tool_calls if _reaches_a_person(call.name)]:
        return any(not call.error for call in calls)
    return "passes" in steps.get(reply.answer or "", ())


def _reaches_a_person(tool: str) -> bool:
    """Not transfer_funds, nor transfer_to_billing_agent, by which one model hands over to another."""
    words = {word.lower() for word in _TOOL_WORD.findall(tool)}
    if not words & _TOOL_VERBS:
        return False
    is_bare = words <= _TOOL_VERBS | _TOOL_FILLERS
    return bool(words & _TOOL_PEOPLE or (is_bare and words & {"agent", "escalate", "handoff", "handover"}))
