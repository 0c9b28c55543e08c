"""Spoils ray-traced pictures as lenses, sensors and codecs do."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from training.imaging import adjacent, columns, rows
from training.scenes import Sampler, Shot


class Footage(NamedTuple):
    """The pair in three states, each spoiled further than the last, and the true view."""

    clean: Tensor
    """What a plan is painted from."""
    noisy: Tensor
    """What ViewNet plans from. It gains nothing by removing this noise, so it learns to ignore it and keeps grain."""
    rough: Tensor
    """What the matcher and DepthNet see: the eyes may also differ in focus and colour."""
    view: Tensor


def blur(images: Tensor, amount: Tensor) -> Tensor:
    """A 3x3 filter that blurs for an `amount` up to 1/3, and sharpens for a negative one."""
    for dim in (-1, -2):
        before, after = adjacent(images, dim)
        images = images + amount * (before + after - 2 * images)
    return images


def compress(images: Tensor, step: Tensor) -> Tensor:
    """Quantises 8x8 cosine blocks of luma and chroma, as JPEG and video codecs do. `step` has one value a frame."""
    frames, _, _, height, width = images.shape
    k = torch.arange(8.0, device=images.device)
    basis = torch.cos((2 * k + 1) * k[:, None] * math.pi / 16) * torch.where(k == 0, 8**-0.5, 0.5)[:, None]
    basis = torch.kron(basis, basis)
    steps = (1 + 0.35 * (k + k[:, None])).flatten() * step.view(-1, 1, 1)

    red, green, blue = images.unbind(2)
    luma = 0.3 * red + 0.59 * green + 0.11 * blue
    planes = torch.stack([luma, 0.4 * (red - luma), 0.4 * (blue - luma)], 2)
    blocks = F.pixel_unshuffle(planes.view(-1, 1, height, width), 8).permute(0, 2, 3, 1).reshape(frames, -1, 64)
    blocks = ((blocks @ basis.T / steps).round() * steps) @ basis
    planes = F.pixel_shuffle(blocks.view(-1, height // 8, width // 8, 64).permute(0, 3, 1, 2), 8).view(images.shape)
    luma, red, blue = planes[:, :, 0], planes[:, :, 0] + planes[:, :, 1] / 0.4, planes[:, :, 0] + planes[:, :, 2] / 0.4
    return torch.stack([red, (luma - 0.3 * red - 0.11 * blue) / 0.59, blue], 2)


def defocus(images: Tensor, amount: Tensor) -> Tensor:
    """Mixes in, by `amount` at each pixel, a 5x5 mean in linear light."""
    light = F.avg_pool2d(F.pad(images.square().flatten(0, 1), (2, 2, 2, 2), "replicate"), 5, 1).view_as(images)
    return torch.lerp(images.square(), light, amount).sqrt()


def spoil(sampler: Sampler, shot: Shot) -> Footage:
    def uniform(low: float, high: float, eyes: int = 1, channels: int = 1) -> Tensor:
        return sampler.uniform(low, high, eyes, channels, 1, 1)

    def chance(probability: float) -> Tensor:
        return sampler.chance(probability, 1, 1, 1, 1)

    def grain(eyes: Tensor, levels: Tensor) -> Tensor:
        """Demosaicing and scaling spread a sensor's noise over neighbouring pixels."""
        noise = torch.randn_like(eyes[:, :, :1]) * uniform(0, 1) + torch.randn_like(eyes) * uniform(0.2, 1)
        spread = chance(0.3) * uniform(0, 0.25)
        return levels / 255 * blur(noise, spread) * (1 + 2 * spread)

    def quantise(eyes: Tensor) -> Tensor:
        return (eyes.clamp(0, 1) * 255).round() / 255

    colour = torch.where(chance(0.08), shot.colour.mean(2, keepdim=True), shot.colour).clamp(max=2)
    in_focus = sampler.per_frame(shot.disparity[sampler.pans :, :1].mean((3, 4), keepdim=True)) + uniform(-10, 30)
    colour = defocus(colour, chance(0.1) * ((shot.disparity - in_focus).abs() / uniform(10, 60)).clamp(max=1))
    colour = blur(blur(colour, uniform(0, 0.25)), uniform(-0.25, 0.3) * chance(0.5)).clamp(min=1e-4)
    x, y = columns(colour) / sampler.width - 0.5, rows(colour) / sampler.width - 0.25
    vignette = 1 - chance(0.4) * uniform(0, 0.25) * ((x + uniform(-0.4, 0.4)).square() + y.square())
    # Exposure changes steadily from eye to eye, but need not go on changing beyond them.
    view_x = shot.viewpoint.x[:, None]
    view_x = torch.lerp(view_x.clamp(0, 1), view_x, uniform(-0.5, 1))
    position = torch.cat([torch.zeros_like(view_x), torch.ones_like(view_x), view_x], 1)
    exposure = uniform(0.7, 1.3) * (1 + position * (uniform(-0.03, 0.03) + uniform(-0.01, 0.01, channels=3)))
    harsh = chance(0.18)  # Shadows are almost black, and highlights may burn out.
    exposure = exposure * torch.where(harsh, uniform(-0.7, 1.2).exp(), 1)
    colour = (colour ** torch.where(harsh, uniform(1.4, 2.3), uniform(0.6, 1.6)) * exposure * vignette).clamp(0, 1)

    # The two clean frames of a pan have no noise, so that any change between their views comes from the plan.
    panning = (sampler.frame_numbers() < 2 * sampler.pans).view(-1, 1, 1, 1, 1)
    eyes = colour[:, :2]
    eyes = eyes + grain(eyes, ~panning * uniform(0, 1.5) ** 2)
    clean = quantise(torch.where(~panning & chance(0.15), compress(eyes, uniform(1, 6) / 255), eyes))
    noisy = quantise(clean + grain(clean, (panning | chance(0.1)) * uniform(0, 5)))

    gain = 1 + chance(0.4) * (uniform(-0.12, 0.12, 2) + uniform(-0.04, 0.04, 2, 3) + x * uniform(-0.1, 0.1, 2))
    rough = blur(noisy + grain(noisy, chance(0.25) * uniform(0, 2.6) ** 2), chance(0.25) * uniform(0, 0.25, 2)) * gain
    rough = quantise(torch.where(chance(0.2), compress(rough, uniform(2, 12) / 255), rough))
    return Footage(clean, noisy, rough, colour[:, 2])
