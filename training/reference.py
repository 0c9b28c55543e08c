"""Saves both networks' outputs for a small generated pair, against which the program's own networks are tested.

Each file has every third pixel of every third row. DepthNet's holds little-endian int16 pairs, for the left eye and
then the right: a disparity in sixteenths of a pixel, and a confidence times 255. ViewNet's holds the RGB bytes of the
view from each of `PLACES`. Remake both whenever the shipped weights change.
"""

from pathlib import Path

import torch
from torch import Tensor

from training.viewpoint import Viewpoint
from training.weights import SHIPPED, Networks

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
WIDTH, HEIGHT, STEP = 91, 62, 3
PLACES = ((-0.625, 0, 0), (0.375, 0, 0), (1.75, 0, 0), (0.375, -0.5, 0), (0.75, 0.25, 1.5))
FOCAL = 100.0


def noise(x: Tensor, y: Tensor, seed: Tensor | int) -> Tensor:
    """A hash from 0 to 255."""
    mixed = (x * 7919 + y * 104729 + seed * 1299709) % 65521
    return mixed * mixed // 7 % 256


def generate_eye(eye: int) -> tuple[Tensor, Tensor]:
    """The picture and a flawed map of a board before a wall. tests/support/generated_eye.hpp has a twin."""
    y, x = torch.meshgrid(torch.arange(HEIGHT), torch.arange(WIDTH), indexing="ij")
    on_board = ((x + 9 * eye >= 38) & (x + 9 * eye < 68) & (y >= 14) & (y < 45)).long()
    disparity = torch.where(on_board == 1, 9, y // 16 - 4)
    u = x + eye * disparity + 16
    picture = torch.stack(
        [
            noise(u // 3, y // 3, channel + 3 * on_board) // 2 + noise(u, y, 6) // 4 + 60 * on_board
            for channel in range(3)
        ]
    )
    outlier = noise(x // 5, y // 4, 7 + eye)
    raw = torch.where(outlier < 40, 16 * (outlier - 15), 16 * disparity + noise(x, y, 9 + eye) % 13 - 6)
    return picture / 255, raw[None] / 16


def generate_pair() -> tuple[Tensor, Tensor]:
    pictures, maps = zip(generate_eye(0), generate_eye(1), strict=True)
    return torch.stack(pictures)[None], torch.stack(maps)[None]


@torch.no_grad()
def depth_output() -> Tensor:
    depth = Networks.load(SHIPPED).depth(*generate_pair())
    both = torch.stack([16 * depth.disparity, 255 * depth.confidence], -1)
    return both[0, :, 0, ::STEP, ::STEP].round().short()


@torch.no_grad()
def view_output() -> Tensor:
    """The flawed maps are used as they are, so that the views have many occlusions and disocclusions."""
    network, (pair, maps) = Networks.load(SHIPPED).view, generate_pair()
    focal, centre, zero = torch.tensor([FOCAL]), torch.tensor([[WIDTH - 1, HEIGHT - 1]]) / 2, torch.zeros(1)
    viewpoints = [Viewpoint.of_camera(torch.tensor([place]), focal, centre, zero, zero) for place in PLACES]
    views = torch.cat([network(pair, maps, viewpoint).paint(pair) for viewpoint in viewpoints])
    return (255 * views.clamp(0, 1)).permute(0, 2, 3, 1)[:, ::STEP, ::STEP].round().byte()


OUTPUTS = {FIXTURES / "depth-net.bin": depth_output, FIXTURES / "view-net.bin": view_output}

if __name__ == "__main__":
    for path, output in OUTPUTS.items():
        path.write_bytes(output().numpy().tobytes())
