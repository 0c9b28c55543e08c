"""Times both networks' convolutions with cuDNN, as a peer for `midview bench depth-convolutions view-convolutions`.

cuDNN gets its best case: float16 with the channels last, the fastest algorithm by trial, one CUDA graph, and none of
the biases, ReLUs, residuals and enlargements that the program's rows include.
"""

import argparse
import math
import statistics
import sys
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from training.layers import channels_last
from training.viewpoint import Viewpoint
from training.weights import Networks

PROBE_SIDE = 32
"""The side of the pictures that the networks are traced on. Every level's reduction divides it."""
RUNS = 100


class Call(NamedTuple):
    layer: nn.Conv2d
    batch: int
    reduction: int
    """The picture's side divided by the input's."""


@torch.no_grad()
def trace(network: nn.Module, *more_inputs: Viewpoint) -> list[Call]:
    """Lists the convolutions that a network runs for one pair, in their order."""
    calls: list[Call] = []

    def record(layer: nn.Conv2d, inputs: tuple[Tensor]) -> None:
        calls.append(Call(layer, len(inputs[0]), PROBE_SIDE // inputs[0].shape[-1]))

    hooks = [layer.register_forward_pre_hook(record) for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    network(torch.rand(1, 2, 3, PROBE_SIDE, PROBE_SIDE), torch.zeros(1, 2, 1, PROBE_SIDE, PROBE_SIDE), *more_inputs)
    for hook in hooks:
        hook.remove()
    return calls


@torch.no_grad()
def median_milliseconds(calls: list[Call], width: int, height: int) -> float:
    """Layers whose inputs have one shape share a random input."""
    kernels = [channels_last(call.layer.weight.to("cuda", torch.half)) for call in calls]
    shapes = [
        (batch, layer.in_channels, math.ceil(height / reduction), math.ceil(width / reduction))
        for layer, batch, reduction in calls
    ]
    inputs = {shape: channels_last(torch.randn(shape, dtype=torch.half, device="cuda").relu()) for shape in shapes}

    def run() -> None:
        for call, shape, kernel in zip(calls, shapes, kernels, strict=True):
            F.conv2d(inputs[shape], kernel, None, call.layer.stride, call.layer.padding)

    run()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    samples = []
    for _ in range(RUNS):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        samples.append(start.elapsed_time(end))
    return float(statistics.median(samples))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.cudnn", description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(1920, 1080), metavar=("W", "H"), help="of one eye")
    width, height = parser.parse_args(arguments).size
    if min(width, height) < 1:
        parser.error("the size must be positive")
    if not torch.cuda.is_available():
        sys.exit("timing cuDNN needs an NVIDIA card, and a PyTorch that was built with CUDA")
    torch.backends.cudnn.benchmark = True
    networks = Networks()
    print(f"{torch.cuda.get_device_name()}, cuDNN {torch.backends.cudnn.version()}, {width}x{height}")
    for name, calls in ("depth", trace(networks.depth)), ("view", trace(networks.view, Viewpoint.at(0.5))):
        print(f"{name}-convolutions: {median_milliseconds(calls, width, height):.3f} ms for {len(calls)} layers")


if __name__ == "__main__":
    main()
