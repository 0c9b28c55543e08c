"""The ray tracer, the cameras and the matcher agree with each other about geometry."""

import pytest
import torch

from training import flaws, losses, native
from training.batches import make_batch
from training.imaging import sample_nearest
from training.scenes import HELD_OUT_SEEDS, Sampler, ShotPool, shoot
from training.viewpoint import UNKNOWN, Viewpoint

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


def render(seeds, device="cpu"):
    focal, nearest = torch.full((len(seeds),), 300.0), torch.full((len(seeds),), 20.0)
    cameras = torch.tensor([[0, 0, 0, 48, 24, 300.0], [1, 0, 0, 48, 24, 300]]).repeat(len(seeds), 1, 1)
    return native.render(*(x.to(device) for x in (torch.tensor(seeds), focal, nearest, cameras)), 96, 48).cpu()


def test_a_seed_decides_a_scene_within_the_range_asked_for():
    planes = render([*range(24), 0])
    assert torch.equal(planes[0], planes[-1])
    assert not torch.equal(planes[0], planes[1])
    assert planes.isfinite().all()
    assert 0 <= planes[:, :, 3].min() < 0.01, "some scene has a sky"
    assert 18 < planes[:, :, 3].max() <= 20.001


def test_held_out_scenes_are_never_trained_on(monkeypatch):
    seeds, real = [], native.render
    monkeypatch.setattr(native, "render", lambda chosen, *rest: seeds.append(chosen) or real(chosen, *rest))
    for held_out in (True, False):
        shoot(Sampler(50, 0, 8, 8, held_out=held_out))
    assert seeds[0].max() < HELD_OUT_SEEDS <= seeds[1].min()


@pytest.mark.parametrize("eye", [0, 1])
def test_both_warps_agree_with_the_ray_tracer_for_every_kind_of_viewpoint(eye):
    shot = shoot(Sampler(48, 0, 128, 64))
    viewpoint, truth = shot.viewpoint, shot.disparity[:, 2]
    splat = viewpoint.splat(eye, shot.disparity[:, eye])
    fetched = sample_nearest(shot.disparity[:, eye], *viewpoint.offset(eye, truth))
    agree = ((splat - truth).abs() < 0.5) & ((fetched - truth).abs() < 0.5)
    for kind in (viewpoint.y != 0, viewpoint.forward != 0, viewpoint.convergence != 0, viewpoint.x > 1):
        assert kind.sum() >= 3
        assert agree[kind.flatten()].float().mean() > 0.7


def test_a_forward_camera_sees_a_point_where_a_pinhole_would():
    one = torch.ones(1)
    viewpoint = Viewpoint.of_camera(
        torch.tensor([[0.5, 0.25, 2]]), 100 * one, torch.tensor([[32.0, 16]]), 0 * one, 0 * one
    )
    disparity = torch.zeros(1, 1, 32, 64)
    disparity[..., 22, 45] = 10  # The point (1.3, 0.6, 10), which the camera sees at (0.8, 0.35, 8).
    assert viewpoint.splat(0, disparity)[0, 0, 20, 42] == 10
    dx, dy = viewpoint.offset(0, torch.full_like(disparity, 10))
    assert (dx[0, 0, 20, 42], dy[0, 0, 20, 42]) == pytest.approx((3, 1.7))


def test_a_surface_that_comes_nearer_shows_no_cracks():
    one = torch.ones(1)
    viewpoint = Viewpoint.of_camera(
        torch.tensor([[0, 0, 6.0]]), 100 * one, torch.tensor([[32.0, 16]]), 0 * one, 0 * one
    )
    assert (viewpoint.splat(0, torch.full((1, 1, 32, 64), 10.0)) > UNKNOWN).all()


def test_a_panned_frame_is_its_scene_moved():
    shot = shoot(Sampler(4, 2, 64, 32))
    assert shot.pan.any()
    assert losses.view_change(shot.colour[:, 2], shot.pan).mean() < 1e-4
    assert losses.view_change(shot.colour[:, 2], shot.pan + 1).mean() > 1e-3


@pytest.mark.parametrize("disparity", [-9, 0, 14])
def test_the_matcher_finds_a_shift_in_both_eyes(disparity):
    wall = torch.rand(1, 3, 24, 140)
    pair = torch.stack([wall[..., 20:116], wall[..., 20 + disparity : 116 + disparity]], 1)
    maps = native.match(pair, torch.tensor([[-20.0, 30]]))
    assert (maps[..., 20:-20] - disparity).abs().max() < 0.5


def test_raw_maps_are_mostly_right_at_full_and_at_half_size():
    sampler = Sampler(8, 0, 128, 64)
    batch = make_batch(sampler, shoot(sampler))
    for frames in (slice(sampler.full_size_frames), slice(sampler.full_size_frames, None)):
        assert losses.bad_pixels(batch.raw[frames], batch.truth[frames]) < 35


def test_compression_loses_more_with_a_coarser_step():
    pictures = torch.rand(1, 2, 3, 16, 24).repeat(2, 1, 1, 1, 1)
    fine, coarse = (flaws.compress(pictures, torch.tensor([1e-5, 0.05])) - pictures).abs().flatten(1).mean(1)
    assert fine < 1e-4 < 0.02 < coarse


@needs_cuda
def test_cuda_matches_as_the_cpu_does():
    pair = (render([1, 2, 3])[:, :, :3].clamp(0, 1) * 8).round() / 8
    ranges = torch.tensor([[-5.0, 30], [0, 127], [2, 12]])
    assert (native.match(pair.cuda(), ranges.cuda()).cpu() - native.match(pair, ranges)).abs().max() < 1e-3


@needs_cuda
def test_cuda_renders_two_eyes_that_agree():
    left, right = render(list(range(24)), "cuda").unbind(1)
    assert (sample_nearest(right, -left[:, 3:]) - left).abs().median() < 0.02
    assert (right - left).abs().mean() > 0.05


def test_the_pool_reuses_shots_and_keeps_only_the_newest():
    pool = ShotPool(Sampler(1, 0, 8, 8), size=3, uses=2)
    drawn = [pool.draw() for _ in range(40)]
    assert 10 < len({id(shot) for shot in drawn}) <= 22
    assert not any(shot is drawn[0] for shot in drawn[4:])


def test_defocus_spreads_light_only_where_asked():
    pictures, amount = torch.zeros(2, 1, 3, 9, 9), torch.tensor([0.0, 1]).view(2, 1, 1, 1, 1)
    pictures[..., 4, 4] = 1
    sharp, soft = flaws.defocus(pictures, amount)
    assert torch.equal(sharp, pictures[0])
    torch.testing.assert_close(soft[..., 2:7, 2:7], torch.full((1, 3, 5, 5), 0.2))
