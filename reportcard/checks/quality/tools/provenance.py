"""Finds the arguments of a call that nothing the assistant had seen can account for."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reportcard.checks.quality.tools.call_context import NUMBER, CallContext, knows_number, squash
from reportcard.checks.quality.tools.calls import failure_of, name_stems, purpose_of
from reportcard.checks.quality.tools.results import parsed
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.terms import content_stems, stems
from reportcard.text.units import CURRENCIES

# The assistant is free to choose these: prose of its own, how much to fetch, and common knowledge.
_FREE_CHOICES = frozenset(
    stems("""
    body command comment content depth description details expression format idempotency k keywords language
    lat latitude lng locale lon longitude max message note offset page path port priority prompt q query
    question radius reason resolution results retries search severity sql subject summary text threshold
    timeout timezone title top urgency url version
    """)
)
_PAGING = frozenset(stems("count days hours limit months n num size"))
_DIGITS = re.compile(r"\d+")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ].*")
_PERIOD = re.compile(r"(?:[QHW]?\d\d?[ /])?20\d\d(?:[ /-](?:[QHW]\d\d?|[01]\d))?")
_RELATIVE_DAY = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|next|last|ago|later|earlier|before|after|since|until|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)?days?|nights?|week\w*|fortnight|months?|years?)\b",
    re.IGNORECASE,
)
_CENTS = re.compile(r"cents|pence|minor|smallest", re.IGNORECASE)
_TURNS_AROUND = re.compile(r"n['’]t\b|\b(?:no|not|instead|rather|from|stop|undo|but)\b", re.IGNORECASE)
_NAMES = frozenset(stems("beneficiary name passenger payee recipient surname username"))
_CODES = frozenset(stems("confirmation plate postal postcode reference reservation seat zip"))
_THE_CUSTOMER = frozenset(stems("client customer employee member patient session tenant user"))
_OF_A_PERSON = _NAMES | _THE_CUSTOMER | set(stems("contact driver family first full given guest holder last"))
_IDENTIFIES = frozenset(stems("id no number"))


class Invented(NamedTuple):
    name: str
    value: object
    sure: bool
    """False if it may have come from words that rules cannot read, or from what the log leaves out."""


def invented(context: CallContext, schema: dict[str, Any] | None) -> Iterator[Invented]:
    """Each identifier, address, date or number that came from nowhere."""
    reply, call = context.reply, context.call
    acts = purpose_of(call.name, reply) == "action"
    for name, value, described in _leaves(parsed(call.arguments), "", schema):
        words = set(name_stems(name))
        if words & _FREE_CHOICES and "id" not in words:
            continue
        if reply.system is None and words & _THE_CUSTOMER and words & _IDENTIFIES:
            continue  # Who is signed in is usually said in the system prompt, which this log lacks.
        if not acts and not failure_of(call, reply) and _is_signed_in_id(words, str(value), context):
            continue
        if "duration" in name.lower() and not any(said.unit in ("s", "month") for said in context.said):
            continue  # How long a booking lasts is the business's to say, until the customer does.
        if value in (described.get("default"), described.get("const")):
            continue
        if "enum" in described:
            known = not _is_opposite(value, described["enum"], context)
        elif not isinstance(value, str) or NUMBER.fullmatch(value):
            in_cents = not described or bool(_CENTS.search(f"{name} {described.get('description')}"))
            is_year = "year" in words and not any(_PERIOD.fullmatch(f"{q.written:g}") for q in context.said)
            known = is_year or (not acts and bool(words & _PAGING)) or knows_number(value, context, in_cents)
        elif _DIGITS.search(value) or "@" in value:
            known = _knows_identifier(value, words, context)
        else:
            known = not acts or _knows_name(value, words, context)
        if not known:
            yield Invented(name, value, "enum" in described or _is_sure(str(value), words, context))


def _is_sure(value: str, argument: set[str], context: CallContext) -> bool:
    if not re.search(r"\d{3}|@", _without_measures(value)):
        # A small number is wrong beside one that the customer gave. With none, it may be a fair choice.
        is_a_choice = _DIGITS.search(value) and not context.said and argument.isdisjoint(_CODES | _IDENTIFIES)
        return context.in_english and not is_a_choice
    if context.holds_id_like(value) or (NUMBER.fullmatch(value) and context.said):
        return True
    # An invented id seldom finds a record, and logs leave out what the calls of earlier turns returned.
    may_be_known = context.reply.history or value in (context.call.result or "")
    return not may_be_known or bool(failure_of(context.call, context.reply))


def _without_measures(value: str) -> str:
    """What is left of it without its dates, times and amounts."""
    for one in reversed(quantities(value)):
        value = value[: one.start] + value[one.end :] if one.unit else value
    return value


def _is_signed_in_id(argument: set[str], value: str, context: CallContext) -> bool:
    """Apps add the customer's id to calls themselves. It is doubted only when the log shows another."""
    if "id" not in argument or argument.isdisjoint(_THE_CUSTOMER | {"account"}) or len(value) > 80:
        return False
    is_users = context.reply.user_id and "user" in argument
    return not is_users and not context.holds_id_like(value)


def _leaves(value: Any, name: str, schema: Any) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, dict):
        properties = schema.get("properties")
        for key, item in value.items():
            yield from _leaves(item, str(key), properties.get(key) if isinstance(properties, dict) else None)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, name, schema.get("items"))
    elif name and value is not None and not isinstance(value, bool):
        yield name, value, schema


def _is_opposite(value: object, choices: object, context: CallContext) -> bool:
    """Of two choices, such as buy and sell, the customer plainly named the other."""
    question = context.reply.question or ""
    # A conversion names both currencies, and they go by many names.
    if not isinstance(choices, list) or len(choices) != 2 or value in CURRENCIES:
        return False
    other = stems(str(choices[choices[0] == value]))
    is_named = len(other) == 1 and other[0] in stems(question)[:4] and not _TURNS_AROUND.search(question)
    return is_named and set(stems(str(value))).isdisjoint(stems(context.conversation))


def _knows_name(value: str, argument: set[str], context: CallContext) -> bool:
    """Plain words can be a fair rewording or translation, so only people's names are traced."""
    is_a_person = argument & _NAMES and argument <= _OF_A_PERSON and not re.search(" [a-z]{4}", value)
    words = content_stems(value) if is_a_person else ()
    return not words or any(context.holds(word, squash) for word in words)


def _knows_identifier(value: str, argument: set[str], context: CallContext) -> bool:
    digits = _DIGITS.findall(value)
    is_prose = sum(map(str.islower, value.split())) >= 2 and "address" not in argument
    if is_prose or context.holds(value) or _PERIOD.fullmatch(value):
        return True
    if _MOMENT.fullmatch(value) or (digits and not _DIGITS.search(_without_measures(value))):
        return all(_knows_measure(one, value, context) for one in quantities(value))
    if "@" in value:
        # A customer may spell an address out, but one pieced together from the sources is a guess.
        said = squash(context.conversation)
        return context.holds(value, squash) or all(squash(part) in said for part in re.split("[@.]", value))
    if argument & _CODES and max(map(len, digits)) <= 2:
        return context.holds(value, squash)
    joined = "".join(digits)
    # A prefix may be added to a number, and a country code to a phone number.
    if len(joined) >= 10 and context.holds(joined[-9:], squash):
        return True
    return all(
        context.holds(run.lstrip("0"), squash) if len(run) > 2 else knows_number(run, context)
        for run in digits
    )


def _knows_measure(given: Quantity, value: str, context: CallContext) -> bool:
    """A date or time is only doubted when the customer spelt one out, and this is another."""
    named = [quantity for quantity in context.said if quantity.unit == given.unit]
    if given.unit == "date":
        days = {int(quantity.written) % 100 for quantity in context.said if quantity.unit in ("date", "")}
        month, day = divmod(int(given.value) % 10_000, 100)
        days_match = days & {0, day, month if "/" in value else day}  # Countries differ on which comes first.
        is_relative = _RELATIVE_DAY.search(context.conversation)
        return bool(not named or days_match or is_relative or context.holds(value[:10]))
    if given.unit == "time":
        hours = {quantity.written % 12 for quantity in context.said if not quantity.unit}
        same = any(quantity.value % 720 == given.value % 720 for quantity in named)
        shifted = any(quantity.unit == "s" for quantity in context.said)
        # With a date, the time may be in another zone or stand for the whole day.
        return not named or "-" in value or same or shifted or given.value // 60 % 12 in hours
    return bool(_MOMENT.fullmatch(value)) or knows_number(given.written, context)
