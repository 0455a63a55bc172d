"""Names topics, and finds the questions that retrieval has nothing for."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from math import log, sqrt
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.reports.cards import cards_of, masked
from reportcard.store.database import Store
from reportcard.store.rankings import count_by
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.store.topics import OTHER, topic_examples
from reportcard.text.formatting import excerpt
from reportcard.text.terms import FUNCTION_STEMS, UNSPACED, stem

NO_TOPIC_YET = "no topic yet"

# Japanese and Chinese have no spaces: a run of katakana, or two kanji, stands for a word.
_WORD = re.compile(rf"[\u30a1-\u30ff]{{2,}}|[\u3400-\u9fff]{{2}}|[^\W\d_{UNSPACED}]{{3,}}")
_WORDS_A_NAME = 3
_GAP_TOPICS = 20
_GAP_QUESTIONS = 100


class TopicName(NamedTuple):
    words: tuple[str, ...] = ()
    question: str | None = None
    """A typical one, masked."""

    def __str__(self) -> str:
        return ", ".join(self.words) or self.question or "other questions"


class GapQuestion(NamedTuple):
    key: str
    question: str
    """Masked."""


class RetrievalGap(NamedTuple):
    topic: str | None
    label: str
    replies: int
    questions: list[GapQuestion]
    """The latest, each once."""


def topic_names(store: Store, topics: Collection[str | None]) -> dict[str | None, TopicName]:
    """A word is distinctive if many of the topic's questions have it, and few of the other topics' do."""
    with store.transaction() as db:
        examples = topic_examples(db) if any(topics) else []
    questions: dict[str | None, list[str]] = defaultdict(list)
    for example in examples:
        questions[example.topic].append(example.question)
    shares = {topic: _word_shares(own) for topic, own in questions.items()}
    everywhere: dict[str, float] = defaultdict(float)
    for own in shares.values():
        for word, share in own.items():
            everywhere[word] += share
    names = {topic: TopicName() if topic else TopicName((NO_TOPIC_YET,)) for topic in topics}
    for topic in questions.keys() & {*topics} - {OTHER}:
        weights = {
            word: share * log(1 + len(shares) * share / everywhere[word])
            for word, share in shares[topic].items()
        }
        names[topic] = _name(questions[topic], weights)
    return names


def _words(question: str) -> dict[str, str]:
    """Each stem, as it is written."""
    return {
        root: word for word in _WORD.findall(question.lower()) if (root := stem(word)) not in FUNCTION_STEMS
    }


def _word_shares(questions: list[str]) -> dict[str, float]:
    counts = Counter(root for question in questions for root in _words(question))
    return {root: count / len(questions) for root, count in counts.items()}


def _name(questions: list[str], weights: Mapping[str, float]) -> TopicName:
    spellings = Counter(pair for question in questions for pair in _words(question).items())
    written = dict(pair for pair, _ in reversed(spellings.most_common()))
    best = sorted(weights, key=lambda root: -weights[root])[:_WORDS_A_NAME]

    def typicality(question: str) -> float:
        roots = _words(question)
        return sum(weights[root] for root in roots) / sqrt(len(roots) or 1)

    return TopicName(tuple(written[root] for root in best), max(questions, key=typicality))


def retrieval_gaps(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> list[RetrievalGap]:
    """By topic, the commonest first."""
    with store.transaction() as db:
        counts = count_by(db, replace(selection, gaps_only=True), "topic", _GAP_TOPICS, _GAP_QUESTIONS)
    names = topic_names(store, [one.value for one in counts])
    keys = [one.latest_keys[: _GAP_QUESTIONS // len(counts)] for one in counts]
    cards = cards_of(store, settings, [key for some in keys for key in some])
    asked = {card.reply.key: excerpt(masked(card, settings).reply.question, 200) for card in cards}
    gaps = []
    for count, some in zip(counts, keys, strict=True):
        distinct = {asked[key]: key for key in some if asked.get(key)}
        questions = [GapQuestion(key, question) for question, key in distinct.items()]
        gaps.append(RetrievalGap(count.value, str(names[count.value]), count.replies, questions))
    return gaps
