"""Finds a model's files: in a folder, in Hugging Face's cache, or by downloading them."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qa.errors import ModelError

log = logging.getLogger(__name__)

# Weights come as safetensors alone: the older format is a pickle, which can run code.
_WANTED = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors", "*/model.safetensors"]
_UNWANTED = ["onnx/*", "openvino/*", "runs/*", "original/*"]
_SERVE = "Serve it with llama-server, and name that with --server."


def announce(names: Iterable[str]) -> None:
    """Says how much these models still have to download, if anything."""
    missing = (name for name in dict.fromkeys(names) if not _on_disk(name))
    if sizes := {name: sum(e.file_size or 0 for e in _listing(name) if e.will_download) / 1e6 for name in missing}:
        listed = ", ".join(f"{name} ({size:,.0f} MB)" for name, size in sizes.items())
        log.warning("Downloading %s MB from huggingface.co, once: %s.", f"{sum(sizes.values()):,.0f}", listed)


def weights_size(name: str) -> int:
    """In bytes, without fetching them."""
    if folder := _on_disk(name):
        return sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    return sum(file.file_size or 0 for file in _listing(name) if file.filename.endswith(".safetensors"))


def _listing(name: str) -> Any:
    from huggingface_hub.utils.tqdm import disable_progress_bars

    with _explained(name), disable_progress_bars():
        return _snapshot(name, dry_run=True)


def _snapshot(name: str, **options: Any) -> Any:
    import huggingface_hub

    return huggingface_hub.snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, **options)


def configuration(name: str) -> dict[str, Any]:
    """The model's config.json, without its weights."""
    import huggingface_hub

    if folder := _on_disk(name):
        file = folder / "config.json"
    else:
        with _explained(name):
            file = Path(str(huggingface_hub.hf_hub_download(name, "config.json")))
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"The model {name} has no readable config.json, so it is no Hugging Face model.") from error


def fetch(name: str) -> Path:
    """The folder that holds the model's files. The network is used only if some are missing."""
    if folder := _on_disk(name):
        return folder
    with _explained(name):
        folder = Path(_snapshot(name))
    if not any(folder.glob("*.safetensors")):
        raise ModelError(f"The model {name} has no weights in safetensors format. Choose another.")
    return folder


def _on_disk(name: str) -> Path | None:
    if Path(name).is_dir():
        return Path(name).resolve()
    if name.startswith(("http://", "https://")):
        raise ModelError("A model is named as maker/model, or by its folder. A server's address goes in --server.")
    if name.lower().endswith(".gguf"):
        raise ModelError(f"Candor does not run GGUF files such as {name}. {_SERVE}")
    try:
        folder = Path(_snapshot(name, local_files_only=True))
    except OSError, ValueError:
        return None
    return folder if any(folder.glob("*.safetensors")) else None


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except Exception as error:
        cause = error.__cause__ if isinstance(error.__cause__, errors.HfHubHTTPError) else error
        if isinstance(cause, errors.GatedRepoError):
            raise ModelError(
                f"The model {name} is gated. Ask for access at https://huggingface.co/{name}, and then sign in with "
                "`hf auth login`, or set HF_TOKEN."
            ) from error
        if isinstance(cause, errors.RemoteEntryNotFoundError):
            raise ModelError(f"The model {name} is not in transformers' format. It may be GGUF. {_SERVE}") from error
        refused = isinstance(cause, errors.HfHubHTTPError) and cause.response.status_code in (401, 403, 404)
        if refused or isinstance(error, errors.HFValidationError):
            raise ModelError(
                f"Unknown model {name!r}: it is neither a folder nor a model that huggingface.co offers. "
                "Check the name."
            ) from error
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            raise ModelError(f"The model {name} could not be saved: {error.strerror}.") from error
        raise ModelError(
            f"The model {name} is not on this computer yet, and huggingface.co cannot be reached. "
            "Connect to the network for the first run; later runs need none."
        ) from error
