#!/usr/bin/env python3
"""Time the command beside a SciPy loop, on a folder of 16-bit TIFFs. Needs SciPy and tifffile.

    python3 benches/many_files.py files.json [--command gpublur] [--files 200]
    node benches/report.js files.json

The command's time includes its start, and the loop's does not include Python's.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import tifffile
from scipy import ndimage

SIDE = 1024
SIGMA = 4
RUNS = 3


def write_inputs(folder: Path, count: int) -> None:
    """Blobs with a camera's noise, uncompressed, as a microscope writes them."""
    random = np.random.default_rng(1)
    blobs = ndimage.zoom(random.random((32, 32)) ** 4, SIDE / 32, order=1)
    for number in range(count):
        levels = 400 + 20_000 * np.roll(blobs, 37 * number, 1) + random.normal(0, 60, blobs.shape)
        tifffile.imwrite(folder / f"{number:04}.tif", levels.astype(np.uint16))


def scipy_loop(inputs: Path, outputs: Path) -> None:
    outputs.mkdir()
    for path in sorted(inputs.iterdir()):
        tifffile.imwrite(outputs / path.name, ndimage.gaussian_filter(tifffile.imread(path), SIGMA))


def command(words: list[str], inputs: Path, outputs: Path) -> None:
    flags = ["--sigma", str(SIGMA), "--edge", "reflect"]
    subprocess.run([*words, inputs, "-o", outputs, *flags], check=True, capture_output=True)


def measure(run: Callable[[Path, Path], None], inputs: Path, outputs: Path) -> dict[str, float]:
    times = []
    for _ in range(RUNS):
        shutil.rmtree(outputs, ignore_errors=True)
        start = time.perf_counter()
        run(inputs, outputs)
        times.append(1000 * (time.perf_counter() - start))
    errors = []
    for path in sorted(inputs.iterdir())[::10]:
        right = ndimage.gaussian_filter(tifffile.imread(path).astype(float), SIGMA)
        errors.append(float(np.abs(tifffile.imread(outputs / path.name) - right).max()))
    return {"endToEnd": statistics.median(times), "error": max(errors)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="the JSON file to write")
    parser.add_argument("--command", default="gpublur")
    parser.add_argument("--files", type=int, default=200)
    options = parser.parse_args()

    # SciPy cuts off the fraction after each axis, and so may be two levels off.
    contenders: list[tuple[str, Callable[[Path, Path], None], int]] = [
        ("gpublur", partial(command, [options.command]), 1),
        ("gpublur cpu", partial(command, [options.command, "--backend", "cpu"]), 1),
        ("SciPy", scipy_loop, 2),
    ]
    rows, start = [], time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch, "in"), Path(scratch, "out")
        inputs.mkdir()
        write_inputs(inputs, options.files)
        for contender, run, tolerance in contenders:
            row: dict[str, Any] = {"test": "many files", "contender": contender, "x": options.files}
            row |= {"input": f"{SIDE}×{SIDE} 16-bit TIFF", **measure(run, inputs, outputs)}
            rows.append(row | ({"failure": "wrong answer"} if row["error"] > tolerance else {}))
            print(rows[-1])
    suite = {"suite": "files", "seconds": time.perf_counter() - start, "rows": rows}
    machine = f"{os.cpu_count()} CPU threads, SciPy {scipy.__version__}"
    options.results.write_text(json.dumps({"machine": machine, "suites": [suite]}) + "\n")


if __name__ == "__main__":
    main()
