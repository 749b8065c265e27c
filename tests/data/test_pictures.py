"""Nothing rides along with a picture, and an edit leaves the rest of it alone."""

import struct
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageSequence
from support import FILL, noise, saved

FIXTURES = Path(__file__).parents[1] / "fixtures"
SECRET = b"SerialNumber12345"


def tags_of(profile):
    (count,) = struct.unpack_from(">I", profile, 128)
    entries = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
    return {name: profile[start : start + length] for name, start, length in entries}


def profile_of(header, tags):
    """A profile with the secret before each tag."""
    table, body, first = b"", b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        body += SECRET + bytes(-len(body + SECRET) % 4)
        table += struct.pack(">4sII", name, first + len(body), len(data))
        body += data
    return (
        struct.pack(">I", first + len(body))
        + header[4:128]
        + struct.pack(">I", len(tags))
        + table
        + body
    )


def lookup_tables():
    """A table of version 2 and one of version 4, which both mix red, green and blue in some way."""
    grid = noise(24, ">u2", 30000).tobytes()
    matrix, ramps = struct.pack(">9i", *(65536 * np.eye(3, dtype=int).ravel())), b"\0\0\xff\xff" * 3
    yield b"mft2\0\0\0\0\3\3\2\0" + matrix + b"\0\2\0\2" + ramps + grid + ramps
    curves, gap = (b"curv" + bytes(8)) * 3, SECRET + b"..."
    offsets = struct.pack(">5I", 32, 0, 0, 88, 156)
    table = b"\2\2\2" + bytes(13) + b"\2\0\0\0" + grid
    yield b"mAB \0\0\0\0\3\3\0\0" + offsets + curves + gap + table + curves


def as_srgb(profile):
    colours = Image.fromarray(noise((8, 8, 3), "u1", 255))
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.profileToProfile(colours, BytesIO(profile), srgb).tobytes()


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "tiff"])
def test_only_colour_comes_through_a_profile(run, kind):
    original = (FIXTURES / "files/display-p3.icc").read_bytes()
    for table in [None, *lookup_tables()]:
        tags = {**tags_of(original), **({b"A2B0": table} if table else {})}
        tags = {name: data + SECRET for name, data in tags.items()}
        tags[b"mmod"], tags[b"desc"] = b"mmod\0\0\0\0" + SECRET, b"text\0\0\0\0" + SECRET
        profile = profile_of(original[:100] + SECRET + bytes(11), tags) + SECRET
        output = run(saved(Image.new("RGB", (8, 8)), kind, icc_profile=profile), regions=FILL)
        rebuilt = Image.open(BytesIO(output.bytes)).info["icc_profile"]
        assert SECRET not in rebuilt and "other data in the colour profile" in output.removed
        assert as_srgb(rebuilt) == as_srgb(profile)
        assert (as_srgb(rebuilt) == as_srgb(original)) == (table is None)
    usual = run(saved(Image.new("RGB", (8, 8)), kind, icc_profile=original))
    assert "other data in the colour profile" not in usual.removed


@pytest.mark.parametrize("kind", ["jpeg", "tiff"])
def test_cmyk_gets_the_colours_of_its_print_profile(run, kind):
    """Each ink takes a different share of X, Y and Z, and no plain formula would give these."""
    corners = np.array(list(np.ndindex(2, 2, 2, 2)))
    shares = np.array([[9, 6, 1], [4, 9, 3], [1, 1, 9], [7, 7, 7]]) / 30
    grid = ((1 - corners @ shares) * [31595, 32768, 27030]).astype(">u2").tobytes()
    matrix, ramp = struct.pack(">9i", *(65536 * np.eye(3, dtype=int).ravel())), b"\0\0\xff\xff"
    table = b"mft2\0\0\0\0\4\3\2\0" + matrix + b"\0\2\0\2" + ramp * 4 + grid + ramp * 3
    display = (FIXTURES / "files/display-p3.icc").read_bytes()
    header = display[:8] + b"\2\0\0\0prtrCMYK" + display[20:128]
    profile = profile_of(header, {b"A2B0": table})
    inks = Image.new("CMYK", (8, 8), (200, 90, 30, 60))
    srgb = ImageCms.createProfile("sRGB")
    intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
    expected = ImageCms.profileToProfile(inks, BytesIO(profile), srgb, intent, outputMode="RGB")
    output = run(saved(inks, kind, icc_profile=profile), format="png")
    assert output.codes == []
    assert np.abs(frames_of(output.bytes)[0].astype(int) - expected).max() <= 2


@pytest.mark.parametrize("top", [255, 1023, 4095])
def test_a_face_is_found_in_the_low_bits_of_a_deep_picture(run, top):
    head = np.array(Image.open(FIXTURES / "faces/head.png").convert("RGB"))
    deep = (head * (top / 255)).astype("u2") + 100
    deep[0, 0] = 65535
    assert run(imagecodecs.png_encode(deep), faces=True).codes == []


@pytest.mark.parametrize("ground", [200, 63000])
def test_a_small_face_is_found_on_a_deep_picture_of_night_or_paper(run, ground):
    deep = noise((480, 480, 3), "u2", 1500) + ground
    head = Image.open(FIXTURES / "faces/head.png").convert("RGB").resize((54, 63))
    deep[100:163, 200:254] = np.array(head, "u2") * 257
    assert run(imagecodecs.png_encode(deep), faces=True).codes == []


def frames_of(file):
    return np.stack(
        [np.array(it.convert("RGB")) for it in ImageSequence.Iterator(Image.open(BytesIO(file)))]
    )


@pytest.mark.parametrize("kind", ["webp", "png"])
def test_scattered_changes_stay_small(run, kind):
    frames, random = [noise((64, 64, 3), "u1", 255)], np.random.default_rng(1)
    for _ in range(11):
        frames.append(frames[-1].copy())
        frames[-1][random.integers(64, size=9), random.integers(64, size=9)] = 255
    first, *others = map(Image.fromarray, frames)
    output = run(
        saved(first, kind, save_all=True, append_images=others, lossless=True), regions=FILL
    )
    frames = np.stack(frames)
    frames[:, :4, :4] = 0
    assert (frames_of(output.bytes) == frames).all()
    assert len(output.bytes) < 1.5 * first.width * first.height * 3


@pytest.mark.parametrize("effect", ["fill", "blur"])
def test_an_edit_of_a_full_palette_leaves_the_rest(run, effect):
    picture = Image.fromarray(noise((128, 128), "u1", 256))
    picture.putpalette(noise(768, "u1", 255).tobytes())
    region = {**FILL[0], "width": 30, "height": 30, "effect": effect}
    found = frames_of(run(saved(picture, "gif"), regions=[region], format="gif").bytes)[0]
    is_changed = (found != np.array(picture.convert("RGB"))).any(axis=2)
    assert is_changed[30:].mean() < 0.02 and is_changed[:30, :30].mean() > 0.9
    assert effect == "blur" or not found[:30, :30].any()


def test_an_apng_gives_its_frame_and_not_its_poster(run):
    poster, frame = (Image.new("RGB", (6, 5), colour) for colour in ["red", "blue"])
    file = saved(poster, "png", save_all=True, append_images=[frame], default_image=True)
    assert (frames_of(run(file).bytes) == [0, 0, 255]).all()


def test_an_apng_keeps_16_bits(run):
    frames = noise((3, 5, 6, 3), "u2", 65535)
    output = run(imagecodecs.apng_encode(frames), radius=0)
    assert output.codes == [] and (imagecodecs.apng_decode(output.bytes) == frames).all()


def test_a_gif_without_a_palette_opens(run):
    picture = Image.frombytes("P", (2, 1), b"\0\1")
    picture.putpalette([9, 9, 9, 7, 7, 7])
    file = saved(picture, "gif")
    bare = file[:10] + b"\0" + file[11:13] + file[13 + (6 << (file[10] & 7)) :]
    assert frames_of(run(bare, radius=0).bytes).ravel().tolist() == [0] * 3 + [255] * 3
