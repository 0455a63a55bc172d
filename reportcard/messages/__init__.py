"""The one reader of chat messages and token usage, for spans, reply logs and targets.

It takes JSON values in the shape of any provider or framework. What it cannot read is None, never an error.
"""

from reportcard.messages.bodies import (
    CUT_OFF,
    ChatRequest,
    ChatResponse,
    cut_off_error,
    error_in,
    is_response,
    read_request,
    read_response,
    stopping_guardrail,
)
from reportcard.messages.metadata import dimensions_in, is_tag, tags_in
from reportcard.messages.streams import Stream, is_aside
from reportcard.messages.tools import ToolUse, read_arguments, read_tool, read_tool_call, read_tool_result
from reportcard.messages.turns import (
    ROLES,
    Turn,
    history_of,
    is_message,
    last_user_text,
    read_completion,
    read_instructions,
    read_message,
    read_messages,
    tool_uses_of,
)
from reportcard.messages.usage import TokenCounts, read_usage, tokens_of

__all__ = [
    "CUT_OFF",
    "ROLES",
    "ChatRequest",
    "ChatResponse",
    "Stream",
    "TokenCounts",
    "ToolUse",
    "Turn",
    "cut_off_error",
    "dimensions_in",
    "error_in",
    "history_of",
    "is_aside",
    "is_message",
    "is_response",
    "is_tag",
    "last_user_text",
    "read_arguments",
    "read_completion",
    "read_instructions",
    "read_message",
    "read_messages",
    "read_request",
    "read_response",
    "read_tool",
    "read_tool_call",
    "read_tool_result",
    "read_usage",
    "stopping_guardrail",
    "tags_in",
    "tokens_of",
    "tool_uses_of",
]
