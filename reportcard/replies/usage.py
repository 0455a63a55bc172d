"""The token counts of a reply."""

from typing import Any

from reportcard.model import Usage
from reportcard.replies.step import Step, Tokens


def usage_of(calls: list[Step]) -> dict[str, Any]:
    """A total is unknown if any call's part is, except that a failed call with no counts used nothing."""
    counted = [(call, call.tokens or Tokens()) for call in calls if call.tokens or not call.error]
    given, output, cached = ([tokens[column] for _, tokens in counted] for column in range(3))
    input_tokens = _total(given)
    # Libraries leave out a cache count of zero.
    cache_reads = [count for count in cached if count is not None]
    return {
        "input_tokens": input_tokens,
        "output_tokens": _total(output),
        "cached_input_tokens": sum(cache_reads) if cache_reads and input_tokens else None,
        "calls": tuple(
            Usage(
                model=call.model or call.requested_model,
                input_tokens=tokens.input,
                output_tokens=tokens.output,
                cached_input_tokens=tokens.cached,
                cache_write_tokens=tokens.cache_write,
                reasoning_tokens=tokens.reasoning,
            )
            for call, tokens in counted
        ),
    }


def _total(counts: list[int | None]) -> int | None:
    return sum(filter(None, counts)) if counts and None not in counts else None
