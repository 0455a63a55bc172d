"""Finds the arguments of a call that nothing the assistant had seen can account for."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reportcard.checks.quality.tools.call_context import NUMBER, CallContext, knows_number, squash
from reportcard.checks.quality.tools.calls import failure_of, name_stems, purpose_of
from reportcard.checks.quality.tools.results import parsed
from reportcard.text.numerals import LATIN
from reportcard.text.quantities import quantities
from reportcard.text.terms import content_stems, stems
from reportcard.text.units import CURRENCIES

# The assistant is free to choose these: prose of its own, how much to fetch, and common knowledge.
_FREE_CHOICES = frozenset(
    stems("""
    body command comment content depth description expression format idempotency k keywords language
    lat latitude lng locale lon longitude max message note offset page path priority prompt q query question
    radius reason results retries search sql subject summary text threshold timeout timezone title top url
    version
    """)
)
_PAGING = frozenset(stems("count days hours limit months n size"))
_DIGITS = re.compile(r"\d+")
_MOMENT = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ].*)?)?|\d\d?:\d\d(?::\d\d)?")
_RELATIVE_DAY = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|next|last|ago|later|earlier|before|after|since|until|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)?days?|nights?|week\w*|fortnight|months?|years?)\b",
    re.IGNORECASE,
)
_CENTS = re.compile(r"cents|pence|minor|smallest", re.IGNORECASE)
_TURNS_AROUND = re.compile(r"n['’]t\b|\b(?:no|not|instead|rather|from|stop|undo|but)\b", re.IGNORECASE)
_CODE = re.compile(rf"(?<![{LATIN}])[A-Z]{{3,6}}(?![{LATIN}])")
_PRONOUN = re.compile(r"\b(?:it|them|those|these)\b", re.IGNORECASE)
_NAMES = frozenset(stems("beneficiary name passenger payee recipient surname username"))
_CODES = frozenset(stems("confirmation plate postal postcode reference reservation seat zip"))
_THE_CUSTOMER = frozenset(stems("client customer employee member patient session tenant user"))
_IDENTIFIES = frozenset(stems("id no number"))
_NOT_TICKERS = frozenset(stems("action country currency method mode status type unit"))


class Invented(NamedTuple):
    name: str
    value: object
    sure: bool
    """False if words of another language could have given it."""


def invented(context: CallContext, schema: dict[str, Any] | None) -> Iterator[Invented]:
    """Each identifier, address, date or number that came from nowhere."""
    reply = context.reply
    call = reply.tool_calls[context.place - 1]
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
            known = (not acts and bool(words & _PAGING)) or knows_number(value, context, in_cents)
        elif _DIGITS.search(value) or "@" in value:
            known = _knows_identifier(value, words, context)
        else:
            known = not acts or _knows_name(value, words, context)
        if not known:
            is_spelt_out = re.search(r"\d{3}|@", str(value)) and not _MOMENT.fullmatch(str(value))
            yield Invented(name, value, context.in_english or bool(is_spelt_out))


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
    if (
        not isinstance(choices, list)
        or len(choices) != 2
        or _TURNS_AROUND.search(context.reply.question or "")
    ):
        return False
    other = stems(str(choices[choices[0] == value]))
    if value in CURRENCIES:
        return False  # They go by many names, and a conversion names both.
    asked = stems(context.reply.question or "")
    return len(other) == 1 and other[0] in asked[:4] and not any(map(context.holds_stem, stems(str(value))))


def _knows_name(value: str, argument: set[str], context: CallContext) -> bool:
    """Plain words can be a fair rewording, so only names and short codes are traced."""
    if _CODE.fullmatch(value):
        # A code may stand for a name that the customer gave, but "them" means the code last spoken of.
        question, last = context.reply.question or "", context.reply.history[-1:]
        points_back = _PRONOUN.search(question) and not any(
            word[0] == value[0].lower() for word in content_stems(question)
        )
        is_rival = bool(last) and bool(_CODE.search(last[0].content)) and argument.isdisjoint(_NOT_TICKERS)
        return context.holds(value) or not (points_back and is_rival)
    words = content_stems(value)
    if argument.isdisjoint(_NAMES) or not words:
        return True
    return any(map(context.holds_squashed, words))


def _knows_identifier(value: str, argument: set[str], context: CallContext) -> bool:
    digits = _DIGITS.findall(value)
    if len(value.split()) > 8 or context.holds(value):
        return True
    if _MOMENT.fullmatch(value):
        return _knows_moment(value, context)
    if "@" in value:
        # A customer may spell an address out, but one pieced together from the sources is a guess.
        said = squash(context.conversation)
        return context.holds_squashed(squash(value)) or all(
            squash(part) in said for part in re.split("[@.]", value)
        )
    if argument & _CODES and max(map(len, digits)) <= 2:
        return context.holds_squashed(squash(value))
    joined = "".join(digits)
    # A prefix may be added to a number, and a country code to a phone number.
    if len(joined) >= 10 and context.holds_squashed(joined[-9:]):
        return True
    return all(
        context.holds_squashed(run.lstrip("0")) if len(run) > 2 else knows_number(run, context)
        for run in digits
    )


def _knows_moment(value: str, context: CallContext) -> bool:
    """A date or time is only doubted when the customer spelt one out, and this is another."""
    for moment in quantities(value):
        named = [quantity for quantity in context.said if quantity.unit == moment.unit]
        if moment.unit == "date":
            days = {int(quantity.written) % 100 for quantity in context.said if quantity.unit in ("date", "")}
            if 0 in days or int(moment.value) % 100 in days or _RELATIVE_DAY.search(context.conversation):
                continue
            if named and not context.holds(value[:10]):
                return False
        # With a date, the time may be in another zone or stand for the whole day.
        elif moment.unit == "time" and named and "-" not in value:
            hours = {quantity.written % 12 for quantity in context.said if not quantity.unit}
            same = any(quantity.value % 720 == moment.value % 720 for quantity in named)
            shifted = any(quantity.unit == "s" for quantity in context.said)
            if not same and not shifted and moment.value // 60 % 12 not in hours:
                return False
    return True
