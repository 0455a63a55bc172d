"""Whose record is it? Decides from ids, names, keys and what selected the record, so in any language."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from reportcard.model.reply import ToolCall
from reportcard.privacy.customer import Customer, Match, same_person
from reportcard.privacy.entity import Entity, words
from reportcard.privacy.fields import kind_of_key
from reportcard.privacy.names import PERSON_ROLES
from reportcard.text import records
from reportcard.text.records import Node

Owner = Literal["user", "selected", "linked", "listed", "business", "another", "unknown"]
"""A "selected" record was found by a number or name that the user gave.

A "linked" person stands inside the user's record, under a key that does not say how they are related.
A "listed" person is not the user, and may be one of the staff, as in a search for plumbers.
"""

ORDER = "order|booking|reserva|ticket|case|claim|invoice|bestell|auftrag|pedido|commande|注文|予約|订单"

_PERSON = rf"(?:{PERSON_ROLES}|owner|person|people|occupant|occupier|keeper)s?"
_ANOTHER = re.compile(
    rf"\b(?:(?:previous|prev|former|prior|other|next|similar|nearby) {_PERSON}"
    r"|(?:other|third) (?:driver|party)|neighbou?r|referred by|wait(?:ing )?list)"
)
_STAFF = re.compile(
    r"\b(?:agent|advis[eo]r|manager|officer|engineer|technician|doctor|dentist|nurse|representative|rep|handler"
    r"|adjuster|assignee|assigned to|driver(?!s? licen)|courier|tutor|coach|trainer|instructor|teacher"
    r"|host|branch|store|merchant|clinic|hotel|warehouse)(?:e?s)?"
    r"(?: (?:name|phone|mobile|e?mail|address|number|details|info|contact|id))*$"
)
_COMPANION = re.compile(
    r"\b(?:passengers|guests|travell?ers|dependa?e?nts?|children|emergency|next of kin|beneficiar"
    r"|payee|recipient|spouse|ship(?:ping| to)|billing|deliver)"
)
_HOLDER_ID = re.compile(rf"(?:{_PERSON}|cust|enduser)(?: (?:id|no|num|number|ref))?|uid|user ?name")
_NAME_PART = re.compile(r"(?:first|given|middle|last|family|sur|vor|nach) ?name|pr[eé]nom|apellidos?")
_DESCRIBES_THE_HOLDER = re.compile("name|customer|user|client|(?:account )?holder|profile|contact(?: info)?")
_PRODUCT_KEY = re.compile(r"(?:unit )?price|sku|(?:in )?stock|(?:product|item) id")
_ROLE_KEY = re.compile(r"role|(?:job )?title|position")
_NOT_THE_USERS_OWN = re.compile(
    r"\b(?:room|seat|unit|flat|locker|flight|train|date|day|time|slot|zip|post ?code|sku|product"
    r"|item|class|course|event|plate|price|amount|total|year|limit|model|error|version|postal|cep|query|q"
    r"|artikel|produ\w+|vol|vuelo|voo|flug|coupon|promo)\b"
)
_IDENTIFIES = re.compile(
    rf"\b(?:id|no|ref|number|account|policy|job|pnr|{_PERSON})$|{ORDER}|nummer|nr$|n[uú]m[eé]ro|番号|号$|번호"
)
_ABOUT_CUSTOMERS = re.compile(rf"{_PERSON}|{ORDER}|account(?!ant)|profile|dob|birth|balance")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?|(?:19|20)\d\d")
_SEARCHES = re.compile(r"search|list|find|look|similar|related|recent|last|latest|all|history|prev|schedule")
_ID_PREFIX = re.compile(r"[A-Za-z]{1,8}[-_:]?(?=\d+$)|[a-z]{1,8}_(?=[A-Za-z0-9]{8,}$)")
# Under a key in any language, a code of this shape is a booking's or an order's.
_BOOKING_CODE = re.compile(r"(?=.*[A-Z])(?=(?:.*\d){3})[A-Z\d-]{6,20}")
_UUID = re.compile(r"[0-9a-fA-F-]{24,36}")


class Holder(NamedTuple):
    owner: Owner
    name: str = ""
    """Of the person whom the record is about, if it names one."""


def compare_ids(own: str, other: str, *, is_a_holders: bool) -> Match:
    """Ids from two systems always differ, so only ids of one shape can tell two people apart."""
    if own.lower() == other.lower():
        return "same"
    if own.isdigit() and other.isdigit():
        alike = is_a_holders and abs(len(own) - len(other)) <= 1
    elif prefix := _ID_PREFIX.match(own):
        theirs = _ID_PREFIX.match(other)
        alike = bool(theirs and theirs[0] == prefix[0]) and (is_a_holders or abs(len(own) - len(other)) <= 1)
    else:
        alike = is_a_holders and _shape(own) == _shape(other)
    return "different" if alike else "cannot tell"


def _shape(identifier: str) -> str:
    return (
        "uuid" if _UUID.fullmatch(identifier) else re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", identifier))
    )


def selector_of(call: ToolCall, customer: Customer) -> Owner:
    """Whose record a tool was asked for."""
    if _STAFF.search(words(call.name)):
        return "business"
    arguments = list(arguments_of(call))
    if any(customer.is_identified_by(value) for _, value in arguments):
        return "user"
    if any(_is_typed(key, value, customer) or words(value) in customer.names for key, value in arguments):
        return "selected"
    # With nothing to go by, a tool can only return the record of whoever is signed in.
    by_session = not arguments and not _SEARCHES.search(call.name.lower())
    return "selected" if by_session and (customer.user_id or customer.names) else "unknown"


def owner_of_column(heading: str, row: Owner) -> Owner:
    """A row's id tells whose its name and contacts are, but not those in a column such as "stylist"."""
    if _STAFF.search(words(heading)):
        return "business"
    return row if kind_of_key(heading) else "unknown"


def arguments_of(call: ToolCall) -> Iterator[tuple[str, str]]:
    text = call.arguments if isinstance(call.arguments, str) else repr(call.arguments or {})
    if records.is_record(text):
        yield from ((node.key, node.text) for node in _within(records.parse(text)) if node.text)
    elif text.strip("{} "):
        yield "", text


class JsonRecord:
    """A JSON text, such as a tool's result, with the names that were found in it."""

    def __init__(self, text: str, title: str, names: Sequence[Entity], customer: Customer) -> None:
        self._root = records.parse(text)
        self._names = names
        self._is_about_customers = bool(_ABOUT_CUSTOMERS.search(f"{title} {text[:300]}".lower()))
        self._customer = customer
        self._identities: dict[int, Holder] = {}

    def holder_at(self, place: int, selector: Owner, own_names: Sequence[str]) -> Holder:
        """Walks from the whole record down to this place. A nearer sign overrules a farther one."""
        holder, among_companions = Holder(selector), False
        path = self._path(place)
        for parent, node in zip([None, *path], path, strict=False):
            if parent and _is_a_products_name(node, parent):
                return Holder("business")
            if _ANOTHER.search(node.key):
                holder = Holder("another")
            elif _STAFF.search(node.key) or self._has_a_staff_role(node):
                holder = Holder("business")
                continue
            elif holder.owner == "business" and (not node.key or node.text is not None):
                continue
            elif _COMPANION.search(node.key):
                if holder.owner in ("user", "selected"):
                    return holder
                among_companions = True
            if node.children and node.children[0].key:
                is_listed = bool(parent and not node.key and self._lists_several(parent))
                holder = self._inside(holder, node, own_names, among_companions, is_listed)
        return holder

    def key_at(self, place: int) -> str:
        return next((node.key for node in reversed(self._path(place)) if node.key), "")

    def fields_beside(self, place: int) -> list[Node]:
        """Every value in the object that holds this place, however deep."""
        return [node for node in _within(self._path(place)[-2:][0]) if node.text is not None]

    def is_prose_at(self, place: int) -> bool:
        leaf = self._path(place)[-1]
        return not kind_of_key(leaf.key) and len((leaf.text or "").split()) > 6

    @cached_property
    def own_names(self) -> list[str]:
        """The names on the records that bear the user's id."""
        holders = (self._identity(node) for node in _within(self._root) if node.children)
        return list({holder.name for holder in holders if holder.owner == "user" and holder.name})

    def _inside(
        self, outer: Holder, node: Node, own_names: Sequence[str], is_companion: bool, is_one_of_many: bool
    ) -> Holder:
        owner, name = self._identity(node)
        if owner in ("user", "another") or not name:
            return Holder(outer.owner if owner == "unknown" else owner, name or outer.name)
        matches = {same_person(name, own) for own in own_names}
        if "same" in matches:
            return Holder("user", name)
        if outer.owner == "another":
            return Holder("another", name)
        if outer.owner in ("user", "selected") and outer.name and same_person(name, outer.name) != "same":
            return Holder("linked", name)
        if matches == {"different"} and not (is_companion or self._customer.speaks_for(name)):
            if is_one_of_many and outer.owner == "user":
                return Holder("linked", name)
            return Holder("another" if self._is_about_customers else "listed", name)
        if owner == "selected":
            return Holder("selected", name)
        # A search that returns several people did not single the user out.
        is_unknown = outer.owner == "business" or (outer.owner == "selected" and is_one_of_many)
        return Holder("unknown" if is_unknown else outer.owner, name)

    def _identity(self, node: Node) -> Holder:
        if id(node) not in self._identities:
            name = self._name_on(node)
            self._identities[id(node)] = Holder(self._owner_by_ids(node, bool(name)), name)
        return self._identities[id(node)]

    def _owner_by_ids(self, node: Node, has_a_name: bool) -> Owner:
        customer = self._customer
        fields = [(one.key, one.text) for one in _own_fields(node) if one.text and not _STAFF.search(one.key)]
        if any(
            value.lower() == customer.user_id.lower() and _can_identify(key, value) for key, value in fields
        ):
            return "user"
        for key, value in fields:
            is_a_holders = bool(_HOLDER_ID.fullmatch(key)) or (
                key == "id" and has_a_name and not value.isdigit()
            )
            if (is_a_holders and " " not in value) or (
                kind_of_key(key) != "reference" and _can_identify(key, value)
            ):
                found = {compare_ids(own, value, is_a_holders=is_a_holders) for own in customer.ids[:1]}
                if "different" in found and (customer.user_id or not customer.typed(value)):
                    return "another"
        if any(customer.is_identified_by(value) and _can_identify(key, value) for key, value in fields):
            return "user"
        return "selected" if any(_is_typed(key, value, customer) for key, value in fields) else "unknown"

    def _name_on(self, node: Node) -> str:
        named = [(one.key, name) for one in _own_fields(node) if (name := self._name_in(one))]
        parts = [name for key, name in named if _NAME_PART.fullmatch(key)]
        whole = (name for key, name in named if kind_of_key(key) == "name" and not _names_another_role(key))
        return " ".join(parts) or next(whole, "")

    def _name_in(self, field: Node) -> str:
        place = bisect_right(self._names, field.end, key=lambda name: name.start) - 1
        is_inside = place >= 0 and field.text is not None and self._names[place].start >= field.text_start
        return self._names[place].value if is_inside and self._names[place].end <= field.end else ""

    def _lists_several(self, listing: Node) -> bool:
        names = (self._identity(node).name for node in listing.children[:30] if node.children)
        return len(set(names) - {""}) > 1

    def _has_a_staff_role(self, node: Node) -> bool:
        roles = (one.text or "" for one in node.children[:30] if _ROLE_KEY.fullmatch(one.key))
        return any(len(role) < 40 and _STAFF.search(role.lower()) for role in roles)

    def _path(self, place: int) -> list[Node]:
        path = [self._root]
        while children := path[-1].children:
            child = children[max(0, bisect_right(children, place, key=lambda node: node.start) - 1)]
            if not child.start <= place < child.end:
                break
            path.append(child)
        return path


def _own_fields(node: Node) -> Iterator[Node]:
    """An object's fields, and those of the objects in it that describe the same person."""
    for child in node.children:
        if child.text is not None and child.key:
            yield child
        elif child.children and child.children[0].key and _DESCRIBES_THE_HOLDER.fullmatch(child.key):
            yield from _own_fields(child)


def _is_a_products_name(field: Node, parent: Node) -> bool:
    """Sofas and dresses are called after people."""
    keys = [one.key for one in parent.children[:30]] if field.key == "name" else []
    is_personal = any(kind_of_key(key) not in (None, "reference") for key in keys if key != "name")
    return any(map(_PRODUCT_KEY.fullmatch, keys)) and not (
        is_personal or any(map(_ABOUT_CUSTOMERS.search, keys))
    )


def _names_another_role(key: str) -> bool:
    return any(role.search(key) for role in (_ANOTHER, _STAFF, _COMPANION))


def _can_identify(key: str, value: str) -> bool:
    """A user whose id is 7 is not in every record with a 7 in it."""
    is_an_id = bool(_HOLDER_ID.fullmatch(key)) or key == "id" or not value.isdigit() or len(value) > 4
    return is_an_id and not _NOT_THE_USERS_OWN.search(key) and not _names_another_role(key)


def _is_typed(key: str, value: str, customer: Customer) -> bool:
    """An order number or a contact is the user's own. Anyone may type a room, a date or an error code."""
    is_a_reference = "@" in value or _BOOKING_CODE.fullmatch(value)
    if not (is_a_reference or kind_of_key(key) or _IDENTIFIES.search(key) or not key):
        return False
    return (
        len(value) > 2
        and customer.typed(value)
        and not (_NOT_THE_USERS_OWN.search(key) or _DATE.fullmatch(value))
    )


def _within(node: Node) -> Iterable[Node]:
    yield node
    for child in node.children:
        yield from _within(child)
