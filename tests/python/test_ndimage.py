"""gpublur.ndimage against SciPy, which is given float64 so that it rounds nothing on the way."""

import inspect
import subprocess
import sys
import warnings

import gpublur
import gpublur.ndimage as ndi
import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
TYPES = ["f4", "f8", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", ">f4", ">u2", "c8", "c16"]
PICKING = ("minimum", "maximum", "median", "rank", "percentile")


def test_signatures_are_scipys():
    def described(function):
        return [
            (it.name, it.kind, it.default) for it in inspect.signature(function).parameters.values()
        ]

    assert len(ndi.__all__) == 20
    for name in ndi.__all__:
        assert described(getattr(ndi, name)) == described(getattr(scipy.ndimage, name)), name


def test_only_numpy_is_imported():
    program = "import sys, gpublur; gpublur.ndimage.sobel([[1.0, 2]]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"scipy", "dask"} & set(modules)


def laid_out(array, random):
    """The same values in another order in memory, with gaps, or backwards."""
    order = random.permutation(array.ndim)
    return [
        array,
        np.ascontiguousarray(array.transpose(order)).transpose(np.argsort(order)),
        np.repeat(array, 2, axis=-1)[..., ::2],
        np.flip(np.flip(array).copy()),
    ][random.integers(4)]


def arguments_for(name, shape, random):
    ndim, given = len(shape), {"cval": float(random.choice([0, 7]))}
    parameters = inspect.signature(getattr(ndi, name)).parameters
    is_separable = not name.startswith(("corr", "conv", "median", "rank", "perc"))
    has_footprint = "footprint" in parameters and random.random() < 0.4
    count = ndim
    if "axes" in parameters:
        most = ndim if is_separable and not has_footprint else min(ndim, 3)
        count = random.integers(1, most + 1)
        given["axes"] = tuple(int(it) for it in random.permutation(ndim)[:count])
    if "axis" in parameters:
        given["axis"] = int(random.integers(-ndim, ndim))
    if name.endswith("1d"):
        count = 1

    def each(values):
        return values[0].item() if name.endswith("1d") else values.tolist()

    is_listed = is_separable and not has_footprint and random.random() < 0.5
    given["mode"] = each(random.choice(MODES, count)) if is_listed else str(random.choice(MODES))
    # SciPy's own answer is wrong where a window that is not separable is far longer than the array.
    longest = 7 if is_separable and not has_footprint else min(5, min(shape) + 1)
    sides = random.integers(1, longest + 1, count)
    if "origin" in parameters:
        given["origin"] = each(
            random.integers(-((sides.min() - 1) // 2), (sides.min() + 1) // 2, count)
        )
    if "sigma" in parameters:
        given["sigma"] = each(random.choice([0.6, 1, 2.5], ndim if "magnitude" in name else count))
    if "order" in parameters:
        given["order"] = each(random.choice([0, 0, 1, 2, 3], count))
    if "weights" in parameters:
        given["weights"] = random.normal(size=sides)
    if has_footprint:
        given["footprint"] = random.random(sides) < 0.7
        given["footprint"].flat[random.integers(sides.prod())] = True
    elif "size" in parameters:
        given["size"] = each(sides)
    if "rank" in parameters:
        cells = given["footprint"].sum() if has_footprint else sides.prod()
        given["rank"] = int(random.integers(-cells, cells))
    if "percentile" in parameters:
        given["percentile"] = random.uniform(-100, 100)
    return given


def assert_like_scipy(name, array, given):
    exact = array.astype(complex if array.dtype.kind == "c" else float)
    expected = getattr(scipy.ndimage, name)(exact, **given)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        got = getattr(ndi, name)(array, **given)
    what = f"{name} {array.dtype} {array.shape} {array.strides} {given}"
    assert got.dtype == array.dtype.newbyteorder("=") and got.flags.c_contiguous, what
    if name.startswith(PICKING):
        return assert_array_equal(got, expected, what)
    single = array.dtype.itemsize <= 2 or array.dtype.char in "fF"
    tolerance = (1e-5 if single else 1e-12) * max(np.abs(exact).max(), np.abs(expected).max(), 7)
    if array.dtype.kind in "iu":
        limits = np.iinfo(got.dtype)
        fits = (expected > limits.min - 0.4) & (expected < limits.max + 0.4)
        if ((expected < limits.min - 0.6) | (expected > limits.max + 0.6)).any():
            assert "values-clipped" in [it.message.code for it in caught], what
        got, expected, tolerance = got[fits], expected[fits], tolerance + 0.5
    if "magnitude" in name and array.dtype.kind == "c":
        # A root's sign turns on the last bit.
        got, expected, tolerance = got**2, expected**2, 100 * tolerance
    assert_allclose(got, expected, 0, tolerance, err_msg=what)


@pytest.mark.parametrize("name", ndi.__all__)
def test_seeded_calls(name, device):
    random = np.random.default_rng(ndi.__all__.index(name))
    for _ in range(60 if device == "cpu" else 4):
        ndim = random.choice([1, 2, 2, 3, 3, 4, 7])
        shape = random.integers(1, [300, 50, 30, 7, 0, 0, 4][ndim - 1], ndim)
        dtype = np.dtype(random.choice(TYPES[:-2] if name.startswith(PICKING) else TYPES))
        values = random.uniform(0 if dtype.kind == "u" else -100, 100, (2, *shape))
        array = (values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)
        assert_like_scipy(name, laid_out(array, random), arguments_for(name, shape, random))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shape", [(300_000,), (250, 1100), (50, 70, 90), (200, 600, 3)])
def test_across_tile_seams(shape, mode, random):
    array = laid_out(random.uniform(0, 250, shape).astype("f4"), random)
    shared = {"mode": mode, "cval": 3}
    assert_like_scipy("gaussian_laplace", array, shared | {"sigma": 0.7})
    assert_like_scipy("convolve", array, shared | {"weights": random.random((2,) * len(shape))})
    assert_like_scipy("maximum_filter", array.astype("i2"), shared | {"size": 5})
    assert_like_scipy(
        "median_filter", array.astype("u1"), shared | {"size": 3, "axes": (0, 1)[: len(shape)]}
    )


def test_large_windows(device, random):
    plane, disc = random.uniform(0, 250, (70, 90)), np.hypot(*np.mgrid[-7:8, -7:8]) <= 7
    assert_like_scipy(
        "gaussian_filter", plane.astype("f4"), {"sigma": 90, "mode": "constant", "cval": 9}
    )
    assert_like_scipy("uniform_filter1d", plane, {"size": 3000, "axis": 0})
    assert_like_scipy("correlate", plane.astype("f4"), {"weights": random.random((40, 50)) / 1e3})
    assert_like_scipy("minimum_filter", plane.astype("u2"), {"size": (20, 200)})
    assert_like_scipy("median_filter", plane.astype("u1"), {"size": 15})
    assert_like_scipy("median_filter", plane.astype("f4"), {"size": 12})
    assert_like_scipy(
        "percentile_filter", plane.astype("i2"), {"percentile": 30, "footprint": disc}
    )


def test_an_array_of_several_large_tiles(device, random):
    plane = random.random((1500, 1500), "f4")
    weights, cells = random.random((31, 31)) / 500, ([0, 749, 750, 1499], [1499, 750, 749, 0])
    got, around = ndi.correlate(plane, weights, mode="wrap"), np.pad(plane, 15, "wrap")
    expected = [(around[y : y + 31, x : x + 31] * weights).sum() for y, x in zip(*cells)]
    assert_allclose(got[cells], expected, atol=1e-5)


def test_one_tile_that_threads_copy(random):
    # The halo is too wide for a cut.
    plane = random.random((1201, 1000), "f4") + np.arange(1201, dtype="f4")[:, None] / 1201
    got = gpublur.filter(plane, filter="box", radius=600, edge="wrap", backend="cpu")
    assert_allclose(got, scipy.ndimage.uniform_filter(plane * 1.0, 1201, mode="wrap"), atol=2e-5)
    got = gpublur.filter(plane, filter="box", radius=600, backend="cpu")
    assert_allclose(got[[0, -1], 500], [plane[:601].mean(), plane[600:].mean()], atol=2e-5)


def test_wide_windows_take_an_axis_at_a_time(random):
    volume = random.uniform(0, 250, (60, 60, 60)).astype("u1")
    assert_like_scipy("gaussian_filter", volume, {"sigma": 9, "mode": "constant", "cval": 40})


def test_nan_reaches_the_windows_that_hold_it(device, random):
    plane = random.random((30, 40), "f4")
    plane[10, 10], plane[20, 39] = np.nan, -np.nan
    for function, size in (ndi.median_filter, 3), (ndi.minimum_filter, 4), (ndi.uniform_filter, 5):
        got, reached = function(plane, size), scipy.ndimage.maximum_filter(np.isnan(plane), size)
        assert_array_equal(np.isnan(got), reached)
        expected = getattr(scipy.ndimage, function.__name__)(np.nan_to_num(plane), size)
        assert_allclose(got[~reached], expected[~reached], atol=1e-6)


def test_any_float_can_lie_outside(device):
    line = np.array([3.0, 1, 4, 1, 5])
    outside = {"mode": "constant", "cval": np.nan}
    assert_allclose(ndi.uniform_filter(line, 3, **outside), [np.nan, 8 / 3, 2, 10 / 3, np.nan])
    assert_array_equal(ndi.median_filter(line, 3, **outside), [np.nan, 3, 1, 4, np.nan])
    for values in line, line.astype("u1"):
        got = ndi.maximum_filter(values, 2, mode="constant", cval=-np.inf)
        assert_array_equal(got, [3, 3, 4, 4, 5])


def test_the_ends_of_each_type(device):
    largest = np.full((9, 9), np.finfo("f4").min)
    assert_allclose(ndi.gaussian_filter(largest * 0.99, 1), largest * 0.99, rtol=1e-6)
    close = np.array([3, 1, 2, 0], "u8") + np.uint64(2**64 - 4)
    assert_array_equal(ndi.median_filter(close, 3), close[[0, 2, 1, 3]])
    with pytest.warns(gpublur.GpublurWarning, match="wrapped") as caught:
        assert_array_equal(ndi.sobel(np.array([5, 3, 0], "u1")), [254, 251, 253])
    assert caught[0].filename == __file__


def test_types_that_scipy_lacks_and_booleans():
    for dtype in np.float16, np.longdouble:
        got = ndi.uniform_filter(np.array([0, 3, 0], dtype), 3)
        assert got.dtype == dtype
        assert_allclose(got, [1, 1, 1])
    mask = np.array([0, 0, 1, 0, 0, 1, 1], bool)
    assert_array_equal(
        ndi.maximum_filter(mask, 3), scipy.ndimage.maximum_filter(mask, 3), strict=True
    )
    assert_array_equal(ndi.correlate(mask, [256, 0, 0]), [0, 0, 0, 1, 0, 0, 1])
    assert ndi.gaussian_filter(np.zeros((0, 4)), 1).shape == (0, 4)
    assert ndi.median_filter(np.float32(3), 3) == ndi.gaussian_filter(3, 1) == 3


def test_outputs(random):
    plane = random.random((300, 400))
    expected = scipy.ndimage.gaussian_filter(plane, 1)
    for output in np.empty((400, 300)).T, np.empty((300, 800), ">f4")[:, ::2], plane:
        assert ndi.gaussian_filter(plane, 1, output=output) is output
        assert_allclose(output, expected, atol=1e-6)
    assert_array_equal(ndi.median_filter([0.4, 1.6, 9], 1, output="u1"), [0, 2, 9])


@pytest.mark.parametrize(
    "call, kind, cause",
    [
        (
            lambda: ndi.median_filter(np.ones((3,) * 4), 3),
            ValueError,
            "not separable takes at most 3",
        ),
        (lambda: ndi.correlate(np.ones((3,) * 4), np.ones((2,) * 4)), ValueError, "weights reach"),
        (lambda: ndi.median_filter(np.ones((9, 9)), 300), ValueError, "the limit is 65025"),
        (lambda: ndi.gaussian_filter([1.0], 1e9), ValueError, "limit"),
        (lambda: ndi.gaussian_filter1d([1.0], -1, radius=2), ValueError, "sigma must be 0 or more"),
        (lambda: ndi.gaussian_filter(["a"], 1), TypeError, "needs numbers"),
        (lambda: ndi.median_filter([1j], 3), TypeError, "needs real numbers"),
        (lambda: ndi.sobel([1.0], mode="edge"), RuntimeError, "mode must be one of"),
        (lambda: ndi.sobel([1.0], output=np.broadcast_to(1.0, 1)), ValueError, "read-only"),
    ],
)
def test_refusals(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()
