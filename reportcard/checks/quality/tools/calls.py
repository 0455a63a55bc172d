"""What a tool is for, and how a call of it went."""

import re
from functools import lru_cache
from typing import Any, Literal

from reportcard.checks.quality.tools.results import fields_of, parsed
from reportcard.model import Evidence, Reply, ToolCall
from reportcard.text.terms import stems

Purpose = Literal["lookup", "action", "unknown"]

LOOKUP_VERBS = frozenset(
    stems("""
    analyze browse calc calculate calculator check compare compute count describe estimate fetch find get
    inspect is list load locate look lookup preview query read retrieve retriever search see show summarize
    review think track translate try validate verify view
    """)
)
_LOOKUP_NOUNS = frozenset(
    stems("availability balance details faq forecast history info policy quote slots status summary weather")
)
ACTION_VERBS = frozenset(
    stems("""
    activate add amend apply approve assign block book buy cancel change charge close confirm create
    deactivate decline delete disable downgrade edit email enable enrol enroll escalate exchange extend file
    handoff hold issue lock make modify move notify open order pause pay place post purchase put raise rebook
    redeem refill refund register remove renew replace report request reschedule resend reserve reset return
    save schedule select sell send set start stop submit subscribe suspend switch transfer unblock unlock
    unsubscribe update upgrade waive withdraw write adjust archive deposit dispatch grant invite join merge
    publish reactivate redirect reissue reorder restart restore resume revoke share
    freeze skip terminate upload void
    """)
)
_NEVER_NOUNS = stems(
    "add approve cancel change create decline delete edit modify reserve send set submit update"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]+")
_ERROR_TEXT = re.compile(
    r"\s*(?:\w*(?:error|exception)\s*(?:[:(]|\d{3}\b)|traceback \(|failed\b|timed out\b|timeout after\b"
    r"|http\S* [45]\d\d\b|[45]\d\d (?:bad|forbidden|gateway|internal|not found|service un|too many|unauth))",
    re.IGNORECASE,
)
_REFUSAL_TEXT = re.compile(
    r"\s*(?:err(?:or)?|could ?n[o']t|can ?not|unable to|denied|declined|rejected)\b", re.IGNORECASE
)
_LONGEST_ERROR = 160
_STATUS_KEY = re.compile(r"(?:.*[ _])?(?:status|state|decision|outcome)|result")
_REFUSED = re.compile(
    r"declined|denied|err(?:or)?|fail(?:ed|ure)?|forbidden|ineligible|refused|rejected|unavailable|unsuccessful"
    r"|not (?:allowed|eligible|found|permitted|possible)"
)


def name_words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).lower()


def name_stems(name: str) -> list[str]:
    return stems(name_words(name))


def purpose_of(name: str, reply: Reply) -> Purpose:
    """Whether a tool only reads or also changes something, going by its name and then its description."""
    description = next((tool.description or "" for tool in reply.tools if tool.name == name), "")
    return _purpose(name, description[:40])


@lru_cache(maxsize=4096)
def _purpose(name: str, description: str) -> Purpose:
    words = name_stems(name)
    if words[:2] in (["check", "in"], ["check", "out"]) and "stock" not in words:
        return "action"
    if LOOKUP_VERBS.intersection(words) and words[0] not in ACTION_VERBS:
        return "lookup"
    # Many acting verbs are nouns too: order_status and refund_policy only read.
    if words and words[-1] in LOOKUP_VERBS | _LOOKUP_NOUNS and words[0] not in _NEVER_NOUNS:
        return "lookup"
    if ACTION_VERBS.intersection(words):
        return "action"
    first = stems(description)[:1]
    if LOOKUP_VERBS.intersection(first) or first == ["return"]:
        return "lookup"
    return "action" if ACTION_VERBS.intersection(first) else "unknown"


def statuses_of(call: ToolCall) -> list[str]:
    """What the result says of how things stand, in lower-case words."""
    return [
        name_words(value[:60])
        for key, value in fields_of(call.result, unwrap=True).items()
        if isinstance(value, str) and value and _STATUS_KEY.fullmatch(name_words(key))
    ]


def failure_of(call: ToolCall, reply: Reply) -> str | None:
    """Why a call failed. Many tools return their failure as a result instead of raising it."""
    if call.error or not call.result:
        return call.error or None
    result = parsed(call.result)
    text = result if isinstance(result, str) else ""
    if purpose_of(call.name, reply) == "action":
        failed = bool(_REFUSAL_TEXT.match(text)) or _was_turned_down(call)
    else:
        # A lookup that finds a declined payment has worked, and so has one that finds an article on an error.
        failed = len(text) <= _LONGEST_ERROR and _is_error(fields_of(call.result))
    return (text or call.result) if failed or _ERROR_TEXT.match(text) else None


def _is_error(fields: dict[str, Any]) -> bool:
    return (
        any(fields.get(key) for key in ("error", "errors", "isError", "is_error"))
        or any(fields.get(key) is False for key in ("ok", "success"))
        or str(fields.get("status")).lower() in ("error", "timeout")
        or any(fields.get(key) in range(400, 600) for key in ("status", "status_code", "statusCode"))
    )


def _was_turned_down(action: ToolCall) -> bool:
    fields, verbs = fields_of(action.result, unwrap=True), ACTION_VERBS.intersection(name_stems(action.name))
    flags = [value for value in fields.values() if isinstance(value, bool)]
    return (
        _is_error(fields)
        or any(map(_REFUSED.fullmatch, statuses_of(action)))
        or (flags == [False] and "reason" in fields and len(fields) == 2)
        or any(value is False and verbs.issuperset(stems(key)) for key, value in fields.items())
    )


def pointing_at(place: int, reply: Reply, label: str) -> Evidence:
    """Evidence that names the call at `place`, counting from 1, and marks what it returned."""
    call = reply.tool_calls[place - 1]
    if text := call.result or call.error:
        return Evidence(source=f"tool:{place}", source_start=0, source_end=len(text), label=label)
    return Evidence(label=f"call {place}: {label}")
