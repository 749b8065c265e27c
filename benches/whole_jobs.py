#!/usr/bin/env python3
"""Time the command from file to file on each backend, beside the scripts that people use.

    python3 benches/whole_jobs.py jobs.json [--command gpublur] [--jobs NAME ...]
    node benches/report.js jobs.json

It needs SciPy and tifffile. CuPy and OpenCV get rows if they are installed. The command's time
includes its start. A script is warm: its imports, its device and its kernels are not counted.
The job `huge` runs only if it is named, and needs 25 GB of disk.
"""

import argparse
import importlib
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy import ndimage

RUNS = 3

Array = NDArray[Any]
Row = dict[str, Any]


@dataclass
class Job:
    """One filter of `scipy.ndimage` with reflected edges, on one file or a folder of them."""

    shape: tuple[int, ...]
    dtype: str
    function: str
    # The σ or the radius, for each axis.
    sizes: tuple[int, ...]
    steps: int = 1
    files: int = 1

    def flags(self) -> list[str]:
        name = {"gaussian_filter": "gaussian", "median_filter": "median", "uniform_filter": "box"}
        size = "--sigma" if self.function == "gaussian_filter" else "--radius"
        sizes = ",".join(map(str, self.sizes))
        words = ["--filter", name[self.function], size, sizes, "--edge", "reflect"]
        return [*words, "--steps", str(self.steps)]

    def apply(self, library: Any, values: Array) -> Array:
        is_gaussian = self.function == "gaussian_filter"
        sizes = self.sizes if is_gaussian else [2 * radius + 1 for radius in self.sizes]
        for _ in range(self.steps):
            values = getattr(library, self.function)(values, sizes)
        return values


STACK = (200, 1024, 1024)
JOBS = {
    "tiny": Job((64, 64), "float32", "gaussian_filter", (4, 4)),
    "plane": Job((4096, 4096), "float32", "gaussian_filter", (4, 4)),
    "wide": Job((4096, 4096), "float32", "median_filter", (12, 12)),
    "folder": Job((1024, 1024), "uint16", "gaussian_filter", (4, 4), files=200),
    "slices": Job(STACK, "uint16", "gaussian_filter", (0, 2, 2)),
    "gaussian": Job(STACK, "uint16", "gaussian_filter", (2, 2, 2)),
    "median": Job(STACK, "uint16", "median_filter", (1, 1, 1)),
    "heavy": Job(STACK, "uint16", "median_filter", (2, 2, 2)),
    "few": Job((800, 50, 50), "float64", "uniform_filter", (1, 1, 1), steps=50),
    "steps": Job((800, 50, 50), "float64", "uniform_filter", (1, 1, 1), steps=1000),
    "huge": Job((4096, 1024, 1024), "uint16", "gaussian_filter", (2, 2, 2)),
}


def write_inputs(job: Job, folder: Path) -> None:
    """Blobs with a camera's noise, uncompressed, as a microscope writes them."""
    random, plane = np.random.default_rng(1), job.shape[-2:]
    blobs = ndimage.zoom(random.random((32, 32)) ** 4, [side / 32 for side in plane], order=1)
    levels = (400 + 20_000 * blobs + random.normal(0, 60, plane)).astype(job.dtype)
    for number in range(job.files):
        axes = "ZYX"[-len(job.shape) :]
        path = folder / f"{number:04}.tif"
        array = tifffile.memmap(path, shape=job.shape, dtype=job.dtype, metadata={"axes": axes})
        for depth, page in enumerate(array.reshape(-1, *plane)):
            page[:] = np.roll(levels, (5 * depth, 37 * (number + depth)), (0, 1))
        array.flush()


def script(filter_array: Callable[[Array], Array], inputs: Path, outputs: Path) -> Row:
    outputs.mkdir()
    for path in sorted(inputs.iterdir()):
        result = filter_array(tifffile.imread(path))
        tifffile.imwrite(outputs / path.name, result, photometric="minisblack")
    return {}


def by_cupy(job: Job, values: Array) -> Array:
    cupy, library = map(importlib.import_module, ["cupy", "cupyx.scipy.ndimage"])
    result: Array = cupy.asnumpy(job.apply(library, cupy.asarray(values)))
    return result


def by_opencv(job: Job, values: Array) -> Array:
    cv2, sigma = importlib.import_module("cv2"), job.sizes[-1]
    result, side = np.empty_like(values), 8 * sigma + 1
    pages = (it.reshape(-1, *job.shape[-2:]) for it in (values, result))
    for page, out in zip(*pages, strict=True):
        cv2.GaussianBlur(page, (side, side), sigma, out, borderType=cv2.BORDER_REFLECT)
    return result


def command(words: list[str], inputs: Path, outputs: Path) -> Row:
    with subprocess.Popen([*words, inputs, "-o", outputs, "--json"], stdout=subprocess.PIPE) as run:
        lines = [json.loads(line) for line in run.stdout or []]
    if run.returncode != 0:
        raise RuntimeError(f"{words} failed")
    return {"note": "; ".join(sorted({f"{it['backend']}, {it['algorithm']}" for it in lines}))}


def peak_mib(words: list[str], inputs: Path, outputs: Path) -> float:
    """A child starts with its parent's peak, so a small parent is put between."""
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    shutil.rmtree(outputs)
    peak = subprocess.check_output([sys.executable, "-c", parent, *words, inputs, "-o", outputs])
    return int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def boxes_of(job: Job) -> list[tuple[slice, ...]]:
    """Boxes that are thin along all axes but one, so that between them they cross every seam."""
    if job.steps > 1:
        return [tuple(slice(0, side) for side in job.shape)]
    thin = [slice(side // 3, side // 3 + 2) for side in job.shape]
    return [
        (*thin[:axis], slice(0, side), *thin[axis + 1 :]) for axis, side in enumerate(job.shape)
    ]


def right_answer(job: Job, path: Path, box: tuple[slice, ...]) -> Array:
    reach = [4 * size * job.steps for size in job.sizes]
    around = [slice(max(it.start - r, 0), it.stop + r) for it, r in zip(box, reach, strict=True)]
    values = np.array(tifffile.memmap(path, mode="r")[tuple(around)], float)
    starts = [it.start - outer.start for it, outer in zip(box, around, strict=True)]
    within = (slice(at, at + it.stop - it.start) for at, it in zip(starts, box, strict=True))
    return job.apply(ndimage, values)[tuple(within)]


def rows_of(name: str, program: str, scratch: Path) -> list[Row]:
    job, inputs, outputs = JOBS[name], scratch / "in", scratch / "out"
    inputs.mkdir()
    write_inputs(job, inputs)
    os.sync()
    last = max(inputs.iterdir())
    answers = [(box, right_answer(job, last, box)) for box in boxes_of(job)]
    # A script cuts off the fraction after each axis.
    tolerance = {"float64": 1e-12 * 21_000, "float32": 1e-5 * 21_000, "uint16": 1}[job.dtype]
    backends = ["auto"] if name == "huge" else ["auto", "cpu", "gpu"]
    words = {it: [program, *job.flags(), "--backend", it] for it in backends}
    runs = {f"gpublur {it}": partial(command, words[it]) for it in backends}
    if not importlib.util.find_spec("cupy"):
        runs.pop("gpublur gpu", None)
    elif name not in ("huge", "wide"):
        runs["CuPy"] = partial(script, partial(by_cupy, job))
    if importlib.util.find_spec("cv2") and name in ("plane", "folder", "slices"):
        runs["OpenCV"] = partial(script, partial(by_opencv, job))

    rows = []
    for contender, run in runs.items():
        times = []
        for _ in range(1 if name == "huge" else 1 + RUNS):
            shutil.rmtree(outputs, ignore_errors=True)
            start = time.perf_counter()
            row: Row = run(inputs, outputs)
            times.append(1000 * (time.perf_counter() - start))
        result = tifffile.memmap(outputs / last.name, mode="r")
        error = max(float(np.abs(result[box] - right).max()) for box, right in answers)
        row |= {"test": "whole jobs", "input": "file to file", "contender": contender, "x": name}
        row |= {"endToEnd": statistics.median(times[-RUNS:]), "error": error}
        if contender == "gpublur auto":
            row["peak"] = peak_mib(words["auto"], inputs, outputs)
        is_right = error <= (tolerance if contender.startswith("gpublur") else 3)
        rows.append(row | ({} if is_right else {"failure": "wrong answer"}))
        print(rows[-1], flush=True)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="the JSON file to write")
    parser.add_argument("--command", default="gpublur")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS)[:-1])
    options = parser.parse_args()
    rows, start = [], time.perf_counter()
    for name in options.jobs:
        with tempfile.TemporaryDirectory() as scratch:
            rows += rows_of(name, options.command, Path(scratch))
    suite = {"suite": "jobs", "seconds": time.perf_counter() - start, "rows": rows}
    results = {"machine": f"{os.cpu_count()} CPU threads", "suites": [suite]}
    options.results.write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
