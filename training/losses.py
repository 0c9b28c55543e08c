"""What the networks are trained to minimise, and the figures that a batch reports."""

import torch
import torch.nn.functional as F
from torch import Tensor

from training.batches import Batch
from training.depth_net import Choice, Depth, cell_centres, mirror
from training.imaging import columns, is_inside, rows, sample_nearest
from training.view_net import ViewNet

DEPTH_STEADINESS = 0.5
VIEW_STEADINESS = 60
"""The weights of the change between two frames of one scene, against the error of each."""
UNSEEN_CHANGE = 4 / 255
"""A smaller change of colour between frames costs nothing."""


def previous_frames(x: Tensor, pan: Tensor) -> tuple[Tensor, Tensor]:
    """For each panned frame of a batch, the frame before it, motion-compensated; and the pixels that it covers."""
    before = x[len(pan) : 2 * len(pan)]
    dx, dy = -pan[:, 0, None, None, None], -pan[:, 1, None, None, None]
    moved = sample_nearest(before.flatten(1, -3), dx, dy).view_as(before)
    covered = is_inside(x, columns(x) + dx, rows(x) + dy)
    return moved, covered if x.dim() == 4 else covered[:, None]


def choice_loss(choice: Choice, truth: Tensor) -> Tensor:
    """A robust error of the disparity, plus the cross-entropy of choosing a candidate near the best one."""
    miss = (choice.candidates - truth).abs()
    regret = (miss - miss.amin(1, keepdim=True)).clamp(max=12) / 1.5
    cross_entropy = -(choice.logits.log_softmax(1) - regret).logsumexp(1)
    return (choice.disparity - truth).abs().log1p().mean() + 0.5 * cross_entropy.mean()


def depth_loss(depth: Depth, batch: Batch) -> Tensor:
    truth = mirror(batch.truth)
    *rounds, final = depth.choices
    loss = 1.5 * choice_loss(final, truth)
    for index, choice in enumerate(rounds):
        loss = loss + (0.4 + 0.2 * index) * choice_loss(choice, cell_centres(truth))
    correct = ((depth.disparity - batch.truth).abs() <= 1).float()
    loss = loss + 0.3 * F.binary_cross_entropy_with_logits(depth.confidence_logit, correct)
    if len(batch.pan):
        before, covered = previous_frames(depth.disparity, batch.pan)
        change = (depth.disparity[: len(before)] - before).abs().log1p() * covered
        loss = loss + DEPTH_STEADINESS * change.sum() / batch.truth.numel()
    return loss


def stabilised(maps: Tensor, pan: Tensor) -> Tensor:
    """Stands in for the program's stabiliser, which averages small changes between frames and rejects jumps."""
    before, covered = previous_frames(maps, pan)
    now = maps[: len(pan)]
    held = torch.where((now - before).abs() <= 1, torch.lerp(before, now, 0.2), before)
    return torch.cat([torch.where(covered, held, now), maps[len(pan) :]])


def draw(network: ViewNet, maps: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """The batch's views from DepthNet's `maps`, and the same views without their residual."""

    def eyes_used(pair: Tensor) -> Tensor:
        return torch.where(batch.viewpoint.spacing[:, None] > 0, pair, pair[:, :1])

    maps = torch.where(batch.given_maps, batch.truth, maps)
    if len(batch.pan):
        maps = stabilised(maps, batch.pan)
    plan = network(eyes_used(batch.footage.noisy), eyes_used(maps), batch.viewpoint, texture=0)
    blend = plan.blend(eyes_used(batch.footage.clean))
    return blend + plan.residual, blend


def picture_loss(picture: Tensor, truth: Tensor) -> Tensor:
    """The logarithms of each frame's L2 and L1 error, so that easy and hard frames count alike, as in a mean PSNR."""
    error = (picture - truth).flatten(1)
    return 0.75 * ((error.square().mean(1) + 6e-5).log() + (error.abs().mean(1) + 4e-3).log()).mean()


def view_change(view: Tensor, pan: Tensor) -> Tensor:
    """How much each pixel of the panned frames differs from the frame before, in its worst channel."""
    before, covered = previous_frames(view, pan)
    return (view[: len(pan)] - before).abs().amax(1, keepdim=True) * covered


def view_loss(view: Tensor, blend: Tensor, batch: Batch) -> Tensor:
    """The blend has a loss of its own, so that the offsets do what they can and the residual only the rest."""
    loss = picture_loss(view, batch.footage.view) + 0.1 * picture_loss(blend, batch.footage.view)
    if len(batch.pan):
        loss = loss + VIEW_STEADINESS * F.relu(view_change(view, batch.pan) - UNSEEN_CHANGE).mean() * len(
            batch.pan
        ) / len(view)
    return loss


def bad_pixels(disparity: Tensor, truth: Tensor) -> Tensor:
    """The percentage of disparities that are more than 2 pixels off."""
    return 100 * ((disparity - truth).abs() > 2).float().mean()


def psnr(pictures: Tensor, truth: Tensor) -> Tensor:
    """Each picture's PSNR in dB, after rounding to 8 bits."""
    return -10 * ((pictures.clamp(0, 1) * 255).round() / 255 - truth).square().mean((-3, -2, -1)).log10()
