"""An app's metadata and tags, as frameworks pass them on."""

import re
from collections.abc import Mapping
from typing import Any

from reportcard.messages.values import list_of, name_of

# What frameworks put among the app's metadata for their own use, and what has a field of its own.
_NOT_A_TAG = re.compile(
    r"_|(?:langgraph|langfuse|langsmith|checkpoint|ls|lc|user_api_key)_|(?:resourceAttributes|scope)\b"
    r"|(?:(?:thread|run|graph|assistant|revision|tool_call|session|user|chat)_?id|tags|is_langchain_root"
    r"|finish_reason|usage_metadata|response_format|run_attempt)$",
    re.IGNORECASE,
)
_DIMENSIONS = {
    "user_id": ("user_id", "userId"),
    "session_id": (
        "session_id",
        "sessionId",
        "thread_id",
        "threadId",
        "conversation_id",
        "chat_id",
        "chatId",
    ),
    "environment": ("environment",),
}
_NAMED_VALUE = re.compile(r"([^:=]+?) ?[:=] ?(.+)")


def is_tag(name: str) -> bool:
    """Whether a key of the metadata is the app's own."""
    return not _NOT_A_TAG.match(name)


def dimensions_in(metadata: Mapping[str, Any]) -> dict[str, str]:
    """The fields of a reply that the metadata names. They are no tags, so they would otherwise be lost."""
    return {
        field: value for field, names in _DIMENSIONS.items() if (value := name_of(*map(metadata.get, names)))
    }


def tags_in(value: object) -> dict[str, Any]:
    """An object as it is. In a list, `brand:acme` is a name with a value, and `vip` has the value `true`."""
    if isinstance(value, dict):
        return value
    texts = [str(item).strip() for item in list_of(value) if isinstance(item, str | int)]
    pairs = (named.groups() if (named := _NAMED_VALUE.fullmatch(text)) else (text, "true") for text in texts)
    return {name: value for name, value in pairs if name}
