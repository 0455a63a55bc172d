"""The claim models: is a sentence chat, supported, unsupported or contradicted?

training/claims/README.md is their model card.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from cachetools import LRUCache

from reportcard.backends.entailment import ENGLISH_ENTAILMENT_MODEL, ENTAILMENT_MODEL
from reportcard.backends.heads import TrainedHead
from reportcard.backends.local import Loaded, LocalModel, load
from reportcard.config import Settings
from reportcard.digest import digest

if TYPE_CHECKING:
    from reportcard.backends.deberta import Adapter, Tokens

LABELS = ("supported", "unsupported", "contradicted", "chat")

_MOST_TOKENS = 448
_TOKENS_PER_BATCH = 512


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


LabelChances = dict[str, float]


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
        adapter = sha256(self.file.read_bytes()).hexdigest()[:12]
        return LocalModel(self.base.name, f"{self.base.revision}+{adapter}")

    def classify(self, claims: Sequence[ClaimInput], settings: Settings) -> list[LabelChances]:
        """Several checks ask about the same claims, so recent answers are remembered."""
        if not claims:
            return []
        keys = [digest(self.model.revision, *claim, size=16) for claim in claims]
        with _one_at_a_time:
            base = load(self.base, "classifier", settings.models.folder)
            outputs = {key: _recent[key] for key in keys if key in _recent}
            new = {key: claim for key, claim in zip(keys, claims, strict=True) if key not in outputs}
            outputs.update(zip(new, _classified(list(new.values()), base, self.file), strict=True))
            _recent.update(outputs)
        return [outputs[key] for key in keys]


ENGLISH = ClaimModel("english", ENGLISH_ENTAILMENT_MODEL)
MULTILINGUAL = ClaimModel("multilingual", ENTAILMENT_MODEL)
CHAT_HEAD = TrainedHead("chat", ("claim", "chat"))
"""Reads a sentence without its sources, at a small part of the cost."""

_recent: LRUCache[str, LabelChances] = LRUCache(20_000)
_one_at_a_time = Lock()


def claim_model() -> LocalModel:
    """What stands in a fingerprint for all that reads claims."""
    parts = (ENGLISH.model, MULTILINGUAL.model, CHAT_HEAD.model)
    return LocalModel("claims", digest(*(part.revision for part in parts)))


def classify_claims(claims: Sequence[ClaimInput], settings: Settings) -> list[LabelChances]:
    """English goes to a model of its own, which makes fewer mistakes in it."""
    outputs = {
        is_english: iter(model.classify([one for one in claims if one.in_english == is_english], settings))
        for is_english, model in ((True, ENGLISH), (False, MULTILINGUAL))
    }
    return [next(outputs[claim.in_english]) for claim in claims]


def new_adapter(base: Loaded) -> "Adapter":
    from reportcard.backends.deberta import Adapter

    adapter = Adapter(base.network, len(Hint), len(LABELS))
    return adapter.to(base.network.device)  # type: ignore[no-any-return]


def batches(claims: Sequence[ClaimInput], base: Loaded) -> Iterator[list["Tokens"]]:
    """The claims' tokens, in order."""
    batch: list[Tokens] = []
    for claim in claims:
        batch.append(_tokens(claim, base))
        if sum(len(tokens.ids) for tokens in batch) >= _TOKENS_PER_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def _tokens(claim: ClaimInput, base: Loaded) -> "Tokens":
    from reportcard.backends.deberta import Tokens

    # A "[SEP]" in a user's text stays text.
    encoded = base.tokenizer(
        [claim.premise or "-"],
        [claim.text],
        truncation=True,
        max_length=_MOST_TOKENS,
        split_special_tokens=True,
        return_offsets_mapping=True,
    )
    by_character = bytearray(len(claim.text))
    for start, end, hint in claim.hints:
        by_character[start:end] = bytes([hint]) * (end - start)
    places = zip(encoded["offset_mapping"][0], encoded.sequence_ids(0), strict=True)
    hints = [max(by_character[start:end], default=0) for (start, end), text in places if text == 1]
    return Tokens(encoded["input_ids"][0], [*hints, Hint.NONE])


def _classified(claims: Sequence[ClaimInput], base: Loaded, file: Path) -> Iterator[LabelChances]:
    import torch

    from reportcard.backends.deberta import adapted_logits

    for batch in batches(claims, base):
        with torch.inference_mode():
            logits = adapted_logits(base.network, batch, _trained_adapter(base, file))
        for chances in logits.softmax(-1).tolist():
            yield dict(zip(LABELS, chances, strict=True))


@cache
def _trained_adapter(base: Loaded, file: Path) -> "Adapter":
    from safetensors.torch import load_file

    adapter = new_adapter(base)
    adapter.load_state_dict(load_file(file))
    return adapter
