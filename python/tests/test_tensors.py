"""These tests need PyTorch or CuPy, and most of them a card."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import midview


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return request.param


@pytest.fixture
def pair():
    texture = np.random.default_rng(1).integers(0, 256, (45, 90, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    return texture[:, :-8], texture[:, 8:]


def test_tensors_come_back_on_their_device_with_the_same_pixels(torch, device, pair):
    engine, expected = midview.Engine(), midview.Engine()
    planar = [torch.tensor(eye, device=device).permute(2, 0, 1).contiguous() / 255 for eye in pair]
    engine.submit(*(eye.requires_grad_().permute(1, 2, 0) for eye in planar))
    expected.submit(*pair)
    view = engine.view()
    assert (view.dtype, view.device.type) == (torch.float32, device)
    assert_array_equal((view * 255).round().cpu(), expected.view())
    for name in ("disparity", "confidence", "occlusions"):
        assert_array_equal(getattr(engine, name)().cpu(), getattr(expected, name)())

    engine.submit(*(torch.tensor(eye, device=device) for eye in pair))
    engine.submit_disparity(torch.full(view.shape[:2], 3.25, device=device))
    assert (engine.disparity() == 3.25).all()


def test_stages_are_timed_until_their_times_are_taken(torch, device, pair):
    engine = midview.Engine(backend=device)
    engine.time_stages()
    engine.submit(*(torch.tensor(eye, device=device) for eye in pair))
    engine.view()
    assert engine.stage_times()["match"] > 0
    assert engine.stage_times() == {}


def test_arrays_of_two_packages_are_refused(torch, device, pair):
    with pytest.raises(ValueError, match="another to numpy"):
        midview.view(torch.tensor(pair[0], device=device), pair[1])
    with pytest.raises(ValueError, match="meta"):
        midview.view(*(torch.tensor(eye).to("meta") for eye in pair))


def test_four_threads_keep_the_order_of_their_own_streams(torch, pair):
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")

    def view_after_slow_work(position):
        with torch.cuda.stream(torch.cuda.Stream()):
            engine = midview.Engine(position=position)
            inverted = [torch.tensor(255 - eye, device="cuda") for eye in pair]
            engine.submit(*inverted)
            torch.cuda._sleep(200_000_000)
            engine.submit(*(255 - eye for eye in inverted))
            return engine.view().cpu().numpy()

    positions = [0.2, 0.4, 0.6, 0.8]
    with ThreadPoolExecutor(4) as pool:
        views = list(pool.map(view_after_slow_work, positions))
    assert_array_equal(views, [midview.view(*pair, position=position) for position in positions])


def test_cupy_arrays_come_back_with_the_same_pixels(pair):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        view = midview.view(*(cupy.asarray(eye) / 255 for eye in pair))
        assert_array_equal((view * 255).round().get(), midview.view(*pair))
