"""Reads reportcard.toml, and the TOML files that it names."""

import os
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from reportcard.config.settings import Settings
from reportcard.errors import InputError

DEFAULT_PATH = Path("reportcard.toml")

_Model = TypeVar("_Model", bound=BaseModel)


def load_settings(path: Path | str | None = None) -> Settings:
    """The settings in `path`, else in $REPORTCARD_CONFIG, else in ./reportcard.toml if there is one."""
    named = path or os.environ.get("REPORTCARD_CONFIG")
    if not named and not DEFAULT_PATH.exists():
        return Settings()
    return read_toml(Path(named or DEFAULT_PATH), Settings, "settings")


def settings_from(given: Settings | Path | str | None) -> Settings:
    """For the Python API, which takes settings or their path."""
    return given if isinstance(given, Settings) else load_settings(given)


def read_toml(path: Path, shape: type[_Model], what: str) -> _Model:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return shape.model_validate(values, context={"folder": path.resolve().parent})
    except OSError as error:
        raise InputError(f"{path}: cannot read the {what}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from error
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {fault}" for fault in describe_faults(error))) from error


def describe_faults(error: ValidationError) -> list[str]:
    """One line for each fault, as "place: cause"."""
    faults = ((".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors())
    return [f"{place}: " * bool(place) + cause.removeprefix("Value error, ") for place, cause in faults]
