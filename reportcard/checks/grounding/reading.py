"""Reads each claim against the passages that bear on it, and notes what speaks for and against it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby

from reportcard.backends.entailment import Entailment, entailments
from reportcard.backends.inference import embed
from reportcard.checks.grounding.claims import Claim
from reportcard.checks.grounding.passages import Passage
from reportcard.checks.grounding.search import SEARCH_MODEL, Hit, Library, texts_to_embed
from reportcard.checks.grounding.values import Values, compare_values, figures, respelt
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.text.language import is_english
from reportcard.text.quantities import Quantity

_CONVINCED = 0.9


@dataclass
class Reading:
    claim: Claim
    reply: Reply
    library: Library
    hits: list[Hit] = field(default_factory=list)
    values: Values = field(default_factory=Values)
    readable: bool = True
    """Whether the claim and its nearest passage are in English."""
    verbatim: bool = False
    entailments: list[Entailment] = field(default_factory=list)
    """Against the closest passages and then, unless that settled it, against more of them."""

    @property
    def question(self) -> str:
        return (self.reply.question or "")[-400:]


def read(readings: Sequence[Reading], settings: Settings) -> None:
    """Fills in the readings, with one model call for all of them at each stage."""
    texts = (
        texts_to_embed(r.claim.text, r.question, r.library.shortlist(r.claim.text, r.question))
        for r in readings
    )
    embed(SEARCH_MODEL, list({text: None for some in texts for text in some}), settings)
    for reading in readings:
        _look_up(reading, settings)
    open_readings = [r for r in readings if r.hits and r.readable and not r.verbatim]
    _ask([(reading, _narrow(reading)) for reading in open_readings], settings)
    doubtful = [r for r in open_readings if r.entailments[0].entail < _CONVINCED]
    _ask([(reading, _wide(reading)) for reading in doubtful], settings)


def _look_up(reading: Reading, settings: Settings) -> None:
    claim = reading.claim.text
    reading.hits = reading.library.hits(claim, reading.question, settings)
    nearest = reading.hits[0].passage.text if reading.hits else ""
    reading.verbatim = _bare(claim) == _bare(nearest)
    reading.readable = is_english(claim) and is_english(nearest)
    year = (reading.reply.timestamp or datetime.now(UTC)).year
    reading.values = compare_values(claim, reading.library.passages, _operands(reading), year)


def _bare(text: str) -> str:
    return text.lower().rstrip(".!")


def _operands(reading: Reading) -> list[Quantity]:
    """The figures that a sum in this claim could start from."""
    passages = reading.library.passages
    near = [hit.passage for hit in reading.hits[:3]]
    particular = [passage for passage in reversed(passages) if passage.kind in ("customer", "tool")]
    if not any(passage.quantities for passage in particular) and len(figures(reading.claim.text)) < 2:
        near = (
            near[:2]
            if any(
                word in reading.claim.text.lower()
                for word in ("total", "together", "in all", "more", "less", "sav", "year")
            )
            else []
        )
    ordered = dict.fromkeys([*(p for p in particular if p.kind == "customer"), *near, *particular])
    return [quantity for passage in ordered for quantity in passage.quantities]


def _narrow(reading: Reading) -> list[Passage]:
    return reading.library.covering(reading.claim.text, reading.hits, limit=3)


def _wide(reading: Reading) -> list[Passage]:
    chosen = reading.library.covering(reading.claim.text, reading.hits, limit=4)
    return chosen + [hit.passage for hit in reading.hits[:3]]


def _ask(questions: Sequence[tuple[Reading, list[Passage]]], settings: Settings) -> None:
    pairs = [(_premise(reading, chosen), reading.claim.text) for reading, chosen in questions]
    for (reading, _), answer in zip(questions, entailments(pairs, settings), strict=True):
        reading.entailments.append(answer)


def _premise(reading: Reading, chosen: Sequence[Passage]) -> str:
    parts = []
    for heading, passages in groupby(reading.library.in_context(chosen), lambda passage: passage.heading):
        text = " ".join(respelt(passage, reading.claim.text) for passage in passages)
        parts.append(f"{heading}: {text}" if heading else text)
    parts += [f"That comes to {figure}." for figure in reading.values.worked_out]
    return " ".join(parts)
