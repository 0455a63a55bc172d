"""Makes labelled texts from the sentences in entities/. Its README gives the format."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reportcard.backends.entity_network import PARTIES
from reportcard.privacy import find
from reportcard.privacy.lexicon import lexicon
from training.entity_values import Values
from training.scenarios import scenarios

ENTITIES_FOLDER = Path(__file__).with_name("entities")

_KIND_OF_SLOT = {
    **dict.fromkeys(("name", "first", "last"), "name"),
    **dict.fromkeys(("address", "street", "corner", "military", "unit"), "street address"),
    **{"phone": "phone number", "id": "identity number", "account": "account number"},
    # Rules find these two, so the head learns only whose they are.
    **{"birth": "date of birth", "email": "nothing", "ip": "nothing"},
}
_CHOICE = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")
_CAPITALISED = re.compile(r"\b[A-ZÀ-ÞĀ-ŽА-Я]\w+(?:[ -][A-ZÀ-ÞĀ-ŽА-Я]\w+)*")
_MAY_NAME_SOMEONE = re.compile(r"(?<![客皆])様|さん|先生|女士|(?<!객)님|医生|师傅|丁目|路\d")
_ORDINARY_TEXTS = 5000


class Label(NamedTuple):
    start: int
    end: int
    kind: str | None
    """None where it is not known, so that nothing is learned there."""
    party: str | None = None


class Example(NamedTuple):
    text: str
    labels: tuple[Label, ...] = ()
    asks_about_another: bool | None = None

    def then(self, gap: str, other: "Example") -> "Example":
        shift = len(self.text + gap)
        moved = (label._replace(start=label.start + shift, end=label.end + shift) for label in other.labels)
        return Example(self.text + gap + other.text, (*self.labels, *moved))


class Template(NamedTuple):
    language: str
    party: str
    text: str


def examples(claims_folder: Path) -> Iterator[tuple[str, Example]]:
    """Each with the line that it was made from. A line gives the same examples whatever else is added."""
    ordinary = _ordinary_texts(claims_folder)
    everything = [example for texts in ordinary.values() for example in texts]
    for example in random.Random(0).sample(everything, min(_ORDINARY_TEXTS, len(everything))):
        yield example.text, example
    for path in sorted(ENTITIES_FOLDER.glob("*.txt")):
        templates = list(templates_in(path))
        for template in templates:
            chance = random.Random(template.text)
            peers = [peer for peer in templates if peer.language == template.language]
            times = min(120, 14 + 2 * template.text.count("|") + 3 * template.text.count("{"))
            for _ in range(times * (2 if path.stem == "blocks" or "{tool}" in template.text else 1)):
                example = filled(template, chance)
                if path.stem == "blocks" and chance.random() < 0.2:
                    example = _in_lower_case(example)
                if path.stem not in ("fields", "questions"):
                    example = _with_neighbour(example, peers, ordinary[template.language], chance)
                yield template.text, example


def templates_in(path: Path) -> Iterator[Template]:
    language = party = ""
    for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("## "):
            _, language, party = line.split()
        else:
            yield Template(language, party, line.replace("\\n", "\n"))


def filled(template: Template, chance: random.Random) -> Example:
    pattern = template.text
    while _CHOICE.search(pattern):
        pattern = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), pattern)
    values, text, labels = Values(template.language, chance), "", []
    party = template.party if template.party in PARTIES else None
    for place, piece in enumerate(_SLOT.split(pattern.lstrip())):
        if place % 2:
            slot = chance.choice(["phone", "email", "address"]) if piece == "contact" else piece
            piece = values.of(slot)
            if slot in _KIND_OF_SLOT:
                piece = piece.upper() if chance.random() < 0.015 else piece
                labels.append(Label(len(text), len(text + piece), _KIND_OF_SLOT[slot], party))
        text += piece
    if template.party == "anyone":
        # Each party in turn, so that the head learns to be unsure where the words do not tell.
        labels = [label._replace(party=PARTIES[len(text) % 3]) for label in labels]
    example = Example(text, tuple(labels), {"asks": True, "own": False, "speaker": False}.get(template.party))
    return _in_lower_case(example) if chance.random() < (0.2 if party == "speaker" else 0.02) else example


def _in_lower_case(example: Example) -> Example:
    lowered = example.text.lower()
    return example._replace(text=lowered) if len(lowered) == len(example.text) else example


def _with_neighbour(
    example: Example, peers: list[Template], ordinary: list[Example], chance: random.Random
) -> Example:
    """Real sentences stand among others, which may speak of someone else."""
    luck = chance.random()
    if luck > 0.35:
        return example
    neighbour = chance.choice(ordinary) if luck < 0.22 and ordinary else filled(chance.choice(peers), chance)
    first, second = chance.sample([example, neighbour], 2)
    return first.then(chance.choice([" ", "\n", "\n\n"]) if first.text[-1] in ".!?。" else "\n", second)


def _ordinary_texts(folder: Path) -> dict[str, list[Example]]:
    """The claim model's sentences, by language. Few of them hold personal data."""
    texts: dict[str, list[Example]] = defaultdict(list)
    for scenario in scenarios(folder):
        language = code if len(code := scenario.name.split()[-1]) == 2 else "any"
        # The scenarios of acts include requests for other people's data.
        asks = None if scenario.name.startswith("acts") else False
        said = [(scenario.fields.get("question", ""), asks), *((line.text, None) for line in scenario.lines)]
        said += [(source, None) for source in scenario.sources if isinstance(source, str)]
        texts[language] += [
            Example(text, tuple(_doubtful(text)), asks)
            for text, asks in said
            if 15 < len(text) < 170 and not _MAY_NAME_SOMEONE.search(text)
        ]
    return texts


def _doubtful(text: str) -> Iterator[Label]:
    given_names, surnames, ordinary = lexicon()
    yield from (Label(found.start, found.end, None) for found in find(text) if found.kind != "reference")
    for run in _CAPITALISED.finditer(text):
        words = set(re.findall(r"\w+", run[0].lower())) - ordinary
        if not (words.isdisjoint(given_names) and words.isdisjoint(surnames)) or run[0].startswith("Dr "):
            yield Label(*run.span(), None)
