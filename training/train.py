"""Trains both networks on generated scenes, for a given time."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map

from training import flaws, losses
from training.batches import Batch, make_batch
from training.optimiser import Optimiser
from training.scenes import Sampler, Shot, ShotPool, shoot
from training.weights import Networks, WeightsError

WARM_UP_STEPS = 150
DECAY_SHARE = 0.8
"""The learning rate falls linearly over this last part of the schedule."""
REPORTS = 12


class Trainer:
    def __init__(self, networks: Networks, sampler: Sampler) -> None:
        self.networks = networks.to(sampler.device)
        self.sampler = sampler
        self.pool = ShotPool(sampler)
        self.optimiser = Optimiser(networks)
        self.totals = torch.zeros(6, device=sampler.device)
        self.spoil: Callable[[Sampler, Shot], flaws.Footage] = flaws.spoil
        self.depth_loss = losses.depth_loss

    def compile(self) -> None:
        """Fuses the per-pixel work. DepthNet is compiled by stage, so that its rounds share their kernels."""
        stages = [(self.networks.depth, name) for name in ("gather_evidence", "propagate", "upsample")]
        for owner, name in [*stages, (self, "spoil"), (self, "depth_loss"), (self, "view_loss")]:
            setattr(owner, name, torch.compile(getattr(owner, name), dynamic=False))

    def make_batch(self, shot: Shot) -> Batch:
        return make_batch(self.sampler, shot, self.spoil)

    def view_loss(self, maps: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        view, blend = losses.draw(self.networks.view, maps, batch)
        return losses.view_loss(view, blend, batch), losses.psnr(view.detach(), batch.footage.view).mean()

    def learn(self, batch: Batch) -> None:
        with torch.autocast("cuda", torch.bfloat16, enabled=batch.raw.is_cuda, cache_enabled=False):
            depth = self.networks.depth(batch.footage.rough, batch.raw)
            depth_loss = self.depth_loss(depth, batch)
            view_loss, psnr = self.view_loss(depth.disparity.detach(), batch)
        self.networks.zero_grad()
        (depth_loss + view_loss).backward()
        self.optimiser.step()
        with torch.no_grad():
            bad = [losses.bad_pixels(maps, batch.truth) for maps in (batch.raw, depth.disparity)]
            self.totals += torch.stack([depth_loss, view_loss, *bad, psnr, torch.ones_like(psnr)])

    def step(self) -> None:
        self.learn(self.make_batch(self.pool.draw()))

    def capture_step(self) -> Callable[[], None]:
        """Returns `step` as two CUDA graphs, which make the next batch while learning from this one."""
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            shot = shoot(self.sampler)
            batch = tree_map(torch.clone, self.make_batch(shot))
            for _ in range(2):  # Compiling and cuDNN's search cannot be captured. The learning rate is still 0.
                self.learn(batch)
        torch.cuda.synchronize()
        making, learning = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        # cuBLAS keeps a workspace for each stream, so graphs that run at once are captured on different streams.
        with torch.cuda.graph(making, stream=side):
            upcoming = self.make_batch(shot)
        with torch.cuda.graph(learning):
            self.learn(batch)
        making.replay()

        def step() -> None:
            main = torch.cuda.current_stream()
            main.wait_stream(side)
            torch._foreach_copy_(tree_leaves(batch), tree_leaves(upcoming))
            side.wait_stream(main)
            learning.replay()
            with torch.cuda.stream(side):
                torch._foreach_copy_(tree_leaves(shot), tree_leaves(self.pool.draw()))
                making.replay()

        return step

    def report(self) -> str:
        """The means since the last report."""
        depth_loss, view_loss, raw, mended, psnr, _ = (self.totals / self.totals[-1]).tolist()
        self.totals.zero_()
        return f"losses {depth_loss:.3f} {view_loss:.3f}, bad-2 {raw:.1f} -> {mended:.2f} %, views {psnr:.2f} dB"


def rate_share(step: int, progress: float) -> float:
    """The share of the peak learning rate, at a run's `step` and at `progress` (0 to 1) through the schedule."""
    return min(1, (step + 1) / WARM_UP_STEPS) * min(1, (1 - progress) / DECAY_SHARE + 0.005)


def train(trainer: Trainer, output: Path, seconds: float, rate: float, part: tuple[float, float]) -> None:
    """Stops `seconds` after it is called, compiling included, and saves the weights with every report."""
    began = time.monotonic()
    step = trainer.capture_step() if trainer.sampler.device == "cuda" else trainer.step
    started = time.monotonic()
    available = max(seconds - (started - began), 1e-3)
    count, share, reported = 0, 0.0, 0
    while share < 1:
        trainer.optimiser.set_rate(rate * rate_share(count, part[0] + (part[1] - part[0]) * share))
        step()
        count += 1
        trainer.networks.steps += 1
        if count % 10 == 0 and trainer.sampler.device == "cuda":
            torch.cuda.synchronize()  # The clock would otherwise run ahead of the queued steps.
        share = (time.monotonic() - started) / available
        if share * REPORTS >= reported:
            reported = min(int(share * REPORTS) + 1, REPORTS)
            print(f"{time.monotonic() - began:5.0f} s, step {count}: {trainer.report()}", file=sys.stderr, flush=True)
            trainer.networks.save(output)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.train", description=__doc__)
    parser.add_argument("output", type=Path, help="the safetensors file to write")
    parser.add_argument("--seconds", type=float, required=True, help="how long to run, compiling included")
    parser.add_argument("--start-from", type=Path, metavar="FILE", help="weights to continue from; else random ones")
    parser.add_argument("--rate", type=float, default=6e-4, help="the peak learning rate (%(default)s)")
    parser.add_argument(
        "--part",
        type=float,
        nargs=2,
        default=(0, 1),
        metavar=("FROM", "TO"),
        help="run this part of the schedule (0 1)",
    )
    parser.add_argument("--scenes", type=int, default=Sampler.scenes, help="scenes in a batch (%(default)s)")
    parser.add_argument("--size", type=int, nargs=2, default=(Sampler.width, Sampler.height), metavar=("W", "H"))
    parser.add_argument("--no-compile", action="store_true", help="on CUDA, start sooner and take slower steps")
    args = parser.parse_args(arguments)
    if args.scenes < 1 or any(side < 8 or side % 8 for side in args.size):
        parser.error("a batch needs at least one scene, with sides that are multiples of 8")
    if not 0 <= args.part[0] < args.part[1] <= 1:
        parser.error("--part needs 0 <= FROM < TO <= 1")
    if not args.output.parent.is_dir():
        parser.error(f"{args.output.parent} is not a folder")

    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    try:
        networks = Networks.load(args.start_from) if args.start_from else Networks()
        torch.manual_seed(networks.steps)  # A run that continues another sees new scenes.
        width, height = args.size
        trainer = Trainer(networks, Sampler(args.scenes, args.scenes // 4, width, height, device))
        if device == "cuda" and not args.no_compile:
            trainer.compile()
        train(trainer, args.output, args.seconds, args.rate, args.part)
    except WeightsError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
