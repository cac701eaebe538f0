"""Rewrites a float32 ONNX graph so that its weight matrices multiply in 8-bit integers.

Plain 8-bit ruins a language model's probabilities, because a few channels are far larger than the rest and set
the scale for all. So both sides of each product are first rotated by one orthogonal matrix, which leaves the
product as it was and spreads those channels evenly. Tensors are converted one at a time to bound memory.
"""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

from qa.models.graphs import MICROSOFT, Writer, compute_last_logits_only, replace_node, take_bias, weight_products

_LARGEST = 127
_LARGEST_PAIR = 140
"""Without VNNI, x86 adds neighbouring products in 16 bits. Two weights that sum to 128 can never overflow that, and up
to this sum it takes two neighbouring activations that are both near their peak, which rotated ones hardly ever are."""
_ZERO = 128
_ENCODER_BLOCK = 32
_OUTPUTS_AT_ONCE = 1024
"""The output layer alone can be a gigabyte, and turning it takes several copies."""

Channels = NDArray[np.float32]
Rotation = tuple[NDArray[np.float32], NDArray[np.float32]]
"""Two small factors whose Kronecker product rotates all the channels, at a fraction of a full matrix's cost."""


def quantise_generator(source: Path, target: Path, strengths: Mapping[str, Channels] | None) -> None:
    """Each token has its own scale, so its result does not depend on which tokens are run beside it.

    `strengths` has the usual square of each channel, for each product's activations by name. Without them, the graph
    gets those activations as further outputs, so that they can be measured.
    """
    model = ir.load(source)
    compute_last_logits_only(model.graph)
    inputs: dict[ir.Value, tuple[ir.Value, ir.Value, Channels]] = {}
    for node, activations, weight in weight_products(model.graph):
        writer, size = Writer(model.graph, node, "int8"), weight.shape.numpy()[0]
        rotation = _spreading_matrix(size // math.gcd(size, 64)), _spreading_matrix(math.gcd(size, 64))
        if activations not in inputs:
            gains = np.ones(size, np.float32) if strengths is None else _gains(activations, strengths)
            balanced = writer.node("Mul", activations, writer.constant(gains))
            inputs[activations] = *_quantise_tokens(writer, balanced, rotation), gains
        integers, token_scales, gains = inputs[activations]
        weights, scales = _quantise_weight(writer, weight, rotation, _LARGEST_PAIR, gains)
        step, zero = writer.constant(np.float32(1 / _LARGEST)), writer.constant(np.uint8(_ZERO))
        product = writer.node("MatMulIntegerToFloat", integers, weights, step, scales, zero, domain=MICROSOFT)
        replace_node(node, writer.node("Mul", product, token_scales))
    if strengths is None:
        model.graph.outputs.extend(inputs)
    ir.save(model, target, external_data=target.name + ".data")


def quantise_encoder(source: Path, target: Path) -> None:
    """An encoder is given one text at a time, so one scale for the text will do, which a single fused step finds."""
    model = ir.load(source)
    inputs: dict[ir.Value, ir.Value] = {}
    for node, activations, weight in weight_products(model.graph):
        writer, (size, outputs) = Writer(model.graph, node, "int8"), weight.shape.numpy()
        block = _spreading_matrix(math.gcd(size, _ENCODER_BLOCK))
        if activations not in inputs:
            blocks = writer.node("Reshape", activations, writer.constant(np.array([-1, len(block)])))
            rotated = writer.node("MatMul", blocks, writer.constant(block))
            inputs[activations] = writer.node("Reshape", rotated, writer.node("Shape", activations))
        rotation = np.eye(size // len(block), dtype=np.float32), block
        # These activations need not be centred on the middle of their range, so no overflow is risked.
        weights, scales = _quantise_weight(writer, weight, rotation, _LARGEST, np.ones(size, np.float32))
        # The bias of a widening product is left to ONNX Runtime, which adds it within the activation function.
        bias = take_bias(node) if outputs <= size else None
        operands = inputs[activations], weights, scales, None, bias
        replace_node(node, writer.node("DynamicQuantizeMatMul", *operands, domain=MICROSOFT))
    ir.save(model, target, external_data=target.name + ".data")


def _spreading_matrix(size: int) -> NDArray[np.float32]:
    """A symmetric orthogonal matrix whose entries are of like size: Hadamard's where it exists, else Hartley's."""
    products = np.arange(size)[:, None], np.arange(size)[None, :]
    if size & (size - 1) == 0:
        matrix = (-1.0) ** np.bitwise_count(np.bitwise_and(*products))
    else:
        angles = 2 * np.pi * np.multiply(*products) / size
        matrix = np.cos(angles) + np.sin(angles)
    return np.asarray(matrix / math.sqrt(size), dtype=np.float32)


def _gains(activations: ir.Value, strengths: Mapping[str, Channels]) -> Channels:
    """What to multiply each channel by, and divide its weights by, for the least error in their product.

    That error grows with the lengths of both sides, and their product is least where the two are alike in shape.
    """
    weights = (each.inputs[1] for each in activations.consumers() if each.op_type == "MatMul")
    theirs = sum(_row_squares(each.const_value) for each in weights if each is not None and each.const_value)
    own = strengths[str(activations.name)]
    # A channel that is quiet in the sample may not be in other text, so none counts as much weaker than the usual one.
    gains = ((theirs + 0.01 * np.median(theirs) + 1e-20) / (own + 0.3 * np.median(own) + 1e-20)) ** 0.25
    return np.asarray(gains / np.median(gains), dtype=np.float32)


def _row_squares(tensor: ir.TensorProtocol) -> Channels:
    squares: Channels = np.einsum("ij,ij->i", tensor.numpy(), tensor.numpy())
    return squares


def _quantise_tokens(writer: Writer, activations: ir.Value, rotation: Rotation) -> tuple[ir.Value, ir.Value]:
    """The rotated activations as integers, and each token's scale."""
    left, right = rotation
    squares = writer.node("Reshape", activations, writer.constant(np.array([-1, len(left), len(right)])))
    rotated = writer.node("MatMul", writer.constant(left), writer.node("MatMul", squares, writer.constant(right)))
    rotated = writer.node("Reshape", rotated, writer.node("Shape", activations))
    peaks = writer.node("ReduceMax", writer.node("Abs", rotated), writer.constant(np.array([-1])))
    peaks = writer.node("Max", peaks, writer.constant(np.float32(1e-12)))
    unit = writer.node("Div", rotated, peaks)
    step, zero = writer.constant(np.float32(1 / _LARGEST)), writer.constant(np.uint8(_ZERO))
    return writer.node("QuantizeLinear", unit, step, zero), peaks


def _quantise_weight(
    writer: Writer, tensor: ir.TensorProtocol, rotation: Rotation, largest_pair: int, gains: Channels
) -> tuple[ir.Value, ir.Value]:
    """The rotated weights as integers, and each output's scale."""
    whole, (left, right) = tensor.numpy(), rotation
    integers, scales = np.empty(whole.shape, np.int8), np.empty(whole.shape[1], np.float32)
    for start in range(0, len(scales), _OUTPUTS_AT_ONCE):
        part = slice(start, start + _OUTPUTS_AT_ONCE)
        weight = whole[:, part] / gains[:, None]
        rotated = right @ (left @ weight.reshape(len(left), -1)).reshape(len(left), len(right), -1)
        rotated = rotated.reshape(weight.shape)
        bounds = (rotated, _LARGEST), (rotated[: len(rotated) - 1 : 2] + rotated[1::2], largest_pair)
        steps = [np.maximum(each.max(axis=0), -each.min(axis=0)) / bound for each, bound in bounds]
        scales[part] = np.maximum(np.maximum(*steps), 1e-14)
        integers[:, part] = np.rint(rotated / scales[part])
    del whole
    if isinstance(tensor, ir.ExternalTensor):
        tensor.release()
    return writer.constant(integers), writer.constant(scales)
