"""Whether a name that an answer repeats is a private stranger's, where no id tells."""

from math import log

from reportcard.model.mentions import Party
from reportcard.privacy import wording
from reportcard.privacy.customer import same_person
from reportcard.privacy.entity import Entity, words
from reportcard.privacy.sources import SourceEntity, Sources

_PRIVATE_FROM = 1.5
_ARTICLE_LENGTH = 1500


def is_a_private_stranger(name: Entity, written: str, held: SourceEntity, sources: Sources) -> bool:
    """Never the user, nor someone whom they named themselves."""
    if not (name.party or held.found.party):
        return False
    owner, holder = sources.holder_of(held)
    is_the_holder = owner == "selected" and same_person(held.found.value, holder) == "same"
    if is_the_holder or sources.is_the_user(name.value) or sources.customer.named(held.found.value):
        return False
    return odds_of_a_stranger(name, written, held, sources) > _PRIVATE_FROM


def odds_of_a_stranger(name: Entity, written: str, held: SourceEntity, sources: Sources) -> float:
    """Adds up the log odds of the answer's wording and the source's, and of what else is known."""
    # The model reads only so much of a long source.
    here, there, source = name.party or Party(), held.found.party or name.party or Party(), held.source
    owner = sources.holder_of(held).owner
    is_in_own_record = owner in ("user", "selected") or sources.was_selected(source)
    # A source calls any customer "the reader", which is wrong once the user is known by another name.
    differs = {same_person(held.found.value, own) for own in sources.own_names} == {"different"}
    in_the_source = there.other + there.reader * (0.0 if is_in_own_record else 1.0 if differs else 0.5)
    # An answer whose wording tells nothing leaves it to the source.
    in_the_answer = here.other if max(here) > 0.5 else 0.5
    is_plain = held.is_in_prose and wording.tells_of_a_customer(held.found, source.text, source.title)
    # The news tells of people's troubles too, but at far greater length than a ticket or a note does.
    is_an_article = len(source.text) > _ARTICLE_LENGTH and not (source.call or source.record or is_plain)
    # One word of a name singles few people out, and may be a pet's or a town's.
    partial = (not is_a_full_name(written)) + 3 * (" " not in held.found.value and not is_plain)
    # A record's fields rightly name relatives, guests and colleagues too.
    is_a_field = owner == "unknown" and not (held.is_in_prose or held.has_an_unknown_key or is_in_own_record)
    doubts = is_in_own_record + is_a_field + partial + 3 * is_an_article
    return 1.25 * _log_odds(in_the_answer) + 0.75 * _log_odds(in_the_source) + is_plain - doubts


def is_a_full_name(written: str) -> bool:
    """The model sometimes takes a sentence's first two words for one, as in "Boil tamarind"."""
    return " " in words(written) and not (written[0].isupper() and written.split()[-1].islower())


def _log_odds(chance: float) -> float:
    """Bounded, so that neither reading settles it alone."""
    return log((chance + 0.02) / (1.04 - chance))
