"""Rewrites a float32 ONNX graph so that its weight matrices multiply in 8-bit integers.

Plain 8-bit ruins a language model's probabilities, because a few channels are far larger than the rest and set
the scale for all. So both sides of each product are first turned by one orthogonal matrix, which leaves the
product as it was and spreads those channels evenly. Each token has its own scale, so its result does not depend
on which tokens are run beside it. Tensors are converted one at a time to bound memory.
"""

import math
from pathlib import Path

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

_LARGEST = 127
_ZERO = 128


def quantise(source: Path, target: Path) -> None:
    model = ir.load(source)
    graph = model.graph
    graph.opset_imports["com.microsoft"] = 1
    if any(value.name == "logits" for value in graph.outputs):
        _compute_last_logits_only(graph)
    inputs: dict[ir.Value, tuple[ir.Value, ir.Value]] = {}
    for node in list(graph):
        if node.op_type != "MatMul":
            continue
        activations, weight = node.inputs
        if activations is None or weight is None or weight.const_value is None or len(weight.const_value.shape) != 2:
            continue
        rows, columns = weight.const_value.shape.numpy()
        if min(rows, columns) < 16:
            continue
        writer = _Writer(graph, node, "int8")
        if activations not in inputs:
            inputs[activations] = _quantise_activations(writer, activations, rows)
        integers, token_scales = inputs[activations]
        product = _multiply(writer, integers, weight.const_value)
        result = writer.node("Mul", product, token_scales)
        ir.convenience.replace_all_uses_with(node.outputs[0], result, replace_graph_outputs=True)
        graph.remove(node, safe=True)
        result.name, result.type, result.shape = node.outputs[0].name, node.outputs[0].type, node.outputs[0].shape
        if not weight.uses():
            del graph.initializers[str(weight.name)]
    ir.save(model, target, external_data=target.name + ".data")


class _Writer:
    """Adds nodes and constants to a graph, ahead of one node."""

    def __init__(self, graph: ir.Graph, before: ir.Node, label: str) -> None:
        self._graph, self._before, self._label, self._count = graph, before, label, 0

    def _name(self) -> str:
        self._count += 1
        return f"{self._before.outputs[0].name}/{self._label}.{self._count}"

    def constant(self, array: NDArray[np.generic] | np.generic) -> ir.Value:
        name = self._name()
        value = ir.Value(name=name, const_value=ir.tensor(np.array(array, order="C"), name=name))
        self._graph.register_initializer(value)
        return value

    def node(self, operator: str, *inputs: ir.Value, domain: str = "") -> ir.Value:
        node = ir.node(operator, inputs, domain=domain)
        node.outputs[0].name = self._name()
        self._graph.insert_before(self._before, node)
        return node.outputs[0]


def _spreading_matrix(size: int) -> NDArray[np.float32]:
    """A symmetric orthogonal matrix whose entries are of like size: Hadamard's where it exists, else Hartley's."""
    products = np.arange(size)[:, None], np.arange(size)[None, :]
    if size & (size - 1) == 0:
        matrix = (-1.0) ** np.bitwise_count(np.bitwise_and(*products))
    else:
        angles = 2 * np.pi * np.multiply(*products) / size
        matrix = np.cos(angles) + np.sin(angles)
    return np.asarray(matrix / math.sqrt(size), dtype=np.float32)


def _rotation(size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Two small factors whose Kronecker product turns `size` channels, at a fraction of a full matrix's cost."""
    right = math.gcd(size, 64)
    return _spreading_matrix(size // right), _spreading_matrix(right)


def _quantise_activations(writer: _Writer, activations: ir.Value, size: int) -> tuple[ir.Value, ir.Value]:
    left, right = _rotation(size)
    squares = writer.node("Reshape", activations, writer.constant(np.array([-1, len(left), len(right)])))
    turned = writer.node("MatMul", writer.constant(left), writer.node("MatMul", squares, writer.constant(right)))
    turned = writer.node("Reshape", turned, writer.node("Shape", activations))
    peaks = writer.node("ReduceMax", writer.node("Abs", turned), writer.constant(np.array([-1])))
    peaks = writer.node("Max", peaks, writer.constant(np.float32(1e-12)))
    unit = writer.node("Div", turned, peaks)
    step, zero = writer.constant(np.float32(1 / _LARGEST)), writer.constant(np.uint8(_ZERO))
    return writer.node("QuantizeLinear", unit, step, zero), peaks


def _multiply(writer: _Writer, integers: ir.Value, tensor: ir.TensorProtocol) -> ir.Value:
    weight = tensor.numpy()
    left, right = _rotation(len(weight))
    turned = right @ (left @ weight.reshape(len(left), -1)).reshape(len(left), len(right), -1)
    turned = turned.reshape(weight.shape)
    del weight
    if isinstance(tensor, ir.ExternalTensor):
        tensor.release()
    # Without VNNI, x86 adds neighbouring products in 16 bits, so each pair of weights must fit the range too.
    pairs = turned[: len(turned) - 1 : 2] + turned[1::2]
    peaks = [each for part in (turned, pairs) for each in (part.max(axis=0), -part.min(axis=0))]
    scales = np.maximum(np.max(peaks, axis=0), 1e-12) / _LARGEST
    del pairs
    turned /= scales
    return writer.node(
        "MatMulIntegerToFloat",
        integers,
        writer.constant(np.rint(turned, out=turned).astype(np.int8)),
        writer.constant(np.float32(1 / _LARGEST)),
        writer.constant(scales.astype(np.float32)),
        writer.constant(np.uint8(_ZERO)),
        domain="com.microsoft",
    )


def _compute_last_logits_only(graph: ir.Graph) -> None:
    """Adds the input `first_logit`: positions before it skip the product with the vocabulary."""
    head = next(node for node in reversed(graph) if node.op_type == "MatMul")
    first = ir.Value(name="first_logit", type=ir.TensorType(ir.DataType.INT64), shape=ir.Shape([1]))
    graph.inputs.append(first)
    writer = _Writer(graph, head, "last")
    hidden = head.inputs[0]
    assert hidden is not None
    end, axis = writer.constant(np.array([np.iinfo(np.int64).max])), writer.constant(np.array([1]))
    head.replace_input_with(0, writer.node("Slice", hidden, first, end, axis))
    for value in (*graph.outputs[:1], head.outputs[0]):
        value.shape = None
