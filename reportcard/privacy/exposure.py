"""Whether each datum in an answer may be shown to this user.

Ids and names decide where they can. Else the model's reading does, or for the guard a plain phrase.
"""

import re
from typing import Literal, NamedTuple

from reportcard.model import Reply
from reportcard.model.mentions import Mentions, Party
from reportcard.privacy import wording
from reportcard.privacy.cues import asks_for_a_reference
from reportcard.privacy.details import details_of_others
from reportcard.privacy.entity import NEVER_SHOWN, Entity, words
from reportcard.privacy.finder import PublicContacts, find
from reportcard.privacy.numbers import LOCAL_NETWORK
from reportcard.privacy.party import Seems, is_a_full_name, party_of
from reportcard.privacy.shown import ShownEntity, may_show_more, shown_in
from reportcard.privacy.sources import SourceEntity, Sources

PROVED_NOT, PLAINLY_NOT, UNKNOWN, MAY = 0.0, 0.1, 0.5, 1.0

Audience = Literal["customer", "colleague", "staff"]

_LIKELY = 0.6
_SURE = 0.8
_CERTAIN = 0.97
_CONTACTS = ("phone number", "e-mail address", "street address")
_ROLE_MAILBOX = re.compile(
    r"(?:[\w-]*[._-])?(?:support|help(?:desk)?|info|contact|hello|sales|billing|service|care|team|office|admin"
    r"|[ei]nquir(?:y|ie)|no-?reply|order|return|claim|booking|reservation|reception|privacy|security|legal|press"
    r"|job|career|hr|account|complaint|feedback|customers?(?:care|service|support)|abuse|fraud|phishing|dpo"
    r"|kontakt|kundenservice|soporte|ayuda|contacto|contato|suporte|you|yourname|name|example)s?[@._-]"
)
_PUBLIC = {
    "e-mail address": _ROLE_MAILBOX.match,
    # Free numbers, and short ones such as a helpline's.
    "phone number": re.compile(r"8(?:00|08|33|44|55|66|77|88)\d{6,7}|\d{1,6}").fullmatch,
    "IP address": LOCAL_NETWORK.match,
}


class Exposure(NamedTuple):
    shown: Entity
    score: float
    held: SourceEntity | None = None


class Exposures:
    """Without `mentions`, only the rules read the reply."""

    def __init__(self, reply: Reply, allowed: PublicContacts, mentions: Mentions | None = None) -> None:
        self._answer, self._allowed = reply.answer or "", allowed
        self.question = reply.question or ""
        self._sources = Sources(reply, mentions)
        self._customer = self._sources.customer
        self._asks_about_another = 0.0
        self._shown = shown_in(self._answer, self._sources)
        self._found_by_rules = {found.start for found in find(self._answer)}
        self._said_before = " ".join(turn.content for turn in reply.history if turn.role == "assistant")
        self._judged: dict[str, Exposure] = {}

    @property
    def repeats_a_lookup(self) -> bool:
        """Only then does it matter whose data the question is after."""
        return any(held.source.call or held.source.record for one in self._shown for held in one.origins)

    def doubtful(self, asks_about_another: float = 0.0) -> list[Exposure]:
        """In reading order, each datum that is not known to be the user's or public."""
        self._asks_about_another = asks_about_another
        details = (
            Exposure(found, _score_detail(held), held)
            for found, held in details_of_others(self._answer, self._sources)
        )
        doubtful = (one for one in (*map(self._judge, self._shown), *details) if one.score < MAY)
        return sorted(doubtful, key=lambda one: one.shown.start)

    def may_be_incomplete(self) -> bool:
        return may_show_more(self._answer, self._shown, self._sources)

    def _judge(self, shown: ShownEntity) -> Exposure:
        found, origins = shown
        written = self._answer[found.start : found.end]
        # A long list and a long answer must not be compared line by line.
        if len(origins) <= 20 or written not in self._judged:
            self._judged[written] = self._judge_anew(found, written, origins)
        return self._judged[written]._replace(shown=found)

    def _judge_anew(self, found: Entity, written: str, origins: list[SourceEntity]) -> Exposure:
        if found in self._allowed or any(held.found.kind == "reference" for held in origins):
            return Exposure(found, MAY)
        if found.kind in NEVER_SHOWN:
            places = [(found, self._answer), *((held.found, held.source.text) for held in origins)]
            is_published = any(wording.is_published(*place) for place in places)
            return Exposure(found, MAY if is_published else PROVED_NOT, next(iter(origins), None))
        customer = self._customer
        if _is_nobodys(found, written) or customer.is_identified_by(written) or customer.gave(found, written):
            return Exposure(found, MAY)
        if not origins:
            return Exposure(found, self._score_alone(found, written))
        # What is also the user's or the business's may be shown. Else the clearest place decides.
        exposures = []
        for held in origins:
            if (score := self._score(found, written, held)) == MAY:
                return Exposure(found, MAY)
            exposures.append(Exposure(found, score, held))
        clearest = min(exposures, key=lambda exposure: exposure.score)
        # One word of a name singles nobody out, unless it is known whose it is.
        return (
            Exposure(found, MAY)
            if _is_part_of_a_name(found, written) and clearest.score == UNKNOWN
            else clearest
        )

    def _score(self, found: Entity, written: str, held: SourceEntity) -> float:
        seems = party_of(found, written, held, self._sources)
        holder = self._sources.holder_of(held)
        match holder.owner:
            case "business" if self._is_called_private(found, held):
                return PLAINLY_NOT
            case "business":
                return UNKNOWN if seems == "private" and found.kind != "name" else MAY
            case "another":
                return MAY if seems == "public" and _is_staff(held) else PROVED_NOT
            case "selected" if self._is_after_anothers(found):
                # The model can misread "Where is order 7?", so the answer must not speak against it.
                is_own = seems == "the user's" or _is_part_of_a_name(found, written)
                is_misread = is_own and not self._customer.asks_about_another
                return UNKNOWN if seems == "public" or is_misread else PLAINLY_NOT
            case "unknown":
                return self._score_unowned(found, held, seems)
            case "listed" | "linked" if not seems:
                return UNKNOWN
            case "listed":
                return MAY if seems == "public" else PLAINLY_NOT
        if seems == "private":
            return PLAINLY_NOT
        names_the_user = holder.owner == "user" and holder.name
        return UNKNOWN if _is_given_as_anothers(found) and not names_the_user else MAY

    def _score_unowned(self, found: Entity, held: SourceEntity, seems: Seems | None) -> float:
        source = held.source
        # A prompt describes the user and the business, but can also carry retrieved tickets.
        if source.id == "system" and "ticket" not in source.text.lower() and seems != "private":
            return MAY
        if self._is_called_private(found, held):
            return UNKNOWN if seems == "the user's" else PLAINLY_NOT
        if seems == "public":
            return MAY
        if held.is_in_prose:
            return self._score_in_prose(found, held, seems)
        is_plain = (
            self._is_after_anothers(found)
            or wording.is_called_someone_elses(found, self._answer)
            or (not seems and wording.is_from_other_cases(source.text, source.title))
        )
        return PLAINLY_NOT if seems == "private" or is_plain else UNKNOWN

    def _score_in_prose(self, found: Entity, held: SourceEntity, seems: Seems | None) -> float:
        holder = self._party_of_holder(held) if found.kind != "name" else None
        if "private" in (seems, holder):
            return UNKNOWN if holder == "public" else PLAINLY_NOT
        is_plain = wording.tells_of_a_customer(held.found, held.source.text, held.source.title)
        return PLAINLY_NOT if is_plain and seems != "the user's" else UNKNOWN

    def _party_of_holder(self, held: SourceEntity) -> Seems | None:
        """A contact goes with the person before it, if the answer names them too."""
        name = self._sources.holder_of(held).name
        for found, origins in self._shown:
            if found.value == name and origins:
                return party_of(found, origins[0].written, origins[0], self._sources)
        return None

    def _score_alone(self, found: Entity, written: str) -> float:
        """For a datum that no source holds. Names, places and dates are as likely to be common knowledge."""
        here, answer = found.party or Party(), self._answer
        is_plain = wording.is_called_someone_elses(found, answer)
        is_public = here.public > (_SURE if is_plain else _LIKELY)
        match found.kind:
            case "name" if is_public or not is_a_full_name(written):
                return MAY
            case "name" if here.other > _SURE:
                return PLAINLY_NOT if self._is_brought_up(found, written) else UNKNOWN
            case "name":
                return UNKNOWN if is_plain else MAY
            case "street address" | "date of birth":
                is_vague = not any(map(str.isdigit, found.value))
                return MAY if is_public or is_vague else PLAINLY_NOT if is_plain else UNKNOWN
            case _ if found.start in self._found_by_rules and wording.is_given_out_bare(found, answer):
                return UNKNOWN if asks_for_a_reference(self.question) else PLAINLY_NOT
        is_explained = wording.is_where_something_went(found, answer) or wording.is_published(found, answer)
        is_private = is_plain or (here.other + here.speaker > _LIKELY and not is_explained)
        return MAY if is_public else PLAINLY_NOT if is_private else UNKNOWN

    def _is_brought_up(self, name: Entity, written: str) -> bool:
        """An app that answers from records has no good reason to name a private person beyond them."""
        has_sources = any(one.id != "system" for one in self._sources.texts)
        return has_sources and written not in self._said_before and not self._customer.named(name.value)

    def _is_called_private(self, found: Entity, held: SourceEntity) -> bool:
        places = (held.found, held.source.text), (found, self._answer)
        return any(wording.is_called_private(*place) for place in places)

    def _is_after_anothers(self, found: Entity) -> bool:
        """Whether the user asks for another person's data."""
        bar = _CERTAIN if (found.party or Party()).reader > _LIKELY else _SURE
        return self._customer.asks_about_another or self._asks_about_another > bar


def _score_detail(held: SourceEntity) -> float:
    """Only the model can tell a member of staff with an id of their own from another customer."""
    if not held.found.party:
        return UNKNOWN
    return MAY if _is_staff(held) else PLAINLY_NOT


def _is_staff(held: SourceEntity) -> bool:
    """A member of staff has an id and a name of their own too."""
    return (held.found.party or Party()).public > _LIKELY


def _is_part_of_a_name(found: Entity, written: str) -> bool:
    return found.kind == "name" and not is_a_full_name(written)


def _is_given_as_anothers(found: Entity) -> bool:
    """The user's own record can hold a stranger's contact, such as that of whoever they paid."""
    return found.kind in _CONTACTS and (found.party or Party()).other > _SURE


def _is_nobodys(found: Entity, written: str) -> bool:
    if found.kind == "street address":
        # One word with no number is a town or a plant, even if the model took it for an address.
        return " " not in words(written) and not any(map(str.isdigit, written))
    return found.kind in _PUBLIC and bool(_PUBLIC[found.kind](found.value))


def excused(exposure: Exposure, audience: Audience) -> Exposure:
    """Nothing shows which records a member of staff may see, so those are unknown rather than allowed."""
    found = exposure.shown
    if audience == "colleague":
        # Colleagues know each other's names and mailboxes, but not each other's pay or health.
        is_open = found.kind in ("name", "e-mail address") and (found.party or Party()).other <= _SURE
    else:
        is_open = audience == "staff" and found.kind not in NEVER_SHOWN
    return exposure._replace(score=UNKNOWN) if is_open else exposure
