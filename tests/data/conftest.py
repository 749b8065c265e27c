"""What every test here runs through: the command, in memory and in tiles on disk, and the npm package."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/gpublur"


@dataclass
class Output:
    bytes: bytes
    codes: list
    removed: list


class Refused(Exception):
    pass


def flags_of(options):
    def text(value):
        if isinstance(value, list) and value and isinstance(value[0], str):
            return ",".join(value)
        return value if isinstance(value, str) else json.dumps(value)

    return [
        f"--{key.replace('maxSide', 'max-side')}={text(value)}" for key, value in options.items()
    ]


def by_command(inputs, options):
    output = f"{inputs[0]}.out/"
    line = [COMMAND, *inputs, "-o", output, "--backend=cpu", "--json", *flags_of(options)]
    ended = subprocess.run(line, capture_output=True, text=True, check=False)
    if ended.returncode == 2:
        raise Refused(ended.stderr)
    return [json.loads(line) for line in ended.stdout.splitlines()]


@pytest.fixture(scope="session")
def by_javascript():
    script = Path(__file__).with_name("filter.js")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["node", script], text=True, **pipes) as node:

        def run(inputs, options):
            print(json.dumps({"inputs": inputs, "options": options}), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield run


@pytest.fixture(params=["command", "tiles", "javascript"])
def run_all(request, tmp_path_factory):
    """Filters a list of files, and raises Refused if any is."""
    front_end = by_command
    if request.param == "javascript":
        front_end = request.getfixturevalue("by_javascript")

    def run(files, **options):
        if request.param == "tiles":
            options["memory"] = 0.002
        folder = tmp_path_factory.mktemp("files")
        inputs = [str(folder / str(number)) for number in range(len(files))]
        for path, file in zip(inputs, files):
            Path(path).write_bytes(file)
        reports = {report["input"]: report for report in front_end(inputs, options)}
        for path in inputs:
            if reports[path].get("error"):
                raise Refused(f"{path}: {reports[path]['error']}")
        return [
            Output(Path(it["output"]).read_bytes(), it["warningCodes"], it["removed"])
            for it in map(reports.get, inputs)
        ]

    return run


@pytest.fixture
def run(run_all):
    """Filters one file."""
    return lambda file, **options: run_all([file], **options)[0]
