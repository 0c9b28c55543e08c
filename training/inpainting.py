"""Finds the background beside each disocclusion, and extends its disparity, colour and texture into it.

All that is painted here depends on a pixel's distance from the disocclusion's background edge. That edge moves with
the background, so the painting does too.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from training.imaging import columns, masked_blur, rows, sample_nearest
from training.viewpoint import UNKNOWN

EDGE_MARGIN = 1
"""Pixels skipped at the background's edge, because their colour is mixed with the foreground's."""
MIRROR_REACH = 32
"""How far into the background texture is copied from. A wider disocclusion goes back and forth over that band."""
TEXTURE_LIMIT = 0.15
"""The largest copied detail, which keeps the outlines of objects from being copied as texture."""


class Edge(NamedTuple):
    """For each pixel, the farther of the two nearest known pixels along one axis. A known pixel is its own edge."""

    found: Tensor
    disparity: Tensor
    offset: Tensor
    """From the pixel to the edge, along the axis; 0 where none is found."""
    gap: Tensor
    """The distance between the two nearest known pixels, counting the picture's border as one."""


def find_edge(disparity: Tensor, known: Tensor, dim: int) -> Edge:
    """Searches along rows if `dim` is -1, and along columns if it is -2."""
    size = disparity.shape[dim]
    place = (columns(disparity) if dim == -1 else rows(disparity)).int()
    before = torch.where(known, place, -1).cummax(dim).values
    after = torch.where(known, place, size).flip(dim).cummin(dim).values.flip(dim)
    first = torch.where(before >= 0, disparity.gather(dim, before.clamp(min=0).long()), torch.inf)
    second = torch.where(after < size, disparity.gather(dim, after.clamp(max=size - 1).long()), torch.inf)
    found = (before >= 0) | (after < size)
    offset = torch.where(first < second, before, after) - place
    farther = torch.where(found, torch.minimum(first, second), disparity)
    return Edge(found, farther, (offset * found).float(), (after - before).float())


class Disocclusions(NamedTuple):
    known: Tensor
    disparity: Tensor
    """The z-buffer, with the background's disparity wherever it was unknown."""
    in_row: Edge
    in_column: Edge
    column_share: Tensor
    """The weight of `in_column` against `in_row`, from 0 to 1."""

    @classmethod
    def find(cls, z_buffer: Tensor, across: Tensor, down: Tensor, farthest: Tensor) -> "Disocclusions":
        """Favours the axis along which the parallax (`across`, `down`) is large and the disocclusion is narrow.

        `farthest` is the disparity of pixels that have nothing known in their row or their column.
        """
        known = z_buffer > UNKNOWN
        surface = torch.where(known, z_buffer, farthest)
        in_row, in_column = find_edge(surface, known, -1), find_edge(surface, known, -2)
        row_weight = in_row.found * (across * (in_column.gap + 1)).square()
        column_weight = in_column.found * (down * (in_row.gap + 1)).square()
        share = torch.where(in_row.found, column_weight / (row_weight + column_weight + 1e-20), 1)
        return cls(known, torch.where(share > 0.5, in_column.disparity, in_row.disparity), in_row, in_column, share)

    def distance(self) -> Tensor:
        """Pixels to the background's edge: 0 at known pixels, and at least 1 elsewhere."""
        mean = torch.lerp(self.in_row.offset.abs(), self.in_column.offset.abs(), self.column_share)
        return torch.where(self.known, 0, mean.clamp(min=1))

    def stretched(self, colour: Tensor) -> list[Tensor]:
        """The colour at the background's edge, carried across each disocclusion: sharp, blurred, and more blurred."""
        dx, dy = (edge.offset + EDGE_MARGIN * edge.offset.sign() for edge in (self.in_row, self.in_column))
        sharp = torch.lerp(sample_nearest(colour, dx), sample_nearest(colour, 0.0, dy), self.column_share)
        return [sharp, masked_blur(sharp, ~self.known, 4), masked_blur(sharp, ~self.known, 16)]

    def texture(self, colour: Tensor, near: Tensor) -> Tensor:
        """The background's fine detail, mirrored about its edge, and 0 at known pixels.

        `near` is the largest disparity around each pixel. Detail fades out where it belongs to a nearer surface.
        """
        detail = TEXTURE_LIMIT * torch.tanh((colour - masked_blur(colour, self.known, 4)) / TEXTURE_LIMIT) * self.known

        def mirrored(edge: Edge, along_row: bool) -> Tensor:
            folded = MIRROR_REACH - (edge.offset.abs() % (2 * MIRROR_REACH) - MIRROR_REACH).abs()
            step = edge.offset + (folded + EDGE_MARGIN) * edge.offset.sign()
            offset: tuple[Tensor | float, Tensor | float] = (step, 0.0) if along_row else (0.0, step)
            in_front = sample_nearest(near, *offset) - edge.disparity
            return sample_nearest(detail, *offset) * (2 - in_front / 6).clamp(0, 1)

        both = torch.lerp(mirrored(self.in_row, True), mirrored(self.in_column, False), self.column_share)
        return both * ((self.distance() - 1) / 4).clamp(0, 1)
