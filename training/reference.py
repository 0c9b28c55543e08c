"""Saves DepthNet's output for a small generated pair, against which the program's own DepthNet is tested.

The file holds little-endian int16 pairs: a disparity in sixteenths of a pixel, and a confidence times 255. It has every
third pixel of every third row, for the left eye and then the right. Remake it whenever the shipped weights change.
"""

from pathlib import Path

import torch
from torch import Tensor

from training.weights import SHIPPED, Networks

FIXTURE = Path(__file__).parents[1] / "tests" / "fixtures" / "depth-net.bin"
WIDTH, HEIGHT, STEP = 91, 62, 3


def noise(x: Tensor, y: Tensor, seed: Tensor | int) -> Tensor:
    """A hash from 0 to 255."""
    mixed = (x * 7919 + y * 104729 + seed * 1299709) % 65521
    return mixed * mixed // 7 % 256


def generate_eye(eye: int) -> tuple[Tensor, Tensor]:
    """The picture and a flawed map of a board before a wall. tests/stereo/learned/depth_net_test.cpp has a twin."""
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


@torch.no_grad()
def reference_output() -> Tensor:
    pictures, maps = zip(generate_eye(0), generate_eye(1), strict=True)
    depth = Networks.load(SHIPPED).depth(torch.stack(pictures)[None], torch.stack(maps)[None])
    both = torch.stack([16 * depth.disparity, 255 * depth.confidence], -1)
    return both[0, :, 0, ::STEP, ::STEP].round().short()


if __name__ == "__main__":
    FIXTURE.write_bytes(reference_output().numpy().astype("<i2").tobytes())
