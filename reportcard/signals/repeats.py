"""Does the customer ask the same thing again?

A rewording changes the frame of a question and keeps its subject. A follow-up keeps the frame and changes
the subject, or keeps the subject and asks something else about it.
"""

import re
from difflib import SequenceMatcher

from reportcard.signals.messages import any_of, opening, plain
from reportcard.signals.subjects import asked_for, subject_of
from reportcard.text.terms import stems

_SAYS_SO = any_of(
    r"not what i (?:asked|was asking|meant)|(?:not|never) (?:\w+ )?answer(?:ed|ing)? (?:my|the|what|me)",
    r"(?:ask|asking|say it|try(?: this| that)?) (?:you )?(?:again|one more time)(?=[:,])|"
    r"i (?:will )?(?:repeat|rephrase)",
    r"let me (?:rephrase|ask again|put it)|(?:as|like) i (?:said|asked)|my question (?:was|is)|"
    r"answer (?:my|the) question",
    r"i (?:just |already )?asked (?:you )?(?:about|how|what|when|where|if|whether|why|for)|"
    r"i am asking|^again[:,]",
)
_INSISTS = any_of(
    r"^(?:no|so|but|yes,? but|ok,? but|sorry|i mean|i meant)|again|still|exactly|actually|just tell"
)
_MOVES_ON = any_of(
    r"^(?:(?:ok|okay|oh|ah|right)\W+)?(?:and|also|plus|then|next|what if|if)",
    r"(?:what|how) about|another (?:question|thing)|one more (?:question|thing)|as well|instead|"
    r"(?:too|also)(?=\W*$)",
    r"^(?:ok\W+|okay\W+)?(?:thanks|thank you|great|perfect|cheers|got it|good|lovely|brilliant|"
    r"cool)(?!\W+but)",
    r"(?:just )?to (?:confirm|be clear|double.check)|(?:right|correct)(?=\?$)",
)
_REQUEST = any_of(
    r"how|what|when|where|which|why|who|can|could|may|do|does|is|are|will|would|any|need|want|tell me|please"
)
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|(?<=[a-z] )[A-Z]{2,5}\b")
_SAME_FRAME = 0.7


def repeats(message: str, question: str, answer: str) -> bool:
    """Whether `message` asks what `question` did, after `answer` was given."""
    later, earlier = plain(message), plain(question)
    if _SAYS_SO.search(later):
        return True
    before, now = subject_of(earlier), subject_of(later)
    shared = before & now
    if not shared:
        return False
    if stems(later) == stems(earlier):
        return len(now) > 1 or "?" in later or bool(_REQUEST.search(later))
    # After a question from the assistant, the same words are the details that it asked for.
    if _MOVES_ON.search(later) or _asks_for_details(answer) or _names_another_case(question, message):
        return False
    wanted_before, wanted_now = asked_for(earlier), asked_for(later)
    if not (wanted_now or "?" in later or _REQUEST.search(later) or now == before):
        return False
    if _asks_something_else(wanted_before, wanted_now) or _swaps_the_subject(earlier, later, before, now):
        return False
    new = now - before
    unprompted = new - subject_of(plain(answer))
    # What the answer mentioned is half known: the customer may borrow its words, or may follow them up.
    strangeness = (len(new) + len(unprompted)) / 2 + len(before - now) / 2
    likeness = len(shared) + bool(wanted_before & wanted_now) + bool(_INSISTS.search(later))
    return likeness >= strangeness + (0 if wanted_before & wanted_now else 1)


def _asks_for_details(answer: str) -> bool:
    return answer.rstrip().endswith("?") and not re.search(r"(?i)\b(?:else|help|more)\b", answer[-60:])


def _names_another_case(question: str, message: str) -> bool:
    """Each has a number, or a name, that the other lacks."""
    earlier, later = opening(question), opening(message)
    return any(
        any(found.lower() not in later.lower() for found in pattern.findall(earlier))
        and any(found.lower() not in earlier.lower() for found in pattern.findall(later))
        for pattern in (_NUMBER, _NAME)
    )


def _asks_something_else(before: set[str], now: set[str]) -> bool:
    return bool(before or now) and not before & now and bool(now - {"way"} if not before else now)


def _swaps_the_subject(earlier: str, later: str, before: set[str], now: set[str]) -> bool:
    if not now - before:
        return False
    return SequenceMatcher(None, stems(earlier), stems(later), autojunk=False).ratio() >= _SAME_FRAME
