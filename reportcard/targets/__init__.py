"""An HTTP app under test: how to ask it a question, and how to read what it sends back."""

from reportcard.targets.app import HttpApp, Request
from reportcard.targets.describing import describe_app
from reportcard.targets.outcome import ERROR_KINDS, ErrorKind, Outcome
from reportcard.targets.reading import ResponseReader

__all__ = ["ERROR_KINDS", "ErrorKind", "HttpApp", "Outcome", "Request", "ResponseReader", "describe_app"]
