"""Gathers and filters on planes of shape (batch, channel, row, column). Reads outside a plane repeat its border."""

import torch
import torch.nn.functional as F
from torch import Tensor


def columns(like: Tensor) -> Tensor:
    return torch.arange(like.shape[-1], device=like.device, dtype=torch.float32)


def rows(like: Tensor) -> Tensor:
    return torch.arange(like.shape[-2], device=like.device, dtype=torch.float32)[:, None]


def round_half_up(x: Tensor) -> Tensor:
    return (x + 0.5).floor()


def is_inside(like: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return (x >= 0) & (x <= like.shape[-1] - 1) & (y >= 0) & (y <= like.shape[-2] - 1)


def sample(image: Tensor, dx: Tensor, dy: Tensor | float = 0.0, mode: str = "bilinear") -> Tensor:
    """Interpolates `image` at each pixel's own place plus (dx, dy). "bicubic" is Keys' kernel with a = -0.75."""
    height, width = image.shape[-2:]
    x = (2 * (columns(image) + dx) + 1) / width - 1
    y = (2 * (rows(image) + dy) + 1) / height - 1
    grid = torch.stack(torch.broadcast_tensors(x, y), -1)[:, 0]
    return F.grid_sample(image, grid, mode, "border", align_corners=False)


def sample_nearest(image: Tensor, dx: Tensor | float, dy: Tensor | float = 0.0) -> Tensor:
    """Reads the pixel of `image` nearest to each pixel's own place plus (dx, dy)."""
    height, width = image.shape[-2:]
    x = round_half_up(columns(image) + dx).long().clamp(0, width - 1)
    y = round_half_up(rows(image) + dy).long().clamp(0, height - 1)
    return image.flatten(2).gather(2, (y * width + x).expand(image.shape).flatten(2)).view(image.shape)


def neighbours(plane: Tensor, offsets: Tensor) -> Tensor:
    """One channel for each (dx, dy) in `offsets`, holding the one-channel `plane` at that offset."""
    height, width = plane.shape[-2:]
    x = (columns(plane).long() + offsets[:, 0, None, None]).clamp(0, width - 1)
    y = (rows(plane).long() + offsets[:, 1, None, None]).clamp(0, height - 1)
    return plane[:, 0, y, x]


def adjacent(image: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """Each pixel's previous and next neighbour along `dim`."""
    size = image.shape[dim]
    index = torch.arange(size, device=image.device)
    return image.index_select(dim, (index - 1).clamp(min=0)), image.index_select(dim, (index + 1).clamp(max=size - 1))


def separable_median(plane: Tensor) -> Tensor:
    """The median of three along rows, then along columns."""
    for dim in (-1, -2):
        before, after = adjacent(plane, dim)
        plane = plane.clamp(torch.minimum(before, after), torch.maximum(before, after))
    return plane


def dilate(plane: Tensor, radius: int) -> Tensor:
    """The largest value in a square around each pixel."""
    side = 2 * radius + 1
    return F.max_pool2d(F.max_pool2d(plane, (1, side), 1, (0, radius)), (side, 1), 1, (radius, 0))


def masked_blur(image: Tensor, mask: Tensor, cell: int) -> Tensor:
    """Normalised convolution: the local mean of the pixels in `mask`, meaningful at those pixels.

    Colour and mask are summed over square cells, summed over 3x3 cells, and enlarged bilinearly.
    """
    height, width = image.shape[-2:]
    sums = F.pad(torch.cat([image * mask, mask.float()], 1), (0, -width % cell, 0, -height % cell))
    sums = F.avg_pool2d(F.pad(F.avg_pool2d(sums, cell), (1, 1, 1, 1)), 3, 1)
    sums = F.interpolate(sums, scale_factor=cell, mode="bilinear")[..., :height, :width]
    return sums[:, :-1] / sums[:, -1:].clamp(min=1e-6)


def pad_to_multiple(image: Tensor, multiple: int) -> Tensor:
    """Repeats the last column and row of a tensor of any rank, up to a multiple of `multiple`."""
    height, width = image.shape[-2:]
    if height % multiple == 0 and width % multiple == 0:
        return image
    padded = F.pad(image.reshape(1, -1, height, width), (0, -width % multiple, 0, -height % multiple), "replicate")
    return padded.view(*image.shape[:-2], *padded.shape[-2:])
