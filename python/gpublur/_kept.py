"""An array with filters that are yet to run."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._memory import Array, DType, check_type, run


class Kept:
    """An array from `keep`, and the filters that were chained to it.

    `gpublur.filter` and the functions of `gpublur.ndimage` take one and give a new one at once.
    Nothing runs until it is read. The array then goes to the GPU once, stays there between the
    filters, and comes back once. Integers are rounded only then.
    """

    def __init__(self, array: Array, backend: str | None) -> None:
        self._array, self._backend, self._dtype = array, backend, check_type(array.dtype, "biufc")
        self._stages: tuple[str, ...] = ()
        self._wraps = True

    @property
    def shape(self) -> tuple[int, ...]:
        """The result's shape, which is the array's."""
        return self._array.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._array.ndim

    @property
    def dtype(self) -> DType:
        """The result's type."""
        return self._dtype

    def numpy(self) -> Array:
        """Run the filters, and give the result as a new array."""
        if not self._stages:
            return self._array.astype(self._dtype)
        stages, output = f"[{','.join(self._stages)}]", np.empty(self.shape, self._dtype)
        return run(stages, self._array, output, wraps=self._wraps, backend=self._backend)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("A kept array is read into a new array.")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"Kept(shape={self.shape}, dtype={self.dtype}, filters={len(self._stages)})"

    def _then(self, stage: str, dtype: DType, wraps: bool) -> Self:
        _native.reach(f"[{stage}]", [side or 1 for side in self.shape])
        longer = copy.copy(self)
        longer._stages, longer._dtype, longer._wraps = (*self._stages, stage), dtype, wraps
        return longer

    def _holding(self, array: Any) -> "Kept":
        return Kept(array, self._backend)


def keep(array: ArrayLike, *, backend: str | None = None) -> Kept:
    """Copy an array, for a chain of filters that stays on the GPU between them.

    >>> kept = gpublur.keep(stack)
    >>> result = gpublur.ndimage.gaussian_filter(gpublur.ndimage.median_filter(kept, 3), 2).numpy()

    `backend` is as for `filter`, and holds for the whole chain.
    """
    return Kept(np.array(array), backend)
