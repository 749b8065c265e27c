import numpy as np
import pytest


@pytest.fixture(params=["cpu", "gpu"])
def device(request, monkeypatch):
    """The GPU may be a software one. Without any, the test fails."""
    monkeypatch.setenv("GPUBLUR_DEVICE", request.param)
    return request.param


@pytest.fixture
def random():
    return np.random.default_rng(7)
