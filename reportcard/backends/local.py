"""Finds and loads the pretrained models that run on this machine."""

import os
import shlex
import sys
import time
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from reportcard.errors import ReportcardError

if TYPE_CHECKING:
    from reportcard.backends.transformer import Transformer

# Names the libraries, not the `models` extra: "reportcard" on PyPI is another project.
_PYTHON = shlex.quote(sys.executable)
_INSTALLER = f"{_PYTHON} -m pip install" if find_spec("pip") else f"uv pip install --python {_PYTHON}"
INSTALL_COMMAND = f"{_INSTALLER} torch transformers"

_MODEL_FILES = ["config.json", "model.safetensors", "*token*.json", "vocab.txt"]
_RETRY_AFTER_S = 600

Head = Literal["classifier", "encoder"]


class ModelUnavailable(ReportcardError):
    """A local model cannot be loaded. The message says why, and how to fix it."""


@dataclass(frozen=True)
class LocalModel:
    name: str
    revision: str


@dataclass(frozen=True, eq=False)
class Loaded:
    tokenizer: Any
    network: "Transformer"

    def encode(self, given: str | tuple[str, str], most_tokens: int) -> Any:
        """The tokens of a text or a pair, and where they stand. A "[SEP]" in a user's text stays text."""
        return self.tokenizer(
            *([given] if isinstance(given, str) else given),
            truncation=True,
            max_length=most_tokens,
            split_special_tokens=True,
            return_offsets_mapping=True,
        )


_loaded: dict[tuple[LocalModel, Head, Path | None], Loaded] = {}
_failed: dict[tuple[LocalModel, Path | None], tuple[float, str]] = {}


def revision_of(weights: Path) -> str:
    return sha256(weights.read_bytes()).hexdigest()[:12]


def models_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def load(model: LocalModel, head: Head, folder: Path | None) -> Loaded:
    """The model, read once per process from `folder`, or else from the Hugging Face cache."""
    if loaded := _loaded.get((model, head, folder)):
        return loaded
    if not models_installed():
        raise ModelUnavailable(f"The local models are not installed. Run: {INSTALL_COMMAND}")
    retry_at, message = _failed.get((model, folder), (0.0, ""))
    if time.monotonic() < retry_at:
        raise ModelUnavailable(message)
    try:
        loaded = _read(_in_folder(model, folder), head) if folder else _from_hub(model, head)
    except Exception as error:
        message = _why_not(model, folder, error)
        _failed[model, folder] = time.monotonic() + _RETRY_AFTER_S, message
        raise ModelUnavailable(message) from error
    _loaded[model, head, folder] = loaded
    return loaded


def _in_folder(model: LocalModel, folder: Path) -> Path:
    if not (folder / model.name).is_dir():
        raise FileNotFoundError(f"there is no folder {folder / model.name}")
    return folder / model.name


def _from_hub(model: LocalModel, head: Head) -> Loaded:
    from huggingface_hub import snapshot_download

    def snapshot(cached: bool) -> Path:
        return Path(
            snapshot_download(
                model.name,
                revision=model.revision,
                allow_patterns=_MODEL_FILES,
                ignore_patterns="*/*",
                local_files_only=cached,
            )
        )

    try:
        return _read(snapshot(cached=True), head)
    except (OSError, ValueError):
        print(f"Downloading the model {model.name}. This happens once.", file=sys.stderr)
        return _read(snapshot(cached=False), head)


def _read(path: Path, head: Head) -> Loaded:
    # PyTorch keeps a compiled kernel for each shape of batch: by default, most of a gigabyte of them.
    for cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "32")
    # Threads that spin while they wait cost several times the work itself when cores are shared.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import torch
    import transformers
    from huggingface_hub.utils.tqdm import enable_progress_bars

    from reportcard.backends import int8
    from reportcard.backends.transformer import Transformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    enable_progress_bars()  # The line above also silences downloads, which should show.
    loader = (
        transformers.AutoModelForSequenceClassification if head == "classifier" else transformers.AutoModel
    )
    pretrained = loader.from_pretrained(path, dtype="auto", use_safetensors=True)
    has_gpu = torch.cuda.is_available()
    network = Transformer(pretrained.eval().requires_grad_(False), not has_gpu and int8.is_supported())
    network.to("cuda" if has_gpu else "cpu")
    return Loaded(transformers.AutoTokenizer.from_pretrained(path), network)


def _why_not(model: LocalModel, folder: Path | None, error: Exception) -> str:
    cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".") or type(error).__name__
    if folder:
        target = shlex.quote(str(folder / model.name))
        fix = f"Fetch it with: hf download {model.name} --revision {model.revision} --local-dir {target}"
    else:
        fix = "Check the connection to huggingface.co, or name a copy with [models] folder in the settings."
    return f"The model {model.name} could not be loaded ({cause}). {fix}"
