"""Channels and times stay apart, and a file's axes and units come back."""

import itertools
from io import BytesIO

import numpy as np
import pytest
import tifffile
from conftest import Refused
from scipy import ndimage
from support import FILL, assert_close, blurred, in_space, noise, npy, numbers, opened, tiff

UNITS = {
    "imagej": {"unit": "um", "spacing": 1.5, "finterval": 0.25},
    "ome": {"PhysicalSizeX": 0.325, "PhysicalSizeY": 0.5, "PhysicalSizeZUnit": "nm"},
    "shaped": {"unit": "µm", "spacing": [1.5, 0.5, 0.325]},
}


def orders(dialect):
    """Every order of axes that the dialect can state."""
    for count in range(5):
        for names in itertools.combinations("TZCS", count):
            leading = "".join(names).removesuffix("S")
            pages = ["YXS", "SYX"] if "S" in names else ["YX"]
            if dialect == "imagej":
                yield leading + pages[0]
            elif dialect == "ome":
                for order, page in itertools.product(itertools.permutations(leading), pages):
                    yield "".join(order) + page
            else:
                yield from map("".join, itertools.permutations([*names, "Y", "X"]))


def stack(dialect, axes, random):
    lengths = {"T": 2, "Z": 4, "C": 2, "Y": 5, "X": 6, "S": 3}
    is_colour = axes.endswith(("YXS", "SYX"))
    kinds = ["u1"] if is_colour and dialect == "imagej" else ["u1", "u2", "i2", "f4"]
    array = noise([lengths[name] for name in axes], random.choice(kinds), 250, random)
    options = {dialect: True} if dialect != "shaped" else {}
    if is_colour:
        options.update(photometric="rgb", planarconfig=1 if axes[-1] == "S" else 2)
    metadata = {"axes": axes, **UNITS[dialect]}
    return array, tiff(array, metadata=metadata, resolution=((40, 13), (2, 1)), **options)


def units_of(file):
    if file.is_ome:
        stated = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    else:
        stated = file.imagej_metadata or file.shaped_metadata[0]
    tags = [file.pages[0].tags[name].value for name in ("XResolution", "YResolution", 296)]
    return [stated[key] for key in UNITS[file.series[0].kind]], tags


@pytest.mark.parametrize("dialect", UNITS)
def test_every_order_of_axes_agrees_with_scipy(run_all, dialect, request):
    random = np.random.default_rng(27)
    # Tiny tiles are slow, so they get a sample.
    chosen = list(orders(dialect))[:: 7 if "tiles" in request.node.name else 1]
    stacks = {axes: stack(dialect, axes, random) for axes in chosen}
    outputs = run_all([file for _, file in stacks.values()], sigma=1)
    for (axes, (array, file)), output in zip(stacks.items(), outputs):
        (series,) = opened(output).series
        assert (series.axes, series.kind, output.codes) == (axes, dialect, [])
        assert units_of(opened(output)) == units_of(opened(file)), axes
        assert_close(series.asarray(), blurred(array, in_space(axes)), axes)


def test_the_default_filter_keeps_a_dark_channel_dark(run):
    array = np.zeros((3, 2, 8, 8), "u2")
    array[:, 0] = 1000
    assert_close(numbers(run(tiff(array, imagej=True, metadata={"axes": "ZCYX"}))), array)


def test_sizes_are_for_each_axis_or_for_z_y_and_x(run):
    array = noise((3, 4, 2, 6, 7))
    file = tiff(array, imagej=True, metadata={"axes": "TZCYX"})
    for radius, size in [([0, 2, 2], [1, 1, 1, 5, 5]), ([1, 0, 0, 1, 0], [3, 1, 1, 3, 1])]:
        found = numbers(run(file, filter="median", radius=radius))
        assert found.dtype == "u2" and (found == ndimage.median_filter(array, size)).all()
    kernel = noise((3, 3, 3), top=9)
    found = numbers(run(file, kernel=kernel.tolist(), edge="reflect"))
    weights = kernel[None, :, None] / kernel.sum()
    assert_close(found, ndimage.correlate(array.astype("f8"), weights))
    with pytest.raises(Refused, match="at most 3"):
        run(file, radius=[1, 1, 0, 1, 1])


@pytest.mark.parametrize(
    ("shape", "axes"), [((6, 7, 3), "YXS"), ((4, 6, 7), "CYX"), ((2, 5, 6, 7), "TZYX")]
)
def test_an_ambiguous_npy_needs_names(run, shape, axes):
    array = noise(shape, "u1", 255)
    for options in [{}, {"sigma": 1}]:
        with pytest.raises(Refused, match="option axes"):
            run(npy(array), **options)
    expected = blurred(array, in_space(axes))
    for options in [{"sigma": 1, "axes": axes}, {"sigma": in_space(axes)}]:
        assert_close(
            np.load(BytesIO(run(npy(np.asfortranarray(array)), **options).bytes)), expected
        )
    assert opened(run(npy(array), axes=axes, format="tiff")).series[0].axes == axes


def test_given_names_replace_the_files(run):
    array = noise((2, 6, 7))
    output = run(tiff(array, imagej=True, metadata={"axes": "CYX"}), sigma=1, axes="zyx")
    assert opened(output).series[0].axes == "ZYX"
    assert_close(numbers(output), blurred(array, 1))
    for axes, cause in [("ZZX", "at most once"), ("TZYX", "has 3")]:
        with pytest.raises(Refused, match=cause):
            run(npy(array), axes=axes)


def test_an_ome_file_keeps_its_positions_and_its_channels_names_unless_hiding(run):
    positions = noise((2, 3, 2, 6, 7))
    names = ['Jo\'s "DAPI" <1>', "µ-GFP"]
    file = tiff(*positions, ome=True, metadata={"axes": "ZCYX", "Channel": {"Name": ["A1", "B2"]}})
    escaped = ["Jo's &quot;DAPI&quot; &lt;1&gt;", "&#181;-GFP"]
    text = opened(file).ome_metadata.replace('"A1"', f'"{escaped[0]}"')
    tifffile.tiffcomment(renamed := BytesIO(file), text.replace('"B2"', f'"{escaped[1]}"'))

    output = opened(run(renamed.getvalue(), sigma=1))
    images = tifffile.xml2dict(output.ome_metadata)["OME"]["Image"]
    for series, array, image in zip(output.series, positions, images, strict=True):
        assert_close(series.asarray(), blurred(array, [1, 0, 1, 1]))
        assert [channel["Name"] for channel in image["Pixels"]["Channel"]] == names

    hidden = run(renamed.getvalue(), regions=FILL)
    positions[..., :4, :4] = 0
    assert b"DAPI" not in hidden.bytes and b"GFP" not in hidden.bytes
    assert [it.axes for it in opened(hidden).series] == ["ZCYX"] * 2
    assert (np.stack([it.asarray() for it in opened(hidden).series]) == positions).all()


def test_an_ome_file_may_hold_its_pages_in_any_order(run):
    pages = noise((4, 6, 7))
    places = [(1, 1), (0, 0), (0, 1), (1, 0)]
    data = [f'<TiffData IFD="{it}" FirstZ="{z}" FirstC="{c}"/>' for it, (z, c) in enumerate(places)]
    sizes = 'SizeX="7" SizeY="6" SizeZ="2" SizeC="2" SizeT="1" Type="uint16"'
    text = (
        f'<OME><Image><Pixels DimensionOrder="XYCZT" {sizes}>{"".join(data)}</Pixels></Image></OME>'
    )
    output = run(tiff(pages, description=text, metadata=None), sigma=1)
    assert_close(numbers(output), blurred(pages[[1, 2, 3, 0]].reshape(2, 2, 6, 7), [1, 0, 1, 1]))


def test_an_axis_that_ome_folds_into_another_stays_apart(run):
    file = tiff(array := noise((2, 3, 4, 6, 7)), ome=True, metadata={"axes": "ZCEYX"})
    (series,) = opened(run(file, sigma=1)).series
    assert series.axes == "ZCEYX"
    assert_close(series.asarray(), blurred(array, in_space(series.axes)))


def test_a_description_that_does_not_fit_is_named(run):
    text = "ImageJ=1.54\nimages=6\nchannels=2\nslices=3\n"
    output = run(tiff(array := noise((5, 6, 7)), description=text, metadata=None), sigma=1)
    assert output.codes == ["axes-lost"]
    assert_close(numbers(output), blurred(array, [0, 1, 1]))


def test_scaling_changes_omes_pixel_size(run):
    file = tiff(noise((8, 8)), ome=True, metadata={"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5})
    assert b'PhysicalSizeX="0.5" PhysicalSizeY="1"' in run(file, maxSide=4).bytes
