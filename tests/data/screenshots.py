"""Draws screenshots of a support ticket, with made-up secrets whose places are known."""

import base64
import random
import string
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONTS = ["DejaVuSans.ttf", "DejaVuSansMono.ttf", None, "DejaVuSerif.ttf"]
THEMES = {"light": ("#ffffff", "#1f2328", "#0969da"), "dark": ("#1e1f24", "#d8dbe0", "#6cb6ff")}
SENTENCES = [
    "Please write to {mail} when the refund is through.",
    "She can be reached on {phone} after 17:30 today",
    "Card {card} was declined twice on 2026-03-14",
    "The transfer from {iban} has not arrived yet",
    "Request from {ip} timed out after 350 ms",
    "export API_KEY={key}",
    "Authorization: Bearer {key}",
    "I pasted {key} into the settings, and nothing changed",
    "From: Support desk <{mail}>",
    "Account number {account}, opened in March",
    "Thanks for your patience while we look into this.",
    "Version 2.14.1 fixed the export for 12 of our customers",
    "Steps to reproduce: open the billing page and press Save",
]


class Word(NamedTuple):
    text: str
    # Left, top, right and bottom.
    box: tuple
    is_secret: bool


def secret(kind, rng):
    def draw(letters, count):
        return "".join(rng.choices(letters, k=count))

    def digits(pattern):
        return "".join(rng.choice(string.digits) if it == "#" else it for it in pattern)

    mixed = string.ascii_letters + string.digits
    name = rng.choice(["ana.kovac", "j_smith82", "li.wei", "billing", "mo"])
    return rng.choice(
        {
            "mail": [f"{name}@{rng.choice(['example.com', 'mail.example.org', 'corp.example'])}"],
            "phone": [*map(digits, ["+44 20 #### ####", "(###) ###-####", "+1-###-###-####"])],
            "card": [*map(digits, ["4### #### #### ####", "5###-####-####-####", "3" + "#" * 14])],
            "iban": [*map(digits, ["DE## #### #### #### #### ##", "GB## NWBK #### #### #### ##"])],
            "ip": [
                ".".join(str(rng.randrange(256)) for _ in range(4)),
                "2001:db8:" + ":".join(draw("0123456789abcdef", 4) for _ in range(3)) + "::1",
            ],
            "account": [digits("########"), digits("##-##-## ########")],
            "key": [
                "sk-" + draw(mixed, 32),
                "ghp_" + draw(mixed, 36),
                "AKIA" + draw(string.ascii_uppercase + "234567", 16),
                draw("0123456789abcdef", 32),
                base64.b64encode(rng.randbytes(23)).decode(),
            ],
        }[kind]
    )


def screenshot(seed, pixels, theme, font_name, size=None):
    """The picture and its words. By default it has each sentence once, and with a `size` it is filled."""
    rng, (paper, ink, link) = random.Random(seed), THEMES[theme]
    font = ImageFont.truetype(font_name, pixels) if font_name else ImageFont.load_default(pixels)
    column, pitch = 54 * pixels, round(1.5 * pixels)
    width, height = size or (column, (len(SENTENCES) + 1) * pitch)
    picture, words = Image.new("RGB", (width, height), paper), []
    pen = ImageDraw.Draw(picture)
    rows = range(pitch // 2, height - pitch, pitch)
    for number, (left, y) in enumerate(
        (x, y) for x in range(0, width - column + 1, column) for y in rows
    ):
        x, parts = left + pixels, SENTENCES[(seed + number) % len(SENTENCES)].replace("}", "{")
        for at, part in enumerate(parts.split("{")):
            is_secret = at % 2 == 1
            for text in (
                [secret(part, rng)] if is_secret else part.replace(" ", "\0 \0").split("\0")
            ):
                pen.text((x, y), text, link if is_secret and part == "mail" else ink, font)
                if any(map(str.isalnum, text)):
                    words.append(Word(text, pen.textbbox((x, y), text, font), is_secret))
                x += font.getlength(text)
    return picture, words


def covered_share(picture, filled, word):
    """The share of a word's ink that is under the fill. `filled` is true where that lies."""
    left, top, right, bottom = (round(it) for it in word.box)
    levels = np.asarray(picture.crop((left, top, right, bottom)).convert("L"), int)
    is_ink = abs(levels - picture.crop((0, 0, 1, 1)).convert("L").getpixel((0, 0))) > 48
    return filled[top:bottom, left:right][is_ink].mean()
