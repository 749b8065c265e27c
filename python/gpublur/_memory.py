"""Hands NumPy's arrays to the engine, with a copy only where their type or layout needs one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._warnings import pass_on

Array = NDArray[Any]
DType = np.dtype[Any]

_CODES = {
    np.dtype(code): code for code in ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
}


def check_type(dtype: DType, kinds: str = "biuf") -> DType:
    """Gives the type in this machine's byte order."""
    if dtype.kind not in kinds:
        real = "" if "c" in kinds else "real "
        raise TypeError(f"This filter needs {real}numbers, not the dtype {dtype}.")
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def engine_type(dtype: DType) -> DType:
    """The nearest type that the engine has."""
    if dtype in _CODES:
        return dtype
    dtype = check_type(dtype)
    if dtype.kind == "f":
        return np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return np.dtype(np.uint8) if dtype.kind == "b" else dtype


def code_of(dtype: DType) -> str:
    return _CODES[engine_type(dtype)]


def as_bytes(array: Array) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def _lent(array: Array) -> tuple[NDArray[np.uint8], tuple[str, Sequence[int]]] | None:
    """The array as the engine takes it, if its numbers lie with no gaps in any order of axes."""
    order: Sequence[int] = range(array.ndim)
    if not array.flags.c_contiguous:
        order = sorted(order, key=lambda axis: -array.strides[axis])
        array = array.transpose(order)
    flags, code = array.flags, _CODES.get(array.dtype)
    return (
        (as_bytes(array), (code, order)) if code and flags.c_contiguous and flags.aligned else None
    )


def store(values: Array, output: Array) -> None:
    """Assigns, and rounds what goes from floats to integers."""
    is_rounded = values.dtype.kind == "f" and output.dtype.kind in "biu"
    np.copyto(output, np.rint(values) if is_rounded else values, casting="unsafe")


def run(
    stages: str,
    array: Array,
    output: Array,
    *,
    whole: Sequence[int] | None = None,
    wraps: bool = True,
    backend: str | None = None,
) -> Array:
    """Fills `output` by the stages in this JSON. `whole` is the shape that a chunk is part of."""
    if array.size == 0:
        _native.reach(stages, [side or 1 for side in whole or array.shape])
        return output
    if not output.flags.writeable:
        raise ValueError("The output is read-only.")
    source = _lent(array) or _lent(array.astype(engine_type(array.dtype), order="C"))
    result, target = output, None if np.may_share_memory(array, output) else _lent(output)
    if target is None:
        # Booleans are true wherever a sum does not round to 0, however large it is.
        dtype = np.dtype(np.float32) if output.dtype.kind == "b" else engine_type(output.dtype)
        result = np.empty(output.shape, dtype)
        target = _lent(result)
    assert source and target
    shapes = (whole or array.shape, array.shape)
    _, warnings = _native.run(stages, shapes, source, target, wraps, backend)
    if result is not output:
        store(result, output)
    pass_on(warnings)
    return output
