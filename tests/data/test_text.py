"""Text and secrets in screenshots, as the npm package hides them."""

from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from screenshots import FONTS, THEMES, covered_share, screenshot
from support import saved

MAGENTA = {"color": "#ff00ff"}
# The package's build is far quicker than the command's here. test_detectors.py runs both.
pytestmark = pytest.mark.parametrize("run_all", ["javascript"], indirect=True)


def filled(output):
    return (np.asarray(Image.open(BytesIO(output.bytes)).convert("RGB")) == [255, 0, 255]).all(2)


@pytest.fixture(scope="module")
def screenshots():
    """Each picture, its words and its file."""
    kinds = enumerate(product([11, 13, 16, 24], THEMES, ["PNG", "JPEG"]))
    drawn = [
        (*screenshot(seed, pixels, theme, FONTS[(seed + seed // 4) % 4]), kind)
        for seed, (pixels, theme, kind) in kinds
    ]
    return [(picture, words, saved(picture, kind, quality=70)) for picture, words, kind in drawn]


def shares(run_all, screenshots, option):
    outputs = run_all([it[2] for it in screenshots], format="png", **{option: MAGENTA})
    return [
        (word, covered_share(picture, cover, word))
        for (picture, words, _), cover in zip(screenshots, map(filled, outputs))
        for word in words
    ]


def test_text_covers_all_the_ink_of_every_line(run_all, screenshots):
    assert [word for word, share in shares(run_all, screenshots, "text") if share < 1] == []


def test_secrets_covers_nearly_all_secrets_and_few_other_words(run_all, screenshots):
    found = shares(run_all, screenshots, "secrets")
    secrets = [share == 1 for word, share in found if word.is_secret]
    others = [share > 0.25 for word, share in found if not word.is_secret]
    assert len(secrets) == 160 and np.mean(secrets) >= 0.97 and np.mean(others) < 0.1


@pytest.mark.parametrize("degrees", [20, 90, 180, 270])
def test_a_secret_is_hidden_at_any_angle(run, degrees):
    picture, words = screenshot(2, 18, "light", FONTS[0], (972, 60))
    turned = picture.rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")
    cover = Image.fromarray(filled(run(saved(turned, "PNG"), secrets=MAGENTA)))
    cover = cover.rotate(-degrees, expand=True)
    left, top = ((a - b) // 2 for a, b in zip(cover.size, picture.size))
    upright = np.asarray(cover)[top:, left:]
    hidden = [it.text for it in words if covered_share(picture, upright, it) > 0.99]
    assert hidden == [it.text for it in words if it.is_secret] != []


def test_black_text_on_nothing_is_found(run):
    picture, words = screenshot(0, 16, "light", FONTS[0], (864, 60))
    ink = Image.new("RGBA", picture.size)
    ink.putalpha(picture.convert("L").point(lambda level: 255 - level))
    cover = filled(run(saved(ink, "PNG"), text=MAGENTA))
    assert {covered_share(picture, cover, it) for it in words} == {1}


def test_a_huge_word_is_hidden_and_a_portrait_is_not_taken_for_one(run):
    sign = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(sign).text((320, 240), "AB12", "black", ImageFont.load_default(200), "mm")
    assert filled(run(saved(sign, "PNG"), text=MAGENTA))[np.asarray(sign)[..., 0] < 128].all()
    portrait = Image.new("RGB", (900, 1200), "beige")
    portrait.paste(Image.open(Path(__file__).parents[1] / "fixtures/faces/head.png"), (350, 400))
    assert filled(run(saved(portrait, "PNG"), text=MAGENTA)).mean() < 0.02


def test_a_picture_without_text_stays_as_it_is_with_a_warning(run):
    blank = Image.new("RGB", (5, 3), "teal")
    output = run(saved(blank, "PNG"), text=True, secrets=True)
    assert output.codes == ["no-text", "no-secret"]
    assert Image.open(BytesIO(output.bytes)).convert("RGB").tobytes() == blank.tobytes()
