#!/usr/bin/env python3
"""Time the command from video file to video file with faces, beside deface and beside ffmpeg alone.

    python3 benches/video_files.py CLIP ... [--command gpublur] [--memory]

Each clip must be H.264 and show a face. deface gets a column if it is on PATH. Every program's start is
counted. With --memory, each clip is instead looped to 1,000, 4,000 and 10,000 frames, for the peak memory of
the command and of its ffmpeg. That needs Linux.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

RUNS = 3
# A face that the detector is this sure of can be recognised.
CLEAR_SCORE = "0.8"


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def seconds_of(*words: str | Path) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        output_of(*words)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def picture_of(clip: Path) -> dict[str, Any]:
    words = "ffprobe -select_streams v:0 -count_packets -show_streams -of json"
    stream: dict[str, Any] = json.loads(output_of(*words.split(), clip))["streams"][0]
    return stream


def check(command: str, clip: Path, saved: Path) -> None:
    """Every frame is there, and a clear face is in the clip and not in its saved copy."""
    assert picture_of(saved)["nb_read_packets"] == picture_of(clip)["nb_read_packets"]
    search = f"--faces --min-score {CLEAR_SCORE} --json --force --find".split()
    lines = [output_of(command, it, *search, saved.with_name("work.json")) for it in (clip, saved)]
    assert [bool(json.loads(line)["faces"]) for line in lines] == [True, False], clip


def time_clip(command: str, clip: Path, saved: Path) -> dict[str, float]:
    times = {"gpublur": seconds_of(command, clip, "-o", saved, "--faces", "--force")}
    check(command, clip, saved)
    # The encoder's options are those of src/video/codecs.rs, and then ffmpeg's own defaults.
    stream = picture_of(clip)
    ahead = min(float(stream["duration"]), 4) / 2
    rate = 1.5 * int(stream["bit_rate"]) / (1 + ahead / 2 / float(stream["duration"]))
    same = f"-preset veryfast -crf 17 -maxrate {rate:.0f} -bufsize {rate * ahead:.0f}"
    for name, options in {"ffmpeg alone": same, "with its defaults": ""}.items():
        times[name] = seconds_of("ffmpeg", "-y", "-i", clip, *f"-c:a copy {options}".split(), saved)
    if shutil.which("deface"):
        times["deface"] = seconds_of("deface", clip, "-o", saved)
    return times


def peaks_of(command: str, clip: Path, saved: Path, frames: int) -> dict[str, float]:
    """The most megabytes that the command has held, and that any one of its children has."""
    looped = saved.with_name("looped.mp4")
    output_of(
        "ffmpeg",
        "-y",
        "-stream_loop",
        "-1",
        "-i",
        clip,
        *f"-an -c copy -frames {frames}".split(),
        looped,
    )
    peaks = {"gpublur": 0.0, "ffmpeg": 0.0}
    with subprocess.Popen(
        [command, looped, "-o", saved, "--faces", "--force"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as run:
        # A graphics driver takes much memory for a moment as it opens, which would hide any growth.
        time.sleep(3)
        while run.poll() is None:
            words = ["ps", "-o", "pid=,rss=", "-p", str(run.pid), "--ppid", str(run.pid)]
            for line in subprocess.run(words, capture_output=True, check=False).stdout.splitlines():
                process, kibibytes = map(int, line.split())
                name = "gpublur" if process == run.pid else "ffmpeg"
                peaks[name] = max(peaks[name], kibibytes * 1024 / 1e6)
            time.sleep(0.2)
    assert run.returncode == 0 and int(picture_of(saved)["nb_read_packets"]) == frames
    return peaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--command", default="gpublur")
    parser.add_argument("--memory", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "saved.mp4"
        for clip in given.clips:
            stream = picture_of(clip)
            size = f"{stream['width']}×{stream['height']}"
            if given.memory:
                rows = {
                    f"{it} frames, MB": peaks_of(given.command, clip, saved, it)
                    for it in (1000, 4000, 10_000)
                }
            else:
                rows = {
                    f"{stream['nb_read_packets']} frames, s": time_clip(given.command, clip, saved)
                }
            for title, row in rows.items():
                figures = ", ".join(f"{name} {value:.2f}" for name, value in row.items())
                print(f"{clip.name}, {size}, {title}: {figures}", flush=True)


if __name__ == "__main__":
    main()
