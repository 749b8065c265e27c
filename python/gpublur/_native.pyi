from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Bytes: TypeAlias = NDArray[np.uint8]
# The type's code, and the order of the axes in memory.
_Layout: TypeAlias = tuple[str, Sequence[int]]
_Warnings: TypeAlias = list[tuple[str, str]]

VERSION: str

def reach(stages: str, shape: Sequence[int]) -> list[tuple[int, bool]]: ...
def result_of(
    options: str, shape: Sequence[int], kind: str
) -> Literal["picture", "floats", "array"]: ...
def run(
    stages: str,
    shapes: tuple[Sequence[int], Sequence[int]],
    input: tuple[_Bytes, _Layout],
    output: tuple[_Bytes, _Layout],
    wraps: bool,
    backend: str | None,
) -> tuple[int, _Warnings]: ...
def filter_picture(
    options: str,
    shape: Sequence[int],
    input: _Bytes,
    output: _Bytes,
    models: Sequence[PathLike[str] | str | None],
    backend: str | None,
) -> _Warnings: ...
def filter_file(
    options: str,
    paths: tuple[PathLike[str], PathLike[str]],
    sound: bool,
    models: Sequence[PathLike[str] | str | None],
    backend: str | None,
) -> tuple[str, _Warnings]: ...
def devices() -> list[tuple[str, bool]]: ...
def close() -> None: ...
