"""ViewNet plans one view: where to sample each eye, how to blend the two samples, and what colour to add."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from training.imaging import columns, dilate, is_inside, pad_to_multiple, rows, sample, sample_nearest
from training.inpainting import Disocclusions
from training.layers import UNet, conv, join, squash
from training.viewpoint import UNKNOWN, Viewpoint

EYES = (0, 1)
FADE_DISTANCE = 1 / 32
"""Within this many baselines of an eye, the network's own blend and colour fade out, so that the eye is returned."""
TEXTURE = 0.7
"""The share of the background's fine detail that is copied into disocclusions."""


class Plan(NamedTuple):
    offsets: Tensor
    """(batch, eye, 2, row, column): from each pixel of the view to its sample in each eye, as x and y in pixels."""
    weight: Tensor
    """The right eye's share of the blend."""
    residual: Tensor
    """The RGB added to the blend."""

    def blend(self, pair: Tensor) -> Tensor:
        left, right = (sample_eye(pair[:, eye], self.offsets[:, eye]) for eye in EYES)
        return torch.lerp(left, right, self.weight)

    def paint(self, pair: Tensor) -> Tensor:
        return self.blend(pair) + self.residual


def sample_eye(image: Tensor, offset: Tensor) -> Tensor:
    return sample(image, offset[:, :1], offset[:, 1:], "bicubic")


class Warp(NamedTuple):
    """The view as the maps alone give it, before any convolution has run."""

    holes: Disocclusions
    seen: Tensor
    """One channel for each eye: where a pixel of that eye lands."""
    distances: Tensor
    """One channel for each eye: the length of the parallax. With no forward motion, it is the camera's distance."""
    candidates: Tensor
    """Four disparities: the left eye's, the right eye's, and the farthest and the nearest within 3 pixels."""
    colours: list[list[Tensor]]
    """Each eye, sampled at each candidate."""
    colour: Tensor
    """The colour of the nearest surface, from the eyes that see it."""
    placement: list[Tensor]
    """The three planes that end both stages' inputs: how deep in a disocclusion a pixel is, and the parallax."""

    @classmethod
    def of(cls, pair: Tensor, maps: Tensor, viewpoint: Viewpoint) -> "Warp":
        splats = torch.cat([viewpoint.splat(eye, maps[:, eye]) for eye in EYES], 1)
        nearest, seen = splats.amax(1, keepdim=True), splats > UNKNOWN
        (left_across, down), (right_across, _) = (viewpoint.parallax(eye, nearest) for eye in EYES)
        across = torch.minimum(left_across.abs(), right_across.abs())
        holes = Disocclusions.find(nearest, across, down, maps[:, 0].amin((2, 3), keepdim=True))
        filled = holes.disparity
        candidates = torch.cat([torch.where(seen, splats, filled), -dilate(-filled, 3), dilate(filled, 3)], 1)

        distances = torch.hypot(torch.cat([left_across, right_across], 1), down)
        colours = [[sample(pair[:, eye], *viewpoint.offset(eye, d)) for d in candidates.split(1, 1)] for eye in EYES]
        shares = ((splats >= nearest - 1) / (distances + 1e-6)).split(1, 1)
        colour = torch.lerp(colours[0][0], colours[1][1], shares[1] / (shares[0] + shares[1]))
        placement = [torch.where(holes.known, 1, -squash(holes.distance() / 8)), 2 * left_across - 1, 2 * down]
        return cls(holes, seen, distances, candidates, colours, colour, placement)


class EyeSample(NamedTuple):
    """What one eye gives to each pixel of the view."""

    offset: Tensor
    colour: Tensor
    """The eye, sampled at `offset`."""
    mixed: Tensor
    """`colour`, mixed with the colours of the other surfaces that may cover the pixel."""
    visibility: list[Tensor]


class ViewNet(nn.Module):
    """The geometry stage chooses what to sample and to inpaint; the colour stage blends and corrects the result.

    Both stages work at half size. The geometry stage also has a quarter-size level, which widens what both see.
    """

    def __init__(self) -> None:
        super().__init__()
        self.geometry = UNet(96, (48, 64))
        self.geometry_head = conv(48, 48, gain=0.1)
        self.colour = UNet(112, (48,))
        self.colour_head = conv(48, 16, gain=0.1)

    def forward(self, pair: Tensor, maps: Tensor, viewpoint: Viewpoint, texture: float = TEXTURE) -> Plan:
        """Takes pictures and dense maps as `DepthNet` does.

        Training passes a `texture` of 0: copied detail looks right but matches no true pixel, so a loss on pixels
        would teach the network to cancel it.
        """
        warp = Warp.of(pair, maps, viewpoint)
        state = self.geometry(to_half_size(geometry_planes(maps, viewpoint, warp)))
        *per_eye, opacity_logit, blur_logit = to_full_size(self.geometry_head(state), pair).split([5, 5, 1, 1], 1)
        samples = [choose_sample(pair, maps, viewpoint, warp, eye, per_eye[eye]) for eye in EYES]
        opacity = ~warp.holes.known * (3 * opacity_logit + 1).sigmoid()
        background = inpainted(warp, 3 * blur_logit)
        left, right = (torch.lerp(eye.mixed, background, opacity) for eye in samples)

        hints = [*samples[0].visibility, *samples[1].visibility, *warp.placement]
        planes = to_half_size(join(left * 4 - 2, right * 4 - 2, squash(40 * (left - right)), *hints))
        out = self.colour_head(self.colour(join(planes, state)))
        weight_logit, correction = to_full_size(out, pair).split([1, 3], 1)

        fade = (warp.distances.amin(1, keepdim=True) / FADE_DISTANCE).clamp(max=1)
        priors = 4 * fade * warp.seen - (warp.distances + 1e-12).log()
        weight = (priors[:, 1:] - priors[:, :1] + 3 * fade * weight_logit).sigmoid()
        residual = torch.lerp(left - samples[0].colour, right - samples[1].colour, weight) + fade * correction / 8
        if texture:
            residual = residual + texture * warp.holes.texture(warp.colour, warp.candidates[:, 3:])
        return Plan(torch.stack([eye.offset for eye in samples], 1), weight, residual)


def to_half_size(planes: Tensor) -> Tensor:
    """Pads only here: pictures that were padded would have their padding sampled as if it were part of the scene."""
    return F.pixel_unshuffle(pad_to_multiple(planes, 2), 2)


def to_full_size(outputs: Tensor, like: Tensor) -> Tensor:
    return F.pixel_shuffle(outputs, 2)[..., : like.shape[-2], : like.shape[-1]].float()


def choose_sample(pair: Tensor, maps: Tensor, viewpoint: Viewpoint, warp: Warp, eye: int, out: Tensor) -> EyeSample:
    """Applies the five outputs that the geometry stage has for `eye`.

    A candidate on the eye's own surface moves the sample. A candidate on another surface mixes its colour in instead,
    because a disparity between two surfaces would sample an arbitrary place, which speckles and flickers.
    """
    logits, correction, row_error = out.split([3, 1, 1], 1)
    shares = (3 * torch.cat([logits[:, :eye], torch.ones_like(correction), logits[:, eye:]], 1)).softmax(1)
    own = warp.candidates[:, eye, None]
    steps = warp.candidates - own
    apart = (steps.abs() * warp.distances[:, eye, None] - 1).clamp(0, 1)
    disparity = own + (shares * (1 - apart) * steps).sum(1, keepdim=True) + 4 * torch.tanh(correction / 2)
    dx, dy = viewpoint.offset(eye, disparity)
    offset = torch.cat([dx, dy + row_error * viewpoint.position(eye)], 1)

    mixed = colour = sample_eye(pair[:, eye], offset)
    for index, share in enumerate((shares * apart).split(1, 1)):
        if index != eye:
            mixed = mixed + share * (warp.colours[eye][index] - colour)
    expected = own + (shares.detach() * steps).sum(1, keepdim=True)
    return EyeSample(offset, colour, mixed, visibility(maps, viewpoint, warp, eye, expected))


def geometry_planes(maps: Tensor, viewpoint: Viewpoint, warp: Warp) -> Tensor:
    lefts, rights = warp.colours
    filled = warp.holes.disparity
    return join(
        lefts[0] * 4 - 2,
        rights[1] * 4 - 2,
        squash(40 * (lefts[0] - rights[1]).mean(1, keepdim=True)),
        *(squash(40 * (left - right).abs().mean(1, keepdim=True)) for left, right in zip(lefts, rights, strict=True)),
        squash(warp.candidates - filled),
        warp.seen,
        *(plane for eye in EYES for plane in visibility(maps, viewpoint, warp, eye, filled)),
        *warp.placement,
    )


def visibility(maps: Tensor, viewpoint: Viewpoint, warp: Warp, eye: int, disparity: Tensor) -> list[Tensor]:
    """Two planes: by how many pixels a nearer surface hides this one from `eye`, and whether it is in the picture."""
    dx, dy = viewpoint.offset(eye, disparity)
    hidden_by = (sample_nearest(maps[:, eye], dx, dy) - disparity) * warp.distances[:, eye, None]
    return [squash(hidden_by), is_inside(dx, columns(dx) + dx, rows(dy) + dy)]


def inpainted(warp: Warp, blur_logit: Tensor) -> Tensor:
    """The background's colour in disocclusions, more blurred with `blur_logit` and with the distance from its edge."""
    sharp, soft, softest = warp.holes.stretched(warp.colour)
    blur = (blur_logit + (warp.holes.distance().clamp(min=1) / 12).log()).sigmoid()
    return torch.lerp(torch.lerp(sharp, soft, blur), torch.lerp(soft, softest, blur), blur)
