"""Builds a network of the ops that src/detect/network.rs defines, and writes its two sections."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Pair = tuple[int, int]
BLOCK = 8


class Kind(IntEnum):
    PIXELS = 0
    DENSE = 1
    DEPTHWISE = 2
    GREATEST = 3
    MEAN = 4
    MULTIPLY = 5
    ADD = 6
    CONCATENATE = 7
    BILINEAR = 8
    DEPTH_TO_SPACE = 9
    CHANCES = 10
    BEST = 11


class Activation(IntEnum):
    NONE = 0
    RELU = 1
    GELU = 2
    CLAMP = 3
    HARD_SWISH = 4
    SIGMOID = 5


class Unsupported(Exception):
    """The model has something that the runner's ops cannot express, or gives a wrong answer."""

    def __str__(self) -> str:
        return f"it has {self.args[0]}"


def require(holds: object, what: str) -> None:
    if not holds:
        raise Unsupported(what)


@dataclass(eq=False)
class Op:
    kind: Kind
    sources: list[Op]
    channels: int
    # Pixels across and down for each cell, or zeros if a tile has one cell.
    cell: Pair
    window: Pair = (1, 1)
    stride: Pair = (1, 1)
    # The zeros on the left and above.
    padding: Pair = (0, 0)
    activation: Activation = Activation.NONE
    # By output, row, column and input. Each output of a depthwise op has one input.
    weights: Floats = field(default_factory=lambda: np.zeros((0, 1, 1, 1), np.float32))
    bias: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    @property
    def stored_channels(self) -> int:
        return 4 if self.kind == Kind.PIXELS else -(-self.channels // BLOCK) * BLOCK

    def rescale(self, scale: ArrayLike, shift: ArrayLike) -> Op:
        """Folds a factor and a term for each channel into the weights."""
        require(len(self.bias) and not self.activation, "a bias or a scale without a convolution")
        factors, terms = (
            np.resize(np.asarray(it, np.float32), self.channels) for it in (scale, shift)
        )
        self.weights = self.weights * factors[:, None, None, None]
        self.bias = self.bias * factors + terms
        return self

    def activate(self, activation: Activation) -> Op:
        require(len(self.bias) and not self.activation, "an activation without a convolution")
        self.activation = activation
        return self


def pixels(scale: ArrayLike, shift: ArrayLike) -> Op:
    """The input: red, green and blue from 0 to 255, each with a factor and a term."""
    weights, bias = np.ones((3, 1, 1, 1), np.float32), np.zeros(3, np.float32)
    return Op(Kind.PIXELS, [], 3, (1, 1), weights=weights, bias=bias).rescale(scale, shift)


def sliding(kind: Kind, source: Op, weights: Floats, stride: Pair, padding: Pair | None) -> Op:
    """A convolution or a pooling. With no `padding`, any odd zero goes on the right and below."""
    channels, height, width, _ = weights.shape
    same = max(width - stride[0], 0) // 2, max(height - stride[1], 0) // 2
    cell = source.cell[0] * stride[0], source.cell[1] * stride[1]
    op = Op(kind, [source], channels, cell, (width, height), stride, padding or same)
    if kind == Kind.GREATEST:
        require(source.activation == Activation.RELU, "a pooling that zeros would change")
    else:
        op.weights, op.bias = weights.astype(np.float32), np.zeros(channels, np.float32)
    return op


def mean(source: Op) -> Op:
    return Op(Kind.MEAN, [source], source.channels, (0, 0))


def joined(kind: Kind, a: Op, b: Op) -> Op:
    """A sum, a product or a concatenation. The coarser source is enlarged to the finer."""
    is_stacked = kind == Kind.CONCATENATE
    require(a.channels % BLOCK == 0 if is_stacked else a.channels == b.channels, "unequal channels")
    cell = min((it.cell for it in (a, b) if it.cell != (0, 0)), default=(0, 0))
    return Op(kind, [a, b], a.channels + is_stacked * b.channels, cell)


def doubled(kind: Kind, source: Op, channels: int) -> Op:
    return Op(kind, [source], channels, (source.cell[0] // 2, source.cell[1] // 2))


def transposed(source: Op, weights: Floats) -> Op:
    """A 2×2 transposed convolution of stride 2, as the four outputs of each cell in one."""
    channels, height, width, inputs = weights.shape
    require((height, width) == (2, 2) and channels % BLOCK in (0, 1), "this transposed convolution")
    by_corner = weights.transpose(1, 2, 0, 3).reshape(-1, 1, 1, inputs)
    return sliding(Kind.DENSE, source, by_corner, (1, 1), None)


def chances(corners: Op) -> Op:
    require(corners.channels == 4 and corners.cell == (2, 2), "an output of this shape")
    return Op(Kind.CHANCES, [corners], 1, corners.cell)


def in_order(last: Op) -> list[Op]:
    """Each op that `last` needs, after its sources."""
    ops: dict[Op, None] = {}

    def visit(op: Op) -> None:
        for source in op.sources:
            if source not in ops:
                visit(source)
        ops[op] = None

    visit(last)
    return list(ops)


def rows_of(op: Op) -> Floats:
    """For each block of outputs, the bias and then a row for each input."""
    if not len(op.bias):
        return op.bias
    spare = -op.channels % BLOCK
    inputs = op.sources[0].stored_channels - op.weights.shape[3] if op.kind == Kind.DENSE else 0
    weights = np.pad(op.weights, ((0, spare), (0, 0), (0, 0), (0, inputs)))
    columns = np.column_stack([np.pad(op.bias, (0, spare)), weights.reshape(len(weights), -1)])
    return columns.reshape(-1, BLOCK, columns.shape[1]).transpose(0, 2, 1).reshape(-1)


def sections(last: Op) -> list[bytes]:
    ops, words, first_row = in_order(last), [], 0
    for op in ops:
        sources = [*map(ops.index, op.sources), *map(ops.index, op.sources), 0, 0][:2]
        channels = 1 if op is last else op.stored_channels
        words += [op.kind, op.activation, *sources, channels, first_row]
        words += [*op.cell, *op.window, *op.stride, *op.padding]
        first_row += len(rows_of(op)) // BLOCK
    weights = np.concatenate([rows_of(op) for op in ops])
    return [np.array(words, "<u4").tobytes(), weights.astype("<f2").tobytes()]
