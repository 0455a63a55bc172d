"""Turns the reading of a claim into one score: how likely it is that the sources support it."""

from reportcard.checks.grounding.reading import Reading


def support(reading: Reading) -> float:
    if reading.verbatim:
        return 1.0
    if not reading.entailments or reading.values.missing:
        return 0.0
    return max(entailment.entail for entailment in reading.entailments)
