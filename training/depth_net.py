"""DepthNet mends a matcher's raw maps, and says how far each pixel of the result can be trusted.

The network sees only differences of disparity, so it works at any range and sign. Inside it, a batch holds the left
eyes and then the mirrored right eyes, so that every eye finds its match at x - disparity.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from training.imaging import (
    adjacent,
    columns,
    is_inside,
    neighbours,
    pad_to_multiple,
    rows,
    sample,
    sample_nearest,
    separable_median,
)
from training.inpainting import find_edge
from training.layers import UNet, chain, channels_last, conv, enlarge, join, squash
from training.viewpoint import UNKNOWN, z_buffer

ROUNDS = 3
RING = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
PROPAGATION = [(0, 0), *RING, *((4 * x, 4 * y) for x, y in RING), (-14, 0), (14, 0), (0, -14), (0, 14)]
"""The cells whose disparities a cell may adopt in one round. A cell is 4x4 pixels."""
PROBES = [-12, -8, -4, -2, 2, 4, 8, 12]
"""Changes of disparity at which the correlation is also looked up."""


def mirror(pair: Tensor) -> Tensor:
    """From (batch, eye, ...) to the left eyes followed by the mirrored right eyes."""
    return torch.cat([pair[:, 0], pair[:, 1].flip(-1)])


def unmirror(x: Tensor) -> Tensor:
    left, right = x.chunk(2)
    return torch.stack([left, right.flip(-1)], 1)


def other_eye(x: Tensor) -> Tensor:
    """Each eye's partner, facing the same way as that eye."""
    return x.roll(len(x) // 2, 0).flip(-1)


def cell_centres(x: Tensor) -> Tensor:
    return x[..., 2::4, 2::4]


def vote(candidates: Tensor, logits: Tensor, tolerance: float) -> Tensor:
    """Averages only the candidates near the winner, so that no disparity lies between two surfaces."""
    winner = candidates.gather(1, logits.argmax(1, keepdim=True))
    weights = logits.masked_fill((candidates - winner).abs() > tolerance, -1e4).softmax(1)
    return (weights * candidates).sum(1, keepdim=True)


class Choice(NamedTuple):
    """One stage's disparity, with the candidates and logits that it came from, for the loss. All are mirrored."""

    disparity: Tensor
    candidates: Tensor
    logits: Tensor


class Depth(NamedTuple):
    disparity: Tensor
    """(batch, eye, 1, row, column), in pixels."""
    confidence_logit: Tensor
    choices: list[Choice]
    """Each round's, and last the full-size one."""

    @property
    def confidence(self) -> Tensor:
        """The probability that the disparity is right to within one pixel."""
        return self.confidence_logit.sigmoid()


class Evidence(NamedTuple):
    """What is computed once and read by every round. The first four are at full size, and the rest per cell."""

    image: Tensor
    raw: Tensor
    consistent: Tensor
    """Where `raw` passes the left-right check."""
    filled: Tensor
    """`raw`, with the background's disparity where it fails the check."""
    consistent_share: Tensor
    extremes: Tensor
    """The least and the greatest of `filled`."""
    anchors: Tensor
    """The centre of `filled`, its mean, and the centre of `raw`."""
    context: Tensor
    correlation: Tensor
    """(batch, row, column, other eye's column). Inference needs only the dot products that are looked up."""


class DepthNet(nn.Module):
    """Rounds of learned PatchMatch at quarter size, then one choice among nearby disparities at full size."""

    propagation: Tensor
    probes: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.features = chain(conv(16, 32), conv(32, 48, stride=2), conv(48, 48), conv(48, 32))
        self.context = chain(conv(64, 32), conv(32, 32))
        self.body = UNet(128, (64, 96, 128))
        self.head = conv(64, 64, gain=0.2)
        self.lift = conv(64, 64, 1)
        self.edges = chain(conv(64, 32), conv(32, 32), conv(32, 32))
        self.edges_head = conv(32, 48, 1, gain=0.1)
        self.register_buffer("propagation", torch.tensor(PROPAGATION), persistent=False)
        self.register_buffer("probes", torch.tensor(PROBES).view(-1, 1, 1), persistent=False)

    def forward(self, pair: Tensor, raw: Tensor) -> Depth:
        """Takes RGB from 0 to 1 and dense maps, both (batch, eye, channel, row, column) and of any size."""
        height, width = raw.shape[-2:]
        evidence, disparity, hidden = self.gather_evidence(pad_to_multiple(pair, 4), pad_to_multiple(raw, 4))
        choices = []
        for _ in range(ROUNDS):
            choice, hidden, state = self.propagate(evidence, disparity, hidden)
            choices.append(choice)
            disparity = choice.disparity.detach()
        choice, confidence_logit = self.upsample(evidence, disparity, state)
        disparity, confidence_logit = (unmirror(x)[..., :height, :width] for x in (choice.disparity, confidence_logit))
        return Depth(disparity, confidence_logit, [*choices, choice])

    def gather_evidence(self, pair: Tensor, raw: Tensor) -> tuple[Evidence, Tensor, Tensor]:
        """Returns the evidence, and the first round's disparity and hidden state."""
        raw = separable_median(mirror(raw))
        agrees = (raw - sample_nearest(other_eye(raw), -raw)).abs() <= 1.5
        consistent = agrees & is_inside(raw, columns(raw) - raw, rows(raw))
        filled = find_edge(raw, consistent, -1).disparity
        cells = F.pixel_unshuffle(filled, 4)
        extremes = torch.cat([cells.amin(1, keepdim=True), cells.amax(1, keepdim=True)], 1)
        anchors = torch.cat([cell_centres(filled), cells.mean(1, keepdim=True), cell_centres(raw)], 1)

        images = pair.flatten(0, 1)
        grey = images.mean(1, keepdim=True)
        detail = grey - F.avg_pool2d(F.pad(grey, (2, 2, 2, 2), "replicate"), 5, 1)
        planes = join(images * 4 - 2, squash(100 * detail))
        # The features come from unmirrored pictures, so that a surface has the same ones in both eyes.
        features = self.features(channels_last(F.pixel_unshuffle(planes, 2)))
        features = mirror(F.normalize(features.float(), dim=1).unflatten(0, (-1, 2)))
        correlation = (features.permute(0, 2, 3, 1) @ other_eye(features).permute(0, 2, 1, 3)).float()
        context = self.context(channels_last(F.pixel_unshuffle(mirror(planes.unflatten(0, (-1, 2))), 4)))

        share = F.avg_pool2d(consistent.float(), 4)
        evidence = Evidence(mirror(pair), raw, consistent, filled, share, extremes, anchors, context, correlation)
        # These zeros have a gradient, as later hidden states do, so that one compiled `propagate` serves every round.
        return evidence, cell_centres(filled).contiguous(), channels_last(context * 0)

    def propagate(self, evidence: Evidence, d: Tensor, hidden: Tensor) -> tuple[Choice, Tensor, Tensor]:
        """One round from the cells' disparity `d`, to a choice, the next hidden state and the U-Net's output."""
        theirs = other_eye(d)
        arrival = columns(d) + theirs / 4
        splat = z_buffer(theirs, torch.cat([arrival - 0.25, arrival + 0.25], 1), rows(d))
        seen = splat > UNKNOWN
        candidates = torch.cat([neighbours(d, self.propagation), evidence.extremes, torch.where(seen, splat, d)], 1)
        planes = join(
            evidence.context,
            hidden,
            squash(candidates - d),
            2 * look_up(evidence.correlation, torch.cat([candidates, d + self.probes], 1)),
            seen,
            evidence.consistent_share,
            is_inside(d, columns(d) - d / 4, rows(d)),
            squash(sample_nearest(theirs, -d / 4) - d),
            squash(evidence.anchors - d),
            torch.ones_like(d),
        )
        state = self.body(planes)
        out = self.head(state)
        logits = 3 * out[:, : candidates.shape[1]].float()
        disparity = vote(candidates, logits, 6) + torch.sinh(out[:, 31:32].float().clamp(-4, 4))
        return Choice(disparity.contiguous(), candidates, logits), channels_last(out[:, 32:].tanh()), state

    def upsample(self, evidence: Evidence, cells: Tensor, state: Tensor) -> tuple[Choice, Tensor]:
        """Each pixel chooses among the nine cells around it and the raw map. Returns the confidence's logit too."""
        image, other = evidence.image, other_eye(evidence.image)
        around = enlarge(neighbours(cells, self.propagation[:9]), 4)
        d = around[:, :1]
        rivals = [around.amin(1, keepdim=True), around.amax(1, keepdim=True), evidence.raw]
        errors = [image - sample(other, -disparity) for disparity in (d, *rivals)]
        before, after = adjacent(image.mean(1, keepdim=True), -1)
        planes = join(
            image * 4 - 2,
            squash(2000 * errors[0].mean(1, keepdim=True) * (after - before)),  # The numerator of a Lucas-Kanade step.
            evidence.consistent,
            *(squash(rival - d) for rival in rivals),
            *(squash(40 * error.abs().mean(1, keepdim=True)) for error in errors),
        )
        planes = join(F.pixel_unshuffle(planes, 2), F.pixel_shuffle(self.lift(state), 2))
        out = F.pixel_shuffle(self.edges_head(F.relu(self.edges(channels_last(planes)))), 2).float()
        confidence_logit, logits, correction = out.split([1, 10, 1], 1)
        candidates = torch.cat([around, evidence.raw, evidence.filled], 1)
        logits = torch.cat([torch.zeros_like(d), 3 * logits], 1)
        return Choice(vote(candidates, logits, 3) + correction, candidates, logits), 3 * confidence_logit


def look_up(correlation: Tensor, disparities: Tensor) -> Tensor:
    """Interpolates each cell's correlation at each channel of `disparities`; 0 where the match leaves the picture."""
    last = correlation.shape[-1] - 1
    x = (columns(disparities) - disparities / 4).permute(0, 2, 3, 1)
    low = x.floor().long().clamp(0, last)
    value = torch.lerp(correlation.gather(-1, low), correlation.gather(-1, (low + 1).clamp(max=last)), x - low)
    return (value * ((x >= 0) & (x <= last))).permute(0, 3, 1, 2)
