"""Compares quantities as a customer would: "a month" is "30 days", and "4 days" is "4 working days"."""

from reportcard.text.quantities import Quantity
from reportcard.text.units import DAY_S

_DURATIONS = ("s", "working day", "month")


def kind_of(quantity: Quantity) -> str:
    """Quantities of one kind can be mistaken for each other."""
    if quantity.is_money:
        return "money"
    return "duration" if quantity.unit in _DURATIONS else quantity.unit


def roughly_same(one: Quantity, other: Quantity) -> bool:
    if one.unit != other.unit and one.unit in _DURATIONS and other.unit in _DURATIONS:
        return days_in(one) == days_in(other)
    return one.same_as(other)


def days_in(duration: Quantity) -> float:
    if duration.unit == "month":
        years, months = divmod(duration.value, 12)
        return years * 365 + months * 30
    return duration.value / DAY_S if duration.unit == "s" else duration.value
