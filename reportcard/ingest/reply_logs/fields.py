"""Turns one row of a log into a reply."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from reportcard.ingest.reply_logs import parts
from reportcard.ingest.reply_logs.columns import COLUMNS, unwrapped
from reportcard.ingest.reply_logs.conversation import as_turns, exchange_in, read_turns
from reportcard.ingest.reply_logs.tags import tags_of
from reportcard.ingest.reply_logs.timing import latency_of, timestamp_of
from reportcard.messages import Turn, cut_off_error, stopping_guardrail
from reportcard.model import Reply
from reportcard.tables import BadCellError, Row, is_blank, is_nothing, parse_structure, parse_text

_NO_ERROR = frozenset({"false", "no", "0", "ok", "success", "{}", "[]"})
_FAILED_STATUSES = frozenset({"error", "errored", "timeout", *map(str, range(400, 600))})
_USUAL_TIERS = frozenset({"", "auto", "default", "standard"})
_NAMES = (
    *("session_id", "user_id", "version", "service", "environment", "model"),
    *("trace_id", "content_hint", "stopped_by"),
)
_COUNTS = ("input_tokens", "cached_input_tokens", "output_tokens")
_BILLED_COUNTS = ("cache_write_tokens", "cache_write_1h_tokens", "web_searches")
_read_phrases = partial(parts.read_texts, separators=";\n")


def reply_in(
    row: Row,
    needs_question: bool,
    tag_columns: Sequence[str] = (),
    unit_of_file: Callable[[], str] | None = None,
) -> Reply:
    """Raises BadCellError, or pydantic's ValidationError."""
    row = unwrapped(row)
    fields = _exchange(row) | _circumstances(row) | _expectations(row)
    fields |= {"tags": tags_of(row, tag_columns), "latency_s": latency_of(row, unit_of_file)}
    reason = fields.pop("finish_reason")
    reason = row.text("finish_reason") or reason
    fields["error"] = fields["error"] or cut_off_error(reason)
    fields["stopped_by"] = fields.get("stopped_by") or stopping_guardrail(reason, fields["answer"])
    _settle_texts(fields, row, needs_question)
    return Reply(**{name: value for name, value in fields.items() if value is not None})


def _exchange(row: Row) -> dict[str, Any]:
    """Columns of their own come before what a list of messages says."""
    asked, answered = as_turns(row.values.get("question")), as_turns(row.values.get("answer"))
    question = None if asked else row.text("question")
    turns = asked or row.read("messages", read_turns) or row.read("history", read_turns) or []
    answer = None if answered else row.text("answer")
    is_whole = asked or not is_nothing(row.values.get("messages"))
    said_last = next((turn.text for turn in reversed(turns) if turn.role == "user"), None)
    # A history often ends with the question itself, but a question that was answered and asked again is new.
    if question and (question != said_last or not (is_whole or turns[-1].role == "user")):
        turns = [*turns, Turn("user", question)]
    found = exchange_in([*turns, *(answered or ())] if question or is_whole else answered or [])
    own = {
        "answer": answer,
        "system": row.text("system"),
        "other_outputs": row.read("other_outputs", parts.read_texts),
        "tools": row.read("tools", parts.read_tools),
        "tool_calls": row.read("tool_calls", parts.read_tool_calls),
    }
    return found | {name: value for name, value in own.items() if value} | {"contexts": _contexts(row)}


def _contexts(row: Row) -> list[dict[str, Any]] | None:
    contexts = row.read("contexts", parts.read_contexts)
    ids = row.read("context_ids", parts.read_names)
    if contexts and ids and len(ids) == len(contexts):
        return [context | {"id": context_id} for context, context_id in zip(contexts, ids, strict=True)]
    return contexts


def _circumstances(row: Row) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "id": row.text("id"),
        **{name: row.read(name, _read_name) for name in _NAMES if name in row.values},
        **{name: row.whole_number(name) for name in _COUNTS if name in row.values},
        "timestamp": timestamp_of(row),
        "error": _error(row),
    }
    if isinstance(calls := parse_structure(row.values.get("calls")), list):
        fields["calls"] = calls
    elif billed := _billing(row):
        fields["calls"] = [billed | {name: fields.get(name) for name in ("model", *_COUNTS)}]
    if row.text("origin") in ("load", "suite"):
        fields |= {"origin": row.text("origin"), "run": row.text("run")}
    return fields


def _read_name(value: object) -> str:
    return parse_text(value).strip()


def _billing(row: Row) -> dict[str, Any] | None:
    """What changes the price of the call, besides its model and its three counts."""
    if row.values.keys().isdisjoint((*_BILLED_COUNTS, "provider", "service_tier")):
        return None
    found: dict[str, Any] = {name: row.whole_number(name) for name in _BILLED_COUNTS}
    tier = (row.text("service_tier") or "").strip().lower()
    found |= {"provider": row.text("provider"), "service_tier": None if tier in _USUAL_TIERS else tier}
    return found | {"reasoning_tokens": row.whole_number("reasoning_tokens")} if any(found.values()) else None


def _error(row: Row) -> str | None:
    error = row.read("error", parse_text)
    if error and error.strip().lower() not in _NO_ERROR:
        return (
            "The log marks this reply as failed." if error.strip().lower() in ("true", "yes", "1") else error
        )
    status = (row.text("status") or "").strip().lower()
    return f"The log gives the status {status}." if status in _FAILED_STATUSES else None


def _expectations(row: Row) -> dict[str, Any]:
    labels = parse_structure(row.values.get("labels"))
    reference = row.values.get("reference")
    return {
        # "None" or "N/A" can be the right answer, so only an empty cell is no reference.
        "reference": None if is_blank(reference) else parts.read_texts(reference),
        "expected_sources": row.read("expected_sources", parts.read_source_names),
        "expected_tools": row.read("expected_tools", parts.read_names),
        "must_include": row.read("must_include", _read_phrases),
        "must_not_include": row.read("must_not_include", _read_phrases),
        "should_refuse": row.boolean("should_refuse"),
        "labels": {check: parse_text(label) for check, label in labels.items() if not is_blank(label)}
        if isinstance(labels, dict)
        else None,
    }


def _settle_texts(fields: dict[str, Any], row: Row, needs_question: bool) -> None:
    """An empty answer is a reply to be graded. A row with nowhere to hold one is not a reply."""
    if fields.get("content_hint") or fields.get("stopped_by"):
        return
    if needs_question and fields["question"] is None and "question" not in row.values:
        raise MissingTextError("question", row)
    if fields["answer"] is None and not fields["error"]:
        if "answer" not in row.values:
            raise MissingTextError("answer", row)
        if fields["question"] is None:
            raise BadCellError("both the question and the answer are empty.")
        fields["answer"] = ""


class MissingTextError(BadCellError):
    def __init__(self, name: str, row: Row) -> None:
        self.has_the_other = not row.values.keys().isdisjoint({"question", "answer", "messages"})
        aliases = next(column.aliases for column in COLUMNS if column.name == name)
        unknown = ", ".join(repr(str(heading)[:30]) for heading in list(row.others)[:12])
        super().__init__(
            f'there is no "{name}" (or {", ".join(aliases[:4])}).'
            + (f" These names are not known: {unknown}." if unknown else "")
        )
