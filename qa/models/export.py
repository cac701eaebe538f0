"""The steps that prepare a model: `python -m qa.models.export STEP ROLE SOURCE FOLDER`.

Each runs in a process of its own, so that the memory of one is free before the next begins.
"""

import gc
import sys
from pathlib import Path
from typing import cast

from qa.models.building import build_generator
from qa.models.card import Card, Role
from qa.models.describing import describe
from qa.models.memory import keep_paged_out

FLOAT_GRAPH = Path("float32", "model.onnx")
GRAPH = "model.onnx"


def export(role: Role, source: Path, folder: Path) -> None:
    """Writes the float32 graph."""
    target = folder / FLOAT_GRAPH
    target.parent.mkdir()
    if role == "generator":
        build_generator(source, target.parent)
        return

    import torch

    from qa.models.lean import lean
    from qa.models.torch_models import load_module

    names = ["ids", "type_ids"] if Card.load(folder).uses_type_ids else ["ids"]
    example = (torch.arange(5, 25)[None], torch.zeros(1, 20, dtype=torch.long))
    torch.onnx.export(
        lean(load_module(source, role)),
        example[: len(names)],
        target,
        input_names=names,
        output_names=["output"],
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=18,
        dynamo=False,
    )


def compress(role: Role, source: Path, folder: Path) -> None:
    """Writes the 8-bit graph, and checks that it opens."""
    from qa.models.onnx_models import open_session
    from qa.models.probing import channel_strengths
    from qa.models.quantise import quantise_encoder, quantise_generator

    if role == "generator":
        quantise_generator(folder / FLOAT_GRAPH, folder / GRAPH, None)
        # A graph refers to itself, so only the collector frees its weights.
        gc.collect()
        strengths = channel_strengths(folder / GRAPH)
        quantise_generator(folder / FLOAT_GRAPH, folder / GRAPH, strengths)
        gc.collect()
    else:
        quantise_encoder(folder / FLOAT_GRAPH, folder / GRAPH)
    open_session(folder / GRAPH, threads=1, packed=False)


def verify(role: Role, source: Path, folder: Path) -> None:
    """The builder may pass over a feature of a generator that it does not know."""
    from qa.models.probing import follows_original

    if not follows_original(folder / GRAPH, source):
        sys.exit("the exported model does not give what the original does")


if __name__ == "__main__":
    step = {"describe": describe, "export": export, "compress": compress, "verify": verify}[sys.argv[1]]
    keep_paged_out(Path(sys.argv[3]))
    step(cast(Role, sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))
