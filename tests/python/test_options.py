"""gpublur.filter, filter_file and kept arrays."""

import json
import os
import shutil
import subprocess
import warnings
from pathlib import Path

import gpublur
import gpublur.ndimage as ndi
import numpy as np
import pytest
import scipy.ndimage
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

HEAD = Path(__file__).parents[1] / "fixtures/faces/head.png"


def manhattan(plane, radius):
    distances = np.abs(np.mgrid[-radius : radius + 1, -radius : radius + 1]).sum(axis=0)
    weights = 1 / np.where(distances, distances, 0.2)
    sums = [
        scipy.ndimage.correlate(it, weights, mode="constant") for it in (plane * 1.0, plane**0.0)
    ]
    return sums[0] / sums[1]


@pytest.mark.parametrize("backend", ["cpu", "gpu", "serial"])
def test_the_default_is_the_manhattan_blur(backend, random):
    plane = random.uniform(0, 60_000, (20, 30))
    assert_allclose(gpublur.filter(plane, backend=backend), manhattan(plane, 5), rtol=1e-12)
    levels = plane.astype("u2")
    got = gpublur.filter(levels, radius=2, backend=backend)
    assert got.dtype == levels.dtype
    assert_allclose(got, manhattan(levels, 2), atol=0.52)


def test_options_are_the_engines(device, random):
    stack = random.random((6, 2, 12, 15), "f4")
    got = gpublur.filter(
        stack, sigma=1, order=[0, 0, 1], edge=("wrap", "mirror", "nearest"), axes="ZCYX"
    )
    modes = ["wrap", "reflect", "mirror", "nearest"]
    assert_allclose(
        got, scipy.ndimage.gaussian_filter(stack, (1, 0, 1, 1), (0, 0, 0, 1), mode=modes), atol=1e-5
    )
    cross = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)
    got = gpublur.filter(stack[0, 0], rank=np.int64(1), footprint=cross)
    assert_array_equal(got, scipy.ndimage.rank_filter(stack[0, 0], 1, footprint=cross))
    assert_allclose(gpublur.filter([2, np.nan, 4], filter="box", radius=1, nan="ignore"), [2, 3, 4])


def test_integers_keep_every_value_of_a_derivative():
    slopes = gpublur.filter(np.array([9, 0, 0], "u1"), kernel=[-1, 1])
    assert_array_equal(slopes, np.array([0, -9, 0], "f4"), strict=True)
    sharpened = gpublur.filter(np.array([0, 0, 255, 255], "u1"), filter="unsharp", sigma=1)
    assert_array_equal(sharpened, [0, 0, 255, 255])


def test_colours_are_never_mixed(random):
    photo = random.integers(0, 256, (20, 30, 3), "u1")
    expected = np.dstack([manhattan(photo[..., channel], 1) for channel in range(3)])
    assert_allclose(gpublur.filter(photo, radius=1), expected, atol=0.6)
    assert_allclose(gpublur.filter(photo * 1.0, radius=1, axes="YXS"), expected)
    with pytest.raises(ValueError, match="Name them with the option axes"):
        gpublur.filter(photo * 1.0, radius=1)


def test_regions_change_only_their_pixels(device):
    picture, mask = np.full((4, 6), 900, "u2"), np.zeros((4, 6), bool)
    mask[0, 0] = True
    regions = [
        {"shape": "rectangle", "x": 2, "y": 1, "width": 3, "height": 2, "effect": "fill"},
        {"shape": "mask", "data": mask, "width": 6, "height": 4, "effect": "fill"},
    ]
    expected = picture.copy()
    expected[1:3, 2:5] = expected[0, 0] = 0
    assert_array_equal(gpublur.filter(picture, regions=regions), expected)


def test_faces(tmp_path):
    photo, fill = (
        np.asarray(Image.open(HEAD).convert("RGB")),
        {"effect": "fill", "color": "#ff00ff"},
    )
    report = gpublur.filter_file(HEAD, tmp_path / "hidden.png", faces=fill | {"min_score": 0.5})
    (face,) = report.faces
    middle = int(face["y"] + face["height"] / 2), int(face["x"] + face["width"] / 2)
    saved = np.asarray(Image.open(tmp_path / "hidden.png").convert("RGB"))
    assert list(saved[middle]) == [255, 0, 255] and report.warnings == []
    assert (saved == photo).all(axis=-1).any()
    assert_array_equal(gpublur.filter(photo, faces=fill), saved)
    assert_array_equal(gpublur.filter(gpublur.keep(photo), faces=fill).numpy(), saved)

    blank = np.zeros((40, 40, 3), "u1")
    with pytest.warns(gpublur.GpublurWarning) as caught:
        assert_array_equal(gpublur.filter(blank, faces=True), blank)
    assert [it.message.code for it in caught] == ["no-face"]


def test_the_wheel_holds_the_licences():
    text = Path(gpublur.__file__).with_name("THIRD-PARTY-LICENSES.txt").read_text("utf-8")
    assert all(
        words in text for words in ("YuNet", "\nwgpu ", "\npyo3 ", "Copyright (c) 2010, Google")
    )


def test_files_of_each_kind(tmp_path, random):
    stack = random.integers(0, 9000, (5, 20, 30), "u2")
    tifffile.imwrite(tmp_path / "stack.tif", stack, imagej=True, metadata={"axes": "ZYX"})
    gpublur.filter_file(
        tmp_path / "stack.tif", tmp_path / "clean.npy", filter="median", radius=(0, 1, 1)
    )
    assert_array_equal(
        np.load(tmp_path / "clean.npy"), scipy.ndimage.median_filter(stack, (1, 3, 3))
    )

    gpublur.filter_file(str(HEAD), str(tmp_path / "small.jpg"), sigma=2, max_side=32)
    with Image.open(tmp_path / "small.jpg") as small:
        assert (small.format, max(small.size)) == ("JPEG", 32)

    ffmpeg = ["ffmpeg", "-v", "error"]
    clip, hidden = tmp_path / "-clip.mp4", tmp_path / "hidden.mkv"
    subprocess.run([*ffmpeg, *["-f", "lavfi", "-i", "color=white:64x48:d=0.2"], clip], check=True)
    left = {"shape": "rectangle", "x": 0, "y": 0, "width": 32, "height": 48, "effect": "fill"}
    gpublur.filter_file(clip, hidden, regions=[left])
    raw = subprocess.check_output(
        [*ffmpeg, "-i", hidden, *["-f", "rawvideo", "-pix_fmt", "gray", "-"]]
    )
    frames = np.frombuffer(raw, "u1").reshape(5, 48, 64)
    assert frames[..., :30].max() < 8 and frames[..., 34:].min() > 247


def test_a_failure_loses_nothing(tmp_path):
    source, old = Path(shutil.copy(HEAD, tmp_path)), tmp_path / "old.png"
    old.write_text("kept")
    for paths, options, kind, cause in [
        ((source, source), {}, shutil.SameFileError, "replace the input"),
        ((tmp_path / "none.png", old), {}, FileNotFoundError, "none.png"),
        ((source, tmp_path / "no/new.png"), {}, FileNotFoundError, "output's folder"),
        ((source, tmp_path), {}, IsADirectoryError, "is a folder"),
        ((old, tmp_path / "new.png"), {}, OSError, "not"),
        ((source, tmp_path / "new.bmp2"), {}, ValueError, "cannot be written"),
        ((source, tmp_path / "new.mp4"), {}, ValueError, "cannot be saved as a video"),
        ((source, old), {"format": "jpeg"}, ValueError, "does not agree"),
        ((source, old), {"max_sides": 9}, TypeError, '"max_sides".*max_side'),
        ((source, old), {"sigma": np.nan}, ValueError, "finite number, not NaN"),
        ((source, old), {"faces": None}, TypeError, "faces"),
        ((source, old), {"regions": []}, gpublur.GpublurWarning, "head.png: "),
    ]:
        with warnings.catch_warnings(action="error"), pytest.raises(kind, match=cause):
            gpublur.filter_file(*paths, **options)
    assert sorted(os.listdir(tmp_path)) == ["head.png", "old.png"]
    assert old.read_text() == "kept" and source.read_bytes() == HEAD.read_bytes()


def test_a_kept_chain(device, random):
    stack = random.integers(0, 1000, (5, 2, 22, 31), "u2")
    kept, original = gpublur.keep(stack), stack * 1.0
    stack[:] = 0

    def chain(filters, array):
        array = filters.median_filter(array, 3, axes=(2, 3))
        array = filters.gaussian_filter(
            array, (1, 0, 2, 1), mode=["wrap", "wrap", "mirror", "wrap"]
        )
        return filters.gaussian_gradient_magnitude(filters.uniform_filter1d(array, 4, axis=0), 1)

    result = gpublur.filter(chain(ndi, kept), filter="maximum", radius=(0, 0, 0, 1))
    expected = scipy.ndimage.maximum_filter1d(chain(scipy.ndimage, original), 3)
    assert (result.shape, result.dtype) == (stack.shape, stack.dtype)
    assert_allclose(np.asarray(result), expected, atol=0.51)
    assert_array_equal(kept.numpy(), original)
    with pytest.raises(ValueError, match="radius"):
        gpublur.filter(kept, radius=-1)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_chain_makes_one_trip(dtype, random, monkeypatch):
    trips, run = [], gpublur._native.run
    monkeypatch.setattr(
        gpublur._native, "run", lambda *given: trips.append(run(*given)) or trips[-1]
    )
    volume = random.random((9, 14, 21)).astype(dtype)
    kept, expected = gpublur.keep(volume, backend="gpu"), volume
    for size in 2, 3:
        kept = ndi.sobel(ndi.uniform_filter(kept, size), 0)
        expected = scipy.ndimage.sobel(scipy.ndimage.uniform_filter(expected * 1.0, size), 0)
    assert_allclose(kept.numpy(), expected, atol=1e-4)
    assert json.dumps(trips) == "[[1, []]]"
