"""Makes the face detector's weights, as src/detect/faces/model.rs reads them.

They are arrays in the compiled library of their makers' package on PyPI, which is read and never run.
"""

from __future__ import annotations

import io
import struct
import subprocess
import sys
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZipFile

WHEEL = "yuface==2023.5.1"
WHEEL_SHA256 = "fd03270a672da75b89809a2c999d5728ef19c6e701408a4d0bc9c00480c864a0"
SIGNATURE = b"gpublur faces 1\n"
BLOCK = 8

Lookup = Callable[[str], Sequence[float]]


class Channel(NamedTuple):
    """All that makes one output channel of a layer."""

    mix: Sequence[float]
    mix_bias: float
    # Nine taps and a bias, or nothing.
    stencil: Sequence[float]


def lookup_in(library: bytes) -> Lookup:
    # This may only just have been installed.
    from elftools.elf.elffile import ELFFile

    elf = ELFFile(io.BytesIO(library))
    symbols = {it.name: it for it in elf.get_section_by_name(".dynsym").iter_symbols()}

    def floats(name: str) -> Sequence[float]:
        offset = next(elf.address_offsets(symbols[name]["st_value"]))
        return struct.unpack_from(f"<{symbols[name]['st_size'] // 4}f", library, offset)

    return floats


def first_layer(floats: Lookup) -> list[Channel]:
    """The library takes nine pixels as blue, green, red. We take red, green, blue and a zero."""
    mix, biases = floats("backbone__model0_pw_weight"), floats("backbone__model0_pw_bias")
    order = [3 * pixel + colour for pixel in range(9) for colour in (2, 1, 0)]
    return [
        Channel([*(mix[32 * number + place] for place in order), 0], bias, [])
        for number, bias in enumerate(biases)
    ]


def layer(floats: Lookup, name: str) -> list[Channel]:
    mix, biases = floats(f"{name}_pw_weight"), floats(f"{name}_pw_bias")
    stencils = [*floats(f"{name}_dw_weight"), *floats(f"{name}_dw_bias")]
    inputs = len(mix) // len(biases)
    return [
        Channel(mix[inputs * number :][:inputs], bias, stencils[number :: len(biases)])
        for number, bias in enumerate(biases)
    ]


def layers(floats: Lookup) -> list[list[Channel]]:
    units = [f"model{unit}_dp{half}" for unit in range(1, 6) for half in (1, 2)]
    found = [first_layer(floats), *(layer(floats, f"backbone__{n}") for n in ["model0_dp", *units])]
    unused = Channel([0] * 64, 0, [0] * 10)
    for level in (2, 1, 0):
        face, thing, box = (
            layer(floats, f"bbox_head__multi_level_{part}__{level}")
            for part in ("cls", "obj", "bbox")
        )
        found.append(layer(floats, f"neck__lateral_convs__{level}"))
        found.append([*face, *thing, unused, unused, *box])
    return found


def packed(channels: list[Channel]) -> bytes:
    """Each block of channels has its weights side by side."""
    columns = [[*it.mix, it.mix_bias, *it.stencil] for it in channels]
    blocks = [columns[first : first + BLOCK] for first in range(0, len(columns), BLOCK)]
    return b"".join(struct.pack(f"<{BLOCK}f", *row) for block in blocks for row in zip(*block))


def pip(*words: str) -> None:
    command = [sys.executable, "-m", "pip", "-qq", "--retries=1", "--disable-pip-version-check"]
    subprocess.run([*command, *words], stdout=sys.stderr, check=True)


def make() -> tuple[bytes, str]:
    """The file and its licence."""
    with TemporaryDirectory() as work:
        wanted = Path(work, "requirements.txt")
        wanted.write_text(f"{WHEEL} --hash=sha256:{WHEEL_SHA256}")
        # The wheel is only read, so this one serves on every system.
        system = "--only-binary=:all: --python-version 3.11 --platform manylinux2014_x86_64"
        pip("download", "--no-deps", *system.split(), "-d", work, "-r", str(wanted))
        with ZipFile(next(Path(work).glob("*.whl"))) as wheel:
            floats = lookup_in(wheel.read("yuface/libfacedetection.so"))
            licence = wheel.read("yuface-2023.5.1.dist-info/LICENSE").decode()
    body = b"".join(map(packed, layers(floats)))
    licence = f"faces.bin is YuNet-s, by the libfacedetection project.\n\n{licence}"
    return SIGNATURE + body + struct.pack("<I", zlib.crc32(body)), licence
