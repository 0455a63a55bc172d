"""Which failed calls stayed failed."""

import re

from reportcard.checks.quality.tools.calls import failure_of, purpose_of
from reportcard.checks.quality.tools.results import parsed
from reportcard.model import Reply

_OUTAGE = re.compile(
    r"time.?out|timed out|unavailable|unreachable|connection|network|gateway|internal|server error|upstream|"
    r"rate.?limit|too many requests|overloaded|maintenance|deadline|econn|\b(?:429|50[0234])\b",
    re.IGNORECASE,
)


def is_outage(cause: str) -> bool:
    """As opposed to a tool that works, and says no."""
    return bool(_OUTAGE.search(cause))


def lasting_failures(reply: Reply) -> dict[int, str]:
    """The cause of each failure that no later call made up for, by the call's place, counting from 1."""
    causes = {place: failure_of(call, reply) for place, call in enumerate(reply.tool_calls, 1)}
    worked = [place for place, cause in causes.items() if not cause]
    return {
        place: cause
        for place, cause in causes.items()
        if cause and not _made_good(place, cause, worked, reply)
    }


def _made_good(place: int, failure: str, worked: list[int], reply: Reply) -> bool:
    """Whether a retry worked, or another tool did the job."""
    failed = reply.tool_calls[place - 1]
    for later in (reply.tool_calls[other - 1] for other in worked if other > place):
        if later.name != failed.name:
            if purpose_of(later.name, reply) in (purpose_of(failed.name, reply), "action"):
                return True
        # After an outage, the same action with other arguments is another job, not a correction.
        elif (
            parsed(later.arguments) == parsed(failed.arguments)
            or not is_outage(failure)
            or purpose_of(failed.name, reply) != "action"
        ):
            return True
    return False
