"""The least time that an answer's products with weight matrices can take on this CPU.

Each pass is given the longer of two times: its arithmetic at the kernel's best rate, and reading its weights once.
"""

import tempfile
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import onnx
import onnx_ir

from qa.models.onnx_models import OnnxDecoder, OnnxEncoder, open_session


class MatrixWork:
    def __init__(self) -> None:
        self._passes: list[tuple[Path, int, int | None]] = []

    @contextmanager
    def counting(self) -> Iterator[None]:
        encode, forward = OnnxEncoder.__call__, OnnxDecoder.forward

        def encoding(model: OnnxEncoder, encodings: Any) -> Any:
            self._passes.append((model.graph, sum(map(len, encodings)), None))
            return encode(model, encodings)

        def decoding(model: OnnxDecoder, ids: Any, start: int, last: int) -> Any:
            self._passes.append((model.graph, len(ids), last))
            return forward(model, ids, start, last)

        with patch.object(OnnxEncoder, "__call__", encoding), patch.object(OnnxDecoder, "forward", decoding):
            yield

    def figures(self, answers: int, seconds: float) -> dict[str, float]:
        """Means for one answer."""
        products, reading = 512 * _weights_a_second(512, 2048, 8192), _weights_a_second(1, 8192, 65536)
        least = {"encoders": 0.0, "generator": 0.0}
        for graph, tokens, last in self._passes:
            *body, final = _matrices(graph)
            count = tokens * sum(body) + (tokens if last is None else last) * final
            least["encoders" if last is None else "generator"] += max(count / products, (sum(body) + final) / reading)
        passes = [tokens for _, tokens, last in self._passes if last]
        figures = {f"{name}_least": value / answers for name, value in least.items()}
        figures |= {"measured": seconds / answers, "times_the_least": seconds / sum(least.values())}
        figures |= {"generator_passes": len(passes) / answers, "generator_tokens": sum(passes) / answers}
        return figures | {"giga_operations_a_second": 2 * products / 1e9, "gigabytes_a_second": reading / 1e9}


@cache
def _matrices(graph: Path) -> list[int]:
    weights = (value.const_value for value in onnx_ir.load(graph).graph.initializers.values())
    return [each.size for each in weights if each is not None and each.dtype == onnx_ir.DataType.INT8]


def _weights_a_second(tokens: int, inputs: int, outputs: int) -> float:
    text = f"""<ir_version: 9, opset_import: ["": 18]> one (uint8[{tokens}, {inputs}] x) => (int32[?, ?] y)
        {{ y = MatMulInteger(x, w) }}"""
    model = onnx.parser.parse_model(text)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((inputs, outputs), np.int8), "w"))
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, file := Path(scratch, "model.onnx"))
        session, feed = open_session(file, threads=0), {"x": np.ones((tokens, inputs), np.uint8)}
        return inputs * outputs / min(timeit.repeat(lambda: session.run(None, feed), number=1, repeat=20))
