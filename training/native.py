"""Builds and calls the C++ and CUDA code in kernels/: the ray tracer and the matcher."""

import ctypes
import functools
import hashlib
import os
import subprocess
from pathlib import Path

import torch
from torch import Tensor

KERNELS = Path(__file__).parent / "kernels"
CACHE = Path(__file__).parents[1] / ".cache" / "training"
LABELS = 128
"""The most disparities that the matcher searches."""


def build(architecture: str | None) -> Path:
    """Compiles the library for a CUDA architecture such as "sm_90", or for the CPU, unless it is in the cache."""
    if architecture:
        source, command = "library_cuda.cu", ["nvcc", f"-arch={architecture}", "--use_fast_math", "-Xcompiler=-fPIC"]
    else:
        source, command = "library_cpu.cpp", ["c++", "-Wall", "-Wextra", "-fPIC"]
    command += ["-std=c++20", "-O3", "-shared"]
    sources = b"".join(path.read_bytes() for path in sorted(KERNELS.iterdir()))
    library = CACHE / f"{hashlib.sha256(sources + ' '.join(command).encode()).hexdigest()[:16]}.so"
    if not library.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = library.with_suffix(f".{os.getpid()}")
        subprocess.run([*command, str(KERNELS / source), "-o", str(partial)], check=True)
        partial.rename(library)
    return library


@functools.cache
def _library(device: torch.device) -> ctypes.CDLL:
    architecture = "sm_{}{}".format(*torch.cuda.get_device_capability(device)) if device.type == "cuda" else None
    return ctypes.CDLL(str(build(architecture)))


def _call(function: str, tensors: list[Tensor], numbers: list[int]) -> None:
    """Calls a function of kernels/library.hpp with a job that holds the tensors' addresses and then the numbers."""
    device = tensors[0].device

    class Job(ctypes.Structure):
        _fields_ = (("addresses", ctypes.c_void_p * len(tensors)), ("numbers", ctypes.c_int * len(numbers)))

    tensors = [tensor.contiguous() for tensor in tensors]
    job = Job(tuple(tensor.data_ptr() for tensor in tensors), tuple(numbers))
    stream = torch.cuda.current_stream(device).cuda_stream if device.type == "cuda" else None
    if error := getattr(_library(device), function)(ctypes.byref(job), ctypes.c_void_p(stream)):
        raise RuntimeError(f"{function} failed with CUDA error {error}")


def render(seeds: Tensor, focal: Tensor, nearest: Tensor, cameras: Tensor, width: int, height: int) -> Tensor:
    """Ray-traces one scene for each seed, to (scene, camera, 4, height, width): RGB, then disparity.

    `nearest` is each scene's largest disparity. `cameras` is (scene, camera, 6), as `Camera` in kernels/scene.hpp.
    """
    count, views, _ = cameras.shape
    scenes = cameras.new_empty(count * _library(cameras.device).scene_bytes(), dtype=torch.uint8)
    planes = cameras.new_empty(count, views, 4, height, width)
    requests = torch.stack([focal, nearest], 1)
    _call("render_scenes", [seeds.int(), requests, cameras, scenes, planes], [count, views, width, height])
    return planes


def match(pair: Tensor, ranges: Tensor) -> Tensor:
    """Both eyes' raw SGM maps. `ranges` is (batch, 2): the lowest and highest disparity, less than LABELS apart."""
    count, _, _, height, width = pair.shape
    red, green, blue = pair.unbind(2)
    left, right = ((77 * red + 150 * green + 29 * blue) * (255 / 256)).round().byte().unbind(1)
    grey = torch.cat([left, right.flip(-1), right, left.flip(-1)])
    census = torch.empty_like(grey, dtype=torch.int32)
    sums = pair.new_empty(2 * count, height, width, LABELS, dtype=torch.int16)
    maps = pair.new_empty(2 * count, 1, height, width)
    _call("match_pairs", [grey, ranges.floor().int().repeat(2, 1), census, sums, maps], [2 * count, width, height])
    return torch.stack([maps[:count], maps[count:].flip(-1)], 1)
