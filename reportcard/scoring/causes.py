"""Like failures get like words, so that they can be counted together."""

import re
from collections.abc import Mapping
from functools import lru_cache

from reportcard.config import Settings
from reportcard.model import Finding, Reply
from reportcard.privacy import Masker

_QUOTATION = re.compile(r"“[^“”]*”")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_LONGEST = 200


def causes_of(findings: Mapping[str, Finding]) -> list[str]:
    """For each failure, "check: reason", without what is particular to the reply."""
    return [
        f"{name}: {_masked(_NUMBER.sub('…', _QUOTATION.sub('“…”', finding.reason))[:_LONGEST])}"
        for name, finding in findings.items()
        if finding.status == "fail"
    ]


@lru_cache(maxsize=4096)
def _masked(text: str) -> str:
    return Masker(Reply(), Settings()).text(text)
