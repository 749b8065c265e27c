"""Converts an ONNX graph of PP-OCR's kind. It goes by the nodes, since names differ between exports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from network import (
    Activation,
    Kind,
    Op,
    Unsupported,
    chances,
    doubled,
    joined,
    mean,
    require,
    sliding,
    transposed,
)
from onnx.reference import ReferenceEvaluator

# Channels stay last throughout, and the ops that join two tensors enlarge by themselves.
UNCHANGED = {"Identity", "Dropout", "Cast", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}
ACTIVATIONS = {"Relu": Activation.RELU, "HardSwish": Activation.HARD_SWISH, "Gelu": Activation.GELU}


@dataclass
class Gate:
    """A function of an op, which is a part of an activation if that op is then multiplied by it."""

    op: Op
    # A hard sigmoid's slope. Without one, this is a step of GELU as it is spelt with Erf.
    slope: float | None = None


@dataclass
class Twice:
    """Twice an op's GELU, which a later node halves."""

    op: Op


def is_constant(value: object) -> bool:
    return isinstance(value, np.ndarray)


class Converter:
    def __init__(self) -> None:
        # The transposed convolutions, whose cells still hold four outputs each.
        self.packed: set[Op] = set()

    def settled(self, value: Op | Gate) -> Op:
        if isinstance(value, Gate):
            require(value.slope, "this spelling of GELU")
            return value.op.rescale(value.slope or 0, 0.5).activate(Activation.CLAMP)
        if value in self.packed:
            return doubled(Kind.DEPTH_TO_SPACE, value, value.channels // 4)
        return value

    def by_constant(self, name: str, value: Op | Gate | Twice, constant: Any) -> Op | Gate:
        if isinstance(value, Twice):
            require(np.allclose(constant, 0.5 if name == "Mul" else 2), "this spelling of GELU")
            return value.op
        if isinstance(value, Gate):
            return value
        factor = 1 / constant if name == "Div" else constant
        if name != "Add" and factor.size == 1 and np.allclose(factor, 0.5**0.5):
            return Gate(value)
        return value.rescale(1, constant) if name == "Add" else value.rescale(factor, 0)

    def arithmetic(self, name: str, a: Any, b: Any) -> Op | Gate | Twice:
        a, b = (b, a) if is_constant(a) or isinstance(a, Gate) and isinstance(b, Op) else (a, b)
        if is_constant(b):
            return self.by_constant(name, a, b)
        if name == "Mul" and isinstance(b, Gate) and b.op is a:
            gate: Gate = b
            if gate.slope is None:
                return Twice(gate.op.activate(Activation.GELU))
            require(np.isclose(gate.slope, 1 / 6), "a hard swish of another slope")
            return gate.op.activate(Activation.HARD_SWISH)
        require(name != "Div", "a division of tensors")
        return joined(Kind.ADD if name == "Add" else Kind.MULTIPLY, *map(self.settled, (a, b)))

    def window(self, name: str, inputs: list[Any], keys: dict[str, Any]) -> Op:
        source, stride = self.settled(inputs[0]), [1, *keys.get("strides", [1, 1])][:-3:-1]
        pads = keys.get("pads", [0] * 4)
        is_same = keys.get("auto_pad") == b"SAME_UPPER"
        padding = None if is_same else (pads[len(pads) // 2 - 1], pads[0] * (len(pads) == 4))
        require(set(keys.get("dilations", [1])) == {1}, "a dilation")
        if name.endswith("Pool"):
            kind = Kind.GREATEST if name == "MaxPool" else Kind.DEPTHWISE
            weights = np.ones((source.channels, *keys["kernel_shape"], 1), np.float32)
            weights /= weights[0].size
        else:
            kind = Kind.DENSE if keys.get("group", 1) == 1 else Kind.DEPTHWISE
            stored = inputs[1].reshape(*inputs[1].shape[:2], -1, inputs[1].shape[-1])
            weights = stored.transpose((1, 2, 3, 0) if name == "ConvTranspose" else (0, 2, 3, 1))
            # PP-OCR takes blue first.
            weights = weights[..., ::-1] if source.kind == Kind.PIXELS else weights
        if name == "ConvTranspose":
            op = transposed(source, weights)
            self.packed.add(op)
        else:
            op = sliding(kind, source, weights, (stride[0], stride[1]), padding)
        return op.rescale(1, inputs[2]) if len(inputs) > 2 else op

    def node(self, name: str, inputs: list[Any], keys: dict[str, Any]) -> object:
        first = inputs[0]
        if name in UNCHANGED or name == "Erf" or name == "Resize" and keys["mode"] == b"nearest":
            return first
        if name in ACTIVATIONS:
            return first.activate(ACTIVATIONS[name])
        if name in ("Add", "Mul", "Div"):
            return self.arithmetic(name, *inputs)
        if name in ("Conv", "ConvTranspose", "MaxPool", "AveragePool"):
            return self.window(name, inputs, keys)
        if name in ("GlobalAveragePool", "ReduceMean"):
            return mean(first)
        if name == "HardSigmoid":
            return Gate(first, keys.get("alpha", 0.2))
        if name == "BatchNormalization":
            scale = inputs[1] / np.sqrt(inputs[4] + keys.get("epsilon", 1e-5))
            return first.rescale(scale, inputs[2] - scale * inputs[3])
        if name == "MatMul":
            return sliding(Kind.DENSE, first, inputs[1].T[:, None, None], (1, 1), None)
        if name == "Concat":
            for other in inputs[1:]:
                first = joined(Kind.CONCATENATE, first, other)
            return first
        if name == "Sigmoid":
            return chances(first)
        if name == "Softmax":
            return Op(Kind.BEST, [first], 1, first.cell)
        raise Unsupported(f"the op {name}")


def convert(model: onnx.ModelProto, pixels: Op) -> Op:
    """Gives the last op."""
    graph, converter = model.graph, Converter()
    values: dict[str, Any] = {it.name: pixels for it in graph.input}
    values |= {it.name: onnx.numpy_helper.to_array(it) for it in graph.initializer}
    for node in graph.node:
        inputs = [values[name] for name in node.input if name]
        value: object
        if all(map(is_constant, inputs)):
            value = ReferenceEvaluator(node).run(None, values)[0]
        elif node.op_type == "Shape" or all(it is None or is_constant(it) for it in inputs):
            # A size that depends on the input. Only nodes that change nothing here read those.
            value = None
        else:
            keys = {it.name: onnx.helper.get_attribute_value(it) for it in node.attribute}
            value = converter.node(node.op_type, inputs, keys)
        values[node.output[0]] = value
    last: Op = values[graph.output[0].name]
    return last
