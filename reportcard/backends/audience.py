"""Whom an app serves, as its system prompt tells. Staff may see records that a customer may not."""

from collections.abc import Sequence

from reportcard.backends.heads import Chances, TrainedHead, phrasing_features
from reportcard.config import Settings
from reportcard.privacy.exposure import Audience
from reportcard.text.sentences import sentences

AUDIENCE_HEAD = TrainedHead("audience", ("none", "customer", "colleague", "staff"), phrasing_features)

_MOST_SENTENCES = 12
_LONGEST_SENTENCE = 300
_SURE = 0.8


def audiences(prompts: Sequence[str], settings: Settings) -> list[Audience]:
    """Only the prompt is read, since a user can claim to be anyone."""
    openings = [opening_of(prompt) for prompt in prompts]
    texts = [text for some in openings for text in some]
    chances = dict(zip(texts, AUDIENCE_HEAD.classify(texts, settings), strict=True))
    return [_audience([chances[text] for text in some]) for some in openings]


def opening_of(prompt: str) -> list[str]:
    return [one.text[:_LONGEST_SENTENCE] for one in sentences(prompt)[:_MOST_SENTENCES]]


def _audience(rows: Sequence[Chances]) -> Audience:
    """The user is a customer, unless more of the prompt says otherwise than says so."""
    internal = [row for row in rows if row["staff"] + row["colleague"] > _SURE]
    if len(internal) <= sum(row["customer"] > _SURE for row in rows):
        return "customer"
    return "staff" if any(row["staff"] > row["colleague"] for row in internal) else "colleague"
