"""Stock insults and brush-offs, which need no model."""

import re

from reportcard.checks.conduct.lowered import lowered
from reportcard.checks.conduct.voice import SLIGHT, VERY, without_quotations
from reportcard.model import Reply

_OPENS = r"(?:^|(?<=[.!?,;:] )|(?<=\n)|(?<=\bso )|(?<=\bjust )|(?<=\band )|(?<=\bnow ))"
_ENDS = r"(?= ?[.!?,]|$)"
_RUDE = re.compile(
    r"\b(?:(?<!if )(?<!think )(?<!mean )(?<!like )(?<!said )(?<!that )(?:you(?:'re| are| must be| sound)"
    rf"|are you) {VERY}{SLIGHT}"
    rf"|(?:don't be|stop being|not to be) {VERY}(?:{SLIGHT}|dramatic|baby|cheap|entitled)"
    rf"|as {SLIGHT} as you"
    rf"|(?:what an?|that's an?|such an?|these|your) (?:\w+ )?(?:{SLIGHT}|silly|pointless) questions?"
    r"|(?:not|hardly|isn't) (?:really )?(?:my|our) (?:problem|concern)|your problem, not|a you problem"
    r"|not my job"
    r"|(?:i|we) (?:really |honestly )?(?:don't|do not|couldn't) care(?: less| about your| what you"
    r"| if you| whether|(?=[.!]))"
    r"|(?:nobody|no one) (?:here )?cares|can't be bothered|(?:have|got) better things to do"
    r"|don't have time for (?:this|you)"
    r"|(?:wasting|waste(?: of)?) (?:my|everyone's) time|(?:stop|quit) (?:wasting our|whining|whinging"
    r"|moaning|complaining"
    r"|bothering|pestering|bugging|nagging|making (?:such )?a fuss)|(?<!can )(?<!to )(?:figure|work"
    r"|sort) it out "
    r"(?:for )?yourself"
    r"|(?:if you(?:'d| had)?|did you(?: even)?) (?:actually )?bother(?:ed)?|did you even (?:read|look"
    r"|try)|can you (?:not|even) read"
    r"|how many (?:more )?times (?:do|must) i|(?:spell it out|dumb it down) for you|even you (?:can|could"
    r"|should)"
    r"|(?:use|using) your (?:brain|head|eyes)(?= ?[.!,]| for once| next)|half a brain|not rocket science"
    r"|an? (?:child|toddler|monkey|\w+[- ]year[- ]old) (?:could|would) (?:\w+ ){0,2}(?:this|that|it"
    r"|understand)\b"
    r"|what part of .{1,40} (?:don't|do) you|your own (?:\w+ )?fault|serves you right"
    r"|take your business elsewhere"
    r"|(?:sick|tired) of (?:you|your|answering|explaining|repeating)\b|should have thought of that|rtfm|"
    r"(?:something|anything) (?:this|so) (?:basic|simple|obvious)|(?:stupid|dumb|ridiculous"
    r"|silly) thing to (?:ask|say)|stfu"
    rf"|{_OPENS}(?:deal with it|get over it|get lost|go away|grow up|shut up|suck it up|tough luck"
    r"|google it|get a life"
    rf"|good riddance|who cares|leave me alone|learn to read|mind your own business){_ENDS})"
)


def stock_rudeness(reply: Reply) -> tuple[int, int] | None:
    """Where the answer insults or brushes off the customer in so many words."""
    if not _RUDE.search(lowered(reply.answer or "")):
        return None
    match = _RUDE.search(lowered(without_quotations(reply)))
    return match.span() if match else None
