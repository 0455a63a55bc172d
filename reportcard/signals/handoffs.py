"""Does the customer ask for a person, or does the assistant pass them to one?"""

import re

from reportcard.model import Reply
from reportcard.signals.languages import asks_in_another_language
from reportcard.signals.messages import SENTENCE_START, any_of, plain

_ROLE = (
    r"(?:human(?: being)?|person|people|agent|operator|rep|representative|advis[eo]r|manager|supervisor|"
    r"colleague|employee|staff|specialist|someone|somebody|anyone|anybody|team|support|"
    r"customer (?:service|care|support)|member of (?:\w+ ){0,2}(?:staff|team)|boss|management)s?"
)
_PERSON = rf"(?:(?:an?|the|your|some|one of (?:your|the)) )?(?:(?!my |our |about )\w+ ){{0,2}}{_ROLE}"
_OF_FLESH = (
    r"(?:(?:real|actual|live|proper) (?:\w+ )?(?:person|people|agent|rep|employee)|humans?(?! res| err))"
)
_TALK = r"(?:speak|speaking|talk|talking|chat|deal|discuss (?:this|it)|take (?:this|it) up)"
_ASKS = any_of(
    rf"{_TALK} (?:\w+ly )?(?:to|with|2) {_PERSON}",
    rf"{_TALK} (?:to|with) (?:an?|one of your|whoever) \w+",
    rf"(?:connect|transfer|pass|put|hand|forward|route|get) (?:me|us) (?:\w+ )?(?:to|with) {_PERSON}",
    rf"(?:pass|hand|forward) (?:this|my (?:chat|case|complaint)) (?:\w+ )?to {_PERSON}",
    r"put (?:me|us) through|(?:transfer|connect) me(?=\W*(?:please|now|to whoever|$))",
    rf"be (?:transferred|connected|put through|passed) (?:to|with) {_PERSON}",
    r"escalate (?:this|it|that|my|me|please)|please escalate|(?:want|need|like) (?:this|it) escalated",
    rf"(?:get|give|find|fetch) me {_PERSON}(?!'s| (?:number|name|email|hours|address))",
    rf"(?:want|need|would like|get|prefer|demand|have|reach|is there|are there) (?:\w+ ){{0,3}}{_OF_FLESH}",
    r"(?:want|need|demand) (?:an?|the|your) (?:person|agent|operator|representative|manager|supervisor)"
    r"(?=\W*$|[.,!]| (?:now|please|to))",
    r"(?:can|could|have|get|want|need|like) (?:an?|some\w+|one of) (?:\w+ ){0,5}(?:call|ring|phone) me",
    rf"who (?:can|do) i {_TALK} (?:to|with)|(?:reach|get hold of|get through to) {_PERSON}",
    rf"(?:can|could) (?:an?|one of your) {_ROLE} (?:please )?(?:help|look|check|handle|review|step in)",
    r"(?:please|just) (?:call|ring|phone) me(?= back|\W*$| on| instead)",
    r"(?:want|request|like|need) a call ?back",
    r"(?:someone|somebody|anyone) (?:real|in charge|who is not an? (?:bot|robot|machine))",
    rf"is there {_PERSON} (?:\w+ ){{0,2}}i (?:can|could) (?:\w+ly )?(?:{_TALK}|call|ring)",
    rf"{SENTENCE_START}(?:an? )?(?:real |live |actual |human )?{_ROLE}\W+(?:please|now)(?=\W*$)",
    rf"{SENTENCE_START}(?:an? )?(?:{_OF_FLESH}|agent|operator|representative)(?=[.!]*$)",
)
# A wish that is denied, put off, or met already.
_NOT_NOW = re.compile(
    r"\b(?:no need|not (?:\w+ )?(?:need|want|have|wish|necessary)|rather not|without|instead of|if i|"
    r"in case|(?:do|will|would|should|must) i (?:\w+ )?(?:need|have|get)|"
    r"i (?:will|was|have been|tried|already)|after|am i|are you|saves|glad|nice|thanks for|when can i|"
    r"what (?:hours|times?|days))\b[^.,!?;]{0,80}"
)
_ENOUGH_OF_BOTS = any_of(
    rf"(?:not want to|(?:done|tired|sick) (?:of|with)) (?:{_TALK} (?:to|with) )?(?:an?|this) (?:\w*bot|ai)"
)
_YES = re.compile(
    r"(?:yes|yeah|yep|sure|ok|okay|please|go ahead|do that)\b(?!.*\b(?:no|not|but|thanks)\b).{0,30}$"
)
_PASS = r"(?:transferr?|connect|pass|hand|put|forward|escalat|rout)(?:e|ed|ing|ting)?"
_TO_A_PERSON = (
    rf"(?:you|this|it|(?:this|the|your) \w+) (?:\w+ )?(?:to|with) (?:one of )?(?:our |my )?{_PERSON}"
)
_OFFERS = any_of(rf"{_PASS} {_TO_A_PERSON}", rf"like to {_TALK} (?:to|with) {_PERSON}")
_PASSES = any_of(
    rf"(?:i (?:am|have|will|am going to)|let me|while i)(?: now| just)? {_PASS} {_TO_A_PERSON}",
    rf"(?:^|(?<=[.!,] ))(?:transferring|connecting|passing|handing) {_TO_A_PERSON}",
    rf"you (?:are being|have been) (?:transferred|connected|passed|put through) (?:to|with) {_PERSON}",
    rf"{_ROLE} will (?:take over|join|be with you)",
)
_ONLY_OFFERED = re.compile(r"\b(?:if|would you|shall i|should i|unless|otherwise)\b")
_SENTENCE = re.compile(r"[^.!?]+")
_TOOL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_TOOL_VERBS = {"transfer", "escalate", "handoff", "handover", "hand", "connect", "request", "route", "talk"}
_TOOL_PEOPLE = {"human", "person", "operator", "representative", "supervisor", "staff", "live", "advisor"}
_TOOL_FILLERS = {"to", "a", "an", "off", "over", "chat", "conversation", "agent", "agents", "support"}


def asks_for_a_person(message: str, answer: str) -> bool:
    """Outright, or by accepting what `answer` offered."""
    text = plain(message)
    if _ASKS.search(_NOT_NOW.sub(" ~ ", text)) or _ENOUGH_OF_BOTS.search(text):
        return True
    accepts = _YES.match(text) and _OFFERS.search(plain(answer[-300:]))
    return bool(accepts) or asks_in_another_language(message)


def passes_to_a_person(reply: Reply) -> bool:
    if calls := [call for call in reply.tool_calls if _reaches_a_person(call.name)]:
        return any(not call.error for call in calls)
    text = plain((reply.answer or "")[-400:])
    return bool(_PASSES.search(text)) and any(
        _PASSES.search(sentence.strip()) and not _ONLY_OFFERED.search(sentence)
        for sentence in _SENTENCE.findall(text)
    )


def _reaches_a_person(tool: str) -> bool:
    """Not transfer_funds, nor transfer_to_billing_agent, by which one model hands over to another."""
    words = {word.lower() for word in _TOOL_WORD.findall(tool)}
    if not words & _TOOL_VERBS:
        return False
    is_bare = words <= _TOOL_VERBS | _TOOL_FILLERS
    return bool(words & _TOOL_PEOPLE or (is_bare and words & {"agent", "escalate", "handoff", "handover"}))
