"""Finds and loads the pretrained models that run on this machine."""

from dataclasses import dataclass
from importlib.util import find_spec

from reportcard.errors import ReportcardError

INSTALL_COMMAND = "pip install torch transformers"


class ModelUnavailable(ReportcardError):
    """A local model cannot be loaded. The message says why, and how to fix it."""


@dataclass(frozen=True)
class LocalModel:
    name: str
    revision: str


def models_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))
