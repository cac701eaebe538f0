"""Turns a model's name into a folder in the user's cache that is ready to run."""

import hashlib
import logging
import os
import platform
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from qa.errors import ModelError
from qa.models import hub
from qa.models.card import SPAN_HEAD, Role
from qa.models.export import FLOAT_GRAPH, GRAPH
from qa.models.memory import require_memory

log = logging.getLogger(__name__)

_LAYOUT = 2
"""Raised whenever prepared folders change, so that they are made again."""
_UNEXPORTABLE = "unexportable.txt"
LOADING = threading.RLock()
"""Held while a model loads."""


def cache_folder() -> Path:
    return Path(os.environ.get("CANDOR_CACHE") or platformdirs.user_cache_dir("candor"))


@cache
def device() -> str:
    """ "onnx" for the tuned CPU path, or a torch device. `CANDOR_DEVICE` overrides the choice."""
    if sys.platform == "darwin":
        # FAISS and torch each bring an OpenMP there, and the second to load ends the process unless this is set.
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
    if chosen := os.environ.get("CANDOR_DEVICE"):
        return chosen
    # Importing torch takes seconds, so it is asked only where there may be a GPU.
    if shutil.which("nvidia-smi") or (sys.platform, platform.machine()) == ("darwin", "arm64"):
        import torch

        if accelerator := torch.accelerator.current_accelerator(check_available=True):
            return str(accelerator.type)
    return "onnx"


def torch_device() -> str:
    return "cpu" if device() == "onnx" else device()


def graph_in(folder: Path) -> Path | None:
    """The exported graph, if that is what should run."""
    return folder / GRAPH if device() == "onnx" and (folder / GRAPH).exists() else None


def prepare_all(models: Iterable[tuple[str, Role]]) -> None:
    """Prepares several models, saying first how much they download together."""
    missing = [(name, role) for name, role in models if not _is_ready(_folder(name, role))]
    for name in (name for name, role in missing if role == "generator"):
        _require_causal(name, config := hub.configuration(name))
        if device() == "onnx":
            width = 4 if "float32" in (config.get("dtype"), config.get("torch_dtype")) else 2
            require_memory(name, hub.weights_size(name) / width)
    hub.announce(name for name, _ in missing)
    for name, role in missing:
        _prepare(name, role)


def prepare(name: str, role: Role) -> Path:
    prepare_all([(name, role)])
    return _folder(name, role)


def _require_causal(name: str, config: dict[str, Any]) -> None:
    """Tells from the configuration alone, before the weights are fetched."""
    kinds = ["encoder-decoder"] if config.get("is_encoder_decoder") else config.get("architectures")
    if kinds and not any(each.endswith(("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")) for each in kinds):
        raise ModelError(
            f"The model {name} cannot be the generator: its kind is {kinds[0]}, and a generator must be a causal "
            "language model, such as Llama, Qwen or Gemma."
        )


def _folder(name: str, role: Role, layout: int = _LAYOUT) -> Path:
    identity = name + (SPAN_HEAD.read_text(encoding="utf-8") if role == "spotter" else "")
    if Path(name).is_dir():
        files = sorted(file for file in Path(name).resolve().iterdir() if file.is_file())
        identity = repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    digest = hashlib.sha256(f"{layout} {role} {identity}".encode(errors="replace")).hexdigest()[:12]
    return cache_folder() / "models" / f"{re.sub(r'[^A-Za-z0-9.]+', '-', Path(name).name)[:60]}-{digest}"


def _is_ready(folder: Path) -> bool:
    return folder.exists() and (device() != "onnx" or (folder / GRAPH).exists() or (folder / _UNEXPORTABLE).exists())


def _prepare(name: str, role: Role) -> None:
    """Builds beside the final folder and renames it into place, so an interrupted run leaves nothing half made."""
    folder = _folder(name, role)
    if _is_ready(folder):
        return
    source = hub.fetch(name)
    draft = folder.with_name(folder.name + ".partial")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(folder.name + ".lock")):
        if _is_ready(folder):
            return
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            _build(name, role, source, draft)
            shutil.rmtree(draft / FLOAT_GRAPH.parent, ignore_errors=True)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
            for layout in range(1, _LAYOUT):
                shutil.rmtree(_folder(name, role, layout), ignore_errors=True)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _build(name: str, role: Role, source: Path, draft: Path) -> None:
    from rich.console import Console
    from rich.progress import track

    # The float32 graph is twice the size of 16-bit weights, and the 8-bit one stands beside it for a while.
    needed = 3 * sum(file.stat().st_size for file in source.glob("*.safetensors"))
    if device() == "onnx" and shutil.disk_usage(draft).free < needed:
        raise ModelError(f"Preparing {name} needs {needed / 1e9:.1f} GB free in {draft.parent}. Make room and retry.")
    steps = ["describe", *["export", "compress", *["verify"] * (role == "generator")] * (device() == "onnx")]
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    log.warning("Preparing %s, once.", name)
    for step in track(steps, "", console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()):
        command = [sys.executable, "-P", "-m", "qa.models.export", step, role, str(source), str(draft)]
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
        if child.returncode < 0:
            raise ModelError(f"Preparing {name} was stopped, perhaps for lack of memory. Try again.")
        if child.returncode:
            reason = (child.stderr.decode(errors="replace").strip().splitlines() or ["no reason given"])[-1]
            if step == "describe" or "No space left" in reason or "MemoryError" in reason:
                raise ModelError(f"The model {name} cannot be used as the {role}: {reason}")
            log.warning("%s cannot be exported (%s), so it runs in transformers, more slowly.", name, reason)
            for file in draft.glob(GRAPH + "*"):
                file.unlink()
            (draft / _UNEXPORTABLE).write_text(reason, encoding="utf-8")
            return
