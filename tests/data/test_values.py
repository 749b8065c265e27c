"""A number means the same in the output as in the input."""

from io import BytesIO

import numpy as np
import pytest
from conftest import Refused
from scipy import ndimage
from support import FILL, assert_close, blurred, noise, npy, numbers, opened, tiff

MEDIAN = {"filter": "median", "radius": 1}


def calibrated(array, **curve):
    return tiff(array, imagej=True, metadata={"axes": "ZYX"[-array.ndim :], "vunit": "HU", **curve})


def test_a_straight_calibration_is_applied_to_floats_and_kept_by_integers(run):
    array = noise((3, 6, 7)) + 31000
    file, values = calibrated(array, cf=0, c0=-16384.0, c1=0.5), array / 2 - 16384
    smooth = run(file, sigma=1)
    assert_close(numbers(smooth), blurred(values, 1))
    assert "cf" not in opened(smooth).imagej_metadata and b"vunit=HU" in smooth.bytes
    median = run(file, **MEDIAN)
    assert (numbers(median) == ndimage.median_filter(array, 3)).all()
    assert opened(median).imagej_metadata["c0"] == -16384
    assert_close(numbers(run(file, radius=0, axes="CZX", sigma=[0, 0, 0])), values)
    first = run(file, radius=0, frames="first", format="npy")
    assert (np.load(BytesIO(first.bytes)) == values[0]).all()
    slope = run(calibrated(array[0], cf=0, c0=-16384.0, c1=0.5), kernel="-1 0 1")
    assert_close(numbers(slope), ndimage.correlate(values[0], [[-1, 0, 1]], mode="nearest"))


@pytest.mark.parametrize("shape", [(3, 6, 7), (6, 7)])
def test_a_bent_calibration_keeps_every_coefficient(run, shape):
    curve = {"cf": 3, "c0": 1.5, "c1": 2.5, "c2": 0.25, "c3": 1e-05, "c4": 2e-09}
    output = run(calibrated(array := noise(shape), **curve), sigma=1)
    assert numbers(output).dtype == "u2" and curve.items() <= opened(output).imagej_metadata.items()
    assert_close(numbers(output), blurred(array, 1))


@pytest.mark.parametrize(
    ("dtype", "marker"),
    [("f4", "-9999"), ("i2", "-32768"), ("u2", "0"), ("f4", "nan"), ("f4", "-3.4028235e+38")],
)
def test_cells_without_data_have_no_weight_and_stay_so(run, dtype, marker):
    heights = noise((9, 10), "f8")
    heights[3:5, 2:7] = heights[0, 0] = np.nan
    scale = '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>'
    stored = np.nan_to_num(heights, nan=float(marker)).astype(dtype)
    file = tiff(stored, extratags=[(42113, "s", 0, marker), (42112, "s", 0, scale)])

    def result(**options):
        output = opened(run(file, **options))
        tags, found = output.pages[0].tags, output.asarray()
        np.testing.assert_equal(float(tags[42113].value), float(marker))
        assert tags[42112].value == scale
        assert marker == "nan" or not np.isnan(found).any()
        return np.where(found == found.dtype.type(float(marker)), np.nan, found)

    assert_close(result(sigma=1, steps=2), blurred(blurred(heights, 1), 1))
    assert_close(result(sigma=1, frames="first"), blurred(heights, 1))
    greatest = ndimage.maximum_filter(np.nan_to_num(heights), 3)
    assert_close(result(filter="maximum", radius=1), greatest + 0 * heights)
    slope = ndimage.correlate(heights, [[-1, 0, 1]], mode="nearest")
    assert_close(result(kernel="-1 0 1"), slope + 0 * heights)
    assert not np.isnan(result(sigma=1, nan="ignore")).any()


@pytest.mark.parametrize("bits", [10, 12])
def test_a_tiff_keeps_its_depth(run, bits):
    array = noise((6, 7), top=2**bits - 1)
    file, median = tiff(array, bitspersample=bits), ndimage.median_filter(array, 3)
    output = run(file, **MEDIAN)
    assert opened(output).pages[0].bitspersample == bits and (numbers(output) == median).all()
    assert_close(numbers(run(file, sigma=1)), blurred(array, 1))
    assert (np.load(BytesIO(run(file, **MEDIAN, format="npy").bytes)) == median).all()


@pytest.mark.parametrize(("maxval", "dtype"), [(4095, ">u2"), (1000, ">u2"), (100, "u1")])
def test_a_pgm_keeps_its_maxval(run, maxval, dtype):
    array, header = noise((6, 7), dtype, maxval), b"P5\n7 6\n%d\n" % maxval
    file = header + array.tobytes()
    least = ndimage.minimum_filter(array, 3, mode="constant", cval=50).astype(dtype)
    options = {"filter": "minimum", "radius": 1, "edge": "constant", "cval": 50}
    assert run(file, **options).bytes == header + least.tobytes()
    assert (numbers(run(file, **options, format="tiff")) == least).all()


def test_wide_integers_lose_no_digit(run):
    array = noise((6, 7), "u4") + 1_700_000_000
    np.testing.assert_allclose(
        numbers(run(tiff(array), sigma=1)), blurred(array, 1), atol=0.01, rtol=0
    )


def test_white_at_zero_keeps_its_numbers(run):
    output = run(tiff(array := noise((6, 7)), photometric="miniswhite"), **MEDIAN)
    assert opened(output).pages[0].photometric == 0
    assert (numbers(output) == ndimage.median_filter(array, 3)).all()


@pytest.mark.parametrize("pages", [1, 2])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_kernel_that_is_not_divided_gives_floats(run, dtype, pages):
    array = noise((pages, 6, 7), dtype, 255)
    for kernel in [[[-1, 0, 1]], [[200, 300]]]:
        output = run(tiff(*array, metadata=None), kernel=kernel, normalize=False)
        expected = ndimage.correlate(array.astype("f8"), [kernel], mode="nearest")
        assert numbers(output).dtype == "f4" and output.codes == []
        assert_close(numbers(output), expected.squeeze())


def test_sharpening_a_deep_picture_cuts_nothing_off(run):
    array, kernel = noise((6, 7)), [[-1, 3, -1]]
    for offset, dtype in [(0, "f4"), (30000, "u2")]:
        found = numbers(run(tiff(array + offset), kernel=kernel))
        assert found.dtype == dtype
        assert_close(found, ndimage.correlate(array.astype("f8") + offset, kernel, mode="nearest"))


def test_a_stack_keeps_its_orientation(run):
    output = run(tiff(array := noise((2, 6, 7)), extratags=[(274, "H", 1, 6)]), **MEDIAN)
    assert opened(output).pages[0].tags[274].value == 6
    assert (numbers(output) == ndimage.median_filter(array, 3)).all()


def test_regions_keep_the_no_data_value(run):
    output = run(tiff(noise((6, 7)), extratags=[(42113, "s", 0, "65535")]), regions=FILL)
    assert opened(output).pages[0].nodata == 65535 and not numbers(output)[:4, :4].any()


def test_a_tiny_value_fills_a_hole(run):
    array = np.full((10, 10, 10), np.nan, "f4")
    array[0, 0, 0] = 1.3e-30
    found = np.load(BytesIO(run(npy(array), sigma=2, nan="ignore", edge="nearest").bytes))
    assert_close(found[:9, :9, :9], np.full((9, 9, 9), 1.3e-30))


def test_a_blank_cell_of_a_kernel_is_zero(run):
    array = noise((6, 7), "f4")
    for text, kernel in [
        ("\t-1\t1", [[0, -1, 1]]),
        ("-1\n\n1", [[-1], [0], [1]]),
        (",1,\r\n1,-4,1\r\n,1,\r\n", [[0, 1, 0], [1, -4, 1], [0, 1, 0]]),
    ]:
        found = np.load(BytesIO(run(npy(array), kernel=text).bytes))
        assert_close(found, ndimage.correlate(array.astype("f8"), kernel, mode="nearest"))
    for text, cell in [("1 000\t2 000", "1 000"), ("1 1/2", "1 1/2"), ("1\t###\t1", "###")]:
        with pytest.raises(Refused, match=f"“{cell}”"):
            run(npy(array), kernel=text)
