"""Chooses scenes and cameras at random, and ray-traces a stereo pair and a third view of each."""

import math
import random
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from training import native
from training.viewpoint import Viewpoint

HELD_OUT_SEEDS = 2**20
"""Scenes with a seed below this are never trained on."""


@dataclass(frozen=True)
class Sampler:
    """The shape of a batch, and its random numbers.

    A batch has `scenes + pans` frames. Each of the first `pans` frames repeats the scene `pans` places later, with
    the picture moved by whole pixels and with fresh noise, as the next frame of a video would.
    """

    scenes: int = 8
    pans: int = 2
    width: int = 512
    height: int = 256
    device: str = "cpu"
    held_out: bool = False

    @property
    def frames(self) -> int:
        return self.scenes + self.pans

    @property
    def full_size_frames(self) -> int:
        """The frames after this many are matched at half size, as large pictures are, and may have wider ranges."""
        return self.frames - (self.scenes - self.pans) // 2

    def frame_numbers(self) -> Tensor:
        return torch.arange(self.frames, device=self.device)

    def per_frame(self, per_scene: Tensor) -> Tensor:
        return torch.cat([per_scene[: self.pans], per_scene])

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """(frames, *shape) numbers, equal for two frames of one scene."""
        return self.per_frame(low + (high - low) * torch.rand(self.scenes, *shape, device=self.device))

    def chance(self, probability: float, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < probability


class Shot(NamedTuple):
    colour: Tensor
    """(frames, 3, RGB, row, column): the left eye, the right eye and the view. Highlights exceed 1."""
    disparity: Tensor
    """(frames, 3, 1, row, column)."""
    viewpoint: Viewpoint
    pan: Tensor
    """(pans, 2): how far the picture has moved in each of the first frames, in x and y."""


def random_place(sampler: Sampler, nearest_depth: Tensor) -> Tensor:
    """The view's camera, in baselines: between the eyes or beyond them, and sometimes above or in front of them."""
    overshoot = sampler.uniform(0.1, 1) * sampler.uniform(0.5, 1.1)
    beyond = torch.where(sampler.chance(0.5), -overshoot, 1 + overshoot)
    x = torch.where(sampler.chance(0.34), beyond, sampler.uniform(0.02, 0.98))
    y = sampler.chance(0.27) * sampler.uniform(-0.6, 0.6)
    z = sampler.chance(0.15) * sampler.uniform(-0.1, 0.35) * nearest_depth
    return torch.stack([x, y, z], 1)


def shoot(sampler: Sampler) -> Shot:
    seed_range = (0, HELD_OUT_SEEDS) if sampler.held_out else (HELD_OUT_SEEDS, 2**31 - 1)
    seeds = sampler.per_frame(torch.randint(*seed_range, (sampler.scenes,), device=sampler.device))
    focal = sampler.uniform(math.log(400), math.log(2200)).exp()
    nearest = torch.where(sampler.chance(0.18), sampler.uniform(6, 24), sampler.uniform(24, 124))
    wide = sampler.chance(0.2) & (sampler.frame_numbers() >= sampler.full_size_frames)
    nearest = torch.where(wide, sampler.uniform(124, 220), nearest) * min(1, sampler.width / 512)
    infinity = -nearest * sampler.chance(0.3) * sampler.uniform(-0.2, 1.2)
    convergence = sampler.chance(0.5) * (infinity + nearest * sampler.uniform(0, 0.8))

    # The steps cover every phase of the networks' 4x4 cells.
    pan = torch.randint(-3, 4, (sampler.pans, 2), device=sampler.device).float()
    centre = torch.cat([pan, pan.new_zeros(sampler.scenes, 2)])
    centre = torch.stack([centre[:, 0] + sampler.width / 2, centre[:, 1] + sampler.height / 2], 1)
    view_place = random_place(sampler, focal / nearest)
    left_place = torch.zeros_like(view_place)
    right_place = torch.cat([left_place[:, :1] + 1, left_place[:, 1:]], 1)
    row_error = sampler.chance(0.5) * sampler.uniform(-1, 1) * sampler.uniform(0, 1)

    def camera(place: Tensor) -> Tensor:
        viewpoint = Viewpoint.of_camera(place, focal, centre, infinity, convergence)
        centre_y = viewpoint.centre_y.flatten() + row_error * place[:, 0]
        zoomed = focal - place[:, 2] * (convergence - infinity)
        return torch.cat([place, torch.stack([viewpoint.centre_x.flatten(), centre_y, zoomed], 1)], 1)

    cameras = torch.stack([camera(place) for place in (left_place, right_place, view_place)], 1)
    planes = native.render(seeds, focal, nearest, cameras, sampler.width, sampler.height).nan_to_num_(0, 0, 0)
    viewpoint = Viewpoint.of_camera(view_place, focal, centre, infinity, convergence)
    return Shot(planes[:, :, :3], planes[:, :, 3:] + infinity.view(-1, 1, 1, 1, 1), viewpoint, pan)


class ShotPool:
    """Hands out each shot several times, at random, because ray-tracing a batch takes as long as learning from it."""

    def __init__(self, sampler: Sampler, size: int = 128, uses: int = 8) -> None:
        self.sampler = sampler
        self.uses = uses
        self.shots: deque[Shot] = deque(maxlen=size)
        self.draws = 0

    def draw(self) -> Shot:
        if self.draws % self.uses == 0 or self.draws < 2 * self.uses:
            self.shots.append(shoot(self.sampler))
        self.draws += 1
        return random.choice(self.shots)
