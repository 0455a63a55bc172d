"""A second reading of each person whom an answer names: a private stranger, staff, or the reader?

The entity model is swayed by the name itself and by the sentences around it. This head sees neither, so the
two seldom make the same mistake.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from reportcard.backends.heads import TrainedHead, blended, phrasing_features
from reportcard.config import Settings
from reportcard.model.mentions import Mention, Mentions, Party, key_of
from reportcard.privacy.entity import words
from reportcard.privacy.excerpts import sentence_about
from reportcard.privacy.plain import PlainText

PEOPLE_HEAD = TrainedHead("people", ("other", "public", "reader"), phrasing_features)

_MOST_NAMES = 16
_SURELY_PUBLIC = 0.9
_SHARE = 0.5
_LEAST_CHANCE = 0.02

Place = tuple[str, Mention]
"""A mention, after the key of its text."""


def sentences_to_read(answer: str, sources: Mapping[str, str], mentions: Mentions) -> dict[Place, str]:
    """The answer's names, and the same names in the sources, which are given with their headings."""
    doubtful = (name for name in _names(answer, mentions) if name.party.public < _SURELY_PUBLIC)
    shown = {word for name in doubtful for word in _words_of(name, answer)}
    places = (
        (name, text, heading)
        for text, heading in {answer: "", **sources}.items()
        for name in _names(text, mentions)
        if not shown.isdisjoint(_words_of(name, text))
    )
    return {
        (key_of(text), name): sentence
        for name, text, heading in islice(places, _MOST_NAMES)
        if (sentence := sentence_about(text, name.start, name.end, heading))
    }


def read_again(
    mentions: Sequence[Mentions], sentences: Sequence[Mapping[Place, str]], settings: Settings
) -> Iterator[Mentions]:
    """Each reply's mentions, with both readings in the party of those that have a sentence."""
    texts = [text for some in sentences for text in some.values()]
    chances = dict(zip(texts, PEOPLE_HEAD.classify(texts, settings), strict=True))
    for first, some in zip(mentions, sentences, strict=True):
        by_text = {
            key: tuple(
                _with_both(one, chances[some[key, one]]) if (key, one) in some else one for one in found
            )
            for key, found in first.by_text.items()
        }
        yield Mentions(version=first.version, by_text=by_text)


def _with_both(name: Mention, second: Mapping[str, float]) -> Mention:
    """Neither reading can rule a party out by itself."""
    readings = name.party._asdict(), {"speaker": name.party.speaker, **second}
    first, other = ({party: chance + _LEAST_CHANCE for party, chance in one.items()} for one in readings)
    both = blended(first, other, _SHARE)
    return name._replace(party=Party(**{party: round(chance, 2) for party, chance in both.items()}))


def _names(text: str, mentions: Mentions) -> Iterator[Mention]:
    return (one for one in mentions.of(text) if one.kind == "name")


def _words_of(name: Mention, text: str) -> list[str]:
    return words(PlainText(text[name.start : name.end]).text).split()
