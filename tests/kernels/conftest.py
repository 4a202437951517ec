import numpy as np
import pytest
from support.cuda_backend import cuda  # noqa: F401


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """Every backend that can run here. The same tests hold for them all."""
    return request.getfixturevalue("cuda") if request.param == "cuda" else request.param


@pytest.fixture
def rng():
    return np.random.default_rng(7)
