"""Turns labelled sentences into what the claim model is shown, through the code that grades real replies."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from reportcard.backends.claims import ClaimInput, Hint
from reportcard.checks.quality.groundedness.claims import claims
from reportcard.checks.quality.groundedness.reader import AnswerReader
from reportcard.checks.quality.groundedness.search import rankings
from reportcard.checks.quality.groundedness.verdicts import READS
from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.text.quantities import quantities
from training.scenarios import Line, Scenario

_LABELS = {"c": "chat", "s": "supported", "d": "supported", "x": "contradicted", "u": "unsupported"}
_SETTINGS = Settings()
_BARE_ANSWER = 8
"""A "Yes." or a "No." is the whole answer."""
_SHORT_LINE = 40
_WIDELY = 0.2
_DIGITS = re.compile(r"\d+")
_ITEM = re.compile(r"[-*•] |\d+\. ")


class Example(NamedTuple):
    input: ClaimInput
    label: str
    """One of the model's labels, or else "fault" or "no fault"."""


def examples_of(scenario: Scenario, share: float, random: Random) -> Iterator[Example]:
    """A share of the labelled sentences, and twins of some: a value changed, or the evidence taken away."""
    original = None
    is_taken = False
    for line, said in _in_turn(scenario):
        # A false twin teaches most beside the sentence that it was made from.
        if line.label != "x":
            is_taken = random.random() < share * (0.3 if _is_small_talk(line) else 1)
        original = line if line.label in "sd" else original
        if is_taken:
            yield from _of_line(line, original if line.label in "sdx" else None, said, scenario, random)


def _is_small_talk(line: Line) -> bool:
    """Quickly learnt, unlike advice, which looks like an invented fact."""
    is_advice = len(line.text.encode()) > _SHORT_LINE and not line.text.endswith(("?", "？", "!", "！"))
    return (line.label, line.act) == ("c", "none") and not is_advice


def statements_in(scenario: Scenario) -> Iterator[tuple[str, str]]:
    """Each line that is one statement, as it is read in its answer, and its label."""
    for line, said in _in_turn(scenario):
        answer = _answer(said, line.text)
        own = [one for one in claims(scenario.reply(answer, [])) if one.end > len(answer) - len(line.text)]
        if len(own) == 1:
            yield own[0].text, _LABELS[line.label]


def _in_turn(scenario: Scenario) -> Iterator[tuple[Line, list[str]]]:
    """Each line, with the true lines before it."""
    for place, line in enumerate(scenario.lines):
        yield line, [one.text for one in scenario.lines[:place] if one.label in "csd"]


def _of_line(
    line: Line, original: Line | None, said: list[str], scenario: Scenario, random: Random
) -> Iterator[Example]:
    needed, widely = original.rests_on if original else frozenset(), random.random() < _WIDELY

    def shown(text: str) -> ClaimInput | None:
        reply = scenario.reply(_answer(said, text), scenario.sources)
        return _last_input(reply, text, scenario.source_ids(needed), widely)

    if not (own := shown(line.text)):
        return
    if line.label != "x" or not (original and _is_a_hard_sum(own, shown(original.text))):
        yield Example(own, _LABELS[line.label])
    if line is not original:
        return
    if random.random() < 0.25 and (text := _changed_value(line.text, scenario.sources, random)):
        if (twin := shown(text)) and twin.text != own.text and not _is_a_hard_sum(twin, own):
            yield Example(twin, "contradicted")
    elif (
        random.random() < 0.08
        and needed - {"q"}
        and not needed & {"p", "h"}
        and _rests_only_on(needed, scenario)
    ):
        rest = [one for number, one in enumerate(scenario.sources, 1) if str(number) not in needed]
        if twin := _last_input(scenario.reply(_answer(said, line.text), rest), line.text, [], widely):
            yield Example(twin, "unsupported")


def _answer(said: list[str], text: str) -> str:
    """Items follow the line before them directly, as in a list. Other lines are paragraphs."""
    said = said if len(text) > _BARE_ANSWER else []
    return "".join(("\n" if _ITEM.match(line) else "\n\n") + line for line in [*said[-6:], text])


def _last_input(reply: Reply, text: str, needed: list[str], widely: bool) -> ClaimInput | None:
    """For the longest statement of the answer's last line, with a passage from each source that it needs."""
    found, reader = claims(reply), AnswerReader(reply)
    start = len(reply.answer or "") - len(text)
    own = [pair for pair in zip(found, reader.values(found), strict=True) if pair[0].end > start]
    if not own:
        return None
    claim, values = max(own, key=lambda pair: len(pair[0].text))
    if sum(len(other.text) for other, _ in own) > len(claim.text) + 20:
        return None
    [ranking] = rankings([(reader.index, claim)], _SETTINGS)
    chosen = reader.index.choose(claim, ranking, widely)
    for source in needed:
        if source == "question":
            chosen += reader.index.asked
        if not any(re.fullmatch(source, passage.source) for passage in chosen):
            of_source = [passage for passage in ranking if re.fullmatch(source, passage.source)]
            chosen += sorted(of_source, key=ranking.__getitem__)[-1:]
    return reader.model_input(claim, values, chosen)


def _is_a_hard_sum(twin: ClaimInput, original: ClaimInput | None) -> bool:
    """Where code cannot tell the false figure from the true one, a twin only teaches doubt of all numbers."""
    if not original or _DIGITS.sub("", twin.text) != _DIGITS.sub("", original.text):
        return False
    false, true = (max((hint for *_, hint in one.hints), default=Hint.NONE) for one in (twin, original))
    return true >= Hint.VALUE_COMPUTED and false <= true


def _rests_only_on(needed: frozenset[str], scenario: Scenario) -> bool:
    """Tool calls repeat each other's facts, so one can be taken away only if it is the only one."""
    calls = {str(number) for number, source in enumerate(scenario.sources, 1) if isinstance(source, dict)}
    return not (needed & calls and calls - needed)


def _changed_value(text: str, sources: list[Any], random: Random) -> str | None:
    """With one number replaced, by one of the same unit from the sources or by a near one."""
    start = item.end() if (item := _ITEM.match(text)) else 0
    figures = [
        one for one in quantities(text) if one.start >= start and _DIGITS.search(text, one.start, one.end)
    ]
    if not figures:
        return None
    figure = random.choice(figures)
    written, given = text[figure.start : figure.end], " ".join(map(str, sources))
    rivals = [
        given[one.start : one.end]
        for one in quantities(given)
        if one.unit == figure.unit != "" and one.value != figure.value and one.unit not in ("date", "time")
    ]
    rivals = [
        rival for rival in rivals if _DIGITS.sub("", rival) == _DIGITS.sub("", written) and rival not in text
    ]
    if rivals and random.random() < 0.6:
        changed = random.choice(rivals)
    else:
        digits = next(
            one
            for one in _DIGITS.finditer(written)
            if len(one[0]) != 4 or figure.unit != "date" or one.end() == len(written)
        )
        changed = (
            written[: digits.start()]
            + str(_near(int(digits[0]), figure.unit, random))
            + written[digits.end() :]
        )
    return text[: figure.start] + changed + text[figure.end :]


def _near(number: int, unit: str, random: Random) -> int:
    if unit in ("date", "time"):
        return number + random.randint(1, 3) * (1 if number < 9 else -1)
    step = 10 if number % 10 == 0 and number > 10 else 5 if number % 5 == 0 and number > 10 else 1
    others = [number + step * steps for steps in (-3, -2, -1, 1, 2, 3, 5)] + [number * 2, round(number * 1.5)]
    return random.choice([other for other in others if other > 0 and other != number])


def labelled_replies(own: Sequence[Path], public: Sequence[Path]) -> Iterator[dict[str, Any]]:
    """Rows of reply logs with a `label` and, where known, the `spans` at fault."""
    for path in [*own, *public]:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            # Half of a public set, split by its sources, is kept unseen to measure on.
            if path in own or crc32("".join(row["contexts"][:1]).encode()) % 2 == 0:
                yield row


def examples_of_reply(row: dict[str, Any], share: float, random: Random) -> Iterator[Example]:
    reply = Reply.model_validate({name: row[name] for name in READS if name in row})
    found, reader = claims(reply), AnswerReader(reply)
    if "spans" not in row and row["label"] == "fail" and len(found) > 1:
        return
    spans = row.get("spans", [{"start": 0, "end": len(row["answer"])}] * (row["label"] == "fail"))
    for claim, values in zip(found, reader.values(found), strict=True):
        is_fault = any(span["start"] < claim.end and claim.start < span["end"] for span in spans)
        if random.random() < share * (1.5 if is_fault or len(found) < 3 else 0.6):
            [ranking] = rankings([(reader.index, claim)], _SETTINGS)
            chosen = reader.index.choose(claim, ranking, widely=random.random() < 2 * _WIDELY)
            yield Example(reader.model_input(claim, values, chosen), "fault" if is_fault else "no fault")
