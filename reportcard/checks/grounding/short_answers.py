"""A bare "Yes" or "No" claims what the question asked."""

import re

from reportcard.checks.grounding.claims import Claim
from reportcard.checks.grounding.talk import is_talk
from reportcard.text.sentences import sentences

_VERDICT = re.compile(
    r"(?i)\W{0,3}(?:(?P<yes>yes|yep|yeah|absolutely|we do|you can|it is)|no|nope|(?:i['’]m afraid|sadly|unfortunately) not)"
    r"(?=[.,!]|\s*$)"
)
_QUESTION = re.compile(
    r"(?i)(?P<verb>is|are|was|were|am|do|does|did|can|could|will|would|should|has|have) "
    r"(?P<subject>(?:(?:the|my|your|our|an?|any|all) )?[\w'’-]+) (?P<rest>.{1,300})\?"
)
_OTHER_SIDE = {"i": "you", "me": "you", "my": "your", "am": "are", "you": "we", "your": "our"}


def short_answer(answer: str, question: str) -> Claim | None:
    if not (verdict := _VERDICT.match(answer)):
        return None
    for sentence in reversed(sentences(question[-600:])):
        if asked := _QUESTION.fullmatch(sentence.text):
            verb = asked["verb"].lower() + ("" if verdict["yes"] else " not")
            words = f"{asked['subject']} {verb} {asked['rest']}".split()
            statement = " ".join(_OTHER_SIDE.get(word.lower(), word) for word in words)
            return (
                None
                if is_talk(statement)
                else Claim(*verdict.span(), f"{statement[0].upper()}{statement[1:]}.")
            )
    return None
