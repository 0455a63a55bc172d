"""Does the customer ask the same thing again?

A rewording changes the frame of a question and keeps its subject. A follow-up keeps the frame and changes
the subject, or keeps the subject and asks something else about it.
"""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from reportcard.signals.messages import any_of, asks_back, opening, plain
from reportcard.signals.subjects import asked_for, meaning, subject_of
from reportcard.text.language import is_english
from reportcard.text.terms import stems

_SAYS_SO = any_of(
    r"not what i (?:asked|was asking|meant)|(?:not|never) (?:\w+ )?answer(?:ed|ing)? (?:my|the|what|me)",
    r"(?:ask|asking|say it|try(?: this| that)?) (?:you )?(?:again|one more time)(?=[:,])",
    r"i (?:will )?(?:repeat|rephrase)",
    r"let me (?:rephrase|ask again|put it)|^(?:as|like) i (?:said|asked)|my question (?:was|is)",
    r"answer (?:my|the) question",
    r"i (?:just |already )?asked (?:you )?(?:about|how|what|when|where|if|whether|why|for)|i am asking",
    r"^again[:,]",
)
_INSISTS = any_of(
    r"^(?:no|so|but|yes,? but|ok,? but|sorry|i mean|i meant)|again|still|exactly|actually|just tell"
)
_MOVES_ON = any_of(
    r"^(?:(?:ok|okay|oh|ah|right)\W+)?(?:and|also|plus|then|next)",
    r"(?:what|how) about|what if|what happens|else|another (?:question|thing)|one more (?:question|thing)",
    r"as well|instead|(?:too|also)(?=\W*$)",
    r"^(?:ok\W+|okay\W+)?(?:thanks|thank you|great|perfect|cheers|got it|good|lovely|brilliant|"
    r"cool)(?!\W+but)",
    r"^(?:yes|yeah|yep|sure|of course)(?!\W+but)|go ahead|proceed|let's",
    r"(?:just )?to (?:confirm|be clear|double.check)|(?:right|correct)(?=\?$)",
)
_REQUEST = any_of(
    r"how|what|when|where|which|why|who|need|want|would like|tell me|please",
    r"(?:^|(?<=[.,!] )|(?<=so )|(?<=but ))(?:can|could|may|do|does|is|are|will|would|any)",
)
_WISH = any_of("want|need|would like|trying")
_YES_OR_NO = any_of("yes|no|sure|of course|certainly|unfortunately|sorry")
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|(?<=[a-z] )[A-Z]{2,5}\b")
_SAME_FRAME = 0.7
_SAME_OPENING = 3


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
        return len(now) > 1 or _is_request(later)
    # Its filler words are unknown here, so only the same words in another order can be trusted.
    if not is_english(opening(message)):
        return len(shared) > 2 and len(before ^ now) <= 1
    # After a question from the assistant, the same words are the details that it asked for.
    if _MOVES_ON.search(later) or asks_back(answer) or (_is_request(earlier) and not _is_request(later)):
        return False
    if _names_another_case(question, message) or _swaps_the_subject(earlier, later):
        return False
    return not _asks_something_else(earlier, later) and _likeness(earlier, later, plain(answer)) >= 0


def _likeness(earlier: str, later: str, answer: str) -> float:
    """What the two questions share, less what they do not."""
    before, now = subject_of(earlier), subject_of(later)
    wanted_before, wanted_now = asked_for(earlier), asked_for(later)
    same = len(before & now) + bool(wanted_before & wanted_now) + bool(_INSISTS.search(later))
    # A word of the answer is only half new: the customer may borrow it, or may follow it up.
    different = (len(before ^ now) + len(now - before - subject_of(answer))) / 2
    different += bool(wanted_before) != bool(wanted_now)
    # People seldom ask again after a plain yes or no, and often when they wanted one and got none.
    if not wanted_before and not wanted_now:
        different += 1 if _YES_OR_NO.match(answer) else -1
    return same - different


def _is_request(text: str) -> bool:
    return "?" in text or bool(_REQUEST.search(text))


def _names_another_case(question: str, message: str) -> bool:
    """Each has a number, or a name, that the other lacks."""
    earlier, later = opening(question), opening(message)
    return any(
        any(found.lower() not in later.lower() for found in pattern.findall(earlier))
        and any(found.lower() not in earlier.lower() for found in pattern.findall(later))
        for pattern in (_NUMBER, _NAME)
    )


def _asks_something_else(earlier: str, later: str) -> bool:
    before, now = asked_for(earlier), asked_for(later)
    wishes = "?" not in earlier and bool(_WISH.search(earlier))
    if not now:
        return bool(before) and later.startswith(("what", "which", "who", "can i ", "could i "))
    # "Where do I get it?", "How do I get it?" and "I want to get it" are one request.
    return not before & now and not (before | now <= {"way", "place"} and (before or wishes))


def _swaps_the_subject(earlier: str, later: str) -> bool:
    before, now = subject_of(earlier), subject_of(later)
    added, dropped = now - before, before - now
    if not added:
        return False
    one, other = stems(earlier), stems(later)
    if dropped and one[:_SAME_OPENING] == other[:_SAME_OPENING]:
        return True
    # As from "single room" to "double room".
    if _qualified(one, dropped) & _qualified(other, added) & before:
        return True
    return SequenceMatcher(None, one, other, autojunk=False).ratio() >= _SAME_FRAME


def _qualified(words: list[str], by: set[str]) -> set[str]:
    return {meaning(word) for first, word in pairwise(words) if meaning(first) in by}
