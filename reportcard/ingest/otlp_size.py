"""Counts what a request holds before it is parsed: two bytes of it can become an object of two hundred."""

import re
from array import array
from functools import cache
from typing import NamedTuple

from google.protobuf.descriptor import Descriptor

from reportcard.ingest.otlp import MalformedError, TooLargeError

# A protobuf field that holds a message starts with a byte that ends in the bits 010.
_NOT_A_MESSAGE_TAG = bytes(byte for byte in range(256) if byte & 7 != 2)
_VARINT, _FIXED_64, _SIZED, _FIXED_32 = 0, 1, 2, 5
# An attribute is five fields, and a span about twelve.
_FIELDS_AN_ELEMENT = 5
# Embeddings come as long arrays of floats, which are cheap to build and to step over.
_FLOATS = re.compile(rb"(?:\x0a\x09\x21.{8})++", re.DOTALL)
_BYTES_OF_FLOATS_AN_ELEMENT = 3 * 11
_CHUNK_BYTES = 2**18


class _Field(NamedTuple):
    is_repeated: bool
    message: Descriptor | None


def require_few_in_json(body: bytes, limit: int) -> None:
    """An element is an object and the comma after it."""
    if _json_marks(body) <= 2 * limit:
        return
    # Texts often hold JSON themselves, and what stands inside them does not count.
    body = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = quotes = 0
    for start in range(0, len(body), _CHUNK_BYTES):
        pieces = body[start : start + _CHUNK_BYTES].split(b'"')
        marks += _json_marks(b"".join(pieces[quotes % 2 :: 2]))
        quotes += len(pieces) - 1
        if marks > 2 * limit or quotes > 8 * limit:
            raise _too_many(limit)


def require_few_in_protobuf(body: bytes, request: Descriptor, limit: int) -> None:
    """An element is an item of a repeated field. Counting level by level finds a flood soonest."""
    if len(body) <= limit or len(body.translate(None, _NOT_A_MESSAGE_TAG)) <= limit:
        return
    walk = _Walk(body, limit)
    level = {request: array("I", (0, len(body)))}
    try:
        while level:
            below: dict[Descriptor, array[int]] = {}
            for message, bounds in level.items():
                walk.count(message, bounds, below)
            level = {message: bounds for message, bounds in below.items() if bounds}
    except IndexError as error:
        raise MalformedError("it is not OTLP in protobuf") from error


class _Walk:
    def __init__(self, body: bytes, limit: int) -> None:
        self._body = body
        self._limit = limit
        self._left = limit, _FIELDS_AN_ELEMENT * limit

    def count(self, message: Descriptor, bounds: "array[int]", below: "dict[Descriptor, array[int]]") -> None:
        """`bounds` holds where each message of this type starts and ends. `below` gains those inside."""
        body, (elements_left, fields_left) = self._body, self._left
        known = {
            tag: (is_repeated, None if inner is None else below.setdefault(inner, array("I")))
            for tag, (is_repeated, inner) in _fields_by_tag(message).items()
        }
        is_array = message.name == "ArrayValue"
        pairs = iter(bounds)
        for at, end in zip(pairs, pairs, strict=True):
            if is_array and (floats := _FLOATS.match(body, at, end)):
                elements_left -= (floats.end() - at) // _BYTES_OF_FLOATS_AN_ELEMENT
                at = floats.end()
            while at < end and elements_left >= 0 <= fields_left:
                fields_left -= 1
                tag, at = body[at], at + 1
                if tag > 127:
                    tag, at = _varint(body, at - 1)
                if tag & 7 != _SIZED:
                    at = _step_over(body, at, tag & 7)
                    continue
                size, at = body[at], at + 1
                if size > 127:
                    size, at = _varint(body, at - 1)
                if at + size > end:
                    raise IndexError
                if tag in known:
                    is_repeated, inner_bounds = known[tag]
                    elements_left -= is_repeated
                    if size and inner_bounds is not None:
                        inner_bounds.append(at)
                        inner_bounds.append(at + size)
                at += size
            if elements_left < 0 or fields_left < 0:
                raise _too_many(self._limit)
        self._left = elements_left, fields_left


@cache
def _fields_by_tag(message: Descriptor) -> dict[int, _Field]:
    return {
        field.number << 3 | _SIZED: _Field(field.is_repeated, field.message_type) for field in message.fields
    }


def _step_over(body: bytes, at: int, wire_type: int) -> int:
    if wire_type == _VARINT:
        return _varint(body, at)[1]
    if wire_type not in (_FIXED_64, _FIXED_32):
        raise IndexError
    return at + (8 if wire_type == _FIXED_64 else 4)


def _varint(body: bytes, at: int) -> tuple[int, int]:
    """The number that starts here, and where it ends."""
    number = 0
    for place in range(10):
        number |= (body[at + place] & 127) << 7 * place
        if body[at + place] < 128:
            return number, at + place + 1
    raise IndexError


def _json_marks(text: bytes) -> int:
    return text.count(b"{") + text.count(b"[") + text.count(b",")


def _too_many(limit: int) -> TooLargeError:
    return TooLargeError(
        f"it holds over {limit:,} spans, events, attributes and values; send smaller batches"
    )
