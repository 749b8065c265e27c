"""Runs each Python sample of the README and the manual as a script.

photo.jpg, cells.tif and cells.zarr lie beside it, and `# → text` is what that line must print.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image

ROOT = Path(__file__).parents[2]
SAMPLES = [
    pytest.param(sample, id=f"{name}-{number}")
    for name in ("README.md", "docs/python.md")
    for number, sample in enumerate(
        re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / name).read_text("utf-8"))
    )
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_sample(sample, tmp_path, random):
    Image.open(ROOT / "tests/fixtures/faces/head.png").convert("RGB").save(tmp_path / "photo.jpg")
    cells = random.integers(0, 4000, (8, 32, 32), np.uint16)
    tifffile.imwrite(tmp_path / "cells.tif", cells, imagej=True, metadata={"axes": "ZYX"})
    zarr.create_array(tmp_path / "cells.zarr", data=cells, chunks=(4, 16, 16))
    (tmp_path / "sample.py").write_text(sample, "utf-8")
    printed = subprocess.check_output([sys.executable, "sample.py"], cwd=tmp_path, text=True)
    assert printed.splitlines() == re.findall("# → (.*)", sample)
