"""Converts a TensorFlow Lite graph of the kind that MediaPipe's selfie segmentation has."""

from __future__ import annotations

from typing import Any

import numpy as np
import tflite
from network import (
    Activation,
    Kind,
    Op,
    Unsupported,
    chances,
    doubled,
    joined,
    mean,
    sliding,
    transposed,
)

TYPES = {
    tflite.TensorType.FLOAT32: "<f4",
    tflite.TensorType.FLOAT16: "<f2",
    tflite.TensorType.INT32: "<i4",
}
ACTIVATIONS = {
    "RELU": Activation.RELU,
    "HARD_SWISH": Activation.HARD_SWISH,
    "LOGISTIC": Activation.SIGMOID,
}


def converted(name: str, inputs: list[Any], operator: Any) -> Any:
    first = inputs[0]
    if name == "DEQUANTIZE":
        return first.astype(np.float32)
    if name == "LOGISTIC" and first.cell != (0, 0):
        return chances(first)
    if name in ACTIVATIONS:
        return first.activate(ACTIVATIONS[name])
    if name in ("CONV_2D", "DEPTHWISE_CONV_2D"):
        is_dense, table = name == "CONV_2D", operator.BuiltinOptions()
        options = tflite.Conv2DOptions() if is_dense else tflite.DepthwiseConv2DOptions()
        options.Init(table.Bytes, table.Pos)
        kind = Kind.DENSE if is_dense else Kind.DEPTHWISE
        weights = inputs[1] if is_dense else inputs[1].transpose(3, 1, 2, 0)
        stride = options.StrideW(), options.StrideH()
        return sliding(kind, first, weights, stride, None).rescale(1, inputs[2])
    if name == "Convolution2DTransposeBias":
        return transposed(first, inputs[1]).rescale(1, inputs[2])
    if name == "AVERAGE_POOL_2D":
        return mean(first)
    if name in ("ADD", "MUL"):
        return joined(Kind.ADD if name == "ADD" else Kind.MULTIPLY, *inputs)
    if name == "RESIZE_BILINEAR":
        return doubled(Kind.BILINEAR, first, first.channels)
    raise Unsupported(f"the op {name}")


def convert(file: bytes, pixels: Op) -> Op:
    """Gives the last op."""
    model = tflite.Model.GetRootAsModel(file, 0)
    graph = model.Subgraphs(0)
    values: dict[int, Any] = {graph.Inputs(0): pixels}
    for number in range(graph.TensorsLength()):
        tensor = graph.Tensors(number)
        if (buffer := model.Buffers(tensor.Buffer())).DataLength():
            numbers = buffer.DataAsNumpy().view(TYPES[tensor.Type()])
            values[number] = numbers.reshape(tensor.ShapeAsNumpy())
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        code = model.OperatorCodes(operator.OpcodeIndex())
        name = (code.CustomCode() or b"").decode() or tflite.opcode2name(code.BuiltinCode())
        inputs = [values[number] for number in operator.InputsAsNumpy()]
        values[operator.Outputs(0)] = converted(name, inputs, operator)
    last: Op = values[graph.Outputs(0)]
    return last
