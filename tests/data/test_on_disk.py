"""Arrays that stay on disk, in tiles of a few hundred cells. The other tests here run that way too."""

import json
import signal
import subprocess
import time
from io import BytesIO

import numpy as np
import pytest
import tifffile
from conftest import COMMAND
from scipy import ndimage
from support import assert_close, noise, npy, numbers, opened, tiff

SHAPE = (13, 37, 45)
STACK = {"metadata": {"axes": "ZYX"}}


@pytest.fixture
def in_tiles(tmp_path):
    def run(file, *flags, backend="cpu", name="out"):
        (tmp_path / "in").write_bytes(file)
        words = [COMMAND, tmp_path / "in", "-o", tmp_path / name, "--force", "--json"]
        line = subprocess.check_output([*words, "--memory=0.04", f"--backend={backend}", *flags])
        report = json.loads(line)
        # A file that is read whole has a time for that.
        assert (report["timings"]["decode"], report["backend"]) == (0, backend)
        return (tmp_path / name).read_bytes()

    return run


@pytest.mark.parametrize("mode", ["nearest", "reflect", "mirror", "wrap", "constant"])
@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_no_seam_shows_under_any_edge_rule(in_tiles, mode, backend):
    array = noise(SHAPE)
    flags = ["--filter=box", "--radius=1,2,1", f"--edge={mode}"]
    once = ndimage.uniform_filter(array.astype("f8"), (3, 5, 3), mode=mode)
    assert_close(numbers(in_tiles(tiff(array, **STACK), *flags, backend=backend)), once)
    twice = np.load(
        BytesIO(in_tiles(npy(array.astype("f8")), *flags, "--steps=2", backend=backend))
    )
    np.testing.assert_allclose(twice, ndimage.uniform_filter(once, (3, 5, 3), mode=mode), 0, 4e-9)


@pytest.mark.parametrize(
    "storage",
    [
        {"rowsperstrip": 5},
        {"byteorder": ">", "bigtiff": True},
        {"byteorder": ">", "compression": "zlib", "predictor": True, "rowsperstrip": 4},
        {"compression": "zlib"},
        {"tile": (16, 16)},
        {"tile": (4, 16, 16), "volumetric": True},
        {"truncate": True},
    ],
    ids=str,
)
def test_every_storage_gives_the_same_median(in_tiles, storage):
    array, file = noise(SHAPE), BytesIO()
    tifffile.imwrite(file, array, photometric="minisblack", **STACK, **storage)
    found = numbers(in_tiles(file.getvalue(), "--filter=median", "--radius=1"))
    assert found.dtype == "u2" and (found == ndimage.median_filter(array, 3)).all()


@pytest.mark.parametrize("shape", [(9000,), (90, 101), SHAPE])
def test_npy_in_either_order_and_byte_order(in_tiles, shape):
    array = noise(shape)
    for stored in [array, np.asfortranarray(array.astype(">i2"))]:
        found = np.load(BytesIO(in_tiles(npy(stored), "--sigma=0.5", "--edge=reflect")))
        assert_close(found, ndimage.gaussian_filter(array.astype("f8"), 0.5))


def test_a_fraction_in_the_last_tile_makes_all_of_the_file_floats(in_tiles):
    array = np.full(SHAPE, 8, "u2")
    flags = ["--kernel=1 2 1", "--edge=nearest"]
    assert numbers(in_tiles(tiff(array, **STACK), *flags)).dtype == "u2"
    array[-1, -1, -1] = 9
    found = numbers(in_tiles(tiff(array, **STACK), *flags))
    assert (
        found.dtype == "f4"
        and (found == ndimage.correlate1d(array / 4, [1, 2, 1], mode="nearest")).all()
    )


def test_equal_pages_stay_apart_and_stay_levels(in_tiles):
    array = noise(SHAPE)
    output = opened(in_tiles(tiff(*array, metadata=None), "--sigma=1", "--edge=mirror"))
    found = np.array([page.asarray() for page in output.pages])
    assert (found.dtype, output.pages[0].description) == ("u2", "")
    assert_close(found, ndimage.gaussian_filter(array.astype("f8"), (0, 1, 1), mode="mirror"))


def test_a_stack_that_is_cut_short_leaves_no_file(tmp_path):
    (tmp_path / "in").write_bytes(tiff(noise(SHAPE), truncate=True, **STACK)[:-3000])
    words = [COMMAND, tmp_path / "in", "-o", tmp_path / "out.tif", "--memory=0.04"]
    ended = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (ended.returncode, "cut short" in ended.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_past_4_gib_the_file_is_a_bigtiff_and_a_signal_gives_it_up(tmp_path):
    # The input is a hole, which takes no disk, and the run is stopped once the header is there.
    np.lib.format.open_memmap(tmp_path / "in.npy", "w+", "f4", (1100, 1024, 1024))
    words = [COMMAND, tmp_path / "in.npy", "-o", tmp_path / "out.tif", "--backend=serial"]
    with subprocess.Popen(words) as running:
        while running.poll() is None and all(
            it.stat().st_size < 2**32 for it in tmp_path.glob(".*")
        ):
            time.sleep(0.02)
        with tifffile.TiffFile(next(tmp_path.glob(".*"))) as draft:
            first, last = (draft.pages[number].dataoffsets[0] for number in (0, 1099))
            assert draft.is_bigtiff and last - first == 1099 * 4 * 2**20
        running.send_signal(signal.SIGINT)
    assert running.returncode == -signal.SIGINT
    assert [path.name for path in tmp_path.iterdir()] == ["in.npy"]
