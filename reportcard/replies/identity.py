"""Whose reply it is: the session, the user and the version of the app."""

from functools import cache
from typing import Any

from reportcard.replies.reading import dialects
from reportcard.replies.step import Step
from reportcard.replies.values import name_of


def identity_of(steps: list[Step]) -> dict[str, Any]:
    """Each comes from the first step that names it, or else from the resource."""
    fields = _identity_fields()
    found: dict[str, str] = {}
    for attributes in (*(step.span.attributes for step in steps), steps[0].span.resource):
        if not fields.keys().isdisjoint(attributes):
            for key, field in fields.items():
                if key in attributes and field not in found and (value := name_of(attributes[key])):
                    found[field] = value
    return found


@cache
def _identity_fields() -> dict[str, str]:
    fields = {"session.id": "session_id", "user.id": "user_id", "enduser.id": "user_id"}
    fields |= dict.fromkeys(("service.version", "app.version"), "version")
    for dialect in dialects():
        fields |= dict.fromkeys(dialect.session_keys, "session_id")
        fields |= dict.fromkeys(dialect.user_keys, "user_id")
        fields |= dict.fromkeys(dialect.version_keys, "version")
    return fields
