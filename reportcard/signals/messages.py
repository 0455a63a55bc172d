"""A customer's message, made plain enough for patterns to read."""

import re

SENTENCE_START = (
    r"(?:^|(?<=[.!?] ))(?:(?:no+|nope|nah|um+|uh+|hm+|er+m?|sorry|wait|well|actually|but)\W+){0,3}"
)
CLAUSE_END = r"(?=\s*(?:[.,!;:–—-]|$))"

# What a message is about stands at its start. The limit also bounds the time that any pattern takes.
_MOST_CHARACTERS = 600
_SPELLED_OUT = {
    "cant": "can not",
    "cannot": "can not",
    "wont": "will not",
    "aint": "is not",
    **{f"{verb}nt": f"{verb} not" for verb in ("is", "are", "was", "were", "do", "does", "did", "has")},
    **{f"{verb}nt": f"{verb} not" for verb in ("have", "had", "could", "should", "would")},
    **{f"{word}s": f"{word} is" for word in ("that", "it", "what", "there", "where", "when", "how", "who")},
    **{f"{word}re": f"{word} are" for word in ("you", "they")},
    **{f"{word}ve": f"{word} have" for word in ("i", "you", "we")},
    "im": "i am",
    "youd": "you would",
    "youll": "you will",
    "u": "you",
    "ur": "your",
    "r": "are",
    "pls": "please",
    "plz": "please",
    "thx": "thanks",
    "wanna": "want to",
    "gimme": "give me",
}
_WITH_APOSTROPHE = {"i'd": "i would", "i'll": "i will", "we're": "we are", "we'll": "we will"}
_MORE_HELP = re.compile(r"\b(?:else|help|more|other questions?|further)\b", re.IGNORECASE)
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")


def opening(message: str) -> str:
    return message[:_MOST_CHARACTERS]


def plain(message: str) -> str:
    """In lower case, on one line, with contractions spelled out whether or not they had an apostrophe."""
    text = " ".join(opening(message).lower().replace("’", "'").replace("\n", ". ").split())
    return _WORD.sub(_spelled_out, text)


def asks_back(answer: str) -> bool:
    """Whether the answer ends by asking for something, and not just by offering more help."""
    ending = answer.rstrip()[-60:]
    return ending.endswith("?") and not _MORE_HELP.search(ending)


def any_of(*patterns: str) -> re.Pattern[str]:
    """Matches whole words."""
    return re.compile(rf"(?<![\w'])(?:{'|'.join(patterns)})(?!\w)")


def _spelled_out(word: re.Match[str]) -> str:
    return _WITH_APOSTROPHE.get(word[0]) or _SPELLED_OUT.get(word[0].replace("'", ""), word[0])
