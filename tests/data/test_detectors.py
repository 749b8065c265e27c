"""The command and the npm package on the background of a portrait, and on secrets in a clip."""

from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageSequence
from support import blurred, saved

HEAD = Path(__file__).parents[1] / "fixtures/faces/head.png"
pytestmark = pytest.mark.parametrize("run_all", ["command", "javascript"], indirect=True)


def pixels(output):
    return np.asarray(Image.open(BytesIO(output.bytes)).convert("RGB"), int)


def test_the_person_stays_sharp_and_the_rest_is_blurred(run):
    original = np.asarray(Image.open(HEAD), int)
    result = pixels(run(HEAD.read_bytes(), background=True))
    assert (result[70:170, 60:125] == original[70:170, 60:125]).all()
    roughness = [abs(np.diff(it[:60, :25], 2, axis=1)).mean() for it in (original, result)]
    assert roughness[1] < roughness[0] / 2


def test_the_blur_is_a_mean_that_leaves_the_person_out(run):
    picture = np.random.default_rng(1).integers(0, 60, (40, 64, 3), "u1")
    picture[:, 32:] = 255
    person = {"shape": "rectangle", "x": 32, "y": 0, "width": 32, "height": 40}
    file = saved(Image.fromarray(picture), "PNG")
    result = pixels(run(file, background={"blur": {"sigma": 4}, "found": person}))
    assert (result[:, 32:] == 255).all()
    assert abs(result[:, :32] - blurred(picture[:, :32], (4, 4, 0))).max() < 1.6


def test_an_erased_stroke_is_background(run):
    erase = [{"points": [[80, 110], [110, 110]], "width": 12}]
    result = pixels(run(HEAD.read_bytes(), background={"effect": "fill", "erase": erase}))
    assert (result[106:114, 78:112] == 0).all() and result[125:150, 78:112].sum(2).min() > 0


def test_with_nobody_all_is_background_and_a_warning_says_so(run):
    output = run(saved(Image.new("RGB", (64, 48), "teal"), "PNG"), background={"effect": "fill"})
    assert output.codes == ["no-person"] and not pixels(output).any()


def test_a_key_is_hidden_while_it_is_typed_and_its_label_is_not(run):
    key, font, frames = "7Fq2xV9mK4tZ8bW3", ImageFont.load_default(16), []
    for length in [2] * 7 + [3, 4, 6, 16]:
        frames.append(Image.new("RGB", (230, 32), "white"))
        ImageDraw.Draw(frames[-1]).text((6, 6), f"Enter {key[:length]}", (0, 0, len(frames)), font)
    file = saved(frames[0], "PNG", save_all=True, append_images=frames[1:], duration=100)
    output = run(file, secrets={"color": "#ffffff"})
    results = [
        np.asarray(it.convert("L"))
        for it in ImageSequence.Iterator(Image.open(BytesIO(output.bytes)))
    ]
    assert len(results) == len(frames) and output.codes == []
    assert all(it[:, 50:].min() == 255 and it[:, :36].min() < 60 for it in results)
