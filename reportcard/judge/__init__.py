"""Puts questions about replies to an LLM judge, and accepts a verdict only if its quotes are found."""
