"""All of a file is filtered, or it is refused."""

from io import BytesIO

import numpy as np
import pytest
import tifffile
from conftest import Refused
from PIL import Image
from scipy import ndimage
from support import FILL, assert_close, blurred, in_space, noise, npy, numbers, opened, saved, tiff

GREYS = np.tile(np.arange(256, dtype="u2") * 200, (3, 1))
STACKS = {
    "colour": ("ZYXS", (5, 18, 19, 3), "u1", {"photometric": "rgb"}),
    "bands": ("YXS", (18, 19, 20), "u2", {"planarconfig": "contig"}),
    "colour and infrared": ("YXS", (18, 19, 4), "u2", {"photometric": "rgb", "extrasamples": [0]}),
    "planes": ("SYX", (5, 18, 19), "i2", {"planarconfig": "separate", "metadata": None}),
    "palette": ("ZYX", (5, 18, 19), "u1", {"photometric": "palette", "colormap": GREYS}),
    "volume": ("ZYX", (5, 18, 19), "u2", {"volumetric": True, "rowsperstrip": 7}),
    "tiled volume": ("ZYX", (5, 18, 19), "f4", {"volumetric": True, "tile": (2, 16, 16)}),
    "second description": ("ZYX", (5, 18, 19), "u2", {"description": "my notes"}),
    "NaN in its description": ("ZYX", (5, 18, 19), "u2", {"metadata": {"gain": float("nan")}}),
    "trailing 1": ("ZYXQ", (5, 18, 19, 1), "u2", {}),
    "zstd": ("ZYX", (5, 18, 19), "u2", {"compression": "zstd", "predictor": True}),
    "one directory": ("ZYXS", (5, 18, 19, 3), "u1", {"photometric": "rgb", "truncate": True}),
    "predicted floats": (
        "YXS",
        (18, 19, 2),
        "f4",
        {"planarconfig": "contig", "compression": "zstd", "predictor": True, "tile": (16, 16)},
    ),
}


@pytest.mark.parametrize("kind", STACKS)
def test_a_stack_is_filtered_whole(run, kind):
    axes, shape, dtype, options = STACKS[kind]
    file = tiff(array := noise(shape, dtype, 250), **options)
    output = run(file, sigma=1)
    assert (opened(output).series[0].axes, output.codes) == (opened(file).series[0].axes, [])
    assert_close(numbers(output), blurred(array, in_space(axes)))


def test_a_stack_of_masks_stays_one(run):
    masks = noise((5, 6, 11), top=9) > 8
    found = numbers(run(tiff(masks), filter="maximum", radius=1))
    assert found.dtype == bool and (found == ndimage.maximum_filter(masks, 3)).all()


def test_a_stack_of_jpegs_keeps_its_colours(run):
    array = np.full((2, 16, 16, 3), [200, 40, 90], "u1")
    found = numbers(run(tiff(array, photometric="rgb", compression="jpeg")))
    assert np.abs(found.astype(int) - array).max() <= 2


@pytest.mark.parametrize("metadata", [None, {}])
def test_each_page_is_filtered_alone_in_its_own_type(run, metadata):
    pages = [
        noise((6, 7), "u1", 255),
        noise((6, 7), "u1", 255, 2),
        noise((9, 5)),
        noise((4, 4), "f4"),
    ]
    output = run(tiff(*pages, metadata=metadata), sigma=1)
    for found, page in zip(opened(output).pages, pages, strict=True):
        assert found.dtype == page.dtype
        assert_close(found.asarray(), blurred(page, 1))


def test_each_page_of_a_scan_takes_regions(run):
    arrays = [noise((9, 8)) > 2000, noise((6, 7), "u1", 255), noise((5, 9, 3), "u1", 255)]
    first, *others = map(Image.fromarray, arrays)
    output = run(saved(first, "tiff", save_all=True, append_images=others), regions=FILL)
    for found, array in zip(opened(output).pages, arrays, strict=True):
        array[:4, :4] = 0
        assert found.dtype == array.dtype and (found.asarray() == array).all()


def test_pages_are_a_stack_on_request(run):
    file = tiff(*(array := noise((4, 6, 7))), metadata=None)
    for options in [
        {"sigma": [1, 1, 1]},
        {"sigma": 1, "axes": "ZYX"},
        {"sigma": 1, "frames": "stack"},
    ]:
        assert_close(numbers(run(file, **options)), blurred(array, 1))
    pages = run(tiff(array), sigma=1, frames="pages")
    assert numbers(pages).dtype == "u2"
    assert_close(numbers(pages), blurred(array, [0, 1, 1]))
    assert np.load(BytesIO(run(file, format="npy").bytes)).shape == array.shape
    assert run(file, format="png").codes == ["first-frame-only"]


def test_a_thumbnail_is_removed(run):
    with tifffile.TiffWriter(file := BytesIO()) as writer:
        writer.write(noise((6, 8, 3), "u1", 255), subfiletype=1, metadata=None)
        for page in noise((2, 9, 9)):
            writer.write(page, metadata=None)
    output = run(file.getvalue(), regions=FILL)
    assert numbers(output).shape == (2, 9, 9) and "embedded thumbnail" in output.removed


def test_a_smaller_copy_is_neither_dropped_nor_left_showing(run):
    page = np.kron(noise((8, 8)), np.ones((8, 8), "u2"))
    preview = (page[::2, ::2] // 16).astype("u1")
    for pages in [(page, preview), (np.pad(preview, [(0, 0), (6, 6)]), page)]:
        file = tiff(*pages, metadata=None)
        with pytest.raises(Refused, match="smaller copy"):
            run(file, regions=FILL)
        for options in [{"sigma": 1}, {"regions": FILL, "frames": "pages"}]:
            output = run(file, **options)
            assert (len(opened(output).pages), output.codes) == (2, ["smaller-copy"])
    assert run(tiff(page, preview.T, metadata=None), regions=FILL).codes == []


def test_every_picture_in_a_pgm_is_filtered(run):
    two = b"P5\n2 1\n255\n\x01\x09P5\n1 2\n255\n\x05\x03"
    assert run(two, filter="maximum").bytes == b"P5\n2 1\n255\n\x09\x09P5\n1 2\n255\n\x05\x05"


def test_what_cannot_be_whole_is_refused(run):
    picture = Image.new("RGB", (8, 8))
    pair = saved(picture, "mpo", save_all=True, append_images=[picture])
    kind = pair.index(b"MPF") + 70
    preview, stereo = (pair[:kind] + it + pair[kind + 4 :] for it in [b"\1\0\1\0", b"\2\0\2\0"])
    assert run(preview).codes == []
    pages = tiff(*noise((3, 20, 20)), metadata=None)
    for file, cause in [
        (pair, "frames to first"),
        (stereo, "frames to first"),
        (npy(noise(3)) * 2, "frames to first"),
        (pages[: opened(pages).pages[1].offset + 1], "cut short"),
    ]:
        with pytest.raises(Refused, match=cause):
            run(file)
        assert run(file, frames="first").codes == ["first-frame-only"]
