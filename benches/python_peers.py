"""Times gpublur.ndimage from NumPy array to NumPy array, beside SciPy, OpenCV and CuPy where installed.

Usage: python_peers.py [DTYPE...], by default float32. Each figure is the median of several warm calls, in
milliseconds, and every answer is compared with SciPy's. CuPy's time includes both transfers.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import gpublur
import numpy as np
import scipy.ndimage

Array = np.ndarray[Any, Any]
Call = Callable[[], Array]

KERNEL = np.random.default_rng(1).random((7, 7))
KERNEL /= KERNEL.sum()
# Each filter's name in SciPy, and its argument.
FILTERS: dict[str, tuple[str, Any]] = {
    "Gaussian, σ 2": ("gaussian_filter", 2),
    "Median of 3": ("median_filter", 3),
    "Median of 5": ("median_filter", 5),
    "7×7 kernel": ("correlate", KERNEL),
}


def timed(call: Call, is_warm: bool) -> tuple[float, Array]:
    """Calls for a second, and counts the later half. A first call may compile, or open a GPU."""
    if not is_warm:
        call()
    times: list[float] = []
    while sum(times) < 1:
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
    return 1e3 * statistics.median(times[len(times) // 2 :]), result


def by_opencv(name: str, array: Array, argument: Any) -> Call | None:
    """OpenCV has planes only, and its median has the edge rule nearest."""
    cv2 = import_module("cv2")
    if array.ndim > 2 or name == "median_filter" and array.dtype == np.float64:
        return None
    edge = {"borderType": cv2.BORDER_REFLECT}
    return {
        "gaussian_filter": lambda: cv2.GaussianBlur(array, (17, 17), argument, **edge),
        "median_filter": lambda: cv2.medianBlur(array, argument),
        "correlate": lambda: cv2.filter2D(array, -1, argument, **edge),
    }[name]


def contenders(name: str, array: Array, argument: Any) -> Iterator[tuple[str, Call | None]]:
    def own(device: str) -> Call:
        os.environ["GPUBLUR_DEVICE"] = device
        return lambda: getattr(gpublur.ndimage, name)(array, argument)

    yield "SciPy", lambda: getattr(scipy.ndimage, name)(array, argument)
    yield "gpublur", own("auto")
    if any(not it.software for it in gpublur.devices()):
        yield "on the CPU", own("cpu")
        yield "on the GPU", own("gpu")
    if find_spec("cv2"):
        yield "OpenCV", by_opencv(name, array, argument)
    if find_spec("cupy"):
        cupy, filter = import_module("cupy"), getattr(import_module("cupyx.scipy.ndimage"), name)
        if name == "correlate":
            argument = cupy.asarray(argument, np.result_type(array, np.float32))
        yield "CuPy", lambda: filter(cupy.asarray(array), argument).get()


def row(name: str, array: Array, argument: Any) -> Iterator[str]:
    # Peers truncate integers after each axis, and the outermost cells are left out for OpenCV's median.
    tolerance = 3 if array.dtype.kind == "u" else 0.0025
    expected, inner = None, (slice(2, -2),) * array.ndim
    for contender, call in contenders(name, array, argument):
        if call:
            milliseconds, result = timed(call, contender == "SciPy")
            expected = result[inner].astype(float) if expected is None else expected
            if np.abs(result[inner] - expected).max() > tolerance:
                sys.exit(f"The answer of {contender} is not SciPy's.")
            yield f"{contender} {milliseconds:.4g}"


for dtype in sys.argv[1:] or ["float32"]:
    for shape in (4096, 4096), (256, 256, 256), (64, 64):
        values = np.random.default_rng(0).uniform(0, 250, shape).astype(dtype)
        for title, (function, given) in FILTERS.items():
            if len(shape) == 3 and function == "correlate":
                given = given[None]
            if not (len(shape) == 3 and title == "Median of 5"):
                print(dtype, shape, title, *row(function, values, given), sep=" | ", flush=True)
