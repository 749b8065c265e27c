"""Dask arrays, on threads and on a cluster of two processes."""

import os
import signal

import dask.array as da
import gpublur
import gpublur.ndimage as ndi
import numpy as np
import pytest
import scipy.ndimage
import zarr
from dask.distributed import Client
from numpy.testing import assert_allclose, assert_array_equal

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
VOLUME = np.random.default_rng(0).random((9, 24, 30))
# The first axis is shorter than some halos, and the last one's chunks are thinner than them.
CHUNKS = (4, 12, 3)


@pytest.fixture(scope="module")
def client():
    with Client(
        n_workers=2, threads_per_worker=2, dashboard_address=None, set_as_default=False
    ) as it:
        yield it


@pytest.fixture
def stored(tmp_path):
    zarr.create_array(tmp_path / "in.zarr", data=VOLUME, chunks=CHUNKS)
    return da.from_zarr(tmp_path / "in.zarr")


def written(result, folder, client):
    with client.as_current():
        client.compute(result.to_zarr(folder / "out.zarr", compute=False)).result()
    output = zarr.open_array(folder / "out.zarr")
    assert output.chunks == CHUNKS
    return output[...]


@pytest.mark.parametrize("mode", MODES)
def test_zarr_to_zarr(mode, stored, tmp_path, client):
    def both(filters, array):
        smooth = filters.gaussian_filter(array, (3, 1, 2), mode=mode, cval=2)
        return filters.median_filter(smooth, (2, 3, 8), mode=mode, origin=(0, 1, -2))

    got = written(both(ndi, stored), tmp_path, client)
    assert_allclose(got, both(scipy.ndimage, VOLUME), atol=1e-12)


def test_renormalize_and_steps(stored, tmp_path, client):
    got = written(gpublur.filter(stored, radius=2, steps=3), tmp_path, client)
    assert_allclose(got, gpublur.filter(VOLUME, radius=2, steps=3, backend="serial"), atol=1e-12)


def test_a_worker_is_killed_midway(stored, tmp_path, client):
    def die_once(chunk, block_id=None):
        if block_id == (1, 1, 5):
            try:
                (tmp_path / "killed").touch(exist_ok=False)
            except FileExistsError:
                return chunk
            os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    result = ndi.gaussian_filter(stored, 1, mode="wrap").map_blocks(die_once, meta=stored._meta)
    got = written(result, tmp_path, client)
    assert (tmp_path / "killed").exists()
    assert_array_equal(got, ndi.gaussian_filter(VOLUME, 1, mode="wrap"))


@pytest.mark.parametrize(
    "chunks", [(9, 24, 30), (1, 24, 30), (2, 5, 7), ((8, 1), (1, 23), (15, 15))]
)
def test_chunks_give_the_whole_arrays_bits(chunks, random):
    array, weights = VOLUME.astype("f4"), random.random((2, 5, 4))
    for call in [
        lambda it: ndi.convolve(it, weights, mode="wrap", origin=(0, 2, 1)),
        lambda it: ndi.correlate(it, weights * [1, 1j, 1j, 1j], mode="mirror"),
        lambda it: ndi.gaussian_laplace(it, 0.8, mode=["wrap", "nearest", "wrap"]),
        lambda it: ndi.uniform_filter(it * 99, 4, "u1", ["constant", "wrap", "mirror"]),
        lambda it: ndi.maximum_filter1d(it, 50, mode="wrap"),
    ]:
        lazy = call(da.from_array(array, chunks))
        assert_array_equal(lazy.compute(), call(array), strict=True)
        assert lazy.dtype == call(array).dtype


def test_nothing_runs_until_it_is_asked_for():
    def fail(chunk):
        raise AssertionError

    lazy = da.ones((8, 8), chunks=4).map_blocks(fail, meta=np.empty((0, 0)))
    assert ndi.median_filter(lazy, 3).chunks == lazy.chunks
    with pytest.raises(ValueError, match="origin"):
        ndi.median_filter(lazy, 3, origin=2)
    with pytest.raises(TypeError, match="lazy"):
        ndi.sobel(lazy, output=np.empty((8, 8)))
    with pytest.raises(ValueError, match="picture is filtered whole"):
        gpublur.filter(lazy.astype("u1"), faces=True)
