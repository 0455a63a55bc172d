"""How much of a claim's wording its sources share."""

from itertools import pairwise

from reportcard.checks.grounding.talk import TALK_STEMS
from reportcard.text.terms import stems, terms


def telling_words(text: str) -> dict[str, str]:
    """By stem, the words that are neither grammar, courtesy nor number."""
    return {
        term.stem: text[term.start : term.end].lower()
        for term in terms(text)
        if term.stem not in TALK_STEMS and len(term.stem) > 1 and not term.stem.isdigit()
    }


def shared_pairs(claim: str, source: str) -> float:
    """The share of the claim's neighbouring words that are neighbours in the source too."""
    pairs = set(pairwise(stems(claim)))
    return len(pairs.intersection(pairwise(stems(source)))) / (len(pairs) or 1)
