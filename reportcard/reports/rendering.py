"""Fills the templates of the nightly report and of the gate's decision."""

import re
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from reportcard.terminal_escapes import without_controls


def render(package: str, template: str, filters: dict[str, Callable[..., object]], **values: object) -> str:
    """`template` is a file in the package's `templates` folder. In HTML, every value is escaped."""
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=".html" in template,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= filters
    return without_controls(templates.get_template(template).render(**values))


def markdown_literal(text: object) -> str:
    """Text as a code span on one line, in which no renderer finds a link, an image or a tag."""
    line = " ".join(str(text).split()).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}"
