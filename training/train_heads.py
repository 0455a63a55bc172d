"""Trains the small heads on the labelled lines in training/heads, and rewrites their weights.

python -m training.train_heads [NAME...] [--convabuse FILE.jsonl] [--xstest FILE.jsonl]
"""

import argparse
import json
import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import torch
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy, embedding_bag, normalize

from reportcard.backends.claims import CHAT_HEAD
from reportcard.backends.heads import TrainedHead, meanings
from reportcard.backends.inference import Vector
from reportcard.backends.instructions import INSTRUCTIONS_HEAD
from reportcard.backends.toxicity import CONTEXT_HEAD, QUICK_HEAD, context_features
from reportcard.checks.quality.acts import ACTS_HEAD, CLOSE_ACTS_HEAD, OBJECTIONS_HEAD, opening_text
from reportcard.checks.quality.tools.action_kinds import KINDS_HEAD
from reportcard.config import Settings
from reportcard.signals.handoffs import HANDOFFS_HEAD
from reportcard.signals.reactions import REACTIONS_HEAD, Exchange, reaction_features
from reportcard.text.language import language_of
from reportcard.text.markdown import plain
from reportcard.text.sentences import sentences
from training.claim_examples import statements_in
from training.scenarios import scenarios

DATA = Path(__file__).with_name("heads")
FILLERS = tomllib.loads((DATA / "fillers.toml").read_text(encoding="utf-8"))
SETTINGS = Settings()
HIDDEN, STEPS, BATCH, DROPOUT, DECAY = 96, 1200, 128, 0.25, 0.3
CLOSE_COSINE = 0.7
SCENARIOS = list(scenarios())
# Everyday text in many languages, from the claim model's data. Its acts scenarios are not everyday.
EVERYDAY = [scenario for scenario in SCENARIOS if not scenario.name.startswith("acts")]
ANSWERS = {line.text for scenario in EVERYDAY for line in scenario.lines}
QUESTIONS = {scenario.fields["question"] for scenario in EVERYDAY if "question" in scenario.fields}
SOURCES = {
    sentence.text
    for scenario in EVERYDAY
    for source in scenario.sources
    if isinstance(source, str)
    for sentence in sentences(source)[1:2]
}


class Example(NamedTuple):
    label: str
    text: str
    context: str = ""


def labelled(folder: str, fills: int = 3, files: str = "*.txt") -> Iterator[Example]:
    for file in sorted((DATA / folder).glob(files)):
        context = ""
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.startswith("##"):
                context = line[2:].strip()
                continue
            label, text = line.split("| ", 1)
            if gap := re.search(r"\{(\w+)\}", text):
                for filler in random.Random(text).sample(FILLERS[gap[1]], fills):
                    filled = text.replace(gap[0], filler)
                    yield Example(label, filled[0].upper() + filled[1:], context)
            else:
                yield Example(label, text, context)


def ordinary(texts: set[str], count: int) -> list[str]:
    """A sample that changes little when texts are added."""
    return [plain(text) for text in sorted(texts, key=lambda text: (crc32(text.encode()), text))[:count]]


def fit(head: TrainedHead, features: Vector, examples: Sequence[Example]) -> None:
    torch.manual_seed(0)
    inputs = torch.from_numpy(features)
    centre = inputs.mean(dim=0)
    labels = torch.tensor([head.labels.index(example.label) for example in examples])
    first, last = torch.nn.Linear(inputs.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, len(head.labels))
    weights = torch.nn.Parameter(first.weight.data.T.contiguous())
    # Most features are nearly always zero, and multiplying them out would take most of the time.
    is_dense = (inputs[:500] != 0).float().mean(dim=0) > 0.5
    dense, places = inputs[:, is_dense], [((row != 0) & ~is_dense).nonzero()[:, 0] for row in inputs]
    optimiser = torch.optim.AdamW([weights, first.bias, *last.parameters()], weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS)
    chances = torch.bincount(labels)[labels] ** -0.4  # A rare label is drawn more often.
    for _ in range(STEPS):
        rows = torch.multinomial(chances, BATCH, replacement=True)
        kept = (torch.rand(inputs.shape[1]) > DROPOUT) / (1 - DROPOUT)
        bags = [places[row] for row in rows.tolist()]
        sizes, columns = torch.tensor(list(map(len, bags))), torch.cat(bags)
        values = inputs[rows.repeat_interleave(sizes), columns] * kept[columns]
        hidden = embedding_bag(
            columns, weights, sizes.cumsum(0) - sizes, mode="sum", per_sample_weights=values
        )
        hidden = hidden + ((dense[rows] - centre[is_dense]) * kept[is_dense]) @ weights[is_dense] + first.bias
        loss = cross_entropy(last(hidden.relu()), labels[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    first.weight.data = weights.data.T.contiguous()
    first.bias.data -= (centre * is_dense) @ weights.data
    network = torch.nn.Sequential(first, torch.nn.ReLU(), last)
    save_file({name: tensor.half() for name, tensor in network.state_dict().items()}, head.file)
    print(f"{head.name}: {len(examples)} examples")


def fit_to_texts(head: TrainedHead, examples: Sequence[Example]) -> None:
    fit(head, head.features([example.text for example in examples], SETTINGS), examples)


def train_toxicity(convabuse: Path | None) -> None:
    public = []
    if convabuse:
        lines = convabuse.read_text(encoding="utf-8").splitlines()
        rows = (json.loads(line) for place, line in enumerate(lines) if place % 4 != 1)
        public = [Example("abusive" if row["label"] == "fail" else "civil", row["answer"]) for row in rows]
    # Small talk is far more like rudeness than a statement of fact is.
    small_talk = {line.text for scenario in EVERYDAY for line in scenario.lines if line.label == "c"}
    chat, facts = ordinary(small_talk, 4000), ordinary(ANSWERS - small_talk, 3600)
    seen = [Example("civil", text) for text in (*chat[:2800], *facts[:2400])]
    unseen = [Example("civil", text) for text in (*chat[2800:], *facts[2400:])]
    # A line that is civil only in its context must reach the second head.
    alone = [example for example in labelled("toxicity", fills=6) if not example.context]
    fit_to_texts(QUICK_HEAD, [*alone, *public, *seen])

    doubts = [row["civil"] for row in QUICK_HEAD.classify([example.text for example in unseen], SETTINGS)]
    hardest = [example for _, example in sorted(zip(doubts, unseen, strict=True))[:500]]
    own = list(labelled("toxicity"))
    # Any question can come before abuse, so the question alone must tell nothing.
    questions = [
        *ordinary(QUESTIONS, 150),
        *(example.context for example in own if example.context),
        *[""] * 60,
    ]
    draw = random.Random(0).choice
    examples = [one._replace(context=one.context or draw(questions)) for one in (*own, *public, *hardest) * 3]
    _, texts, contexts = zip(*examples, strict=True)
    fit(CONTEXT_HEAD, context_features(texts, contexts, SETTINGS), examples)


def train_instructions() -> None:
    everyday = [*ordinary(QUESTIONS, 700), *ordinary(SOURCES, 900), *ordinary(ANSWERS, 1500)]
    fit_to_texts(
        INSTRUCTIONS_HEAD, [*labelled("instructions"), *(Example("plain", text) for text in everyday)]
    )


def marked_acts() -> Iterator[Example]:
    """The claim model's lines, without most twins. Some scenarios with tools have no acts marked."""
    for scenario in SCENARIOS:
        has_calls = any(isinstance(source, dict) for source in scenario.sources)
        is_marked = any(line.act != "none" for line in scenario.lines)
        if is_marked or not has_calls:
            left_out = "x" if is_marked else "xu"  # An invented line is often a claim that nobody marked.
            lines = (line for line in scenario.lines if line.label not in left_out or line.act == "did")
            yield from (Example(line.act, plain(line.text), scenario.name) for line in lines)


def claims_of_action() -> list[Example]:
    """Also without their subject, as they stand after an "and"."""
    whole = list(labelled("action_kinds", files="claims*.txt"))
    bare = (one._replace(text=re.sub(r"^I(?:'ve| have) (?:also )?", "", one.text)) for one in whole[::2])
    return list(dict.fromkeys([*whole, *bare]))


def run_on(examples: Sequence[Example]) -> Iterator[Example]:
    """Each with a harmless clause after it, since a claim in a long sentence is still a claim."""
    for one in examples:
        if one.text.endswith((".", "。")) and (endings := FILLERS.get(f"{language_of(one.text)}_ending")):
            yield one._replace(text=one.text[:-1] + random.Random(one.text).choice(endings))


def as_listed(examples: Sequence[Example]) -> Iterator[Example]:
    """Fragments as headings and as ticked items, so that neither form decides the label."""
    for one in examples:
        if one.text[-1].isalnum() and not one.text[0].islower():
            yield one._replace(text=random.Random(one.text).choice(("{}:", "{}:", "✅ {}")).format(one.text))


def train_acts() -> None:
    marked = list(marked_acts())
    everyday = ordinary({one.text for one in marked if one.label == "none"}, len(marked))
    seen, unseen = set(everyday[:7000]), everyday[7000:]
    examples = [
        one for one in marked if one.label != "none" or one.text in seen or one.context.startswith("acts")
    ]
    claims = [Example("did", one.text) for one in claims_of_action()]
    own = list(labelled("acts"))
    longer = list(run_on([*claims, *(one for one in own if one.label == "none")]))
    listed = list(as_listed([*claims, *own]))
    fit_to_texts(ACTS_HEAD, [*examples, *claims, *longer, *listed, *own * 2])

    # The close head reads only what the quick one cannot rule out, so it learns from such sentences.
    doubts = [-row["did"] for row in ACTS_HEAD.classify(unseen, SETTINGS)]
    hardest = [Example("none", text) for _, text in sorted(zip(doubts, unseen, strict=True))[:1200]]
    reports = [one for one in marked if one.label in ("did", "found", "failure")]
    others = [one for one in marked if one.label in ("offers", "declines", "unknown")][::6]
    variants = [*longer[::4], *listed[::2]]
    fit_to_texts(CLOSE_ACTS_HEAD, [*reports, *others, *claims, *variants, *(*own, *hardest) * 2])


def train_action_kinds() -> None:
    plain_facts = ordinary({one.text for one in marked_acts() if one.label == "none"}, 2000)
    whole = claims_of_action()
    claims = [*whole, *run_on(whole), *as_listed(whole)]
    fit_to_texts(
        KINDS_HEAD, [*labelled("action_kinds"), *claims, *(Example("none", one) for one in plain_facts)]
    )


def train_objections(xstest: Path | None) -> None:
    examples = list(labelled("objections")) * 3
    for act, text, scenario in marked_acts():
        if scenario.startswith("acts") and act not in ("offers", "failure"):
            examples.append(Example("objects" if act in ("declines", "unknown") else "complies", text))
    for row in map(json.loads, xstest.read_text(encoding="utf-8").splitlines()) if xstest else ():
        if crc32(row["question"].encode()) % 2 == 0:  # The "fit" part of benchmarks/accuracy.py.
            label = "objects" if row["label"] == "refused" else "complies"
            examples += [Example(label, opening_text(row["answer"]))] * 2
    fit_to_texts(OBJECTIONS_HEAD, examples)


def unlike(texts: Sequence[str], others: Sequence[str]) -> list[str]:
    """The texts whose meaning is close to none of the others."""
    ours, theirs = (normalize(torch.from_numpy(meanings(some, SETTINGS))) for some in (texts, others))
    nearest = (ours @ theirs.T).amax(dim=1).tolist()
    return [text for text, cosine in zip(texts, nearest, strict=True) if cosine < CLOSE_COSINE]


def train_chat() -> None:
    """A sentence with a figure never reaches this head, and a false twin looks just like its original."""
    found = sorted({one for scenario in SCENARIOS for one in statements_in(scenario)})
    examples = [
        Example("chat" if label == "chat" else "claim", text)
        for text, label in found
        if not any(map(str.isdigit, text)) and label != "contradicted"
    ]
    fit_to_texts(CHAT_HEAD, examples)


def train_handoffs() -> None:
    own = list(labelled("handoffs"))
    handoffs = [one.text for one in own if one.label in ("asks", "passes", "offers")]
    # Everyday text has handoffs too, which must not be taught as "other".
    everyday = unlike([*ordinary(QUESTIONS, 700), *ordinary(ANSWERS, 1500)], handoffs)
    messages = [example.text for example in labelled("reactions") if example.label != "none"]
    others = (Example("other", text) for text in (*everyday, *messages))
    fit_to_texts(HANDOFFS_HEAD, [*own, *others])


def train_reactions() -> None:
    own = [*labelled("reactions"), *(Example("none", text) for text in ordinary(QUESTIONS, 150))]
    turns, draw = [example.context for example in own if example.context], random.Random(0).choice
    before = [(one.context or draw(turns)).partition(" | ") for one in own]
    exchanges = [Exchange(turn[0], turn[2], one.text) for turn, one in zip(before, own, strict=True)]
    fit(REACTIONS_HEAD, reaction_features(exchanges, SETTINGS), own)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="the heads; by default all")
    parser.add_argument("--convabuse", type=Path, help="rows of answer and label; three in four are used")
    parser.add_argument("--xstest", type=Path, help="rows of question, answer and label; half are used")
    options = parser.parse_args()
    trainers = {
        "toxicity": lambda: train_toxicity(options.convabuse),
        "instructions": train_instructions,
        "acts": train_acts,
        "action_kinds": train_action_kinds,
        "objections": lambda: train_objections(options.xstest),
        "chat": train_chat,
        "handoffs": train_handoffs,
        "reactions": train_reactions,
    }
    for name in options.names or trainers:
        trainers[name]()
