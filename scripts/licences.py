"""Prints the licences of the libraries that are built into a package.

Usage: licences.py FEATURE TARGET [TITLE FOLDER]... The first two choose the crates. Each pair after them
is one more library, which is left out if its folder does not exist.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from pathlib import Path

NO_TEXT = "These come with no text of their own. Their licences are given here too."


def cargo(words: str) -> str:
    program = os.environ.get("CARGO", "cargo")
    return subprocess.check_output([program, *words.split()], encoding="utf-8")


def crates(feature: str, target: str) -> list[tuple[str, Path]]:
    listing = cargo(f"metadata --format-version 1 --features {feature} --filter-platform {target}")
    linked = cargo(
        f"tree -e normal,no-proc-macro --prefix none --features {feature} --target {target}"
    )
    return [
        (f"{it['name']} {it['version']} ({it['license']})", Path(it["manifest_path"]).parent)
        for it in json.loads(listing)["packages"]
        if f"\n{it['name']} v{it['version']}" in linked
    ]


def texts_in(folder: Path) -> list[str]:
    # A crate that builds a C library keeps that in vendor/.
    paths = sorted([*folder.glob("*"), *folder.glob("vendor/*")])
    named = [it for it in paths if re.match("(?i)licen[cs]e|copying|notice", it.name)]
    return [it.read_text("utf-8", "replace").strip() for it in named if it.is_file()] or [NO_TEXT]


def main(feature: str, target: str, *pairs: str) -> None:
    others = [(title, Path(it)) for title, it in zip(pairs[::2], pairs[1::2]) if Path(it).exists()]
    users: dict[str, list[str]] = {}
    for title, folder in crates(feature, target) + others:
        for text in texts_in(folder):
            users.setdefault(text, []).append(title)
    for text, titles in users.items():
        sys.stdout.buffer.write("\n".join([*titles, "", text, "", "=" * 80, "", ""]).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
