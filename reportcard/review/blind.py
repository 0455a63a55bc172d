"""What a reviewer is shown, and in what order: no verdict, no signal, no sample, and no personal data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.model import Message, Reply
from reportcard.model.mentions import Mentions
from reportcard.privacy import Masker
from reportcard.reports.conversations import messages_of
from reportcard.store.database import Store
from reportcard.store.replies import load_replies
from reportcard.store.reviews import Review, Round
from reportcard.store.signals import keys_after

_TURNS_THAT_FOLLOW = 3


class ReviewItem(NamedTuple):
    reply: Reply
    followed_by: list[Message]
    """The next turns of the conversation, which tell whether the customer acted on it."""


def review_items(store: Store, settings: Settings, keys: Sequence[str]) -> list[ReviewItem]:
    with store.transaction() as db:
        after = keys_after(db, keys, _TURNS_THAT_FOLLOW)
        replies = {
            reply.key: reply
            for reply in load_replies(db, [*keys, *(key for later in after.values() for key in later)])
        }
    return [
        _review_item(replies[key], [replies[later] for later in after.get(key, ())], settings)
        for key in keys
        if key in replies
    ]


def mixed(drawn: Round, reviewer: str = "") -> list[str]:
    """Both samples, shuffled together. Whoever stops part way has then still reviewed a random part."""
    return sorted([*drawn.random, *drawn.flagged], key=lambda key: digest(key, drawn.seed, reviewer))


def waiting_for(reviewer: str, drawn: Round, reviews: Iterable[Review]) -> list[str]:
    """The replies that this reviewer has yet to see, those with the fewest reviews first."""
    reviews = list(reviews)
    seen = {review.key for review in reviews if review.reviewer == reviewer}
    times = Counter(review.key for review in reviews)
    return sorted((key for key in mixed(drawn, reviewer) if key not in seen), key=times.__getitem__)


def _review_item(reply: Reply, later: Sequence[Reply], settings: Settings) -> ReviewItem:
    said = messages_of(later)
    # They are masked as one conversation, so that a name which one turn gives away is hidden in all.
    calls = [call for turn in (reply, *later) for call in turn.tool_calls]
    mentions = Mentions.of_several(turn.mentions for turn in (reply, *later))
    whole = reply.model_copy(
        update={"history": (*reply.history, *said), "tool_calls": tuple(calls), "mentions": mentions}
    )
    masked, earlier = Masker(whole, settings).reply(), len(reply.history)
    own = {
        "history": masked.history[:earlier],
        "tool_calls": masked.tool_calls[: len(reply.tool_calls)],
        "labels": {},
    }
    return ReviewItem(masked.model_copy(update=own), list(masked.history[earlier:]))
