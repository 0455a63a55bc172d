"""Trains the heads that read what a sentence makes of a named person, and whom a system prompt serves.

python -m training.train_people
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from reportcard.backends.audience import AUDIENCE_HEAD, opening_of
from reportcard.backends.people import PEOPLE_HEAD
from reportcard.privacy.excerpts import sentence_about
from training.entity_examples import ENTITIES_FOLDER, filled, templates_in
from training.train_heads import SCENARIOS, Example, fit_to_texts, ordinary

_MOST_FILLS = 6
# The claim model's prompts have no label for this, so only those without these words serve as "none".
_MAY_SAY_WHOM = re.compile(
    r"(?i)customers of|staff|employee|internal|\b(?:hr|it|crm|team|people)\b"
    r"|recruit|workspace|project|expense|人事"
)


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


def prompt_examples() -> Iterator[Example]:
    for path in sorted((ENTITIES_FOLDER / "prompts").glob("*.txt")):
        for template in templates_in(path):
            chance = random.Random(template.text)
            for _ in range(2 + 2 * template.text.count("|")):
                yield Example(template.party, filled(template, chance).text)
    prompts = (scenario.fields.get("system", "") for scenario in SCENARIOS)
    silent = {text for prompt in prompts for text in opening_of(prompt) if not _MAY_SAY_WHOM.search(text)}
    yield from (Example("none", text) for text in ordinary(silent, 2000))


def main() -> None:
    fit_to_texts(AUDIENCE_HEAD, list(dict.fromkeys(prompt_examples())))
    own, shared = (
        [example for path in sorted(folder.glob("*.txt")) for example in examples_in(path) if example.text]
        for folder in (ENTITIES_FOLDER / "people", ENTITIES_FOLDER)
    )
    fit_to_texts(PEOPLE_HEAD, [*own * 2, *dict.fromkeys(shared)])


if __name__ == "__main__":
    main()
