"""Reads reportcard.toml."""

import os
import tomllib
from pathlib import Path

from pydantic import ValidationError

from reportcard.config.settings import Settings
from reportcard.errors import InputError

DEFAULT_PATH = Path("reportcard.toml")


def load_settings(path: Path | str | None = None) -> Settings:
    """The settings in `path`, else in $REPORTCARD_CONFIG, else in ./reportcard.toml if there is one."""
    named = path or os.environ.get("REPORTCARD_CONFIG")
    if not named and not DEFAULT_PATH.exists():
        return Settings()
    path = Path(named or DEFAULT_PATH)
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Settings.model_validate(values, context={"folder": path.resolve().parent})
    except OSError as error:
        raise InputError(f"{path}: cannot read the settings: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from error
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {fault}" for fault in describe_faults(error))) from error


def describe_faults(error: ValidationError) -> list[str]:
    """One line for each fault, as "place: cause"."""
    return [
        ": ".join(
            filter(None, (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")))
        )
        for fault in error.errors()
    ]
