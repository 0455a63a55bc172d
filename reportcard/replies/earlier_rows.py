"""Recognises a row of a log that format 1 stored, though it is now read more fully.

A logged reply's key is a digest of what was read, so a fuller reading would make it another reply.
A reading outlasts an erased reply, so nothing in it can be matched without the whole exchange and the salt.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from hashlib import shake_256
from operator import xor
from typing import Any, NamedTuple

from reportcard.digest import digest
from reportcard.model import Reply

_ALWAYS_READ_ALIKE = """id origin run trace_id timestamp session_id user_id version contexts latency_s
    reference expected_sources expected_tools must_include must_not_include should_refuse labels"""
_NUMBERED_ROW = re.compile(r'(?<=^\{)"id":"row-\d+","key":"\w+",')


class RowDigests(NamedTuple):
    """What format 1 made of a row, in digests."""

    salt: str
    row_key: str
    """Enciphered with the exchange. With no id, it is from before the row's log and count were added."""
    exchange: str
    details: str
    """Separated by spaces. A fuller reading has all of them."""
    read_as: str | None = None
    """For the key that today's reading gives, once a row with an id has been recognised."""


def row_digests(body: str, salt: str) -> RowDigests:
    reply = Reply.model_validate_json(body)
    key = reply.key
    # A log's own id can look like the number of a row.
    if _NUMBERED_ROW.search(body) and digest(body.replace(f'"key":"{key}",', "", 1)) != key:
        key, reply = digest(_NUMBERED_ROW.sub("", body)), reply.model_copy(update={"id": ""})
    exchange = digest(salt, _circumstances(reply), _unspaced(reply.question), _unspaced(reply.answer))
    details = " ".join(_details(reply, exchange))
    return RowDigests(salt, _ciphered(key.encode(), exchange).hex(), digest(exchange), details)


class EarlierRows:
    def __init__(self, readings: Iterable[RowDigests]) -> None:
        self._salt = ""
        self._by_exchange: defaultdict[str, list[RowDigests]] = defaultdict(list)
        self._read_as: dict[str, str] = {}
        self.recognised: dict[str, str] = {}
        """The new values of `read_as` by `row_key`, for the caller to store."""
        for reading in readings:
            self._salt = reading.salt
            self._by_exchange[reading.exchange].append(reading)
            if reading.read_as:
                self._read_as[reading.row_key] = reading.read_as

    def __bool__(self) -> bool:
        return bool(self._by_exchange)

    def key_for(self, reply: Reply, question_cell: str | None, answer_cell: str | None) -> str:
        """The key that format 1 gave this row, or else its own.

        Format 1 took a cell of an unknown shape as the text itself, and a preamble as part of the answer.
        """
        with_preamble = "".join((*reply.other_outputs, reply.answer or ""))
        circumstances, read_as = _circumstances(reply), digest(self._salt, reply.key)
        fitting = {
            reading: _ciphered(bytes.fromhex(reading.row_key), exchange).decode()
            for question in dict.fromkeys(map(_unspaced, (reply.question, question_cell or reply.question)))
            for answer in dict.fromkeys(
                map(_unspaced, (reply.answer, answer_cell or reply.answer, with_preamble))
            )
            for exchange in [digest(self._salt, circumstances, question, answer)]
            for reading in self._by_exchange.get(digest(exchange), ())
            if self._read_as.get(reading.row_key, read_as) == read_as
            and _details(reply, exchange).issuperset(reading.details.split())
        }
        if not fitting:
            return reply.key
        best = max(
            fitting,
            key=lambda one: (one.row_key in self._read_as, fitting[one] == reply.key, len(one.details)),
        )
        # Rows with no id are counted, so they can share a reading. With an id, a second one is another reply.
        if reply.id and best.row_key not in self._read_as:
            self._read_as[best.row_key] = self.recognised[best.row_key] = read_as
        return fitting[best]


def _ciphered(key: bytes, exchange: str) -> bytes:
    """Doing it twice gives the key back."""
    return bytes(map(xor, key, shake_256(exchange.encode()).digest(len(key))))


def _circumstances(reply: Reply) -> str:
    return digest([getattr(reply, name) for name in _ALWAYS_READ_ALIKE.split()])


def _details(reply: Reply, exchange: str) -> set[str]:
    """Counts of tokens are left out, since a fuller reading corrects them."""
    said: list[tuple[Any, ...]] = [("model", reply.model), ("error", reply.error)]
    said += [("system", _unspaced(reply.system)), *(("tool", tool.name) for tool in reply.tools)]
    said += [(turn.role, _unspaced(turn.content)) for turn in reply.history if turn.role != "tool"]
    for call in reply.tool_calls:
        parts = (call.name, call.arguments and repr(call.arguments), _unspaced(call.result or call.error))
        said += [("call", call.name, part) for part in parts]
    return {digest(exchange, detail, size=4) for detail in said if detail[-1]}


def _unspaced(text: str | None) -> str:
    """The parts of a message are now joined in another way."""
    return "".join((text or "").split())
