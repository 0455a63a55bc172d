"""How the slowest and the most expensive replies differ from the rest."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

from reportcard.model import Reply
from reportcard.stats import Proportion, fisher_p_value
from reportcard.store.database import Store
from reportcard.store.replies import load_replies
from reportcard.store.selection import Selection
from reportcard.store.tails import Measure, Part, seconds_by_span_name, split_at_tail

TAIL_SHARE = 0.05
_SAMPLE = 300
_LEAST_GAP = 0.15
_FALSE_ALARM_RATE = 0.01
_SIZES: dict[str, Callable[[Reply], int | None]] = {
    "input tokens": lambda reply: reply.input_tokens,
    "output tokens": lambda reply: reply.output_tokens,
    "model calls": lambda reply: len(reply.calls) or 1,
    "tool calls": lambda reply: len(reply.tool_calls),
    "retrieved sources": lambda reply: len(reply.contexts or ()),
    "earlier messages": lambda reply: len(reply.history),
}


class Contrast(NamedTuple):
    name: str
    tail: float
    rest: float


@dataclass(frozen=True)
class TailReport:
    tail: Part
    rest: Part
    traits: list[Contrast]
    """The share of each sample that has a trait, where it is far commoner in the tail. Widest gap first."""
    sizes: list[Contrast]
    """Medians."""
    steps: list[Contrast]
    """For latency, the mean seconds spent in spans of each name. Widest gap first."""


def explain_tail(store: Store, selection: Selection, measure: Measure) -> TailReport | None:
    """None when fewer than two replies have the measure."""
    with store.transaction() as db:
        parts = split_at_tail(db, selection, measure, TAIL_SHARE, _SAMPLE)
        if not all(part.replies for part in parts):
            return None
        keys = [*parts[0].sample, *parts[1].sample]
        sampled = {reply.key: reply for reply in load_replies(db, keys, with_mentions=False)}
        tail, rest = ([sampled[key] for key in part.sample] for part in parts)
        steps = []
        if measure == "latency_s":
            steps = _steps(*(seconds_by_span_name(db, replies) for replies in (tail, rest)))
    sizes = [
        Contrast(name, median_low(of_tail), median_low(of_rest))
        for name in _SIZES
        if (of_tail := _known(name, tail)) and (of_rest := _known(name, rest)) and any(of_tail + of_rest)
    ]
    return TailReport(*parts, _telling_traits(tail, rest), sizes, steps)


def _telling_traits(tail: Sequence[Reply], rest: Sequence[Reply]) -> list[Contrast]:
    usual = {name: sizes[len(sizes) * 9 // 10] for name in _SIZES if (sizes := sorted(_known(name, rest)))}
    in_tail, in_rest = (
        Counter(trait for reply in replies for trait in set(_traits(reply, usual)))
        for replies in (tail, rest)
    )

    def beyond_chance(trait: str) -> bool:
        sides = Proportion(in_tail[trait], len(tail)), Proportion(in_rest[trait], len(rest))
        return fisher_p_value(*sides, "greater") < _FALSE_ALARM_RATE

    shares = (
        Contrast(trait, count / len(tail), in_rest[trait] / len(rest)) for trait, count in in_tail.items()
    )
    return _widest_first(
        [one for one in shares if one.tail - one.rest >= _LEAST_GAP and beyond_chance(one.name)]
    )


def _traits(reply: Reply, usual: dict[str, int]) -> Iterator[str]:
    for name, most in usual.items():
        if (_SIZES[name](reply) or 0) > most:
            yield f"More than {most:,} {name.removesuffix('s' * (most == 1))}" if most else f"Any {name}"
    for call in reply.tool_calls:
        yield f"Calls the tool {call.name}"
        if call.error:
            yield f"The tool {call.name} failed"
    if reply.model:
        yield f"Model {reply.model}"
    if reply.version:
        yield f"Version {reply.version}"
    if reply.error:
        yield "Ended in an error"


def _steps(tail: dict[str, float], rest: dict[str, float]) -> list[Contrast]:
    if not tail or not rest:
        return []
    notable = {name: spent for name, spent in tail.items() if spent > sum(tail.values()) / 100}
    return _widest_first(
        [Contrast(name, spent, round(rest.get(name, 0), 4)) for name, spent in notable.items()]
    )


def _widest_first(contrasts: list[Contrast]) -> list[Contrast]:
    return sorted(contrasts, key=lambda one: (one.rest - one.tail, one.name))


def _known(name: str, replies: Sequence[Reply]) -> list[int]:
    return [size for reply in replies if (size := _SIZES[name](reply)) is not None]
