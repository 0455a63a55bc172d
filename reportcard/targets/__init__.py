"""Every way to call an app under test: over HTTP, as a model, or as a Python function."""

from reportcard.targets.app import HttpApp, HttpRequest
from reportcard.targets.describing import describe_app
from reportcard.targets.response import ERROR_KINDS, ErrorKind, ResponseReader, TargetResponse

__all__ = [
    "ERROR_KINDS",
    "ErrorKind",
    "HttpApp",
    "HttpRequest",
    "ResponseReader",
    "TargetResponse",
    "describe_app",
]
