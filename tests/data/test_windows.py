"""Footprints, ranks, even sizes, origins, derivatives and an edge rule for each axis, as SciPy has them."""

from io import BytesIO

import numpy as np
import pytest
from scipy import ndimage
from support import assert_close, noise, npy

CELLS = [[0, 1, 1, 0], [1, 0, 1, 1], [0, 1, 0, 0]]
MODES = ["wrap", "mirror", "constant"]


@pytest.mark.parametrize(
    "options, by_scipy",
    [
        (
            {"rank": -2, "footprint": CELLS, "origin": [0, 1, -2]},
            lambda it: ndimage.rank_filter(it, -2, footprint=[CELLS], origin=(0, 1, -2)),
        ),
        ({"percentile": 30, "size": 4}, lambda it: ndimage.percentile_filter(it, 30, 4)),
        (
            {"filter": "box", "size": [2, 1, 5], "origin": -1, "edge": "nearest"},
            lambda it: ndimage.uniform_filter(it, (2, 1, 5), mode="nearest", origin=(-1, 0, -1)),
        ),
        (
            {"sigma": 1, "order": [0, 1, 2], "edge": "reflect"},
            lambda it: ndimage.gaussian_filter(it, 1, (0, 1, 2)),
        ),
        (
            {"sigma": 0.5, "edge": MODES, "cval": 70},
            lambda it: ndimage.gaussian_filter(it, 0.5, mode=MODES, cval=70),
        ),
    ],
)
def test_each_front_end_has_them(run, options, by_scipy):
    volume = noise((12, 13, 14), "f4")
    assert_close(np.load(BytesIO(run(npy(volume), **options).bytes)), by_scipy(volume))
