import pytest
import torch

from training.weights import SHIPPED, Networks


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def shipped():
    return Networks.load(SHIPPED).requires_grad_(False)


@pytest.fixture
def untrained():
    return Networks().requires_grad_(False)
