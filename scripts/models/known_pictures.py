"""Checks converted networks on pictures whose answers are known, by running their ops in NumPy."""

from __future__ import annotations

import math
from itertools import groupby
from typing import Any

import numpy as np
from network import Activation, Kind, Op, in_order, require
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageDraw, ImageFont

LINE = "Key 4096: ana@blur.org"
ACTIVATIONS = {
    Activation.NONE: lambda x: x,
    Activation.RELU: lambda x: np.maximum(x, 0),
    Activation.GELU: lambda x: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2,
    Activation.CLAMP: lambda x: np.clip(x, 0, 1),
    Activation.HARD_SWISH: lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    Activation.SIGMOID: lambda x: (1 + np.tanh(x / 2)) / 2,
}


def spread(corners: Any) -> Any:
    rows, columns, _ = corners.shape
    return (
        corners.reshape(rows, columns, 2, 2, -1).swapaxes(1, 2).reshape(2 * rows, 2 * columns, -1)
    )


def output_of(op: Op, sources: list[Any]) -> Any:
    """Tensors have rows, columns and channels."""
    first = sources[0]
    if op.kind in (Kind.PIXELS, Kind.DENSE, Kind.DEPTHWISE, Kind.GREATEST):
        (width, height), (across, down), (left, top) = op.window, op.stride, op.padding
        padded = np.pad(first, ((top, height), (left, width), (0, 0)))
        windows = sliding_window_view(padded, (height, width), (0, 1))
        windows = windows[: first.shape[0] : down, : first.shape[1] : across]
        if op.kind == Kind.GREATEST:
            return windows.max((3, 4))
        sums = "yxiab,oabi->yxo" if op.kind == Kind.DENSE else "yxoab,oabi->yxo"
        return ACTIVATIONS[op.activation](np.einsum(sums, windows, op.weights) + op.bias)
    if op.kind in (Kind.ADD, Kind.MULTIPLY, Kind.CONCATENATE):
        rows, columns = max(it.shape[:2] for it in sources)
        a, b = (it.repeat(rows // len(it), 0).repeat(columns // it.shape[1], 1) for it in sources)
        return (
            np.dstack([a, b])
            if op.kind == Kind.CONCATENATE
            else a + b
            if op.kind == Kind.ADD
            else a * b
        )
    if op.kind == Kind.BILINEAR:
        for _ in range(2):
            rows = np.pad(first.repeat(2, 0), ((1, 1), (0, 0), (0, 0)), "edge")
            first = ((rows[:-2] + 2 * rows[1:-1] + rows[2:]) / 4).swapaxes(0, 1)
        return first
    if op.kind == Kind.MEAN:
        return first.mean((0, 1), keepdims=True)
    if op.kind == Kind.BEST:
        return first[0].argmax(1)
    if op.kind == Kind.CHANCES:
        return ACTIVATIONS[Activation.SIGMOID](spread(first)[..., 0])
    return spread(first)


def run(last: Op, picture: Image.Image) -> Any:
    outputs: dict[Op, Any] = {}
    for op in in_order(last):
        outputs[op] = output_of(op, [outputs[it] for it in op.sources] or [np.asarray(picture)])
    return outputs[last]


def lettered(size: tuple[int, int]) -> Image.Image:
    picture = Image.new("RGB", size, "white")
    font = ImageFont.load_default(30)
    ImageDraw.Draw(picture).text((size[0] / 2, size[1] / 2), LINE, "navy", font, "mm")
    return picture


def check_text(detector: Op, recogniser: Op, alphabet: str) -> None:
    chances = run(detector, lettered((384, 96)))
    is_found = chances[47:55, 60:320].min() > 0.5 and chances[np.r_[:24, 72:96]].max() < 0.1
    require(is_found, "a detector that does not find a known line")
    steps = run(recogniser, lettered((384, 48)))
    text = "".join(alphabet[step - 1] for step, _ in groupby(steps) if step).strip()
    require(text == LINE, f"a recogniser that reads {text!r} for {LINE!r}")


def portrait() -> Image.Image:
    """A head and shoulders."""
    picture = Image.new("RGB", (256, 256), (200, 210, 220))
    pen = ImageDraw.Draw(picture)
    pen.ellipse((30, 165, 226, 380), (40, 50, 110))
    pen.rectangle((110, 130, 146, 178), (205, 150, 120))
    pen.ellipse((82, 30, 174, 130), (60, 40, 25))
    pen.ellipse((90, 52, 166, 156), (225, 170, 140))
    for box in (104, 92, 120, 100), (136, 92, 152, 100), (114, 130, 142, 137):
        pen.ellipse(box, (90, 45, 40))
    return picture


def check_person(network: Op) -> None:
    chances = run(network, portrait())
    is_found = chances[70:250, 110:146].min() > 0.9 and chances[:140, :50].max() < 0.1
    require(is_found, "a network that does not find a known figure")
