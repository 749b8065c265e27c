"""Gets the models of text and of a person from their makers, or from a folder, and converts them."""

from __future__ import annotations

import hashlib
import io
import shutil
import struct
import subprocess
import tarfile
import unicodedata
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import from_onnx
import from_tflite
import numpy as np
import onnx
import yaml
from huggingface_hub import hf_hub_download
from known_pictures import check_person, check_text
from network import Op, Unsupported, pixels, require, sections

PERSON_FILE = "selfie_segmentation.tflite"
PERSON_PACKAGE = "@mediapipe/selfie_segmentation@0.1.1675465747"
PERSON_SHA256 = "8d13b7fae74af625c641226813616a2117bd6bca19eb3b75574621fc08557f27"
TEXT_FILES = [("det", "inference.onnx"), ("rec", "inference.onnx"), ("rec", "inference.yml")]
# Beside ASCII and Latin letters, the recogniser keeps these.
SIGNS = "€£¥§©®°±×·•–—…“”‘’«»"
MEAN, DEVIATION = np.array([0.406, 0.456, 0.485]), np.array([0.225, 0.224, 0.229])


def model_file(name: str, parts: list[bytes]) -> bytes:
    body = b"".join(struct.pack("<I", len(part)) + part for part in parts)
    return f"gpublur {name} 1\n".encode() + body + struct.pack("<I", zlib.crc32(body))


def person_tflite(folder: Path | None) -> bytes:
    if own := folder and next(folder.rglob(PERSON_FILE), None):
        file = own.read_bytes()
    else:
        with TemporaryDirectory() as work:
            npm = [shutil.which("npm") or "npm", "pack", "--silent", PERSON_PACKAGE]
            subprocess.run(npm, cwd=work, stdout=subprocess.DEVNULL, check=True)
            with tarfile.open(next(Path(work).glob("*.tgz"))) as package:
                file = (package.extractfile(f"package/{PERSON_FILE}") or io.BytesIO()).read()
    require(hashlib.sha256(file).hexdigest() == PERSON_SHA256, f"another {PERSON_FILE}")
    return file


def person(folder: Path | None) -> bytes:
    network = from_tflite.convert(person_tflite(folder), pixels(1 / 255, 0))
    check_person(network)
    return model_file("person", sections(network))


def dictionary_in(folder: Path, length: int) -> list[str]:
    """The recogniser's letters: from the makers' settings, or a text file with one on each line."""
    for path in sorted([*folder.rglob("*.yml"), *folder.rglob("*.txt")]):
        text = path.read_text("utf-8-sig", "replace")
        letters = text.rstrip("\n").split("\n")
        if "character_dict:" in text:
            letters = yaml.load(text, yaml.BaseLoader)["PostProcess"]["character_dict"]
        if len(letters) == length:
            return letters
    raise Unsupported(f"no inference.yml or .txt with the recogniser's {length} letters")


def keep_latin(logits: Op, letters: list[str]) -> str:
    """Drops all other outputs of the last layer, which are most of it. The first output is CTC's blank."""

    def is_kept(letter: str) -> bool:
        is_latin = len(letter) == 1 and letter < "\u017f" and unicodedata.category(letter)[0] == "L"
        return is_latin or len(letter) == 1 and (letter.isascii() or letter in SIGNS)

    kept = [0, *(at + 1 for at, letter in enumerate(letters) if is_kept(letter))]
    # The outputs that fill the last block must never be the best.
    spare = [0] * (-len(kept) % 8)
    logits.weights, logits.bias = logits.weights[kept + spare], logits.bias[kept + spare]
    logits.bias[len(kept) :], logits.channels = -1e4, len(logits.bias)
    return "".join(letters[at - 1] for at in kept[1:])


def text_in(folder: Path) -> bytes:
    models = [onnx.load(path) for path in sorted(folder.rglob("*.onnx"))]
    models.sort(key=lambda it: any(node.op_type == "Softmax" for node in it.graph.node))
    require(len(models) == 2, f"{len(models)} .onnx files, in place of a detector and a recogniser")
    detector = from_onnx.convert(models[0], pixels(1 / 255 / DEVIATION, -MEAN / DEVIATION))
    recogniser = from_onnx.convert(models[1], pixels(2 / 255, -1))
    [logits] = recogniser.sources
    alphabet = keep_latin(logits, [*dictionary_in(folder, logits.channels - 2), " "])
    check_text(detector, recogniser, alphabet)
    return model_file("text", [*sections(detector), *sections(recogniser), alphabet.encode()])


def text(folder: Path | None) -> bytes:
    if folder and any(folder.rglob("*.onnx")):
        return text_in(folder)
    with TemporaryDirectory() as work:
        for part, name in TEXT_FILES:
            repository = f"PaddlePaddle/PP-OCRv6_tiny_{part}_onnx"
            hf_hub_download(repository, name, local_dir=Path(work, part))
        return text_in(Path(work))
