"""Write answers.json, which every front end is held to, with NumPy and SciPy and without gpublur.

An answer has its input, its values, and each spelling of the options that must give it. Any two
answers for one input differ from each other, and from that input, by more than a test allows.
Afterwards, run `npx biome format --write tests/released`.
"""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import ndimage

NAN = np.nan
GREY = np.array(
    [
        [12, 200, 45, 90, 250, 30],
        [180, 5, 130, 220, 60, 110],
        [70, 240, 20, 160, 0, 190],
        [210, 100, 175, 35, 145, 80],
        [55, 150, 230, 120, 25, 205],
    ],
    float,
)
ROW = np.array(
    [[0, 10, 0, 30, 20, 0, 40, 20, 90, 60, 250, 200, 240, 255, 180, 230, 250, 90, 255.0]]
)
COLOUR = np.array([[[255, 0, 0], [0, 255, 40], [10, 30, 250], [200, 180, 20]]], float)
ALPHA = np.array([[[200, 40, 0, 255], [0, 90, 250, 0], [20, 240, 60, 102], [9, 99, 199, 0]]], float)
VOLUME = GREY.ravel()[:24].reshape(2, 3, 4) - 100
LINE = np.array([3, -60, 14, 90, 25.0])
GAPS = np.array([20, NAN, 80, 30, 0, 70, NAN, NAN, NAN])
IMAGES = {"grey": GREY, "row": ROW, "colour": COLOUR, "alpha": ALPHA}
ARRAYS = {"volume": VOLUME, "line": LINE, "gaps": GAPS}
answers = {}


def answer(name, source, values, *spellings):
    values = np.clip(values, 0, 255).round() if source in IMAGES else values.round(4)
    answers[name] = {"input": source, "options": spellings, "values": values.ravel()}


def mean(x, weights, edge="renormalize", cval=0):
    weights = np.array(weights, float, ndmin=x.ndim)
    if edge == "renormalize":
        return mean(x, weights, "constant") / mean(np.ones_like(x), weights, "constant")
    return ndimage.correlate(x, weights / weights.sum(), mode=edge, cval=cval)


def offsets(*radii):
    return np.meshgrid(*[np.arange(-radius, radius + 1) for radius in radii], indexing="ij")


def manhattan(*radii):
    distance = sum(map(abs, offsets(*radii)))
    return np.where(distance, 1 / np.maximum(distance, 1), 5)


def box(*radii):
    return np.ones_like(offsets(*radii)[0])


def disc(down, across):
    y, x = offsets(down, across)
    return (y / down) ** 2 + (x / across) ** 2 <= 1


def bell(sigma, radius=None):
    y, x = offsets(*2 * [radius or int(4 * sigma + 0.5)])
    return np.exp(-(x * x + y * y) / (2 * sigma**2))


def line(length, degrees):
    along, turn = np.linspace(-length / 2, length / 2, 100_000), np.radians(degrees)
    return np.histogram2d(along * np.sin(turn), along * np.cos(turn), 7, 2 * [[-3.5, 3.5]])[0]


def each_channel(x, change):
    return np.dstack([change(x[..., channel]) for channel in range(x.shape[2])])


def pictures():
    def grey(name, values, *spellings):
        answer(name, "grey", values, *spellings)

    grey("default", mean(GREY, manhattan(5, 5)), {}, {"filter": "manhattan", "radius": 5})
    usual = {"edge": "renormalize", "steps": 1, "light": "stored", "nan": "propagate"}
    grey("manhattan", mean(GREY, manhattan(2, 2)), {"radius": 2}, {"radius": 2, **usual})
    grey("gaussian", mean(GREY, bell(1)), {"sigma": 1}, {"filter": "gaussian", "sigma": 1})
    grey("gaussian, cut", mean(GREY, bell(1, 1)), {"sigma": 1, "radius": 1})
    nearest = ndimage.gaussian_filter(GREY, (0.5, 1.5), mode="nearest")
    grey("gaussian per axis, nearest", nearest, {"sigma": [0.5, 1.5], "edge": "nearest"})
    grey("box", mean(GREY, box(2, 2)), {"filter": "box", "radius": 2})
    for edge in ("nearest", "reflect", "mirror", "wrap", "constant"):
        values = ndimage.uniform_filter(GREY, 5, mode=edge)
        grey(f"box, {edge}", values, {"filter": "box", "radius": 2, "edge": edge})
    twice = mean(mean(GREY, box(0, 1), "wrap"), box(0, 1), "wrap")
    options = {"filter": "box", "radius": [0, 1], "edge": "wrap", "steps": 2}
    grey("box per axis, wrap, twice", twice, options)
    options = {"filter": "disc", "radius": 2, "edge": "mirror"}
    grey("disc, mirror", mean(GREY, disc(2, 2), "mirror"), options)
    grey("disc per axis", mean(GREY, disc(1, 2)), {"filter": "disc", "radius": [1, 2]})
    grey("motion", mean(GREY, line(3, 0)), {"filter": "motion", "length": 3})
    options = {"filter": "motion", "length": 5, "angle": 30, "edge": "reflect"}
    grey("motion, turned, reflect", mean(GREY, line(5, 30), "reflect"), options)
    grey("unsharp", 2 * GREY - mean(GREY, bell(0.5)), {"filter": "unsharp", "sigma": 0.5})
    soft = ndimage.gaussian_filter(GREY, 1, mode="constant", cval=200)
    options = {"filter": "unsharp", "sigma": 1, "amount": 0.5, "edge": "constant", "cval": 200}
    grey("unsharp by half, cval", GREY + (GREY - soft) / 2, options)
    for name in ("median", "minimum", "maximum"):
        grey(name, getattr(ndimage, f"{name}_filter")(GREY, 3), {"filter": name, "radius": 1})
    grey("median, wide", ndimage.median_filter(GREY, 5), {"filter": "median", "radius": 2})
    rows = [[1, 2, 1], [2, 4, 2], [1, 2, 1]]
    text = "1 2 1 / 2 4 2 / 1 2 1"
    grey("kernel", mean(GREY, rows), {"filter": "custom", "kernel": rows}, {"kernel": text})
    raw = ndimage.correlate(GREY, [[0.5, 0, 0.25]], mode="nearest")
    grey("kernel as it is", raw, {"kernel": "0.5 0 0.25", "normalize": False})

    across = {"filter": "box", "radius": 1}
    luma = [0.2126, 0.7152, 0.0722]
    stored = each_channel(COLOUR, lambda x: mean(x, box(1, 1)))
    answer("colour", "colour", stored, across)
    answer("grey", "colour", np.dstack(3 * [stored @ luma]), {**across, "grey": True})
    share = COLOUR / 255
    light = np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)
    light = each_channel(light, lambda x: mean(x, box(1, 1)))
    for name, x, more in [("linear", light, {}), ("linear grey", light @ luma, {"grey": True})]:
        levels = 255 * np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)
        levels = np.broadcast_to(np.atleast_3d(levels), COLOUR.shape)
        answer(name, "colour", levels, {**across, "light": "linear", **more})

    alpha = mean(ALPHA[..., 3], box(1, 1))
    colour = each_channel(ALPHA[..., :3], lambda x: mean(x * ALPHA[..., 3], box(1, 1)) / alpha)
    answer("alpha", "alpha", np.dstack([colour, alpha]), across)
    first = {"regions": [{**rectangle(0, 0, 1, 1), "effect": "fill", "color": "#102030"}]}
    filled = ALPHA.copy()
    filled[0, 0] = [16, 32, 48, 255]
    cleared = filled * (filled[..., 3:] > 0)
    answer("invisible cleared", "alpha", cleared, {**first, "clearInvisible": True})
    answer("invisible kept", "alpha", filled, {**first, "clearInvisible": False})


def arrays():
    answer("volume", "volume", mean(VOLUME, manhattan(1, 1, 1)), {"radius": 1})
    least = ndimage.minimum_filter(VOLUME, (1, 3, 3))
    answer("each slice", "volume", least, {"filter": "minimum", "radius": [0, 1, 1]})
    kernel = [[[0, 0.5]], [[0.25, 1]]]
    values = VOLUME
    for _ in range(2):
        values = ndimage.correlate(values, kernel, mode="constant", cval=-20)
    options = {"kernel": kernel, "normalize": False, "edge": "constant", "cval": -20, "steps": 2}
    answer("kernel of three axes", "volume", values, options)

    def slope(*weights):
        return ndimage.correlate(LINE, weights, mode="nearest")

    answer("sum of 0", "line", slope(-1, 1), {"kernel": "-1 1"})
    answer("sum of a fifth", "line", slope(-1, 0, 1.5) / 0.5, {"kernel": "-1 0 1.5"})
    small = {"kernel": "-1 0 1.125"}
    answer("small sum as it is", "line", slope(-1, 0, 1.125), {**small, "normalize": False})
    answer("small sum divided", "line", slope(-1, 0, 1.125) * 8, {**small, "normalize": True})

    across = {"filter": "box", "radius": 1}
    answer("nan spreads", "gaps", mean(GAPS, box(1)), across, {**across, "nan": "propagate"})
    values = ndimage.generic_filter(GAPS, np.nanmean, 3, mode="constant", cval=NAN)
    answer("nan ignored", "gaps", values, {**across, "nan": "ignore"})
    values = ndimage.generic_filter(GAPS, np.nanmedian, 5)
    options = {"filter": "median", "radius": 2, "nan": "ignore"}
    answer("nan ignored by a median", "gaps", values, options)


def rectangle(x, y, width, height, shape="rectangle"):
    return {"shape": shape, "x": x, "y": y, "width": width, "height": height}


def blocks(x, *spans):
    result = x.copy()
    for span in spans:
        result[span] = x[span].mean()
    return result


def regions():
    def grey(name, cover, effect, *spellings):
        values = GREY + cover * (effect - GREY)
        answer(name, "grey", values, *[{"regions": [region]} for region in spellings])

    def feather(distance, width):
        t = np.clip(distance / width, 0, 1)
        return 1 - 3 * t**2 + 2 * t**3

    y, x = np.mgrid[:5, :6] + 0.5
    fill, middle = {"effect": "fill"}, rectangle(1, 1, 4, 3)
    inside = (abs(x - 3) <= 2) & (abs(y - 2.5) <= 1.5)
    grey("rectangle", inside, 0, {**middle, **fill}, {**middle, **fill, "color": "#000000"})
    grey("inverted", ~inside, 0, {**middle, **fill, "invert": True})
    oval = np.hypot((x - 3) / 3, (y - 2.5) / 2.5) <= 1
    grey("ellipse", oval, 200, {**rectangle(0, 0, 6, 5, "ellipse"), **fill, "color": "#c8c8c8"})
    along, over = (x - 2.5 + y - 2.5) / 2**0.5, (y - x) / 2**0.5
    bar = {**rectangle(0, 2, 5, 1), **fill, "angle": 45}
    grey("turned", (abs(along) <= 2.5) & (abs(over) <= 0.5), 0, bar)
    top = {"points": [[0.5, 0.5], [3.5, 0.5]], "width": 2.2}
    dot = {"points": [[5.5, 4.5]], "width": 1}
    stroke = np.hypot(np.maximum(x - 3.5, 0), y - 0.5) <= 1.1
    grey("brush", stroke, 0, {"shape": "brush", **top, **fill})
    both = stroke | ((x == 5.5) & (y == 4.5))
    grey("strokes", both, 0, {"shape": "strokes", "strokes": [top, dot], **fill})
    mask = {"shape": "mask", "data": [255, 51], "width": 2, "height": 1}
    grey("mask", np.interp(x, [1.5, 4.5], [1, 0.2]), 0, {**mask, **fill})
    left = rectangle(-9, -9, 10, 30)
    grey("feather", feather(x - 1, 4), 0, {**left, **fill, "feather": 4})
    spans = [np.s_[0:2, 1:3], np.s_[0:2, 3:5], np.s_[2:4, 1:3], np.s_[2:4, 3:5]]
    pixelate = {**rectangle(1, 0, 4, 4), "effect": "pixelate", "block": 2}
    grey("pixelate", 1, blocks(GREY, *spans), pixelate)
    for name, weights, blur in [
        ("box", box(1, 1), {"filter": "box", "radius": 1}),
        ("gaussian", bell(1), {"sigma": 1}),
        ("manhattan", manhattan(4, 4), {"filter": "manhattan", "radius": 4}),
        ("kernel", [[1, 0, 3]], {"kernel": [[1, 0, 3]]}),
    ]:
        region = {**middle, "blur": blur}
        grey(f"{name} region", inside, mean(GREY, weights), region, {**region, "effect": "blur"})

    whole = rectangle(0, 0, 19, 1)
    answer("default blur", "row", mean(ROW, bell(8)), {"regions": [whole]})
    # The last three pixels are under half a block, and join their neighbour.
    coarse, strong = blocks(ROW, np.s_[:, :8], np.s_[:, 8:]), {**whole, "effect": "pixelate"}
    answer("default block", "row", coarse, {"regions": [strong]})

    # Each pixel has its own size of box: the two exact ones on either side of its cover, mixed.
    covers, sizes = feather(np.arange(19) + 0.5 - 6, 10), [0, 1 / 8, 1 / 4, 1 / 2, 1]
    exact = np.vstack([mean(ROW, box(0, int(8 * size))) for size in sizes])
    graded = [np.interp(cover, sizes, exact[:, at]) for at, cover in enumerate(covers)]
    soft = {**rectangle(-9, -20, 15, 40), "feather": 10, "blur": {"filter": "box", "radius": 8}}
    answer("graded", "row", np.array(graded), {"regions": [{**soft, "graded": True}]})
    answer("not graded", "row", ROW + covers * (exact[4] - ROW), {"regions": [soft]})

    pair = [
        {**rectangle(0, 0, 4, 5), "blur": {"filter": "box", "radius": 2}},
        {**rectangle(2, 0, 4, 5), "blur": {"filter": "box", "radius": 1}},
    ]
    for overlap, border in [("later", 2), ("strongest", 4)]:
        values = np.where(x < border, mean(GREY, box(2, 2)), mean(GREY, box(1, 1)))
        answer(overlap, "grey", values, {"regions": pair, "overlap": overlap})


def listed(values):
    return [None if np.isnan(it) else int(it) if it == int(it) else it for it in values.ravel()]


pictures()
arrays()
regions()
inputs = {}
for name, source in {**IMAGES, **ARRAYS}.items():
    own = {key: it["values"] for key, it in answers.items() if it["input"] == name}
    for (a, first), (b, second) in combinations({**own, "input": source.ravel()}.items(), 2):
        assert not np.allclose(first, second, 0, 2, equal_nan=True), f"{a} is like {b}"
    shape = {"shape": source.shape}
    if name in IMAGES:
        shape = {"shape": source.shape[:2], "channels": np.atleast_3d(source).shape[2]}
    inputs[name] = {**shape, "values": listed(source)}
for each in answers.values():
    each["values"] = listed(each["values"])
Path(__file__).with_suffix(".json").write_text(json.dumps({"inputs": inputs, "answers": answers}))
