"""One of SciPy's filters as the engine's stencils, and running it on any kind of array."""

import json
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ._dask import in_chunks, is_dask
from ._kept import Kept
from ._memory import Array, DType, check_type, run, store
from ._warnings import warn

# The axes that a stencil runs along, and its options.
Link = tuple[list[int], dict[str, Any]]
Term = list[Link]

_as_json = json.JSONEncoder(check_circular=False).encode


@dataclass(slots=True)
class Recipe:
    """The sum of some terms, each of which takes the input through its links."""

    terms: list[Term]
    cval: complex
    is_magnitude: bool = False
    only_picks: bool = False
    # For complex weights: the same links, with the weights' imaginary parts.
    imaginary: Term | None = None

    def stage(self) -> str:
        """As `src/python/arrays.rs` reads it."""
        cval = repr(float(self.cval.real))
        stage = {"terms": self.terms, "is_magnitude": self.is_magnitude, "cval": cval}
        return _as_json({"terms": stage})

    def is_complex(self, dtype: DType) -> bool:
        return dtype.kind == "c" or self.imaginary is not None

    def fill(self, array: Array, output: Array) -> Array:
        if self.is_complex(array.dtype):
            output[...] = self._in_complex(array, np.result_type(output.real, np.float32))
        elif output.dtype.kind == "c":
            output[...] = self.new(output.real.dtype, array)
        elif array.ndim == 0 or self.terms in ([], [[]]) and not self.is_magnitude:
            store(array, output)
        elif self.only_picks and array.dtype == output.dtype == bool and self.cval in (0, 1):
            self.fill(array.view(np.uint8), output.view(np.uint8))
        else:
            run(f"[{self.stage()}]", array, output)
        return output

    def new(self, dtype: DType, array: Array) -> Array:
        return self.fill(np.asarray(array), np.empty(array.shape, dtype))

    def _in_complex(self, array: Array, part_type: DType) -> Array:
        if self.is_magnitude:
            alone = [replace(self, terms=[term], is_magnitude=False) for term in self.terms]
            return np.asarray(np.sqrt(sum(it._in_complex(array, part_type) ** 2 for it in alone)))
        parts = [(array.real, self.cval.real)]
        if array.dtype.kind == "c":
            parts.append((array.imag, self.cval.imag))
        result = np.zeros(array.shape, np.result_type(part_type, np.complex64))
        for turns, terms in enumerate(
            [self.terms, *([[self.imaginary]] if self.imaginary else [])]
        ):
            for more_turns, (part, cval) in enumerate(parts):
                # Each imaginary factor turns the product by a quarter.
                values = Recipe(terms, cval).new(part_type, part)
                target = result.imag if turns + more_turns == 1 else result.real
                target += -values if turns + more_turns == 2 else values
        return result


def as_input(input: Any, cval: complex) -> Any:
    array = input if isinstance(input, Kept) or is_dask(input) else np.asarray(input)
    if array.dtype.kind != "c" and isinstance(cval, complex | np.complexfloating):
        raise ValueError("The input is real, so cval cannot be complex.")
    return array


def _type_of(output: Any, dtype: DType, is_complex: bool) -> DType:
    if output is None:
        return np.result_type(dtype, np.complex64) if is_complex else dtype
    is_type = isinstance(output, type | np.dtype)
    given = np.dtype(output if is_type or isinstance(output, str) else np.asarray(output).dtype)
    if given.kind not in "biufc":
        raise RuntimeError(f"The output must hold numbers, not the dtype {given}.")
    if not is_complex or given.kind == "c":
        return given
    if not is_type:
        raise RuntimeError("The result is complex, so the output must have complex dtype.")
    warn(UserWarning("To hold the result, this is promoting specified output dtype to complex."))
    return np.result_type(given, np.complex64)


def apply(recipe: Recipe, array: Any, output: Any) -> Any:
    """`output` is as in SciPy: nothing, a type, or an array to fill."""
    own = check_type(array.dtype, "biuf" if recipe.only_picks else "biufc")
    if recipe.only_picks and own.kind != "f":
        # Against integers, this does all that an infinity would.
        recipe.cval = min(max(recipe.cval.real, -1e38), 1e38)
    is_complex = recipe.is_complex(own)
    dtype = _type_of(output, own, is_complex)
    if not (output is None or isinstance(output, type | np.dtype | str)):
        if not isinstance(array, np.ndarray):
            raise TypeError("The result is lazy, so the output can only be a dtype.")
        output = np.asarray(output)
        if output.shape != array.shape:
            raise RuntimeError(f"The output's shape is {output.shape}, not {array.shape}.")
        return recipe.fill(array, output)
    if isinstance(array, np.ndarray):
        return recipe.new(dtype, array)
    if not isinstance(array, Kept):
        # A weight may be 0 in only one of its parts.
        both = replace(recipe, terms=[*recipe.terms, recipe.imaginary or []])
        return in_chunks(array, f"[{both.stage()}]", partial(recipe.new, dtype), dtype)
    if dtype.kind == "c" or array.ndim == 0 or not recipe.terms:
        return array._holding(recipe.new(dtype, array.numpy()))
    return array._then(recipe.stage(), dtype, wraps=True)
