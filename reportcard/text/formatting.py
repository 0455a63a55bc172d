"""How figures, lists and long texts are written for people. An unknown figure is never written as zero."""

from collections.abc import Sequence

from reportcard.stats import Proportion

UNKNOWN = "unknown"


def seconds(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value * 1000:.3g} ms" if 0 < value < 0.1 else f"{round(value, 2):g} s"


def dollars(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if value >= 1 or value == 0:
        return f"${value:,.2f}"
    whole, _, cents = f"{float(f'{value:.3g}'):.12f}".rstrip("0").partition(".")
    return f"${whole}.{cents:0<2}"


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{round(share * 100, 1):g}%"


def share_of(proportion: Proportion, if_none: str = "none decided") -> str:
    """Such as "25% (3 of 12)"."""
    part, of = proportion
    return f"{percent(proportion.share)} ({part:,} of {of:,})" if of else if_none


def counted(count: int, noun: str) -> str:
    """Such as "1 reply" and "1,200 replies"."""
    plural = f"{noun[:-1]}ies" if noun.endswith("reply") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def listed(names: Sequence[str]) -> str:
    """Such as "quality, safety and cost"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def first_few(names: Sequence[str], most: int = 5) -> str:
    """Such as "a, b and 12 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def shortened(text: str, limit: int = 300) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def excerpt(text: str | None, limit: int) -> str:
    """The start of a text, on one line."""
    return shortened(" ".join((text or "").split()), limit)
