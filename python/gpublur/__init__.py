"""Exact filters for arrays on any GPU or on all cores, and hiding faces in pictures and videos.

`gpublur.ndimage` has SciPy's filters. `filter`, `filter_file` and `keep` take gpublur's own options.
"""

import atexit
import os
from typing import NamedTuple

from . import _native, ndimage
from ._files import Report, filter_file
from ._kept import Kept, keep
from ._options import filter
from ._warnings import GpublurWarning

__all__ = [
    "Device",
    "GpublurWarning",
    "Kept",
    "Report",
    "devices",
    "filter",
    "filter_file",
    "keep",
    "ndimage",
]
__version__ = _native.VERSION


class Device(NamedTuple):
    """A GPU. `GPUBLUR_DEVICE` takes its number. A software one is used only if it is asked for."""

    number: int
    name: str
    software: bool


def devices() -> list[Device]:
    """List the GPUs that Vulkan, Metal or Direct3D 12 reach on this machine."""
    return [Device(number, *found) for number, found in enumerate(_native.devices())]


atexit.register(_native.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_native.close)
