"""Filters arrays by gpublur's own options, which the engine reads as JSON under JavaScript's names."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from . import _native
from ._dask import in_chunks, is_dask
from ._kept import Kept
from ._memory import Array, DType, as_bytes, check_type, code_of, run
from ._warnings import pass_on

FilePath = str | PathLike[str]


def _cover(mask: Any) -> Any:
    mask = np.ravel(mask)
    return (255 * mask if mask.dtype.kind == "b" else mask).tolist()


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        # A mask's data is one list, whatever shape it comes in.
        return {
            re.sub("_(.)", lambda found: found[1].upper(), key): (
                _cover(item) if key == "data" else _plain(item)
            )
            for key, item in value.items()
        }
    if isinstance(value, np.ndarray | np.generic):
        is_of_cells = value.ndim > 0 and value.dtype.kind == "b"
        return _plain((value.astype(int) if is_of_cells else value).tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    # JSON lacks these numbers. As text, the engine refuses them by name.
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def as_json(options: Mapping[str, Any]) -> str:
    for key in "faces", "text", "secrets", "background", "regions":
        # A search that gave None must not end in the Manhattan blur, which hides nothing.
        if key in options and options[key] is None:
            raise TypeError(f"The option {key} is None. Leave it out to filter the whole picture.")
    return json.dumps(_plain(options))


@contextmanager
def in_snake_case() -> Iterator[None]:
    """Spells the options in an error as Python's callers do."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if type(error) in (TypeError, ValueError):
            snake = re.sub("(?<=[a-z]{3})[A-Z]", lambda it: f"_{it[0].lower()}", str(error))
            error.args = (snake,)
        raise


def _filter_picture(
    array: Array, options: str, models: list[FilePath | None], backend: str | None
) -> Array:
    dtype, shape = check_type(array.dtype), (*array.shape, 1)[:3]
    if dtype not in (np.uint8, np.uint16):
        raise TypeError(f"These options are for a picture of uint8 or uint16, not of {dtype}.")
    if array.ndim not in (2, 3) or not 1 <= shape[2] <= 4:
        raise ValueError(
            "These options are for a picture, whose shape is (height, width) with up to 4 channels "
            f"after that, not {array.shape}."
        )
    pixels, output = as_bytes(np.ascontiguousarray(array, dtype)), np.empty(array.shape, dtype)
    pass_on(_native.filter_picture(options, shape, pixels, as_bytes(output), models, backend))
    return output


def _filter_chunk(
    stages: str, whole: tuple[int, ...], dtype: DType, backend: str | None, chunk: Array
) -> Array:
    output = np.empty(chunk.shape, dtype)
    return run(stages, np.asarray(chunk), output, whole=whole, wraps=False, backend=backend)


def filter(
    array: Any,
    /,
    *,
    backend: str | None = None,
    models: FilePath | None = None,
    face_weights: FilePath | None = None,
    **options: Any,
) -> Any:
    """Filter an array, or hide parts of a picture. With no options it is the Manhattan blur.

    >>> gpublur.filter(stack, filter="median", radius=(0, 2, 2))
    >>> gpublur.filter(photo, faces=True)

    Parameters
    ----------
    array : array_like, dask array or Kept
        It is a picture if the options need one, or if it is uint8 with 3 or 4 channels last and
        `axes` is not given. A picture is uint8 or uint16, in the order red, green, blue, alpha.
    backend : {"auto", "gpu", "cpu", "serial"}, optional
        By default the variable GPUBLUR_DEVICE, or else whichever is quicker. "serial" is the reference.
    models, face_weights : path, optional
        A folder that scripts/models has written, or only a faces.bin, in place of the package's own.
    **options
        Those of the JavaScript package in snake case: `filter`, `radius`, `sigma`, `kernel`, `edge`,
        `steps`, `nan`, `axes`, `regions`, `faces`, `text`, `secrets`, `background` and the rest.

    Returns
    -------
    An array of the same kind, shape and type. Integers give floats for a derivative, and past 8 bits
    also for sharpening.

    Warns
    -----
    GpublurWarning
        For example if no face was found, or an effect is too weak to hide anything.
    """
    if not (isinstance(array, Kept) or is_dask(array)):
        array = np.asarray(array)
    with in_snake_case():
        text, dtype = as_json(options), check_type(array.dtype)
        result = _native.result_of(text, array.shape, code_of(dtype))
        if isinstance(array, Kept) and backend is not None:
            raise TypeError("A kept array's backend is given to keep.")
        if result == "picture":
            if is_dask(array):
                raise ValueError(
                    "A picture is filtered whole. Compute it first, or to filter its channels "
                    "apart, name its axes, as in axes='YXS'."
                )
            kept = array if isinstance(array, Kept) else None
            backend = kept._backend if kept else backend
            picture = _filter_picture(np.asarray(array), text, [models, face_weights], backend)
            return kept._holding(picture) if kept else picture
        if result == "floats":
            dtype = np.result_type(dtype, np.float32)
        stage = f'{{"filter":{text}}}'
        if isinstance(array, Kept):
            return array._then(stage, dtype, wraps=False)
        function = partial(_filter_chunk, f"[{stage}]", array.shape, dtype, backend)
        return (
            in_chunks(array, f"[{stage}]", function, dtype) if is_dask(array) else function(array)
        )
