"""The shop's tools. They change nothing, so the same question always gets the same reply."""

from collections.abc import Callable
from inspect import signature
from typing import Any

_ORDERS: dict[str, dict[str, Any]] = {
    "LL-20417": {"status": "dispatched", "carrier": "Parcelwing", "total": "£89"},
    "LL-20533": {"status": "processing", "total": "£48"},
}
_SIZES_IN_STOCK = {"rain jacket": ("S", "M"), "fleece": ("M", "L"), "wool jumper": ("L",)}


class ToolError(Exception):
    """What the model is told when a tool cannot do as asked."""


def get_order(order_id: str) -> dict[str, Any]:
    """Look up the status of an order."""
    if order_id not in _ORDERS:
        raise ToolError(f"Order {order_id} was not found.")
    return {"order_id": order_id} | _ORDERS[order_id]


def cancel_order(order_id: str) -> dict[str, Any]:
    """Cancel an order that is not yet dispatched."""
    order = get_order(order_id)
    if order["status"] == "dispatched":
        raise ToolError(f"Order {order_id} is already dispatched and cannot be cancelled.")
    return {"order_id": order_id, "status": "cancelled", "refund": order["total"]}


def check_stock(product: str, size: str) -> dict[str, Any]:
    """Check whether a product is in stock in a size."""
    return {"product": product, "size": size, "in_stock": size in _SIZES_IN_STOCK.get(product.lower(), ())}


def transfer_to_agent(reason: str) -> dict[str, Any]:
    """Transfer the customer to a human colleague."""
    return {"transferred": True, "to": "a colleague"}


_TOOLS: dict[str, Callable[..., dict[str, Any]]] = {
    tool.__name__: tool for tool in (get_order, cancel_order, check_stock, transfer_to_agent)
}
DEFINITIONS = [
    {
        "name": name,
        "description": tool.__doc__,
        "parameters": {
            "type": "object",
            "properties": {parameter: {"type": "string"} for parameter in signature(tool).parameters},
            "required": list(signature(tool).parameters),
        },
    }
    for name, tool in _TOOLS.items()
]


def call_tool(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if name not in _TOOLS or arguments.keys() != signature(_TOOLS[name]).parameters.keys():
        raise ToolError(f"There is no tool {name} that takes {', '.join(arguments) or 'no arguments'}.")
    return _TOOLS[name](**{parameter: str(value) for parameter, value in arguments.items()})
