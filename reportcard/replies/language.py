"""The language of a reply."""

from reportcard.model import Reply
from reportcard.text.language import language_of

_READ = 300
_ENOUGH_TO_TELL = 25


def with_language(reply: Reply) -> Reply:
    """A language that the reply names stays."""
    language = not reply.language and language_of_exchange(reply.question, reply.answer)
    return reply.model_copy(update={"language": language}) if language else reply


def language_of_exchange(question: str | None, answer: str | None) -> str | None:
    """That of the question. The answer helps where the question does not tell."""
    question, answer = (question or "")[:_READ], (answer or "")[:_READ]
    if not (question or answer):
        return None
    language = language_of(question) if len(question) >= _ENOUGH_TO_TELL else None
    return language or language_of(f"{question} {answer}")
