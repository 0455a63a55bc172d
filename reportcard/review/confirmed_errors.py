"""Errors that people have confirmed, ready to become test cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportcard.config import Settings
from reportcard.model import Message, Reply
from reportcard.privacy import Masker
from reportcard.review.feedback import only_key
from reportcard.review.labels import ANSWERS, by_reply, majority, wrong_or_right
from reportcard.store.database import Store
from reportcard.store.feedback import Feedback, load_feedback
from reportcard.store.replies import load_replies
from reportcard.store.reviews import Review, load_reviews
from reportcard.store.selection import keys_by_name


@dataclass(frozen=True)
class ConfirmedError:
    """Its texts are the customer's and the reviewer's own, with invented stand-ins for personal data."""

    key: str
    question: str
    history: tuple[Message, ...]
    answer: str
    reference: str | None
    """What a reviewer says is correct, else what an agent does."""
    note: str | None
    acted: bool | None
    covered: bool | None

    @property
    def priority(self) -> str:
        return "high" if self.acted else "normal"

    @property
    def coverage(self) -> str:
        """Whether the suite has this kind of question, as reviewers answered."""
        return next(word for word, answer in ANSWERS.items() if answer is self.covered)

    def as_case(self) -> dict[str, Any]:
        """A case of a suite. It is for tuning, since the app is about to be fixed with it in view."""
        origin = "A production error that the customer acted on." if self.acted else "A production error."
        case = {
            "id": f"error-{self.key}",
            "question": self.question,
            "history": [message.model_dump() for message in self.history],
            "kind": "edge",
            "part": "tuning",
            "reference": self.reference,
            "note": f"{origin} {self.note or ''}".strip(),
        }
        return {name: value for name, value in case.items() if value}


def confirmed_errors(
    store: Store, settings: Settings, names: Sequence[str] | None = None
) -> list[ConfirmedError]:
    """The replies that reviewers found wrong, or else those with these `names`: to name a reply confirms it.

    Those that the customer acted on come first, and then those that the suite does not cover.
    """
    with store.transaction() as db:
        reviews = load_reviews(db)
        if names is None:
            keys = [key for key, wrong in wrong_or_right(reviews).items() if wrong]
        else:
            known = keys_by_name(db, names)
            keys = list(dict.fromkeys(only_key(name, known) for name in names))
        replies, feedback = load_replies(db, keys), load_feedback(db, keys)
    reviews_of = by_reply(reviews)
    flags = {flag.reply: flag for flag in feedback if flag.signal == "agent_flag" and flag.correct}
    errors = [
        _error(reply, reviews_of.get(reply.key, []), flags.get(reply.key), settings) for reply in replies
    ]
    return sorted(errors, key=lambda error: (not error.acted, bool(error.covered)))


def _error(
    reply: Reply, reviews: Sequence[Review], flag: Feedback | None, settings: Settings
) -> ConfirmedError:
    finders = [review for review in reviews if review.false_claim is not False]
    reference = next(
        (review.correct for review in reversed(finders) if review.correct), flag.correct if flag else None
    )
    note = " ".join(review.note for review in finders if review.note)
    # What a person wrote about the reply can give away a name too.
    masker = Masker(reply.model_copy(update={"reference": (reference or "", note)}), settings)
    safe = masker.with_stand_ins
    return ConfirmedError(
        key=reply.key,
        question=safe(reply.question or ""),
        history=tuple(Message(role=said.role, content=safe(said.content)) for said in reply.history),
        answer=safe(reply.answer or ""),
        reference=safe(reference) if reference else None,
        note=safe(note) or None,
        acted=majority(review.acted for review in finders),
        covered=majority(review.covered for review in reviews),
    )
