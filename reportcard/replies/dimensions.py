"""Whose reply it is: the user, the session, the service with its version and environment, and the tags."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from reportcard.messages import is_tag
from reportcard.messages.values import dict_of, from_json, name_of, portable
from reportcard.replies.step import Step
from reportcard.replies.trace import dialects

_STANDARD = {
    "session.id": "session_id",
    **dict.fromkeys(("user.id", "enduser.id"), "user_id"),
    **dict.fromkeys(("service.version", "app.version"), "version"),
    **dict.fromkeys(("deployment.environment.name", "deployment.environment"), "environment"),
}


def dimensions_of(steps: list[Step]) -> dict[str, str]:
    """Each comes from the first step that names it, or else from the resource of the app."""
    # A trace can begin in a gateway, and a model call can be recorded by a proxy.
    resource = next((step for step in steps if step.kind), steps[0]).span.resource
    found: dict[str, str] = {}
    names = _fields().keys()
    for attributes in (*[step.span.attributes for step in steps], resource, steps[0].span.resource):
        if not names.isdisjoint(attributes):
            found = named_by(attributes) | found
    service = name_of(resource.get("service.name"))
    if service and not service.startswith("unknown_service"):
        found["service"] = service
    return found


def attributes_for(field: str) -> list[str]:
    """The attributes that can name a field of the reply, the standard ones first."""
    return [key for key, named in _fields().items() if named == field]


def named_by(attributes: Mapping[str, Any]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, field in _fields().items():
        # OpenLIT and Langfuse write `default` where the app names no environment.
        if (
            key in attributes
            and (value := name_of(attributes[key]))
            and (field, value) != ("environment", "default")
        ):
            found.setdefault(field, value)
    return found


def metadata_of(steps: Iterable[Step]) -> dict[str, Any]:
    """The outermost step's value of a key counts."""
    holders, prefixes = _metadata_holders()
    found: dict[str, Any] = {}
    for step in steps:
        for key, value in step.span.attributes.items():
            if key in holders:
                found = dict_of(from_json(value)) | found
            elif key.startswith(prefixes):
                name = next(key[len(prefix) :] for prefix in prefixes if key.startswith(prefix))
                found.setdefault(name, _decoded(value))
    return found


def tags_among(metadata: dict[str, Any]) -> dict[str, Any]:
    return metadata and portable({name: metadata[name] for name in sorted(metadata) if is_tag(name)})


def attributes_of(steps: list[Step], names: Sequence[str]) -> dict[str, Any]:
    places = [*(step.span.attributes for step in steps), *(step.span.resource for step in steps)]
    found = {name: next((place[name] for place in places if name in place), None) for name in names}
    return {name: value for name, value in found.items() if value is not None}


def _decoded(value: object) -> object:
    """Langfuse writes each value as JSON, and OpenLLMetry the structured ones."""
    if isinstance(value, str) and (value.startswith(('"', "[", "{")) or value == "null"):
        return from_json(value)
    return value


@cache
def _fields() -> dict[str, str]:
    return _STANDARD | {key: field for dialect in dialects() for key, field in dialect.dimensions.items()}


@cache
def _metadata_holders() -> tuple[frozenset[str], tuple[str, ...]]:
    holders = frozenset(name for dialect in dialects() for name in dialect.metadata)
    # LiteLLM spreads its own records over `metadata.*`.
    return holders, tuple(f"{name}." for name in holders - {"metadata"})
