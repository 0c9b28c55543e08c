"""Scores weights on generated scenes that training never sees. Choose between checkpoints by these figures alone."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor, nn

from training import losses
from training.batches import make_batch
from training.imaging import dilate
from training.scenes import Sampler, shoot
from training.weights import Networks, WeightsError

JUMP = 24 / 255
"""A pixel jumps if a channel changes by more than this between two frames."""


class Activations:
    """While entered as a context, records the range of what enters and leaves every convolution."""

    def __init__(self, networks: nn.Module) -> None:
        self.networks = networks
        self.largest = 0.0
        self.used_inputs: dict[nn.Module, Tensor] = {}

    def __enter__(self) -> "Activations":
        layers = (module for module in self.networks.modules() if isinstance(module, nn.Conv2d))
        self.hooks = [layer.register_forward_hook(self._record) for layer in layers]
        return self

    def __exit__(self, *_: object) -> None:
        for hook in self.hooks:
            hook.remove()

    def _record(self, layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        self.largest = max(self.largest, float(inputs[0].abs().max()), float(output.abs().max()))
        self.used_inputs[layer] = inputs[0].ne(0).any((0, 2, 3)) | self.used_inputs.get(layer, False)

    def dead_share(self) -> float:
        """The largest share of any layer's input channels that were always 0."""
        return max(float((~used).float().mean()) for used in self.used_inputs.values())


def false_edges(disparity: Tensor, truth: Tensor) -> Tensor:
    """The percentage of pixels at a step of more than 2 where the true map has none within 3 pixels: speckle."""

    def at_step(maps: Tensor, radius: int) -> Tensor:
        maps = maps.flatten(0, 1)
        return dilate((dilate(maps, 1) - maps > 2).float(), radius) > 0

    return 100 * (at_step(disparity, 0) & ~at_step(truth, 3)).float().mean()


@torch.no_grad()
def score(networks: Networks, sampler: Sampler, batches: int) -> dict[str, float]:
    """The mean of each figure. The scenes depend only on the sampler, and on the version of PyTorch."""
    torch.manual_seed(0)
    figures: dict[str, list[Tensor]] = defaultdict(list)
    with Activations(networks) as activations:
        for _ in range(batches):
            batch = make_batch(sampler, shoot(sampler))
            depth = networks.depth(batch.footage.rough, batch.raw)
            view, _ = losses.draw(networks.view, depth.disparity, batch)
            error, confident = (depth.disparity - batch.truth).abs(), depth.confidence > 0.9
            psnr = losses.psnr(view, batch.footage.view)
            x, y, forward, *_, spacing = (field.flatten() for field in batch.viewpoint)
            in_plane = (forward == 0) & (spacing > 0)
            between = (x > 0) & (x < 1)
            found = {
                "raw maps, bad-2, %": losses.bad_pixels(batch.raw, batch.truth),
                "mended maps, bad-2, %": losses.bad_pixels(depth.disparity, batch.truth),
                "mended maps, false edges, %": false_edges(depth.disparity, batch.truth),
                "confidence above 0.9, % of pixels": 100 * confident.float().mean(),
                "confidence above 0.9, bad-1, %": 100 * (error > 1)[confident].float().mean(),
                "between the eyes, dB": psnr[in_plane & (y == 0) & between],
                "beyond the eyes, dB": psnr[in_plane & (y == 0) & ~between],
                "above or below, dB": psnr[in_plane & (y != 0)],
                "forward or back, dB": psnr[(forward != 0) & (spacing > 0)],
                "from one eye, dB": psnr[spacing == 0],
            }
            if sampler.pans:
                jumps = 1e6 * (losses.view_change(view, batch.pan) > JUMP).float().mean((1, 2, 3))
                found["jumps per million, between the eyes"] = jumps[(in_plane & (y == 0) & between)[: sampler.pans]]
            for name, values in found.items():
                figures[name].append(values.flatten())
    means = {name: float(torch.cat(values).nanmean()) for name, values in figures.items()}
    return means | {
        "largest activation": activations.largest,
        "dead channels in the worst layer, %": 100 * activations.dead_share(),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.evaluate", description=__doc__)
    parser.add_argument("weights", type=Path, nargs="+")
    parser.add_argument("--batches", type=int, default=50, help="of eight scenes each (%(default)s)")
    parser.add_argument("--size", type=int, nargs=2, default=(Sampler.width, Sampler.height), metavar=("W", "H"))
    args = parser.parse_args(arguments)
    if args.batches < 1 or any(side < 8 or side % 8 for side in args.size):
        parser.error("scoring needs at least one batch, with sides that are multiples of 8")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    sampler = Sampler(width=args.size[0], height=args.size[1], device=device, held_out=True)
    try:
        scores = [score(Networks.load(path).to(device), sampler, args.batches) for path in args.weights]
    except WeightsError as error:
        sys.exit(str(error))
    for name in scores[0]:
        print(f"{name:36}", *(f"{figures[name]:9.2f}" for figures in scores))


if __name__ == "__main__":
    main()
