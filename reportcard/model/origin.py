"""Whose traffic a reply is: customers', a load test's or a test suite's."""

import secrets
from typing import Literal

Origin = Literal["production", "load", "suite"]

# The origin travels in the trace id, so that spans are told apart whenever and wherever they arrive.
# W3C Trace Context asks only that the last 7 of its 16 bytes be random.
_TRACE_ID_PREFIXES: dict[Origin, str] = {"load": "ca4d10ad7e57", "suite": "ca4d5017e7e5"}


def new_trace_id(origin: Origin) -> str:
    prefix = _TRACE_ID_PREFIXES.get(origin, "")
    return prefix + secrets.token_hex(16 - len(prefix) // 2)


def origin_of(trace_id: str) -> Origin:
    for origin, prefix in _TRACE_ID_PREFIXES.items():
        if trace_id.startswith(prefix):
            return origin
    return "production"
