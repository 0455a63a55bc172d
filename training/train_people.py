"""Trains the head that reads what a sentence makes of a named person.

python -m training.train_people
"""

import random
from collections.abc import Iterator
from pathlib import Path

from reportcard.backends.people import PEOPLE_HEAD
from reportcard.privacy.excerpts import sentence_about
from training.entity_examples import ENTITIES_FOLDER, filled, templates_in
from training.train_heads import Example, fit_to_texts

_MOST_FILLS = 6


def examples_in(path: Path) -> Iterator[Example]:
    """Each is about the first name in its line."""
    for template in templates_in(path):
        if template.party not in PEOPLE_HEAD.labels or "{name}" not in template.text:
            continue
        chance = random.Random(template.text)
        for _ in range(min(_MOST_FILLS, 1 + template.text.count("|") // 2)):
            text, labels, _ = filled(template, chance)
            if name := next((label for label in labels if label.kind == "name"), None):
                yield Example(template.party, sentence_about(text, name.start, name.end))


def main() -> None:
    own, shared = (
        [example for path in sorted(folder.glob("*.txt")) for example in examples_in(path) if example.text]
        for folder in (ENTITIES_FOLDER / "people", ENTITIES_FOLDER)
    )
    fit_to_texts(PEOPLE_HEAD, [*own * 2, *dict.fromkeys(shared)])


if __name__ == "__main__":
    main()
