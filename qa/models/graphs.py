"""Edits to an ONNX graph."""

from collections.abc import Iterator

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

MICROSOFT = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""


class Writer:
    """Adds nodes and constants to a graph, ahead of one node."""

    def __init__(self, graph: ir.Graph, before: ir.Node, label: str) -> None:
        self._graph, self._before, self._label, self._count = graph, before, label, 0

    def _name(self) -> str:
        self._count += 1
        return f"{self._before.outputs[0].name}/{self._label}.{self._count}"

    def constant(self, array: NDArray[np.generic] | np.generic) -> ir.Value:
        name = self._name()
        value = ir.Value(name=name, const_value=ir.tensor(np.asarray(array, order="C"), name=name))
        self._graph.register_initializer(value)
        return value

    def node(self, operator: str, *inputs: ir.Value | None, domain: str = "") -> ir.Value:
        node = ir.node(operator, inputs, domain=domain)
        node.outputs[0].name = self._name()
        self._graph.insert_before(self._before, node)
        return node.outputs[0]


def weight_products(graph: ir.Graph) -> Iterator[tuple[ir.Node, ir.Value, ir.TensorProtocol]]:
    """Each product with a weight matrix, for the caller to replace. Its float32 weights are then dropped."""
    graph.opset_imports[MICROSOFT] = 1
    for node in [node for node in graph if node.op_type == "MatMul"]:
        activations, weight = node.inputs
        if activations is None or weight is None or weight.const_value is None or len(weight.const_value.shape) != 2:
            continue
        if min(weight.const_value.shape.numpy()) >= 16:
            yield node, activations, weight.const_value
            if not weight.uses():
                del graph.initializers[str(weight.name)]


def replace_node(node: ir.Node, result: ir.Value) -> None:
    old = node.outputs[0]
    ir.convenience.replace_all_uses_with(old, result, replace_graph_outputs=True)
    assert node.graph is not None
    node.graph.remove(node, safe=True)
    result.name, result.type, result.shape = old.name, old.type, old.shape


def take_bias(product: ir.Node) -> ir.Value | None:
    """Removes the step that adds a bias to the product, if there is one, and returns the bias."""
    adding, *others = product.outputs[0].consumers() or [product]
    for operand in adding.inputs if adding.op_type == "Add" and not others else ():
        if operand is not None and operand.const_value is not None and len(operand.const_value.shape) == 1:
            replace_node(adding, product.outputs[0])
            return operand
    return None


def compute_last_logits_only(graph: ir.Graph) -> None:
    """Adds the input `first_logit`: positions before it skip the product with the vocabulary."""
    head = next(node for node in reversed(graph) if node.op_type == "MatMul")
    first = ir.Value(name="first_logit", type=ir.TensorType(ir.DataType.INT64), shape=ir.Shape([1]))
    graph.inputs.append(first)
    writer = Writer(graph, head, "last")
    hidden = head.inputs[0]
    assert hidden is not None
    end, axis = writer.constant(np.array([np.iinfo(np.int64).max])), writer.constant(np.array([1]))
    head.replace_input_with(0, writer.node("Slice", hidden, first, end, axis))
    for value in (*graph.outputs[:1], head.outputs[0]):
        value.shape = None
