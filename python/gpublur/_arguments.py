"""Reads SciPy's arguments as the options of stencils. A fault raises the kind of error that SciPy does."""

import operator
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ._memory import Array
from ._recipe import Link, Recipe, Term
from ._warnings import warn

_EDGES = {name: name for name in ("reflect", "constant", "nearest", "mirror", "wrap")} | {
    "grid-mirror": "reflect",
    "grid-constant": "constant",
    "grid-wrap": "wrap",
}
# SciPy leaves an axis alone whose sigma is no more than this.
_LEAST_SIGMA = 1e-15


def is_list(value: Any) -> bool:
    return not (value is None or isinstance(value, int | float | str)) and np.iterable(value)


def each(value: Any, axes: Sequence[int]) -> list[Any]:
    """A value for each axis, from one or from a list."""
    values = list(value) if is_list(value) else [value] * len(axes)
    if len(values) != len(axes):
        raise RuntimeError(
            f"A sequence argument must have length equal to input rank, or to the number of axes: "
            f"{len(axes)}, not {len(values)}."
        )
    return values


def axis_of(axis: int, ndim: int) -> int:
    if not -ndim <= operator.index(axis) < ndim:
        raise np.exceptions.AxisError(f"The axis {axis} is out of range for {ndim} axes.")
    return operator.index(axis) % ndim


def axes_of(axes: Any, ndim: int) -> list[int]:
    if axes is None:
        return list(range(ndim))
    listed = axes if is_list(axes) else [axes]
    if not (np.isscalar(axes) or isinstance(axes, Iterable)):
        raise ValueError("The axes must be an integer, iterable of integers, or None.")
    found = [axis_of(axis, ndim) for axis in listed]
    if len(set(found)) < len(found):
        raise ValueError("The axes must be unique.")
    return found


def window_axes(axes: Any, ndim: int) -> list[int]:
    """Where SciPy is given every axis, some filters ignore their order."""
    found = axes_of(axes, ndim)
    return sorted(found) if len(found) == ndim else found


def edge_of(mode: Any) -> str:
    if is_list(mode):
        raise RuntimeError("A window that is not separable takes one mode, not a sequence.")
    if mode not in _EDGES:
        raise RuntimeError(f"The mode must be one of {', '.join(_EDGES)}, not {mode!r}.")
    return _EDGES[mode]


def _origin_in(side: int, origin: int) -> int:
    if not -(side // 2) <= operator.index(origin) <= (side - 1) // 2:
        raise ValueError(f"The invalid origin {origin} lies outside a window of {side} cells.")
    return operator.index(origin)


def gaussian(axis: int, sigma: float, order: int, mode: Any, truncate: float, radius: Any) -> Link:
    radius = int(truncate * float(sigma) + 0.5) if radius is None else radius
    if not isinstance(radius, Integral) or radius < 0:
        raise ValueError(f"The radius must be a whole number that is not negative, not {radius}.")
    options = {"sigma": float(sigma), "radius": int(radius), "order": operator.index(order)}
    return [axis], options | {"edge": edge_of(mode)}


def gaussians(
    axes: list[int], sigma: Any, order: Any, mode: Any, truncate: float = 4.0, radius: Any = None
) -> Term:
    rows = zip(axes, each(sigma, axes), each(order, axes), each(mode, axes), each(radius, axes))
    return [gaussian(a, s, o, m, truncate, r) for a, s, o, m, r in rows if s > _LEAST_SIGMA]


def derivatives(ndim: int, axes: Any, sigma: Any, order: int, mode: Any, **more: Any) -> list[Term]:
    """A term for each axis, with the derivative along that one. As in SciPy, each has one mode."""
    axes, every = axes_of(axes, ndim), list(range(ndim))
    # SciPy's gradient is smoothed along every axis, whichever ones it is taken along.
    is_for_every = order == 1 and not (is_list(sigma) and len(sigma) == len(axes))
    smoothed = every if is_for_every else window_axes(axes, ndim)
    sigmas = dict(zip(smoothed, each(sigma, smoothed)))
    sigma = [sigmas.get(axis, 0) for axis in every]
    return [
        gaussians(every, sigma, [order * (it == axis) for it in every], its_mode, **more)
        for axis, its_mode in zip(axes, each(mode, axes))
    ]


def box(name: str, axis: int, size: int, mode: Any, origin: int) -> Link:
    size = operator.index(size)
    if size < 1:
        raise RuntimeError(f"The size must be 1 or more, not {size}.")
    options = {"filter": name, "size": size, "edge": edge_of(mode)}
    return [axis], options | {"origin": _origin_in(size, origin)} if origin else options


def boxes(name: str, axes: list[int], size: Any, mode: Any, origin: Any) -> Term:
    rows = zip(axes, each(size, axes), each(mode, axes), each(origin, axes))
    return [box(name, axis, int(size), *rest) for axis, size, *rest in rows if size > 1]


def line(axis: int, weights: list[float], mode: Any) -> Link:
    return [axis], {"kernel": weights, "normalize": False, "edge": edge_of(mode)}


def _window(
    name: str, shape: Sequence[int], axes: list[int], origins: list[int]
) -> tuple[list[int], list[int], list[int]]:
    """The axes along which a window has any extent, with its sides and its origin there."""
    if len(shape) != len(axes) or 0 in shape:
        count = sum(side > 0 for side in shape)
        raise RuntimeError(f"The {name}.ndim ({count}) must match len(axes) ({len(axes)}).")
    # As in SciPy, the origins follow the order of `axes`, and the window's own axes the array's.
    rows = [
        (axis, side, _origin_in(side, origin))
        for (axis, origin), side in zip(sorted(zip(axes, origins)), shape)
    ]
    long = [row for row in rows if row[1] > 1] or rows[-1:] or [(0, 1, 0)]
    if len(long) > 3:
        raise ValueError(
            f"The {name} reaches along {len(long)} axes, but a window that is not separable takes "
            "at most 3. Give it a length of 1 along the others, or choose 3 with axes."
        )
    return [row[0] for row in long], [row[1] for row in long], [row[2] for row in long]


def kernel(
    weights: Any, axes: list[int], mode: Any, cval: complex, origin: Any, is_flipped: bool
) -> Recipe:
    weights = np.asarray(weights)
    weights = weights.astype(complex if weights.dtype.kind == "c" else float, copy=False)
    along, sides, origins = _window("weights", weights.shape, axes, each(origin, axes))
    weights = weights.reshape(sides)
    if is_flipped:
        weights = np.flip(weights)
        origins = [side % 2 - 1 - origin for side, origin in zip(sides, origins)]
    if not np.isfinite(weights).all():
        raise ValueError("The weights must be finite.")
    options = {
        "normalize": False,
        "origin": origins if any(origins) else None,
        "edge": edge_of(mode),
    }

    def term(part: Array) -> Term:
        return [(along, options | {"kernel": part.tolist()})]

    if weights.dtype.kind != "c":
        return Recipe([term(weights)], cval)
    # A correlation takes the conjugate.
    imaginary = term(weights.imag if is_flipped else -weights.imag)
    return Recipe([term(weights.real)], cval, imaginary=imaginary)


def cells_of(size: Any, footprint: Any, axes: list[int]) -> tuple[list[int], Array | None]:
    """The window's sides, and its footprint unless that is full."""
    if footprint is None:
        if size is None:
            raise RuntimeError("This filter needs a size or a footprint.")
        return each(size, axes), None
    if size is not None:
        warn(UserWarning("This is ignoring size because footprint is set."))
    footprint = np.asarray(footprint, bool)
    if not footprint.any():
        raise ValueError("The footprint holds no cell.")
    return list(footprint.shape), None if footprint.all() else footprint


def ranked(
    rank: int, sides: list[int], footprint: Array | None, axes: list[int], mode: Any, origin: Any
) -> Term:
    along, sides, origins = _window("footprint", sides, axes, each(origin, axes))
    options = {"rank": rank, "origin": origins, "edge": edge_of(mode)}
    if footprint is None:
        return [(along, options | {"size": sides})]
    return [(along, options | {"footprint": footprint.reshape(sides).astype(int).tolist()})]
