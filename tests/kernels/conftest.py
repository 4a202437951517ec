import numpy as np
import pytest


@pytest.fixture(params=["cpu"])
def device(request):
    """Every backend that can run here. The same tests hold for them all."""
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(7)
