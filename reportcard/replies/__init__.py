"""Rebuilds replies from OpenTelemetry spans, whichever library recorded them."""

from reportcard.replies.building import build_replies
from reportcard.replies.duplicates import duplicate_interval

__all__ = ["build_replies", "duplicate_interval"]
