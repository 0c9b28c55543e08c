"""What both networks are made of: 1x1 and 3x3 convolutions with zero padding, ReLU, and a U-Net."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def conv(inputs: int, outputs: int, size: int = 3, stride: int = 1, gain: float = 1) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, size, stride, size // 2)
    nn.init.normal_(layer.weight, std=gain * (1.5 / (inputs * size * size)) ** 0.5)
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer


def chain(*layers: nn.Conv2d) -> nn.Sequential:
    """Convolutions with a ReLU between each two, and none at the end."""
    return nn.Sequential(*[module for layer in layers for module in (layer, nn.ReLU())][:-1])


def join(*planes: Tensor) -> Tensor:
    """Concatenates channels, in the type that the convolutions compute in."""
    device = planes[0].device.type
    kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    return torch.cat([plane.to(kind) for plane in planes], 1)


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


def squash(x: Tensor) -> Tensor:
    """Linear near 0 and logarithmic far from it, so that a difference of any size is a small input."""
    return torch.asinh(x) / 2


def enlarge(x: Tensor, factor: int) -> Tensor:
    """Repeats each pixel `factor` times along both axes."""
    with torch.autocast(x.device.type, enabled=False):
        return F.interpolate(x, scale_factor=factor)


class UNet(nn.Module):
    """Halves the size at each of `widths` after the first, and returns widths[0] channels at the input's size."""

    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.enter = conv(inputs, widths[0], 1)
        self.encode = nn.ModuleList(conv(width, width, gain=0.5) for width in widths)
        self.down = nn.ModuleList(conv(fine, coarse, stride=2) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(conv(coarse, fine, gain=0.2) for fine, coarse in pairwise(widths))
        self.decode = nn.ModuleList(conv(width, width) for width in widths)

    def forward(self, x: Tensor) -> Tensor:
        x = F.relu(self.enter(channels_last(x)))
        skips = []
        for level, encode in enumerate(self.encode):
            if level > 0:
                x = F.relu(self.down[level - 1](x))
            x = x + F.relu(encode(x))
            skips.append(x)
        for level in reversed(range(len(self.up))):
            height, width = skips[level].shape[-2:]
            coarse = self.up[level](x + F.relu(self.decode[level + 1](x)))
            x = skips[level] + enlarge(coarse, 2)[..., :height, :width]
        return F.relu(self.decode[0](x))
