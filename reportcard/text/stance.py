"""Whether a text says yes or no, and whether it denies what it mentions."""

import re

_YES = re.compile(
    r"\W{0,3}(?:yes|yep|yeah|true|correct|ja|sí|oui|sim|はい|是的)\b(?=\s*(?:[^\w\s]|$))|\W{0,3}yes\b",
    re.IGNORECASE,
)
_POLITE_YES = re.compile(
    r"\W{0,3}(?:sure|absolutely|certainly|definitely|of course|you can)(?=[.,!])", re.IGNORECASE
)
_NO = re.compile(
    r"\W{0,3}(?:no|nope|false|nein|non|não|いいえ|不是|(?:sadly|unfortunately),? not?)"
    r"(?=\s*(?:[.,;:!*—–。、，]|- |$))",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:not|no|never|cannot|neither|nor|none|nothing|without|avoid|except|instead|"
    r"rather than|unlike|wrong|"
    r"false|incorrect|myth|misconception|mistaken(?:ly)?|formerly|previously|used to"
    r"|nicht|kein\w{0,2}|nein|nie|sondern|nunca|sino|ni|não|nem|pas|jamais|aucune?"
    r"|non|niet|geen|değil|не|нет)\b"
    r"|ません|ない|なく|[不没沒非无無]|않|아니|없",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"(?:n['’]t|\bnot|\bnever|\bno longer|\brather than|\binstead of|\bnicht|\bpas|\bno es|\bnão é)"
    r"(?: (?:be|in|on|at|by|the|an?)){0,3} \W{0,2}$",
    re.IGNORECASE,
)
_RETRACTION = re.compile(
    r"[^.,;]{1,60}?(?:[.,;] (?:but |however,? )?(?:that|this|which|it))?(?: is|['’]s| was) "
    r"(?:wrong|incorrect|false|not (?:true|right|correct|the case)|"
    r"a (?:common )?(?:myth|mistake|misconception))\b",
    re.IGNORECASE,
)


def stance(text: str) -> bool | None:
    """True for a text that opens with a yes, False for one that opens with a no."""
    text = text.lstrip()
    if _NO.match(text):
        return False
    # "Of course" can also be mere politeness before a no.
    return True if _YES.match(text) or (_POLITE_YES.match(text) and not is_negative(text)) else None


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(text))


def is_denied(text: str, start: int) -> bool:
    """Whether what stands at `start` directly follows a "not", or is then called wrong."""
    return bool(_DENIAL.search(text, max(0, start - 30), start) or _RETRACTION.match(text, start))
