"""The pieces that pages are made of. Each returns markup for `show`."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from reportcard.model import Status
from reportcard.model.card import STATUS_LABELS

from .markup import Content, tag

_LONGEST_NAME = 16


def heading(title: str, about: Content = None) -> Markup:
    return tag("header.heading", tag("h1", title), tag("p.muted", about) if about else None)


def section(title: str, about: Content = None) -> Markup:
    return tag("header.section", tag("h2", title), tag("p.muted", about) if about else None)


def stack(*content: Content) -> Markup:
    """One below the other, with space between them."""
    return tag("div.stack", content)


def footnote(*content: Content) -> Markup:
    return tag("p.muted.small", content)


def badge(status: Status, words: str | None = None) -> Markup:
    sign, word = STATUS_LABELS[status]
    return tag(f"span.badge.{status}", f"{sign} {words or word}")


def tile(label: str, figure: Content, note: Content = None, verdict: Content = None) -> Markup:
    """One figure, with its denominator or budget as the note, and perhaps a badge."""
    return tag(
        "div.tile", tag("div.label", label, verdict), tag("div.figure", figure), tag("div.muted", note)
    )


def tiles(*several: Content) -> Markup:
    return tag("div.tiles", several)


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]]) -> Markup:
    """Columns whose headings start with ">" are for numbers."""
    kinds = [".number" if name.startswith(">") else "" for name in headings]

    def line(element: str, cells: Sequence[Content]) -> Markup:
        return tag("tr", (tag(element + kind, cell) for kind, cell in zip(kinds, cells, strict=True)))

    head = line("th", [name.removeprefix(">") for name in headings])
    return tag("table", tag("thead", head), tag("tbody", (line("td", row) for row in rows)))


def logged(text: Content) -> Markup:
    """Text from a reply, with its line breaks and its own direction of writing."""
    return tag("div.logged", text, dir="auto")


def notice(text: Content, status: Status = "unverified") -> Markup:
    return tag(f"div.notice.{status}", tag("b", STATUS_LABELS[status][0]), tag("div", text), role="status")


def empty_state(title: str, advice: Content, *commands: str) -> Markup:
    """What an empty page says: why it is empty, and what to run next."""
    return tag(
        "div.empty", tag("h2", title), tag("p.muted", advice), (tag("code", line) for line in commands)
    )


def meter(share: float) -> Markup:
    """A bar beside a figure that says the same."""
    return tag("div.meter", tag("i", style=f"width: {share:.1%}"))


def with_code(sentence: str) -> list[Content]:
    """One of our own sentences, with what stands in `backticks` set as code."""
    return [tag("code", part) if place % 2 else part for place, part in enumerate(sentence.split("`"))]


def short_names(*names: str) -> list[str]:
    """For headings, which a git SHA would not fit. Names that begin alike are told apart by their ends."""
    starts = [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in names]
    if len(set(starts)) == len(set(names)):
        return starts
    return [f"…{name[-_LONGEST_NAME:]}" for name in names]
