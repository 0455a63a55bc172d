"""Stable short hashes, for keys and fingerprints."""

from hashlib import blake2b

import orjson
from pydantic_core import to_jsonable_python


def digest(*parts: object, size: int = 8) -> str:
    """Hash JSON-like values and pydantic models to `size` bytes of hex, the same in every process."""
    encoded = orjson.dumps(parts, default=to_jsonable_python, option=orjson.OPT_SORT_KEYS)
    return blake2b(encoded, digest_size=size).hexdigest()
