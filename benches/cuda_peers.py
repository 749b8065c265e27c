#!/usr/bin/env python3
"""Time the CUDA libraries on the benchmark's stencils. Needs CuPy, and PyTorch and OpenCV for
their own rows.

    python3 benches/cuda_peers.py cuda.json [--side 4096] [--suites radius median heat ...]
    node benches/report.js target/bench.json cuda.json

Each library is given a cheap edge rule of its own and is checked by that rule, against float64.
"""

import argparse
import dataclasses
import functools
import itertools
import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import cupy
import numpy as np
from cupy.cuda import cufft
from cupyx.scipy import fftpack, ndimage
from numpy.typing import NDArray

RADII = [1, 2, 5, 8, 12, 16, 32, 64, 128, 256, 1024]
SIGMAS = [1, 4, 16, 64]
BOX_RADII = [1, 5, 16, 64]
MEDIAN_RADII = [1, 2, 5, 8]
PHOTO_MEDIAN_RADII = [1, 2, 5, 16, 64]
HEAT_STEPS = [1, 100, 1000]
HEAT_RATE = 0.1
TRIP_RADIUS = 5
VOLUME = (800, 50, 50)
# Past this radius the direct methods are tens of times slower than cuFFT, and slow to tune.
DIRECT_RADIUS = 16
# How long the search for cuFFT's best size may go on.
SEARCH_SECONDS = 4
# An error past this means that a library was given the wrong job.
TOLERANCE = 1e-3

Array = NDArray[Any]
DeviceArray = Any
Edge = Literal["constant", "nearest", "reflect"]
Row = dict[str, Any]

# Keeps the GPU busy while Python queues the timed launches, so that its delays are not counted.
HOLD = cupy.RawKernel(
    """
    extern "C" __global__ void hold(long long cycles) {
        long long start = clock64();
        while (clock64() - start < cycles) {}
    }
    """,
    "hold",
)
HOLD_CYCLES_PER_MS = 3e6


@dataclass
class Job:
    """A library call from one device array to another, and what it should compute."""

    run: Callable[[DeviceArray], DeviceArray]
    weights: Array
    edge: Edge
    note: str = ""
    # The reduction of a window's values times the weights.
    reduce: Callable[[Array], Any] = np.sum
    steps: int = 1


@dataclass
class Case:
    test: str
    contender: str
    x: int | str
    prepare: Callable[[], Job]


def wall_ms(run: Callable[[], object]) -> float:
    cupy.cuda.runtime.deviceSynchronize()
    start = time.perf_counter()
    run()
    cupy.cuda.runtime.deviceSynchronize()
    return 1000 * (time.perf_counter() - start)


def time_call(run: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds on the GPU between device events, and for one call that is waited for."""
    run()
    call = statistics.median(wall_ms(run) for _ in range(3))
    repeats = max(1, min(20, int(5 / call)))
    samples = []
    for _ in range(3):
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        cycles = int((1 + repeats * min(call, 1)) * HOLD_CYCLES_PER_MS)
        HOLD((1,), (1,), (np.int64(cycles),))
        start.record()
        for _ in range(repeats):
            run()
        end.record()
        end.synchronize()
        samples.append(cupy.cuda.get_elapsed_time(start, end) / repeats)
    return statistics.median(samples), call


def manhattan(radius: int) -> Array:
    offsets = np.abs(np.arange(-radius, radius + 1))
    weights: Array = 1 / np.maximum(np.add.outer(offsets, offsets), 1)
    weights[radius, radius] = 5
    weights /= weights.sum()
    return weights


def gaussian(sigma: int) -> Array:
    taps = np.exp(-0.5 * (np.arange(-4 * sigma, 4 * sigma + 1) / sigma) ** 2)
    return np.outer(taps / taps.sum(), taps / taps.sum())


def box(window: Sequence[int]) -> Array:
    return np.full(window, 1 / math.prod(window))


def largest_error(source: Array, result: Array, job: Job) -> float:
    """Looks at every corner, the middle of every edge and face, and some random points."""
    rng = np.random.default_rng(3)
    points = list(itertools.product(*((0, size // 2, size - 1) for size in source.shape)))
    for _ in range(max(4, min(100, 5_000_000 // job.weights.size))):
        points.append(tuple(int(rng.integers(size)) for size in source.shape))
    # For each axis, the index that each padded position reads. -1 is the added plane of zeros.
    indices = []
    for size, side in zip(source.shape, job.weights.shape, strict=True):
        inside = np.arange(size)
        if job.edge == "constant":
            indices.append(np.pad(inside, side // 2, constant_values=-1))
        else:
            mode: Literal["edge", "symmetric"] = "edge" if job.edge == "nearest" else "symmetric"
            indices.append(np.pad(inside, side // 2, mode=mode))
    values = np.pad(source, (0, 1)) if job.edge == "constant" else source
    errors = []
    for point in points:
        axes = zip(indices, point, job.weights.shape, strict=True)
        window = values[np.ix_(*(index[at : at + side] for index, at, side in axes))]
        errors.append(abs(float(result[point]) - float(job.reduce(window * job.weights))))
    return float(np.max(errors))


def measure(source: Array, job: Job) -> Row:
    def all_steps(values: DeviceArray) -> DeviceArray:
        for _ in range(job.steps):
            values = job.run(values)
        return values

    def round_trip() -> Array:
        result: Array = cupy.asarray(all_steps(cupy.asarray(source))).get()
        return result

    # One step is timed and checked on the device, so that Python's delays are not counted.
    resident = cupy.asarray(source)
    kernel, call = (job.steps * ms for ms in time_call(lambda: job.run(resident)))
    error = largest_error(source, cupy.asarray(job.run(resident)).get(), job)
    if not error <= TOLERANCE:
        raise ValueError(f"wrong answer: the error is {error}, and {TOLERANCE} is allowed")
    end_to_end = min(wall_ms(round_trip) for _ in range(2))
    return {"kernel": kernel, "resident": call, "endToEnd": end_to_end, "error": error}


def on_device(weights: Array) -> DeviceArray:
    return cupy.asarray(weights.astype(np.float32))


def correlate(weights: Array, edge: Edge) -> Job:
    resident = on_device(weights)
    return Job(lambda x: ndimage.correlate(x, resident, mode=edge), weights, edge)


def gaussian_filter(sigma: int) -> Job:
    edge: Edge = "nearest"
    return Job(lambda x: ndimage.gaussian_filter(x, sigma, mode=edge), gaussian(sigma), edge)


def uniform_filter(window: Sequence[int], edge: Edge) -> Job:
    return Job(lambda x: ndimage.uniform_filter(x, window, mode=edge), box(window), edge)


def median_filter(radius: int) -> Job:
    side = 2 * radius + 1
    ones = np.ones((side, side))
    return Job(lambda x: ndimage.median_filter(x, side), ones, "reflect", reduce=np.median)


def heat_steps(steps: int) -> Job:
    weights = np.zeros((3, 3, 3))
    weights[1, 1, :] = weights[1, :, 1] = weights[:, 1, 1] = HEAT_RATE
    weights[1, 1, 1] = 1 - 6 * HEAT_RATE
    return dataclasses.replace(correlate(weights, "reflect"), steps=steps)


def mean_steps(steps: int, is_separable: bool) -> Job:
    resident = cupy.asarray(box((3, 3, 3)))
    job = Job(lambda x: ndimage.correlate(x, resident), box((3, 3, 3)), "reflect")
    chosen = uniform_filter((3, 3, 3), "reflect") if is_separable else job
    return dataclasses.replace(chosen, steps=steps)


def conv2d(radius: int) -> Job:
    import torch

    torch.backends.cudnn.benchmark = True
    weights = manhattan(radius)
    resident = torch.from_numpy(weights.astype(np.float32))[None, None].cuda()
    last: list[DeviceArray] = [None, None]

    def run(x: DeviceArray) -> DeviceArray:
        # Both libraries use the default stream, and share an array without a copy. Sharing it only
        # once keeps that out of the timed repeats.
        if last[0] is not x:
            last[:] = x, torch.as_tensor(x, device="cuda")[None, None]
        return torch.nn.functional.conv2d(last[1], resident, padding=radius)[0, 0]

    return Job(run, weights, "constant", f"PyTorch {torch.__version__}")


class Transform:
    """cuFFT's plans and buffers for a padded square, run with no copies or scaling between."""

    def __init__(self, size: int) -> None:
        self.padded = cupy.zeros((size, size), np.float32)
        self.spectrum = cupy.zeros((size, size // 2 + 1), np.complex64)
        self.result = cupy.zeros((size, size), np.float32)
        shape, axes = (size, size), (0, 1)
        self.forward_plan = fftpack.get_fft_plan(self.padded, shape, axes, "R2C")
        self.inverse_plan = fftpack.get_fft_plan(self.spectrum, shape, axes, "C2R")

    def forward(self) -> None:
        self.forward_plan.fft(self.padded, self.spectrum, cufft.CUFFT_FORWARD)

    def inverse(self) -> None:
        self.inverse_plan.fft(self.spectrum, self.result, cufft.CUFFT_INVERSE)

    def both(self) -> None:
        self.forward()
        self.inverse()


def without_factors(number: int, primes: Sequence[int]) -> int:
    for prime in primes:
        while number % prime == 0:
            number //= prime
    return number


@functools.cache
def transform_times(side: int) -> dict[int, float]:
    """Times the sizes that cuFFT has fast kernels for, those richest in twos first."""
    widest = side + max(RADII)
    smooth = [
        size
        for size in range(side + 2 - side % 2, widest + widest // 4, 2)
        if without_factors(size, (2, 3, 5, 7)) == 1
    ]
    times: dict[int, float] = {}
    deadline = time.perf_counter() + SEARCH_SECONDS
    fits_all = [size for size in smooth if size >= widest][:2]
    tighter = [size for size in smooth if size < widest]
    for size in fits_all + sorted(tighter, key=lambda size: without_factors(size, (2,))):
        if len(times) >= 8 and time.perf_counter() > deadline:
            break
        times[size] = time_call(Transform(size).both)[0]
    return times


def cached_spectrum(side: int, radius: int) -> Job:
    # One band of zeros serves both edges, since the transform wraps around.
    times = transform_times(side)
    size = min((size for size in times if size >= side + radius), key=times.__getitem__)
    transform = Transform(size)
    weights = manhattan(radius)
    centred = np.zeros((size, size), np.float32)
    around = np.arange(-radius, radius + 1) % size
    centred[np.ix_(around, around)] = weights
    transform.padded.set(centred)
    transform.forward()
    # The weights are symmetric, so their spectrum is real. It carries the inverse's scale too.
    gains = cupy.ascontiguousarray(transform.spectrum.real) * np.float32(1 / size**2)
    transform.padded.fill(0)

    def run(x: DeviceArray) -> DeviceArray:
        transform.padded[:side, :side] = x
        transform.forward()
        transform.spectrum *= gains
        transform.inverse()
        return transform.result[:side, :side]

    return Job(run, weights, "constant", f"padded to {size}, the best of {len(times)} sizes")


def radius_cases(side: int) -> Iterator[Case]:
    for r in RADII:
        yield Case("manhattan", "cuFFT", r, functools.partial(cached_spectrum, side, r))
    direct = [r for r in RADII if r <= DIRECT_RADIUS]
    for r in direct:
        job = functools.partial(correlate, manhattan(r), "nearest")
        yield Case("manhattan", "CuPy correlate", r, job)
    for r in direct:
        yield Case("manhattan", "PyTorch conv2d", r, functools.partial(conv2d, r))


def separable_cases() -> Iterator[Case]:
    for sigma in SIGMAS:
        job = functools.partial(gaussian_filter, sigma)
        yield Case("gaussian", "CuPy gaussian_filter", sigma, job)
    for r in BOX_RADII:
        job = functools.partial(uniform_filter, (2 * r + 1, 2 * r + 1), "nearest")
        yield Case("box", "CuPy uniform_filter", r, job)


def volume_cases() -> Iterator[Case]:
    for window in [(3, 3, 3), (1, 3, 3), (3, 1, 1)]:
        x = "×".join(map(str, window))
        job = functools.partial(uniform_filter, window, "reflect")
        yield Case("one step", "CuPy uniform_filter", x, job)
        job = functools.partial(correlate, box(window), "reflect")
        yield Case("one step", "CuPy correlate", x, job)


def median_cases() -> Iterator[Case]:
    for r in MEDIAN_RADII:
        yield Case("median", "CuPy median_filter", r, functools.partial(median_filter, r))


def heat_cases() -> Iterator[Case]:
    for steps in HEAT_STEPS:
        yield Case("heat steps", "CuPy correlate", steps, functools.partial(heat_steps, steps))


def mean_cases() -> Iterator[Case]:
    for steps in HEAT_STEPS:
        for name, is_separable in [("CuPy correlate", False), ("CuPy uniform_filter", True)]:
            job = functools.partial(mean_steps, steps, is_separable)
            yield Case("mean steps", name, steps, job)


def photo_median_rows() -> Iterator[Row]:
    """OpenCV's median runs on the CPU. The picture is `photoPicture` of measure/inputs.js."""
    import cv2

    y, x = np.mgrid[:3000, :4000].astype(np.float32)
    across, down = np.sin(x / 310 + y / 470), np.sin(y / 230 - x / 590)
    edges = np.where(np.sin(x / 41 + 5 * down) + np.sin(y / 53 + 5 * across) > 0, 45, -45)
    texture = 14 * across * np.sin(x / 2.3 + 30 * down) * np.sin(y / 3.1)
    brightness = 120 + edges + texture + np.random.default_rng(4).integers(13, size=x.shape)
    colours = [brightness + 35 * across, brightness, brightness + 35 * down]
    photo = np.dstack(colours).round().clip(0, 255).astype(np.uint8)
    for r in PHOTO_MEDIAN_RADII:
        run = functools.partial(cv2.medianBlur, photo, 2 * r + 1)
        check = dataclasses.replace(median_filter(r), edge="nearest")
        error = largest_error(photo[..., 0], run()[..., 0], check)
        ms = min(wall_ms(run) for _ in range(2))
        row: Row = {"test": "photo median", "input": "4000×3000 RGB", "contender": "OpenCV", "x": r}
        row |= {"kernel": ms, "endToEnd": ms, "error": error, "note": f"OpenCV {cv2.__version__}"}
        yield row | ({"failure": "wrong answer"} if error else {})


def trip_cases() -> Iterator[Case]:
    job = functools.partial(correlate, manhattan(TRIP_RADIUS), "nearest")
    yield Case("round trip", "CuPy correlate", TRIP_RADIUS, job)


def run_case(case: Case, source: Array) -> Row:
    row: Row = {"test": case.test, "contender": case.contender, "x": case.x}
    row["input"] = "×".join(map(str, source.shape)) + f" {source.dtype}"
    try:
        job = case.prepare()
        row |= measure(source, job) | {"note": job.note}
    except Exception as error:  # noqa: BLE001 (one library's failure must not lose the others)
        row["failure"] = f"{type(error).__name__}: {error}"
    return row


def main() -> None:
    names = ["volume", "heat", "mean", "median", "photo", "separable", "radius", "trip"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="the JSON file to write")
    parser.add_argument("--side", type=int, default=4096, help="above 1024")
    parser.add_argument("--suites", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    if options.side <= max(RADII):
        parser.error(f"--side must be above the largest radius, {max(RADII)}")

    plane = (options.side, options.side)

    def rows_of(shape: tuple[int, ...], cases: Iterator[Case], dtype: str = "f4") -> Iterator[Row]:
        source = np.random.default_rng(1).random(shape).astype(dtype)
        yield from (run_case(case, source) for case in cases)

    suites = {
        "volume": rows_of(VOLUME, volume_cases()),
        "heat": rows_of(VOLUME, heat_cases()),
        "mean": rows_of(VOLUME, mean_cases(), "f8"),
        "median": rows_of(plane, median_cases()),
        "photo": photo_median_rows(),
        "separable": rows_of(plane, separable_cases()),
        "radius": rows_of(plane, radius_cases(options.side)),
        "trip": rows_of(plane, trip_cases()),
    }
    gpu = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    results: Row = {"machine": f"{gpu}, CuPy {cupy.__version__}", "suites": []}
    for name in options.suites:
        suite: Row = {"suite": name, "rows": []}
        results["suites"].append(suite)
        start = time.perf_counter()
        for row in suites[name]:
            suite["rows"].append(row)
            suite["seconds"] = time.perf_counter() - start
            options.results.write_text(json.dumps(results) + "\n")
            outcome = row.get("failure") or f"{row['kernel']:.4f} ms, error {row['error']:.1e}"
            print(f"{row['contender']}, {row['test']} {row['x']}: {outcome}", file=sys.stderr)


if __name__ == "__main__":
    main()
