"""Runs the installed package's Manhattan blur beside its reference and a plain loop, and hides a face."""

import json
import sys
from pathlib import Path

import gpublur
import numpy as np

plane = np.random.default_rng(0).random((40, 50), np.float32)
rows, columns = np.indices(plane.shape)
by_loop = np.empty(plane.shape)
for y, x in np.ndindex(plane.shape):
    down, across = abs(rows - y), abs(columns - x)
    weights = (np.maximum(down, across) <= 5) / np.maximum(down + across, 0.2)
    by_loop[y, x] = (weights * plane).sum() / weights.sum()

blurred = gpublur.filter(plane, radius=5)
found = {
    "offTheLoop": abs(blurred - by_loop).max().item(),
    "offTheReference": abs(blurred - gpublur.filter(plane, radius=5, backend="serial"))
    .max()
    .item(),
    "faces": len(gpublur.filter_file(sys.argv[1], "hidden.png", faces=True).faces),
    "isTyped": all(
        Path(gpublur.__file__).with_name(it).exists() for it in ("py.typed", "_native.pyi")
    ),
}
print(json.dumps(found))
