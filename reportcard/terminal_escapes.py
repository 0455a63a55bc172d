"""Keeps logged text from steering a terminal, whether we print it or someone prints our file."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_UNESCAPED_IN_JSON = re.compile(b"\xc2([\x80-\x9f])")


def without_controls(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def with_controls_escaped(json: bytes) -> bytes:
    """The same JSON value. JSON itself escapes only the first 32 control characters."""
    return _UNESCAPED_IN_JSON.sub(lambda found: b"\\u00%02x" % found[1][0], json)
