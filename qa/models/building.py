"""Writes a generator's float32 graph, with ONNX Runtime's model builder."""

import runpy
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

_BUILDER = "onnxruntime_genai.models.builder"


def build_generator(source: Path, folder: Path) -> None:
    _mend_smollm3(import_module(_BUILDER).SmolLM3Model)
    # Building straight to 8 bits holds every weight in memory. To float32, they are converted one at a time.
    sys.argv = ["builder", "-i", str(source), "-o", str(folder), "-c", str(folder / "scratch")]
    sys.argv += ["-p", "fp32", "-e", "cpu", "--extra_options", "shared_embeddings=false", "hf_token=false"]
    # A cache that keeps only a sliding window could not be wound back to the start of a prompt.
    sys.argv.append("windowed_kv_cache=false")
    runpy.run_module(_BUILDER, run_name="__main__")


def _mend_smollm3(builder: Any) -> None:
    """Some of its layers have no rotary embeddings. The builder takes them out of the attention, and then adds them
    as a step of their own, unless it is also told that the layer has none."""
    make_attention = builder.make_attention

    def with_own_rope(self: Any, layer: int, *arguments: Any, **options: Any) -> None:
        usual = self.attention_attrs["rope"]
        self.attention_attrs["rope"] = usual and bool(self.no_rope_layers[layer])
        make_attention(self, layer, *arguments, **options)
        self.attention_attrs["rope"] = usual

    builder.make_attention = with_own_rope
