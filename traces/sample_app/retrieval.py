"""A keyword search over the shop's help articles."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

DATA = Path(__file__).with_name("data")

_SMALL_WORDS = "a an and are at be can do does for how i if in is it me my not of on or order our the to we"
_MORE_SMALL_WORDS = "all also have that then this us what when will with you your"
_IGNORED = frozenset(f"{_SMALL_WORDS} {_MORE_SMALL_WORDS}".split())
_MOST_RESULTS = 2
_NEARLY_AS_GOOD = 0.75


@dataclass(frozen=True)
class Article:
    id: str
    title: str
    words: str
    """What customers ask about, when this is the article that they need."""
    text: str


def stems(text: str) -> set[str]:
    words = (word for word in re.findall(r"[a-z]{2,}", text.lower()) if word not in _IGNORED)
    return {re.sub(r"(?<=...)(?:ing|ed|es|e|s|y)$", "", word) for word in words}


def search(query: str) -> list[tuple[Article, float]]:
    """The best articles with their scores, best first."""
    asked = stems(query)
    scored = [
        (article, sum(weights[stem] for stem in sorted(asked & weights.keys())))
        for article, weights in _index()
        if asked & stems(article.words)
    ]
    best = sorted(scored, key=lambda found: -found[1])[:_MOST_RESULTS]
    return [(article, score) for article, score in best if score >= _NEARLY_AS_GOOD * best[0][1]]


@cache
def _index() -> list[tuple[Article, dict[str, float]]]:
    """A stem weighs more the fewer articles have it, and double where it is one of the article's `words`."""
    articles = [Article(**fields) for fields in yaml.safe_load((DATA / "articles.yaml").read_bytes())]
    contents = [stems(f"{article.words} {article.text}") for article in articles]
    spread = Counter(stem for content in contents for stem in content)
    return [
        (
            article,
            {
                stem: math.log(len(articles) / spread[stem]) * (1 + (stem in stems(article.words)))
                for stem in content
            },
        )
        for article, content in zip(articles, contents, strict=True)
    ]
