"""Writes the detectors' models, and their licences, into a folder.

Usage: python3 scripts/models [FOLDER [NAME...]]. The defaults are target/models, and faces, text and person.
It needs pip, and for the person npm.

The models come from their makers, or from the folder in GPUBLUR_MODELS if that has their files. A model that
cannot be had is left as an empty file, and is tried again the next time.
"""

from __future__ import annotations

import os
import sys
import zlib
from pathlib import Path

import faces

HERE = Path(__file__).resolve().parent
TOOLS = "onnx==1.24.* tflite==2.18.* numpy pillow pyyaml huggingface_hub pyelftools==0.32"
APACHE = {
    "text": "PP-OCRv6 tiny, by the PaddlePaddle Authors",
    "person": "MediaPipe selfie segmentation, by Google LLC",
}


def install_tools() -> None:
    """Makes the libraries that read the makers' files importable, from the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gpublur")
    name = f"model-tools-{zlib.crc32((TOOLS + sys.version).encode())}"
    tools = Path(os.environ.get("GPUBLUR_CACHE", cache), name)
    if not (tools / "installed").exists():
        faces.pip("install", "--upgrade", "--target", str(tools), *TOOLS.split())
        (tools / "installed").touch()
    sys.path.insert(0, str(tools))


def make(name: str, source: Path | None) -> tuple[bytes, str]:
    """A model's file and its licence."""
    install_tools()
    if name == "faces":
        return faces.make()
    import makers

    licence = (HERE.parent.parent / "LICENSE-APACHE").read_text("utf-8")
    notice = f"{name}.bin is {APACHE[name]}, converted to another format.\n\n{licence}"
    return (makers.text if name == "text" else makers.person)(source), notice


def main(folder: str = "target/models", *names: str) -> None:
    out = Path(folder)
    source = Path(named).resolve() if (named := os.environ.get("GPUBLUR_MODELS")) else None
    if source and not source.is_dir():
        sys.exit(f"GPUBLUR_MODELS names {source}, which is no folder.")
    # A model from one folder must not outlast the choice of that folder.
    inputs = [*HERE.glob("*.py"), *(source.rglob("*.*") if source else [])]
    stamp = repr(sorted((str(it), it.stat().st_mtime_ns) for it in inputs))
    out.mkdir(parents=True, exist_ok=True)
    for name in names or ("faces", *APACHE):
        model, licence, made = (out / it for it in (f"{name}.bin", f"LICENSE-{name}", f".{name}"))
        if model.exists() and made.exists() and made.read_text("utf-8") == stamp:
            continue
        for stale in made, licence:
            stale.unlink(missing_ok=True)
        try:
            file, text = make(name, source)
        except Exception as error:  # noqa: BLE001
            # Without a model, all else still builds.
            advice = "docs/hiding.md says how to name a folder with its makers' files."
            cause = str(error).strip().split("\n")[0].rstrip(".")
            print(f"==> Going on without {name}.bin: {cause}. {advice}", file=sys.stderr)
            if not model.exists() or model.stat().st_size:
                model.write_bytes(b"")
            continue
        model.write_bytes(file)
        licence.write_text(text, "utf-8")
        made.write_text(stamp, "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
