"""Gives each reply the topic of its question."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entities import with_mentions_if_possible
from reportcard.backends.inference import Vector, embed
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.model import Reply
from reportcard.pipeline.clustering import Cluster, Clusters
from reportcard.privacy import Masker
from reportcard.progress import OnProgress, no_progress
from reportcard.store import topics
from reportcard.store.database import Store
from reportcard.store.replies import load_replies
from reportcard.store.selection import PRODUCTION, Selection, count_replies
from reportcard.store.topics import OTHER, StoredTopic, TopicExample
from reportcard.text.formatting import excerpt

_BATCH = 1000
_EXAMPLES_A_TOPIC = 30
_READ = 500
_KEPT = 200
_MODEL = f"{EMBEDDING_MODEL.name}@{EMBEDDING_MODEL.revision}"


def update_topics(
    store: Store,
    settings: Settings,
    selection: Selection = PRODUCTION,
    *,
    limit: int | None = None,
    on_progress: OnProgress = no_progress,
) -> int:
    """Count the replies that got a topic. `limit` takes the newest. Without the model: ModelUnavailable."""
    with store.transaction() as db:
        topics.forget_other_models(db, _MODEL)
        total = count_replies(db, selection.narrowed("topic", None))
    total = min(total, limit or total)
    for done in range(0, total, _BATCH):
        on_progress("Topics", done, total)
        # Two processes that took the same questions would each start a topic for them.
        with store.locked("topics"):
            with store.transaction() as db:
                replies = load_replies(
                    db, topics.keys_without_topic(db, selection, min(_BATCH, total - done))
                )
            asking = [reply for reply in replies if (reply.question or "").strip()]
            vectors = embed(EMBEDDING_MODEL, [(reply.question or "")[:_READ] for reply in asking], settings)
            _save(store, settings, replies, asking, vectors)
    return total


def _save(
    store: Store, settings: Settings, replies: Sequence[Reply], asking: Sequence[Reply], vectors: Vector
) -> None:
    with store.transaction() as db:
        stored, known = topics.load_topics(db), topics.topic_examples(db)
    clusters = Clusters({one.topic: Cluster(one.size, np.frombuffer(one.mean, np.float32)) for one in stored})
    found = clusters.add([digest(reply.key, size=4) for reply in asking], vectors) if asking else []
    topic_of = {reply.key: OTHER for reply in replies}
    topic_of |= zip((reply.key for reply in asking), found, strict=True)
    examples = list(_new_examples(asking, topic_of, known, settings))
    kept = [StoredTopic(name, one.size, one.mean.tobytes()) for name, one in clusters.by_name.items()]
    with store.transaction() as db:
        topics.set_topics(db, topic_of, examples)
        topics.save_topics(db, _MODEL, kept, clusters.ended)
        topics.drop_empty_topics(db)


def _new_examples(
    replies: Sequence[Reply], topic_of: Mapping[str, str], known: Sequence[TopicExample], settings: Settings
) -> Iterator[TopicExample]:
    """A topic keeps its first ones, so that its name settles."""
    counts, taken = Counter(one.topic for one in known), {one.key for one in known}
    chosen = []
    for reply in replies:
        if counts[topic_of[reply.key]] < _EXAMPLES_A_TOPIC and reply.key not in taken:
            counts[topic_of[reply.key]] += 1
            chosen.append(reply)
    # An example is masked once and kept, perhaps before scoring has looked for the names in it.
    for reply in with_mentions_if_possible(chosen, settings):
        question = Masker(reply, settings).text(reply.question or "")
        yield TopicExample(reply.key, topic_of[reply.key], excerpt(question, _KEPT))
