"""Where a new view's camera stands, and how pixels move between that view and the eyes."""

from typing import NamedTuple

import torch
from torch import Tensor

from training.imaging import columns, is_inside, round_half_up, rows

UNKNOWN = -1e4
"""Marks a pixel that no surface lands on. It is lower than every disparity."""


class Viewpoint(NamedTuple):
    """A camera near a rectified pair, whose eyes are 0 (left) and 1 (right). Each field is (batch, 1, 1, 1)."""

    x: Tensor
    """Baselines to the right of the left eye."""
    y: Tensor
    """Baselines below the eyes."""
    forward: Tensor
    """Baselines in front of the eyes, divided by the view's focal length in pixels."""
    centre_x: Tensor
    centre_y: Tensor
    """The view's principal point, from which the picture expands as the camera moves forward."""
    convergence: Tensor
    """The disparity of the plane that stays still as the camera moves down or forward."""
    spacing: Tensor
    """The right eye's x: 1 for a stereo pair, and 0 where one picture and its map stand in for both eyes."""

    @classmethod
    def at(cls, x: float, y: float = 0, spacing: float = 1) -> "Viewpoint":
        """A batch of one camera in the eyes' plane."""
        return cls(*torch.tensor([x, y, 0, 0, 0, 0, spacing], dtype=torch.float32).view(-1, 1, 1, 1, 1))

    @classmethod
    def of_camera(
        cls, place: Tensor, focal: Tensor, centre: Tensor, infinity: Tensor, convergence: Tensor
    ) -> "Viewpoint":
        """The camera at `place`, which is (batch, 3) in baselines: right, down and forward.

        `focal` and `centre` (batch, 2) are the left eye's focal length and principal point, and `infinity` is the
        disparity of a point infinitely far away.
        """
        x, y, z = place.unbind(1)
        nearness = convergence - infinity
        forward = z / (focal - z * nearness)
        fields = (
            x,
            y,
            forward,
            centre[:, 0] - x * infinity,
            centre[:, 1] + y * nearness,
            convergence,
            torch.ones_like(x),
        )
        return cls(*(field.view(-1, 1, 1, 1) for field in fields))

    def position(self, eye: int) -> Tensor:
        return self.x - eye * self.spacing

    def parallax(self, eye: int, like: Tensor) -> tuple[Tensor, Tensor]:
        """How far each pixel's source in `eye` moves, in x and y, for each pixel of disparity."""
        across = self.position(eye) - self.forward * (columns(like) - self.centre_x)
        down = self.y - self.forward * (rows(like) - self.centre_y)
        return across.expand_as(like), down.expand_as(like)

    def offset(self, eye: int, disparity: Tensor) -> tuple[Tensor, Tensor]:
        """The backward warp: from each pixel of the view to where `eye` shows the surface at `disparity`."""
        across, down = self.parallax(eye, disparity)
        relative = disparity - self.convergence
        return relative * across + self.convergence * self.position(eye), relative * down

    def splat(self, eye: int, disparity: Tensor) -> Tensor:
        """The forward warp of the map of `eye` into the view. A pixel's footprint grows with its magnification."""
        relative = disparity - self.convergence
        depth_ratio = 1 - self.forward * relative
        magnification = 1 / depth_ratio.clamp(min=0.05)
        x = self.centre_x + (columns(disparity) - self.centre_x - disparity * self.position(eye)) * magnification
        y = self.centre_y + (rows(disparity) - self.centre_y - relative * self.y) * magnification
        reach = (magnification / 2 - 0.25).clamp(0.25, 1)
        tap = torch.arange(9, device=disparity.device)[:, None, None]
        in_front_of_camera = torch.where(depth_ratio > 0.05, disparity, UNKNOWN)
        return z_buffer(in_front_of_camera, x + reach * (tap % 3 - 1), y + reach * (tap // 3 - 1))


def z_buffer(disparity: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Writes each disparity to the pixel nearest to every channel of (x, y). The largest disparity wins."""
    height, width = disparity.shape[-2:]
    x, y = round_half_up(x), round_half_up(y)
    values = torch.where(is_inside(disparity, x, y), disparity, UNKNOWN)
    # Writes that miss the picture change nothing. Wrapping spreads them, or they would all wait on a few addresses.
    index = y.long() % height * width + x.long() % width
    empty = torch.full_like(disparity, UNKNOWN).flatten(1)
    return empty.scatter_reduce(1, index.flatten(1), values.flatten(1), "amax").view_as(disparity)
