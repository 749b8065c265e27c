"""Makes files, and works out the right answers with SciPy."""

from io import BytesIO

import numpy as np
import tifffile
from scipy import ndimage

FILL = [{"shape": "rectangle", "x": 0, "y": 0, "width": 4, "height": 4, "effect": "fill"}]


def noise(shape, dtype="u2", top=4000, seed=1):
    return np.random.default_rng(seed).integers(1, top, shape, endpoint=True).astype(dtype)


def tiff(*arrays, ome=False, imagej=False, **options):
    """A file with a series for each array."""
    file = BytesIO()
    with tifffile.TiffWriter(file, ome=ome, imagej=imagej) as writer:
        for array in arrays:
            writer.write(array, **{"photometric": "minisblack", **options})
    return file.getvalue()


def opened(output):
    return tifffile.TiffFile(BytesIO(getattr(output, "bytes", output)))


def numbers(output):
    return opened(output).asarray()


def npy(array):
    file = BytesIO()
    np.save(file, array)
    return file.getvalue()


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def blurred(array, sigma):
    """The Gaussian with the edge rule renormalize. NaN has no weight."""
    known = ~np.isnan(array := array.astype("f8"))
    sums, weights = (
        ndimage.gaussian_filter(it, sigma, mode="constant")
        for it in (np.where(known, array, 0), known.astype("f8"))
    )
    return np.where(known, sums / np.maximum(weights, 1e-300), np.nan)


def in_space(axes, size=1):
    return [size if name in "ZYX" else 0 for name in axes]


def assert_close(found, expected, label=""):
    """Integers may be a level off, and floats by the tolerance for arrays."""
    slack = 1 if found.dtype.kind in "iu" else 1e-5 * np.nanmax(np.abs(expected))
    assert found.shape == expected.shape, label
    np.testing.assert_allclose(found, expected, rtol=0, atol=slack, err_msg=label)
