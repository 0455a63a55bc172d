"""Reads sources, tools and tool calls, in the shapes that common libraries log them."""

import re
from typing import Any

from reportcard.messages import read_tool, read_tool_call
from reportcard.messages.values import first_of
from reportcard.model import Tool
from reportcard.tables import BadCellError, is_blank, masked, parse_list, parse_structure, parse_text

_OPENS_A_LIST = re.compile(r"""\s*\[\s*(?:\{\s*)?["']""")
_NAME_SEPARATORS = ",;|\n"


def text_or_none(value: object) -> str | None:
    return None if is_blank(value) else parse_text(value)


def whole_list(value: object, separators: str = "") -> list[Any]:
    """A list that was cut short, as a spreadsheet does to a long cell, must not pass for one plain text."""
    parsed = parse_structure(value)
    if isinstance(parsed, str) and _OPENS_A_LIST.match(parsed):
        raise BadCellError(
            f"{masked(value)} begins as a list, but is not valid JSON. Was the cell cut short?"
        )
    return parse_list(parsed, separators)


def read_texts(value: object, separators: str = "") -> list[str]:
    items = parse_list(value, separators)
    # A text such as "[1, 2]" or '{"a": 1}' is what is expected, and not a list of expectations.
    if isinstance(value, str) and not all(isinstance(item, str) for item in items):
        return [value]
    return [parse_text(item) for item in items]


def read_names(value: object, separators: str = _NAME_SEPARATORS) -> list[str]:
    return [
        parse_text(
            first_of(_function(item), "name", "id", "title") or item if isinstance(item, dict) else item
        )
        for item in whole_list(value, separators)
    ]


def read_source_names(value: object) -> list[str]:
    """Commas separate ids, but may also stand inside a title."""
    ids = read_names(value)
    return read_names(value, ";|\n") if any(" " in name for name in ids) else ids


def read_contexts(value: object) -> list[dict[str, Any]]:
    return [_context(item) for item in whole_list(value)]


def read_tools(value: object) -> list[Tool]:
    tools = []
    for item in map(_function, whole_list(value, _NAME_SEPARATORS)):
        if not (tool := read_tool(item | {"parameters": parse_structure(item.get("parameters"))})):
            raise BadCellError(f"{masked(item)} has no name.")
        tools.append(tool)
    return tools


def read_tool_calls(value: object) -> list[dict[str, Any]]:
    return [_tool_call(_function(item)) for item in whole_list(value, _NAME_SEPARATORS)]


def _tool_call(call: dict[str, Any]) -> dict[str, Any]:
    """Unlike a message, a log holds a call and its result in one object."""
    use = read_tool_call(call)
    arguments = first_of(call, "input_parameters", "tool_input", "parameters")
    result = first_of(call, "result", "output", "response", "observation")
    return {
        "name": use.name or first_of(call, "tool", "tool_name"),
        "arguments": parse_structure(arguments if use.arguments is None else use.arguments),
        "result": use.result if result is None else parse_text(result),
        "error": text_or_none(call.get("error") or None),
    }


def _function(item: object) -> dict[str, Any]:
    """OpenAI nests a tool's name and arguments under "function"."""
    if not isinstance(item, dict):
        return {"name": item}
    return item | item["function"] if isinstance(item.get("function"), dict) else item


def _context(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {"text": parse_text(item)}
    for wrapper in ("node", "kwargs", "document", "metadata"):
        if isinstance(item.get(wrapper), dict):
            item = item[wrapper] | {name: value for name, value in item.items() if value is not None}
    text = first_of(
        item, "text", "content", "page_content", "pageContent", "chunk", "passage", "snippet", "body"
    )
    return {
        "id": text_or_none(
            first_of(item, "id", "doc_id", "document_id", "id_", "chunk_id", "doc_uri", "source")
        ),
        "title": text_or_none(first_of(item, "title", "name")),
        "text": parse_text(item if text is None else text),
        "url": text_or_none(first_of(item, "url", "uri", "link")),
    }
