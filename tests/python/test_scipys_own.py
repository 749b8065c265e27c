"""SciPy's own tests of its filters, with gpublur's in their place."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

# docs/python.md explains each kind.
KNOWN = re.compile(
    r"test_generic_laplace01\[numpy-u?int"
    r"|test_gaussian_(laplace|gradient_magnitude)0[12]\[numpy-int32"
    r"|test_uniform_filter1d_roundoff_errors"
    r"|test_(sobel|prewitt)0[123]\[numpy-uint64"
    r"|test_gaussian_filter_float16"
)


def test_at_least_98_per_cent_pass(tmp_path):
    paths = [str(Path(__file__).parent), *sys.path]
    words = "-m pytest -q -p in_place_of_scipy --junit-xml report.xml --pyargs"
    subprocess.run(
        [
            sys.executable,
            *words.split(),
            "scipy.ndimage.tests.test_filters",
            "-k",
            "not Vectorized",
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        check=False,
    )
    cases = list(ElementTree.parse(tmp_path / "report.xml").iter("testcase"))
    failed = [it.get("name") for it in cases if {part.tag for part in it} & {"failure", "error"}]
    assert [name for name in failed if not KNOWN.match(name)] == []
    # A run in which nothing fails has tested SciPy's own filters.
    assert len(cases) > 2000 and 0 < len(failed) <= 0.02 * len(cases)
