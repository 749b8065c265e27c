"""Threads, signals, forks and the environment."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gpublur
import gpublur.ndimage as ndi
import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose

PRELUDE = "import os, signal, threading, warnings, numpy as np, gpublur, gpublur.ndimage as ndi\n"


def printed(program, device):
    """Runs a program in a process of its own, which must end well."""
    words, environment = [sys.executable, "-c", PRELUDE + program], {"GPUBLUR_DEVICE": device}
    return subprocess.check_output(words, env=os.environ | environment, text=True, timeout=120)


def test_many_threads_share_an_input_and_an_output(device, random):
    plane, output = random.random((60, 70)), np.empty((12, 60, 70))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda it: ndi.uniform_filter(plane, it + 1, output[it]), range(12)))
    assert_allclose(output, [scipy.ndimage.uniform_filter(plane, it + 1) for it in range(12)])


@pytest.mark.parametrize(
    "device, call",
    [
        ("cpu", "ndi.median_filter(plane, 250)"),
        ("cpu", "gpublur.filter(plane, steps=100_000)"),
        ("gpu", "gpublur.filter(plane[:500, :500], steps=100_000)"),
    ],
)
def test_ctrl_c_stops_a_call_that_has_released_the_gil(device, call):
    # Each call takes minutes. The timer can fire only if another thread gets the GIL.
    program = f"""
plane = np.random.default_rng(0).random((9000, 9000), "f4")
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print(*ndi.maximum_filter([1, 5, 2], 2))
"""
    assert printed(program, device) == "1 5 5\n"


FORK = """
def blur(backend):
    with warnings.catch_warnings(record=True) as caught:
        try:
            blurred = gpublur.filter([0.0, 6.0], radius=1, backend=backend)
            print(backend, blurred.round(), *(it.message.code for it in caught), flush=True)
        except RuntimeError as error:
            print(error, flush=True)

blur("gpu")
{before}
if os.fork():
    assert os.wait()[1] == 0
    {parent}
else:
    blur("gpu"), blur("auto")
    {child}
"""


def test_both_sides_of_a_fork_have_the_gpu():
    lines = printed(FORK.format(before="", parent="blur('gpu')", child=""), "auto").splitlines()
    assert lines == [f"{backend} [1. 5.]" for backend in ("gpu", "gpu", "auto", "gpu")]


def test_a_fork_in_the_middle_of_a_call_leaves_the_child_the_cpu():
    before = """
endless = lambda: gpublur.filter(np.ones((3000, 3000)), steps=100_000, backend="gpu")
(thread := threading.Thread(target=endless)).start()
thread.join(1)
"""
    program = FORK.format(before=before, parent="os._exit(0)", child="os._exit(0)")
    _, refusal, on_the_cpu = printed(program, "auto").splitlines()
    assert "forked while another thread was using the GPU" in refusal
    assert on_the_cpu == "auto [1. 5.] cpu-used"


def test_the_variable_picks_a_gpu(monkeypatch):
    monkeypatch.setenv("GPUBLUR_DEVICE", str(gpublur.devices()[-1].number))
    assert_allclose(gpublur.filter([0.0, 6.0], radius=1), [1, 5])
    monkeypatch.setenv("GPUBLUR_DEVICE", "99")
    with pytest.raises(RuntimeError, match="no GPU 99"):
        ndi.sobel([1.0])
    monkeypatch.setenv("GPUBLUR_DEVICE", "cuda")
    with pytest.raises(ValueError, match="GPUBLUR_DEVICE"):
        ndi.sobel([1.0])
