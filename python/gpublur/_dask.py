"""Dask arrays, which are filtered chunk by chunk. Dask is never imported here."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._memory import Array, DType


def is_dask(array: object) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(array, module.Array)


def in_chunks(array: Any, stages: str, function: Callable[[Array], Array], dtype: DType) -> Any:
    """The lazy result of a function that reads as far as these stages do, in the array's chunks."""
    if any(math.isnan(side) for side in array.shape):
        raise ValueError("The chunks' sizes are unknown. Call compute_chunk_sizes() first.")
    depth, boundary, uncut = {}, {}, {}
    for axis, (halo, wraps) in enumerate(_native.reach(stages, [n or 1 for n in array.shape])):
        # A chunk that spans its axis needs no halo, and dask takes none that is longer than the axis.
        if halo and (array.numblocks[axis] == 1 or halo >= array.shape[axis]):
            halo, uncut[axis] = 0, -1
        depth[axis], boundary[axis] = halo, "periodic" if wraps and halo else "none"
    meta = np.empty((0,) * array.ndim, dtype)
    # Dask joins the chunks that are thinner than the halo.
    result = array.rechunk(uncut).map_overlap(function, depth, boundary, dtype=dtype, meta=meta)
    return result.rechunk(array.chunks)
