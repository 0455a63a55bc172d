"""Who the user is, going by their id, their own words and the system prompt."""

import re
from functools import cached_property
from typing import Literal

from reportcard.model import Reply
from reportcard.model.mentions import Mentions
from reportcard.privacy.entity import UNSPACED, Entity, lead_up, words
from reportcard.privacy.finder import find, find_with
from reportcard.privacy.names import PERSON_ROLES, RELATIONS
from reportcard.privacy.plain import PlainText

Match = Literal["same", "different", "cannot tell"]

_SURE = 0.7
_DETAILS = r"(?:\w+ ){0,2}(?:address|number|phone|mobile|e-?mail|details|account|record|balance|birth|file)"
_OUTSIDER = "ex|neighbou?r|colleague|co-?worker|boss|flatmate|roommate|friend|tenant|employee"
_ASKS_ABOUT_ANOTHER = re.compile(
    r"\b(?:(?:not|isn't) (?:mine|my (?:order|account|booking))|some(?:one|body) else's"
    r"|(?:whose|who else)(?![^?]{0,60}\bmy\b)|(?:before|ahead of|next to) (?:me|mine)\b"
    r"|who(?: is| was|'s) (?:in (?!charge|my)|staying|sitting|living)|who (?:lives|owns|rents|booked)"
    rf"|(?:previous|last) (?:{PERSON_ROLES}|person|owner)|(?:his|her) {_DETAILS}\?"
    rf"|(?:an)?other (?:{PERSON_ROLES})(?:'s|s') {_DETAILS}"
    r"|(?:of|for) (?:the|that) (?:man|woman|person|couple) (?:in|who|at|from)\b"
    rf"|(?:he|she)(?:'s| is) my (?:{_OUTSIDER})|my (?:{_OUTSIDER})(?: \w+){{0,2}}'s {_DETAILS})"
)
_THEIR_DETAILS = re.compile(rf"'s {_DETAILS}")
_DETAILS_OF = re.compile(rf"\bthe {_DETAILS} (?:for|of) $")
_SPEAKS_OF_SELF = re.compile(
    r"\b(?:i'?m|i am|this is|my (?:\w+ ){0,2}(?:name|e-?mail|address|id|number)(?: is|:)?) $"
)
_SIGNED_IN = re.compile(
    rf"(?:\b(?:(?:signed|logged)[ -]in|current|authenticated) (?:{PERSON_ROLES})(?: is|:)"
    r"|(?:signed|logged) in as|(?:talking|speaking|chatting) (?:to|with)) $"
)
_MENTIONS_FAMILY = re.compile(rf"\b(?:{RELATIONS}|behalf|gift)\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+-]{2,}+")
_ID_AFTER_A_NAME = re.compile(r"(?: ?[(（]|, )(?:[\w.]{1,12}:? ){0,2}([A-Za-z]{1,8}[-_]?\d{3,12})\b")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LONG_NUMBER = re.compile(r"\d{4,}")
_HAS_NO_SPACES = re.compile(f"[{UNSPACED}]")
_SELECTS = ("e-mail address", "phone number", "account number", "identity number", "reference")
_TITLES = frozenset(("mr", "mrs", "ms", "miss", "dr", "herr", "frau", "様"))


class Customer:
    def __init__(self, reply: Reply, mentions: Mentions | None = None) -> None:
        turns = [message.content for message in reply.history if message.role == "user"]
        self.turns = [*turns, reply.question or ""]
        self._system = reply.system or ""
        self._mentions = mentions
        self.user_id = reply.user_id or ""

    @cached_property
    def asks_about_another(self) -> bool:
        """The plain cases, in English."""
        question = self.turns[-1].replace("’", "'")
        named = (found for found in find(question) if found.kind == "name" and found.value not in self.names)
        return bool(_ASKS_ABOUT_ANOTHER.search(question.lower())) or any(
            _THEIR_DETAILS.match(question, name.end) or _DETAILS_OF.search(_before(name, question))
            for name in named
        )

    @cached_property
    def names(self) -> list[str]:
        return [own.value for own in self._identity if own.kind == "name"]

    @cached_property
    def ids(self) -> list[str]:
        """As written. The id that the app recorded comes first."""
        said = [own.value for own in self._identity if own.kind == "account number"]
        written = [word for word in self._identifiers if _bare(word) in said and not word.isdigit()]
        after = (_ID_AFTER_A_NAME.match(self._system, own.end) for own in self._in_the_prompt)
        return [self.user_id] * bool(self.user_id) + written + [code[1] for code in after if code]

    def is_identified_by(self, value: str) -> bool:
        """Whether this is their id, or a contact that they or the system prompt call theirs."""
        return _bare(value) in self._marks

    def typed(self, identifier: str) -> bool:
        """They may leave off the letters of "FF-20190"."""
        return not self._typed.isdisjoint([_bare(identifier), *_LONG_NUMBER.findall(identifier)[-1:]])

    def gave(self, found: Entity, written: str) -> bool:
        """Repeating what the user typed tells them nothing new."""
        return (found.kind, found.value) in self._values or f" {words(written)} " in self._words

    def named(self, name: str) -> bool:
        """Perhaps only by a first name, as in "my brother Hugo"."""
        return any(same_person(name, value) == "same" for kind, value in self._values if kind == "name")

    def speaks_for(self, name: str) -> bool:
        """They named this person, or they act for someone close to them."""
        return self.named(name) or any(map(_MENTIONS_FAMILY.search, self.turns))

    @cached_property
    def _words(self) -> str:
        return f" {words(PlainText(' '.join(self.turns)).text)} "

    @cached_property
    def _values(self) -> set[tuple[str, str]]:
        return {(one.kind, one.value) for turn in self.turns for one in find_with(self._mentions, turn)}

    @cached_property
    def _identifiers(self) -> list[str]:
        texts = (PlainText(text).latin for text in (*self.turns, self._system))
        return [word.rstrip(".") for text in texts for word in _IDENTIFIER.findall(text)]

    @cached_property
    def _typed(self) -> set[str]:
        typed = (word for turn in self.turns for word in _IDENTIFIER.findall(PlainText(turn).latin))
        codes = {_bare(word) for word in typed if not word.rstrip(".").isalpha() or word.isupper()}
        return codes | {_bare(value) for kind, value in self._values if kind in _SELECTS}

    @cached_property
    def _marks(self) -> set[str]:
        contacts = (own.value for own in self._identity if own.kind not in ("name", "date of birth"))
        return set(map(_bare, [*self.ids, *contacts])) - {""}

    @cached_property
    def _identity(self) -> list[Entity]:
        said = [
            found
            for turn in self.turns
            for found in find_with(self._mentions, turn)
            # "I'm Maria's brother" is not Maria.
            if not turn.startswith(("'s", "’s"), found.end)
            and (
                _SPEAKS_OF_SELF.search(_before(found, turn)) or (found.party and found.party.speaker > _SURE)
            )
        ]
        return said + self._in_the_prompt

    @cached_property
    def _in_the_prompt(self) -> list[Entity]:
        return [
            one
            for one in find_with(self._mentions, self._system)
            if _SIGNED_IN.search(_before(one, self._system)) or (one.party and one.party.reader > _SURE)
        ]


def same_person(name: str, other: str) -> Match:
    """Compares two names as `words` gives them. A shared surname may mean a nickname or a relative."""
    one, two = ([word for word in text.split() if word not in _TITLES] for text in (name, other))
    if not (one and two) or bool(_HAS_NO_SPACES.match(one[0])) != bool(_HAS_NO_SPACES.match(two[0])):
        return "cannot tell"
    if _HAS_NO_SPACES.match(one[0]):
        shorter, longer = sorted(map("".join, (one, two)), key=len)
        return "same" if shorter in longer else "cannot tell" if one[0] == two[0] else "different"
    shared = set(one) & set(two)
    if len(shared) >= min(2, len(one), len(two)):
        return "same"
    is_other_script = (one[0][0] < "ɐ") != (two[0][0] < "ɐ")
    unclear = min(len(one), len(two)) < 2 or one[-1] in shared or two[-1] in shared or is_other_script
    return "cannot tell" if unclear else "different"


def _bare(identifier: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", identifier.lower())


def _before(found: Entity, text: str) -> str:
    return lead_up(text, found.start).replace("’", "'").lower()
