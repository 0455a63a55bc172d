"""What a question is about, and which source an answer uses. The two relevance checks share this."""

import re

from reportcard.checks.quality.acts import opening_acts
from reportcard.checks.quality.groundedness.claims import claims
from reportcard.checks.quality.groundedness.reader import AnswerReader
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.text.caching import cached_if_short
from reportcard.text.language import language_of
from reportcard.text.terms import UNSPACED, content_stems

ON_TOPIC = 0.2
"""The similarity from which a text is on the subject of a question."""
CLOSE = 0.35
"""The similarity from which that needs no further sign."""

_SHORT = 6
"""An answer of more sentences than this is more than courtesy."""
_COURTESY = content_stems(
    """hello hi hey thanks thank cheers bye goodbye ok okay yes yeah sure sorry great good fine perfect lovely
    help question anything else need want like know tell let go ahead proceed confirm now then one"""
)
_IDEOGRAPHS = re.compile(r"(?=([\u30a1-\u30ff\u3400-\u9fff]{2}))")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_ASKS = re.compile(
    r"[?？]|^\W*(?:wh\w+|how|is|are|do|does|can|could|will|tell|explain|list)\b", re.IGNORECASE
)
_POINTS_AT_MATERIAL = re.compile(
    r"要約|翻訳|总结|翻译|\b(?:zusammenfass\w*|übersetze\w*|r[eé]sum[ae]z?|traduce|traduis\w*|traduza)\b"
    r"|\b(?:summari[sz]e|summary|tl;?dr|translate|proofread|rewrite|paraphrase|key points)\b"
    r"|\b(?:following|attached|given|provided|above|input|uploaded|this|these) (?:\w+ )?"
    r"(?:article|text|document|data|passage|file|report|transcript|e-?mail|table|page|paper)s?\b",
    re.IGNORECASE,
)


@cached_if_short
def subject_of(text: str) -> frozenset[str]:
    """The words of a text that say what it is about.

    Outside English, short words count as grammar. In Japanese and Chinese, two characters count as a word.
    """
    words = content_stems(text) - _COURTESY
    if language_of(text) not in ("en", None) or _UNSPACED.search(text):
        words = {word for word in words if len(word) > 4 or word.isdigit()} | set(_IDEOGRAPHS.findall(text))
    return frozenset(words)


def names_a_subject(question: str) -> bool:
    """Unlike "Thanks, that's all" and "Yes, go ahead"."""
    return bool(content_stems(question) - _COURTESY)


def is_explicit(question: str) -> bool:
    """A remark such as "I broke my leg" implies its request, so a good answer may be far from its words."""
    return bool(_ASKS.search(question))


def is_task_on_sources(reply: Reply) -> bool:
    """Whether the question, like "Summarise this article", takes its subject from the sources."""
    return bool(reply.contexts and _POINTS_AT_MATERIAL.search(reply.question or ""))


def wordings_of_question(reply: Reply) -> list[str]:
    """The question alone, and after each of the two turns before it, since it may only follow them up."""
    question = reply.question or ""
    earlier = [message.content for message in reply.history if message.role in ("user", "assistant")]
    return [question, *(f"{turn[-400:]} {question}" for turn in earlier[-2:])]


def source_texts(reply: Reply) -> list[str]:
    return [f"{one.title}. {one.text}" if one.title else one.text for one in reply.contexts or ()]


def source_used(text: str, reply: Reply) -> int | None:
    """The place of the retrieved source that holds most of the text's words, if any holds enough."""
    words = subject_of(text)
    shared = [len(words & subject_of(source)) for source in source_texts(reply)]
    most = max(shared, default=0)
    enough = 1 if len(words) <= 2 else 2 if len(words) <= 6 else 3
    return shared.index(most) if most >= enough else None


def declines(reply: Reply, settings: Settings) -> bool:
    """Whether the answer says that it cannot answer, or states nothing at all."""
    for act in opening_acts(reply, settings):
        if sum(act.chances[name] for name in ("declines", "failure", "unknown")) > 0.5:
            return True
    found = claims(reply)
    if len(found) > _SHORT:
        return False
    return all(reading.labels["chat"] > 0.5 for reading in AnswerReader(reply).read(found, settings))
