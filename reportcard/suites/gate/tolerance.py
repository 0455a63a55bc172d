"""How far the total may fall, for a team whose app is flaky."""

import re
from fractions import Fraction

from reportcard.errors import InputError

_TOLERANCE = re.compile(r"(?P<cases>[0-9]{1,9})|(?P<percent>(?:100|[0-9]{1,2}(?:\.[0-9]{1,6})?)) ?%")


def tolerated(tolerance: int | str, cases: int) -> int:
    """How many cases "2" or "3%" comes to, rounded down."""
    if not (given := _TOLERANCE.fullmatch(str(tolerance).strip())):
        raise InputError(
            f'A tolerance is a number of cases, such as 2, or a share, such as 3%: not "{tolerance}".'
        )
    return int(given["cases"] or Fraction(given["percent"]) * cases / 100)
