"""Could a figure have been worked out from others, by a simple sum or by counting days?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import accumulate, combinations, permutations, product

from reportcard.text.comparison import kind_of
from reportcard.text.quantities import Quantity
from reportcard.text.units import DAY_S

_MOST_OPERANDS = 10

_Sums = Callable[[Quantity, Sequence[Quantity]], Iterator[float]]


def follows_from(result: Quantity, at_hand: Sequence[Quantity], known: Sequence[Quantity], year: int) -> bool:
    """In one step from a figure at hand, or as the total of a run of them. `year` is for dates with none."""
    pairs = product(at_hand[:_MOST_OPERANDS], [*at_hand[:_MOST_OPERANDS], *_useful(result, known)])
    totals = _totals(_values_like(result, at_hand))
    return _is_among(result, totals) or any(
        _follows(result, pair, year, _in_one_step) for pair in pairs if pair[0] is not pair[1]
    )


def may_follow_from(result: Quantity, operands: Sequence[Quantity], year: int) -> bool:
    """In up to two steps. Only the first few operands of each kind are tried."""
    return _follows(result, operands, year, _in_two_steps)


def results_of(value: Quantity, operand: Quantity) -> list[float]:
    """What one step makes of a price or an allowance. Unlike `follows_from`, it never divides."""
    if kind_of(operand) == kind_of(value):
        times = [] if value.unit else [operand.value * value.value]
        return [operand.value + value.value, abs(operand.value - value.value), *times]
    if kind_of(value) in ("duration", "%", "date", "time") or operand.is_money:
        return []
    if operand.unit == "%":
        return [value.value * (1 + sign * operand.value / 100) for sign in (-1, 1)]
    # A price or an allowance by the day or month, for a week or a year.
    periods = {"s": operand.value / DAY_S, "month": operand.value}.get(operand.unit, operand.written)
    return [value.value * operand.written, value.value * periods]


def is_rounded(result: Quantity, exact: Quantity) -> bool:
    """As "about 2,000" is 1,987. Small round numbers are mostly meant exactly."""
    if result.unit in ("date", "time") or exact.unit not in (result.unit, "") or not result.written:
        return False
    written = exact.value * result.written / result.value if exact.unit else exact.written
    is_fine = written % 1 != 0 or written > 200
    is_year = not result.unit and 1000 <= written <= 2100
    is_near = abs(written - result.written) <= 0.03 * written
    return is_fine and is_near and not is_year and result.written in (round(written, n) for n in range(-9, 3))


def _follows(result: Quantity, operands: Sequence[Quantity], year: int, sums: _Sums) -> bool:
    if result.unit == "date":
        return any(_is_date(result, day) for day in _dates_from(operands, year))
    if result.unit == "time":
        return result.value in _times_from(operands)
    if result.unit in ("s", "") and result.value in _spans_between(operands, year, in_days=not result.unit):
        return True
    if not result.unit and any(day.year == result.value for day in _dates_from(operands, year)):
        return True
    return _is_among(result, sums(result, operands))


def _is_among(result: Quantity, values: Iterable[float]) -> bool:
    scale = _scale(result)
    return any(abs(abs(value) / scale - result.written) < 0.0051 for value in values)


def _scale(quantity: Quantity) -> float:
    return quantity.value / quantity.written if quantity.written else 1


def _useful(result: Quantity, operands: Sequence[Quantity]) -> list[Quantity]:
    """The first few that are like the result, and the first few others."""
    alike = [one for one in operands if one.unit == result.unit]
    return alike[:_MOST_OPERANDS] + [one for one in operands if one.unit != result.unit][:_MOST_OPERANDS]


def _values_like(result: Quantity, operands: Sequence[Quantity]) -> list[float]:
    """A number with no unit, as in a tool's result, can be of any kind."""
    return [q.value if q.unit else q.value * _scale(result) for q in operands if q.unit in (result.unit, "")]


def _totals(values: Sequence[float]) -> Iterator[float]:
    for start in range(len(values)):
        yield from list(accumulate(values[start:]))[1:]


def _in_one_step(result: Quantity, operands: Sequence[Quantity]) -> Iterator[float]:
    for one, other in permutations(operands, 2):
        for amount in _values_like(result, [one]):
            if other.unit == one.unit or (not one.unit and other.unit == result.unit):
                yield from (
                    amount + sign * value for value in _values_like(result, [other]) for sign in (1, -1)
                )
            if other.unit == "%":
                yield from (amount * (base + other.value / 100) for base in (0, 1, -1))
            elif other.written and other.unit not in ("date", "time") and not other.is_money:
                yield from (amount * other.written, amount / other.written)
        if one.unit == other.unit and other.value and result.unit in ("%", ""):
            yield one.value / other.value * (100 if result.unit else 1)


def _in_two_steps(result: Quantity, operands: Sequence[Quantity]) -> Iterator[float]:
    alike = list(dict.fromkeys(_values_like(result, operands)))[:_MOST_OPERANDS]
    own = [q.value for q in operands if q.unit == result.unit][:_MOST_OPERANDS] or alike
    plain = (q.written for q in operands if q.unit not in ("date", "time", "%") and not q.is_money)
    counts = [*list(dict.fromkeys(filter(None, plain)))[:_MOST_OPERANDS], 2]  # Both ways, or half of it.

    for pair in combinations(_useful(result, operands), 2):
        yield from _in_one_step(result, pair)
    yield from _totals(_values_like(result, operands)[: 4 * _MOST_OPERANDS])
    for one, other, third in combinations(own, 3):
        yield from (one + other + third, one + other - third, one - other + third, other + third - one)
    for amount, count in product(own, counts):
        yield from (amount * count, amount / count)
        for extra in (extra for extra in own if extra != amount):
            yield from (amount * count + extra, amount * count - extra)
            yield from ((amount + extra) * count, (amount - extra) * count)
    if result.is_money:
        yield from (price * whole / per for price, whole, per in permutations(own[:5], 3) if per)
        rates = [q.value / 100 for q in operands if q.unit == "%"][:3]
        yield from (amount * rate + fee for rate in rates for amount, fee in permutations(own[:6], 2))
        yield from (amount * months for amount in own for months in (12, 1 / 12))  # A year, or a month of it.
        yield from (q.value / 100 for q in operands if not q.unit)  # Stored in cents.
    if result.unit == "%":
        yield from (100 - rate for rate in own)
        yield from (100 * q.value for q in operands if not q.unit)


def _days(operands: Sequence[Quantity], year: int) -> Iterator[date]:
    for value in [int(q.value) for q in operands if q.unit == "date"][:_MOST_OPERANDS]:
        with suppress(ValueError):
            yield date(value // 10_000 or year, value // 100 % 100, value % 100)


def _dates_from(operands: Sequence[Quantity], year: int) -> Iterator[date]:
    lengths = [q for q in operands if q.unit in ("s", "month", "working day", "") and q.written < 1000]
    for day, length, sign in product(_days(operands, year), lengths[:_MOST_OPERANDS], (1, -1)):
        with suppress(ValueError, OverflowError):
            if length.unit == "month":
                years, month = divmod(day.month - 1 + sign * int(length.value), 12)
                yield day.replace(year=day.year + years, month=month + 1)
            elif length.unit == "working day":
                yield _after_working_days(day, sign * int(length.value))
            else:
                yield day + sign * timedelta(days=length.value / DAY_S if length.unit else length.value)


def _after_working_days(day: date, count: int) -> date:
    step = timedelta(days=1 if count > 0 else -1)
    for _ in range(abs(count)):
        day += step
        while day.weekday() >= 5:
            day += step
    return day


def _is_date(result: Quantity, day: date) -> bool:
    value = day.year * 10_000 + day.month * 100 + day.day
    return result.value in (value, value % 10_000, value - day.day)


def _times_from(operands: Sequence[Quantity]) -> set[float]:
    clock = [q.value for q in operands if q.unit == "time"][:_MOST_OPERANDS]
    minutes = [q.value / 60 for q in operands if q.unit == "s" and q.value < DAY_S][:_MOST_OPERANDS]
    return {(time + sign * length) % 1440 for time, length, sign in product(clock, minutes, (1, -1))}


def _spans_between(operands: Sequence[Quantity], year: int, in_days: bool) -> set[float]:
    days = {abs((one - other).days) for one, other in combinations(_days(operands, year), 2)}
    if in_days:
        return set(days)
    clock = [q.value for q in operands if q.unit == "time"][:_MOST_OPERANDS]
    return {count * DAY_S for count in days} | {
        abs(one - other) * 60 for one, other in combinations(clock, 2)
    }
