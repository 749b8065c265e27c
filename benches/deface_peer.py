#!/usr/bin/env python3
"""Time deface's detector on the crowd of the faces suite. Needs deface, onnx and onnxruntime.

    python3 benches/deface_peer.py deface.json
    node benches/report.js target/bench.json deface.json

It runs as deface's command does by default: at full size, with a threshold of 0.2.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from deface.centerface import CenterFace
from PIL import Image

HEAD = Path(__file__).parent.parent / "tests/fixtures/faces/head.png"
WIDTH, HEIGHT, SQUARE = 4000, 3000, 400
FACE_HEIGHTS = [24, 32, 48, 64, 96, 160]
# The centre and the height of the face in head.png.
FACE_X, FACE_Y, FACE_HEIGHT = 95, 120, 110


def crowd() -> tuple[Image.Image, list[tuple[int, int]]]:
    """The picture and its faces' centres, which must match `crowd` in suites/faces.js."""
    picture, head = Image.new("RGB", (WIDTH, HEIGHT), "#beb4ac"), Image.open(HEAD)
    rows, columns = (range(SQUARE // 2, side - 90, SQUARE) for side in (HEIGHT, WIDTH))
    centres = [(x, y) for y in rows for x in columns]
    for number, (x, y) in enumerate(centres):
        scale = FACE_HEIGHTS[number % len(FACE_HEIGHTS)] / FACE_HEIGHT
        scaled = head.resize((round(head.width * scale), round(head.height * scale)))
        picture.paste(scaled, (round(x - FACE_X * scale), round(y - FACE_Y * scale)))
    return picture, centres


def main(results: Path) -> None:
    picture, centres = crowd()
    pixels, detector, times = np.asarray(picture), CenterFace(backend="onnxrt"), []
    for _ in range(4):
        start = time.perf_counter()
        boxes, _ = detector(pixels, threshold=0.2)
        times.append(1000 * (time.perf_counter() - start))
    missed = [
        (x, y) for x, y in centres if not any(b[0] < x < b[2] and b[1] < y < b[3] for b in boxes)
    ]
    row: dict[str, Any] = {"test": "faces", "input": f"{WIDTH}×{HEIGHT}", "x": len(centres)}
    row |= {"contender": "deface", "first": times[0], "resident": statistics.median(times[1:])}
    row |= {"error": len(missed), "note": f"{len(boxes)} boxes"}
    machine = f"{os.cpu_count()} CPU threads, onnxruntime {onnxruntime.__version__}"
    suite = {"suite": "faces", "seconds": sum(times) / 1000, "rows": [row]}
    results.write_text(json.dumps({"machine": machine, "suites": [suite]}) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
