"""The filters of `scipy.ndimage`, with its names, arguments and defaults, on a GPU or on all cores.

>>> import gpublur.ndimage as ndi
>>> smooth = ndi.gaussian_filter(stack, (0, 2, 2))

The input is any array of numbers. A dask array gives a lazy one, and a `gpublur.Kept` another.
The result has the input's type, and an integer is rounded once, where SciPy truncates after each axis.

These arguments mean the same in every function:

output : array or dtype, optional
    An array to fill, which may be the input, or the type of a new one.
mode : {"reflect", "constant", "nearest", "mirror", "wrap"}
    What a window sees past the array's sides. A separable filter takes one for each axis too.
cval : float
    The value there, for "constant".
origin : int or sequence of int
    Moves the window back by this many cells.
axes : tuple of int, optional
    The axes to filter along, by default all. A sequence in another argument has an item for each.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arguments as read
from ._recipe import Recipe, apply, as_input

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "laplace",
    "maximum_filter",
    "maximum_filter1d",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "percentile_filter",
    "prewitt",
    "rank_filter",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]

Output = NDArray[Any] | DTypeLike | None
Modes = str | Sequence[str]
Sizes = int | Sequence[int]
Sigmas = float | Sequence[float]
Axes = int | Sequence[int] | None


def gaussian_filter(
    input: Any,
    sigma: Sigmas,
    order: Sizes = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Sizes | None = None,
    axes: Axes = None,
) -> Any:
    """Blur by a Gaussian, or take its derivative of `order` along each axis.

    A `sigma` of 0 leaves its axis alone. The window ends at `radius` cells, or else at `truncate` sigmas.
    """
    array = as_input(input, cval)
    term = read.gaussians(read.axes_of(axes, array.ndim), sigma, order, mode, truncate, radius)
    return apply(Recipe([term], cval), array, output)


def gaussian_filter1d(
    input: Any,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Any:
    """Like `gaussian_filter`, along one axis."""
    array = as_input(input, cval)
    link = read.gaussian(read.axis_of(axis, array.ndim), sigma, order, mode, truncate, radius)
    return apply(Recipe([[link]], cval), array, output)


def gaussian_laplace(
    input: Any,
    sigma: Sigmas,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Any:
    """Sum a Gaussian's second derivatives. It also takes `truncate` and `radius`."""
    array = as_input(input, cval)
    terms = read.derivatives(array.ndim, axes, sigma, 2, mode, **kwargs)
    return apply(Recipe(terms, cval), array, output)


def gaussian_gradient_magnitude(
    input: Any,
    sigma: Sigmas,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Any:
    """Give the length of the gradient by a Gaussian's derivatives. It also takes `truncate` and `radius`.

    As in SciPy, one `sigma` smooths along every axis, also those that `axes` leaves out.
    """
    array = as_input(input, cval)
    terms = read.derivatives(array.ndim, axes, sigma, 1, mode, **kwargs)
    return apply(Recipe(terms, cval, is_magnitude=bool(terms)), array, output)


def uniform_filter(
    input: Any,
    size: Sizes = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Take the mean of a box of `size` cells along each axis."""
    array = as_input(input, cval)
    term = read.boxes("box", read.axes_of(axes, array.ndim), size, mode, origin)
    return apply(Recipe([term], cval), array, output)


def uniform_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """Take the mean of `size` cells along one axis."""
    array = as_input(input, cval)
    link = read.box("box", read.axis_of(axis, array.ndim), size, mode, origin)
    return apply(Recipe([[link]], cval), array, output)


def correlate(
    input: Any,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Sum each window times the `weights`, which may reach along up to three axes."""
    array = as_input(input, cval)
    recipe = read.kernel(weights, read.window_axes(axes, array.ndim), mode, cval, origin, False)
    return apply(recipe, array, output)


def correlate1d(
    input: Any,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """Like `correlate`, with a line of weights along one axis."""
    return correlate(input, weights, output, mode, cval, origin, axes=axis)


def convolve(
    input: Any,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Like `correlate`, with the weights flipped along every axis."""
    array = as_input(input, cval)
    recipe = read.kernel(weights, read.window_axes(axes, array.ndim), mode, cval, origin, True)
    return apply(recipe, array, output)


def convolve1d(
    input: Any,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """Like `convolve`, with a line of weights along one axis."""
    return convolve(input, weights, output, mode, cval, origin, axes=axis)


def sobel(
    input: Any, axis: int = -1, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Any:
    """Take the difference across `axis`, smoothed by 1, 2, 1 along every other axis."""
    return _slope(input, axis, [1, 2, 1], output, mode, cval)


def prewitt(
    input: Any, axis: int = -1, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Any:
    """Like `sobel`, smoothed by 1, 1, 1."""
    return _slope(input, axis, [1, 1, 1], output, mode, cval)


def laplace(
    input: Any,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
) -> Any:
    """Sum the second differences along the axes."""
    array = as_input(input, cval)
    along = read.axes_of(axes, array.ndim)
    terms = [[read.line(axis, [1, -2, 1], it)] for axis, it in zip(along, read.each(mode, along))]
    return apply(Recipe(terms, cval), array, output)


def minimum_filter(
    input: Any,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Take the least value of a box of `size`, or of the true cells of a `footprint`."""
    return _extreme("minimum", input, size, footprint, output, mode, cval, origin, axes)


def minimum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """Take the least of `size` cells along one axis."""
    array = as_input(input, cval)
    link = read.box("minimum", read.axis_of(axis, array.ndim), size, mode, origin)
    return apply(Recipe([[link]], cval, only_picks=True), array, output)


def maximum_filter(
    input: Any,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Take the greatest value of a box of `size`, or of the true cells of a `footprint`."""
    return _extreme("maximum", input, size, footprint, output, mode, cval, origin, axes)


def maximum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """Take the greatest of `size` cells along one axis."""
    array = as_input(input, cval)
    link = read.box("maximum", read.axis_of(axis, array.ndim), size, mode, origin)
    return apply(Recipe([[link]], cval, only_picks=True), array, output)


def median_filter(
    input: Any,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Take the middle value of a box of `size`, or of the true cells of a `footprint`.

    Of an even count it is the upper of the two. The window may reach along up to three axes.
    """
    return _ranked(
        lambda count: count // 2, input, size, footprint, output, mode, cval, origin, axes
    )


def rank_filter(
    input: Any,
    rank: int,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Like `median_filter`, for the value that has `rank` others below it. -1 is the greatest."""
    rank = operator.index(rank)
    return _ranked(
        lambda count: rank + count if rank < 0 else rank,
        input,
        size,
        footprint,
        output,
        mode,
        cval,
        origin,
        axes,
    )


def percentile_filter(
    input: Any,
    percentile: float,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Like `rank_filter`, with the rank in per cent of the cells. A negative one counts back from 100."""
    share = percentile + 100 if percentile < 0 else percentile
    if not 0 <= share <= 100:
        raise RuntimeError(f"The percentile must be from -100 to 100, not {percentile}.")
    return _ranked(
        lambda count: min(int(float(count) * share / 100), count - 1),
        input,
        size,
        footprint,
        output,
        mode,
        cval,
        origin,
        axes,
    )


def _slope(
    input: Any, axis: int, smoothing: list[float], output: Output, mode: Modes, cval: complex
) -> Any:
    array = as_input(input, cval)
    axis, every = read.axis_of(axis, array.ndim), range(array.ndim)
    modes = read.each(mode, every)
    others = [read.line(it, smoothing, modes[it]) for it in every if it != axis]
    return apply(Recipe([[read.line(axis, [-1, 0, 1], modes[axis]), *others]], cval), array, output)


def _extreme(
    name: str,
    input: Any,
    size: Sizes | None,
    footprint: ArrayLike | None,
    output: Output,
    mode: Modes,
    cval: complex,
    origin: Sizes,
    axes: Axes,
) -> Any:
    array = as_input(input, cval)
    along = read.axes_of(axes, array.ndim)
    sides, cells = read.cells_of(size, footprint, along)
    if cells is None:
        term = read.boxes(name, along, sides, mode, origin)
    else:
        along = read.window_axes(along, array.ndim)
        term = read.ranked(0 if name == "minimum" else -1, sides, cells, along, mode, origin)
    return apply(Recipe([term], cval, only_picks=True), array, output)


def _ranked(
    rank_among: Callable[[int], int],
    input: Any,
    size: Sizes | None,
    footprint: ArrayLike | None,
    output: Output,
    mode: Modes,
    cval: complex,
    origin: Sizes,
    axes: Axes,
) -> Any:
    array = as_input(input, cval)
    along = read.window_axes(axes, array.ndim)
    sides, cells = read.cells_of(size, footprint, along)
    sides = [operator.index(side) for side in sides]
    if any(side < 1 for side in sides):
        raise RuntimeError(f"The size must be 1 or more along each axis, not {size}.")
    count = math.prod(sides) if cells is None else int(np.count_nonzero(cells))
    rank = rank_among(count)
    if not 0 <= rank < count:
        raise RuntimeError(f"The rank is not among the window's {count} cells.")
    if cells is None and rank in (0, count - 1) and len(sides) == len(along):
        # These two are separable, and so take any number of axes.
        by_axis = dict(zip(sorted(along), sides))
        sides = [by_axis[axis] for axis in along]
        term = read.boxes("maximum" if rank else "minimum", along, sides, mode, origin)
    else:
        term = read.ranked(rank, sides, cells, along, mode, origin)
    return apply(Recipe([term], cval, only_picks=True), array, output)
