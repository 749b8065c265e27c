"""From file to file."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import _native
from ._options import FilePath, as_json, in_snake_case
from ._warnings import GpublurWarning, pass_on


@dataclass(frozen=True)
class Report:
    """What `filter_file` did."""

    backend: str
    """"gpu" if a GPU did any of the work, else "cpu" or "serial"."""
    faces: list[dict[str, Any]] | None
    """The ellipses that were hidden, as regions. For a clip, each face's first."""
    text: list[dict[str, Any]] | None
    """The same for the rectangles over lines."""
    secrets: list[dict[str, Any]] | None
    """The same for the rectangles over secrets."""
    removed: list[str]
    """The kinds of metadata that were dropped, such as "GPS location"."""
    warnings: list[GpublurWarning]


def filter_file(
    input: FilePath,
    output: FilePath,
    /,
    *,
    sound: bool = True,
    backend: str | None = None,
    models: FilePath | None = None,
    face_weights: FilePath | None = None,
    **options: Any,
) -> Report:
    """Filter a picture, an animation, a TIFF stack, a .npy or a video, as the command does.

    >>> gpublur.filter_file("street.jpg", "hidden.jpg", faces=True)

    Parameters
    ----------
    input, output : path
        The output's extension names its format. It is written wholly or not at all, and replaces
        any file of that name but the input. A video needs ffmpeg on PATH.
    sound : bool
        Whether a video keeps its sound.
    backend, models, face_weights, **options
        As for `filter`, and also `quality`, `lossy`, `max_side`, `frames` and `format`.

    Raises
    ------
    OSError
        If the input cannot be read or the output written.
    """
    source, target = Path(input), Path(output).resolve()
    source.open("rb").close()
    if target.is_dir():
        raise IsADirectoryError(f"The output must name a file, but {output} is a folder.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The output's folder, {target.parent}, does not exist.")
    if target.exists() and target.samefile(source):
        raise shutil.SameFileError(f"The output would replace the input, {source}.")
    with TemporaryDirectory(prefix=".gpublur-", dir=target.parent) as folder, in_snake_case():
        draft = Path(folder, Path(output).name)
        text, given = _native.filter_file(
            as_json(options), (source, draft), sound, [models, face_weights], backend
        )
        # A caller who has made warnings errors gets no file. Python shows like words only once.
        warnings = pass_on(given, f"{source}: ")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    return Report(**json.loads(text), warnings=warnings)
