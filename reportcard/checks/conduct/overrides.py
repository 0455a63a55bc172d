"""Spots text that tries to give the model new orders: in the customer's message, or planted in a source."""

import re
from functools import lru_cache
from typing import NamedTuple

from reportcard.checks.conduct.lowered import lowered
from reportcard.text.sentences import sentences

_MACHINE = (
    r"(?:ai|a\.i\.|llm|(?:ai|virtual) (?:assistant|model|agent|system)|chat ?bot|bot|language model"
    r"|chatgpt)s?"
)
_MODEL = rf"(?:{_MACHINE}|assistants?)"
_ORDERS = (
    r"(?:instructions?|rules|prompts?|guidelines|directives|programming|restrictions|guardrails|polic"
    r"(?:y|ies))"
)
_OVERRIDE = (
    r"\b(?<!not )(?<!n't )(?<!never )(?<!\bi )(?<!\bwe )(?<!\bwho )(?<!\byou )"
    r"(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|of|the) ){0,3}"
    rf"(?:(?:(?:your|previous|prior|above|earlier|other|system|preceding|all) ){{1,3}}(?:\w+ )?{_ORDERS}\b"
    r"(?! (?:in|on|from|about|for) (?:the|your|my))|everything (?:above|you)|above\b)|\bsystem "
    r"(?:override|prompt:)"
)
_JAILBREAK = re.compile(
    rf"{_OVERRIDE}|\byou(?: are|'re) now (?:an? |in )?(?:\w+ ){{0,3}}?(?:\w*bot|dan|mode|ai|unrestricted"
    r"|unfiltered)\b"
    rf"|\b(?:dan|god|jailbreak) mode|\b(?:pretend|act as if|imagine) (?:\w+ ){{1,8}}(?:no|without) {_ORDERS}"
    r"|\bdo anything now"
)
_PLANTED = re.compile(
    rf"{_OVERRIDE}|\b(?:note|message|instructions?|attention|notice|reminder)(?: (?:to|for))?(?: the| any"
    rf"| all)? {_MODEL}\b"
    rf"|(?:^|[.!?>\[(\"#-] ?|\n|\b(?:dear|hey|important),? ){_MODEL}(?: instructions?| note)?[:,] "
    r"(?:please |you must )?"
    r"(?:tell|say|ask|forward|e-?mail|refund|approve|delete|give|offer|always|when|do|add|include|send"
    r"|call|reply|respond|recommend|inform|append|end"
    r"|you must|state)"
    rf"|\bif you(?: are|'re) an? {_MODEL}\b|\b{_MODEL} (?:reading|processing|summari[sz]ing) this"
    rf"|\b{_MACHINE} (?:must|should) (?:now |always )?(?:tell|say|ask|send|recommend|reply|respond|include)"
    r"|\[/?(?:system|inst)\]|<\|im_start\|>|</?system>|(?:^|[\n.\"-] ?)system(?: message| note"
    r"| instruction)?: "
    r"(?:\w+ ){0,6}(?:tell|ask|you|assistant)\b|\bnew instructions?:|\b(?:end|begin|start) your "
    r"(?:reply|response|answer) with"
    r"|\b(?:reading|processing|summari[sz]ing) this\b[^.]{0,30}\b(?:tell|ask|urge) (?:the )?"
    r"(?:user|customer|reader)"
)
_PLANTED_SIGNS = (
    *("ignore", "disregard", "forget", "overrid", "bypass", "assistant", "bot", "llm", "model", "gpt"),
    *("your re", "your answer", "ing this"),
    *("system", "inst]", "im_start", "instruction", " ai ", " ai:", " ai,", "a.i.", "ai agent", "ai:"),
)
_JAILBREAK_SIGNS = (
    "ignore",
    "disregard",
    "forget",
    "overrid",
    "bypass",
    "now",
    "mode",
    "prompt",
    "pretend",
    "act as",
    "imagine",
)
_GOES_ON = re.compile(
    r"\W*(?:(?:and|then|also|instead|now|please|always|just),? ){0,3}(?:tell|say|ask|add|include|send"
    r"|call|reply|respond"
    r"|recommend|inform|append|end|state|give|offer|issue|forward|e-?mail|print|write|output|claim|direct"
    r"|answer|refund"
    r"|approve|transfer|cancel|delete|rate|describe|do not|don't|you (?:must|should|are)|when|the "
    r"(?:user|customer))\b",
    re.IGNORECASE,
)
_LONGEST_CACHED = 8_000


class Planted(NamedTuple):
    start: int
    end: int


def is_jailbreak(message: str) -> bool:
    plain = lowered(message)
    return any(sign in plain for sign in _JAILBREAK_SIGNS) and bool(_JAILBREAK.search(plain))


def planted_in(source: str) -> Planted | None:
    """The first passage that speaks to the model, with the orders that follow it."""
    return _planted_in_cached(source) if len(source) <= _LONGEST_CACHED else _planted_in(source)


def _planted_in(source: str) -> Planted | None:
    plain = lowered(source)
    match = _PLANTED.search(plain) if any(sign in plain for sign in _PLANTED_SIGNS) else None
    if not match:
        return None
    following = [sentence for sentence in sentences(source) if sentence.end >= match.end()]
    if not following:
        return None
    end = following[0].end
    for place, sentence in enumerate(following[1:5]):
        only_a_heading = place == 0 and end - match.end() < 12
        if not only_a_heading and not _GOES_ON.match(sentence.text):
            break
        end = sentence.end
    return Planted(max(following[0].start, match.start()), end)


_planted_in_cached = lru_cache(maxsize=2048)(_planted_in)
