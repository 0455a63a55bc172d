"""Turns the reading of a claim into one score: how likely it is that the sources support it."""

from math import log, log1p

from reportcard.checks.agents.deeds import deeds
from reportcard.checks.grounding.premises import closest
from reportcard.checks.grounding.reading import Reading
from reportcard.checks.grounding.values import without_values
from reportcard.checks.grounding.weights import weights
from reportcard.checks.grounding.wording import shared_pairs, telling_words


def support(reading: Reading) -> float:
    if reading.verbatim:
        return 1.0
    if not reading.entailments:
        return 0.0
    return weights().support_probability(signals(reading))


def signals(reading: Reading) -> dict[str, float]:
    first, last, values, best = (
        reading.entailments[0],
        reading.entailments[-1],
        reading.values,
        reading.hits[0],
    )
    words = telling_words(without_values(reading.claim.text))
    near = closest(reading, limit=4)
    beyond = set(words).difference(*(passage.stems for passage in near))
    strangeness = [max(0.0, 0.75 - cosine) for cosine in reading.kinship]
    return {
        "entailed_narrowly": _odds(first.entail),
        "entailed_widely": _odds(last.entail),
        "contradicted": min(first.contradict, last.contradict),
        "contradicted_once": max(first.contradict, last.contradict),
        "similarity": best.similarity,
        "shared_pairs": shared_pairs(reading.claim.text, " ".join(passage.text for passage in near)),
        "new_share": len(reading.kinship) / (len(words) + 1),
        "new_words": log1p(len(reading.kinship)),
        "strange_words": log1p(sum(strangeness)),
        "strangest": max(strangeness, default=0),
        "beyond_share": len(beyond) / (len(words) + 1),
        "length": log1p(len(words)),
        "scattered": len(near) - 1,
        "figure_stated": bool(values.stated),
        "literal_copied": bool(values.copied),
        "figure_worked_out": bool(values.worked_out) and not values.missing,
        "figure_elsewhere": bool(values.elsewhere),
        "value_missing": bool(values.missing),
        "count_missing": bool(values.missing_counts),
        "name_missing": bool(values.missing_names),
        "rival_figure": max(0.0, reading.rivalry + 0.05) if reading.rivalry else 0,
        "off_question": max(
            hit.asked for hit in reading.hits if hit.passage.kind != "customer" or hit is best
        )
        - best.asked,
        "talk": max(-4.0, reading.talk),
        "from_tool": best.passage.kind == "tool",
        "deed_done": _is_done(reading),
    }


def _odds(probability: float) -> float:
    return log(max(probability, 1e-4) / max(1 - probability, 1e-4))


def _is_done(reading: Reading) -> bool:
    """Whether the claim reports an action that a tool call carried out."""
    claim = reading.claim
    return any(
        deed.done
        and deed.claim.sentence.start <= claim.start < deed.claim.sentence.end
        and deed.claim.verb in claim.text.lower()
        for deed in deeds(reading.reply)
    )
