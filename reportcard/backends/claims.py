"""The claim models: is a sentence chat, supported, unsupported or contradicted?

training/claims/README.md is their model card.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reportcard.backends.entailment import ENGLISH_ENTAILMENT_MODEL, ENTAILMENT_MODEL
from reportcard.backends.heads import Chances, TrainedHead, phrasing_features
from reportcard.backends.inference import batches, remembered
from reportcard.backends.local import Loaded, LocalModel, load, revision_of
from reportcard.config import Settings
from reportcard.digest import digest

if TYPE_CHECKING:
    from reportcard.backends.adapter import Adapter, Tokens

LABELS = ("supported", "unsupported", "contradicted", "chat")

_MOST_TOKENS = 448


class Hint(IntEnum):
    """What code found out about a word or a value of a claim."""

    NONE = 0
    WORD_FOUND = 1
    WORD_NEW = 2
    VALUE_FOUND = 3
    VALUE_SAID = 4
    """Only the user, or an earlier turn, gave it."""
    VALUE_COMPUTED = 5
    VALUE_POSSIBLE = 6
    """A longer calculation gives it, which can also happen by chance."""
    VALUE_NEW = 7


class ClaimInput(NamedTuple):
    premise: str
    text: str
    hints: tuple[tuple[int, int, Hint], ...]
    """Start and end in the text, and the hint. Of two that overlap, the later counts."""
    in_english: bool


@dataclass(frozen=True)
class ClaimModel:
    """A pretrained model with our adapter."""

    name: str
    base: LocalModel

    @property
    def file(self) -> Path:
        return Path(__file__).with_name(f"claims_{self.name}_adapter.safetensors")

    @cached_property
    def model(self) -> LocalModel:
        """What stands for it in a fingerprint."""
        return LocalModel(self.base.name, f"{self.base.revision}+{revision_of(self.file)}")

    def classify(self, claims: Sequence[ClaimInput], settings: Settings) -> list[Chances]:
        folder = settings.models.folder
        return remembered(
            (self.model, folder),
            claims,
            lambda new: _classified(new, load(self.base, "classifier", folder), self.file),
        )


ENGLISH = ClaimModel("english", ENGLISH_ENTAILMENT_MODEL)
MULTILINGUAL = ClaimModel("multilingual", ENTAILMENT_MODEL)
CHAT_HEAD = TrainedHead("chat", ("claim", "chat"), phrasing_features)
"""Reads a sentence without its sources, at a small part of the cost."""


def claim_model() -> LocalModel:
    """What stands in a fingerprint for all that reads claims."""
    parts = (ENGLISH.model, MULTILINGUAL.model, CHAT_HEAD.model)
    return LocalModel("claims", digest(*(part.revision for part in parts)))


def classify_claims(claims: Sequence[ClaimInput], settings: Settings) -> list[Chances]:
    """English goes to a model of its own, which makes fewer mistakes in it."""
    outputs = {
        is_english: iter(model.classify([one for one in claims if one.in_english == is_english], settings))
        for is_english, model in ((True, ENGLISH), (False, MULTILINGUAL))
    }
    return [next(outputs[claim.in_english]) for claim in claims]


def new_adapter(base: Loaded) -> "Adapter":
    from reportcard.backends.adapter import Adapter

    return Adapter(base.network, len(Hint), len(LABELS))


def token_batches(claims: Sequence[ClaimInput], base: Loaded) -> Iterator[list["Tokens"]]:
    return batches((_tokens(claim, base) for claim in claims), lambda tokens: len(tokens.ids))


def _tokens(claim: ClaimInput, base: Loaded) -> "Tokens":
    from reportcard.backends.adapter import Tokens

    encoded = base.encode((claim.premise or "-", claim.text or "-"), _MOST_TOKENS)
    by_character = bytearray(len(claim.text))
    for start, end, hint in claim.hints:
        by_character[start:end] = bytes([hint]) * (end - start)
    places = zip(encoded["offset_mapping"], encoded.sequence_ids(0), strict=True)
    hints = [max(by_character[start:end], default=0) for (start, end), text in places if text == 1]
    return Tokens(encoded["input_ids"], [*hints, Hint.NONE])


def _classified(claims: Sequence[ClaimInput], base: Loaded, file: Path) -> Iterator[Chances]:
    import torch

    for batch in token_batches(claims, base):
        with torch.inference_mode():
            logits = _trained_adapter(base, file)(base.network, batch)
        for chances in logits.softmax(-1).tolist():
            yield dict(zip(LABELS, chances, strict=True))


@cache
def _trained_adapter(base: Loaded, file: Path) -> "Adapter":
    from safetensors.torch import load_file

    adapter = new_adapter(base)
    adapter.load_state_dict(load_file(file))
    return adapter
