"""Puts a training batch together: scenes, their flaws, and the matcher's raw maps."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from training import flaws, native
from training.scenes import Sampler, Shot
from training.viewpoint import Viewpoint


class Batch(NamedTuple):
    footage: flaws.Footage
    raw: Tensor
    truth: Tensor
    """Both eyes' true disparity."""
    viewpoint: Viewpoint
    pan: Tensor
    """As `Shot.pan`."""
    given_maps: Tensor
    """The frames whose view is planned from the true maps, as it is from maps that a user gives."""


def raw_maps(sampler: Sampler, pair: Tensor, truth: Tensor) -> Tensor:
    """Matches over the true range plus a random margin, since the program's estimate of the range is loose.

    The margin is sometimes wide, as it is for a small part of a picture whose other parts are much nearer or farther.
    """
    least, most = truth.flatten(1).aminmax(dim=1)
    full = sampler.full_size_frames
    span = (native.LABELS - 2) * torch.where(sampler.frame_numbers() < full, 1, 2)
    looseness = torch.where(sampler.chance(0.2), 3, 1)
    low = torch.maximum(least - looseness * sampler.uniform(2, 24), most - span).minimum(least)
    ranges = torch.stack([low, most + looseness * sampler.uniform(2, 40)], 1)
    maps = native.match(pair[:full], ranges[:full])
    if full == sampler.frames:
        return maps
    halved = native.match(F.avg_pool3d(pair[full:], (1, 2, 2)), ranges[full:] / 2)
    return torch.cat([maps, 2 * F.interpolate(halved, scale_factor=(1, 2, 2))])


@torch.no_grad()
def make_batch(sampler: Sampler, shot: Shot, spoil: Callable[[Sampler, Shot], flaws.Footage] = flaws.spoil) -> Batch:
    footage = spoil(sampler, shot)
    truth = shot.disparity[:, :2].contiguous()
    # A view far beyond the right eye is too far from the left one to be drawn from it alone.
    left_eye_alone = sampler.chance(0.06, 1, 1, 1) & (shot.viewpoint.x < 0.8)
    viewpoint = shot.viewpoint._replace(spacing=(~left_eye_alone).float())
    given_maps = sampler.chance(0.06, 1, 1, 1, 1)
    return Batch(footage, raw_maps(sampler, footage.rough, truth), truth, viewpoint, shot.pan, given_maps)
