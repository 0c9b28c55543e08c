"""Scores weights on real scenes, with raw maps from a built midview. Never choose or tune weights by these figures.

docs/training.md describes the folder of scenes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from training.losses import bad_pixels, psnr
from training.viewpoint import Viewpoint
from training.weights import Networks, WeightsError


def read_picture(path: Path) -> Tensor:
    return torch.from_numpy(np.array(Image.open(path).convert("RGB"))).permute(2, 0, 1) / 255


def write_picture(path: Path, picture: Tensor) -> None:
    Image.fromarray((picture.clamp(0, 1) * 255).round().byte().permute(1, 2, 0).numpy()).save(path, compress_level=1)


def read_pfm(path: Path) -> Tensor:
    with path.open("rb") as file:
        _, size, scale = (file.readline() for _ in range(3))
        width, height = map(int, size.split())
        values = np.frombuffer(file.read(), "<f4" if float(scale) < 0 else ">f4", width * height)
    return torch.from_numpy(values.astype(np.float32)).view(height, width).flip(0)


def true_disparity(scene: Path) -> Tensor | None:
    """The left eye's true map, infinite where it is unknown, from any of Middlebury's and KITTI's forms."""
    if (scene / "disp0GT.pfm").exists():
        return read_pfm(scene / "disp0GT.pfm")
    if (scene / "disp_noc.png").exists():
        truth = torch.from_numpy(np.array(Image.open(scene / "disp_noc.png")).astype(np.float32)) / 256
    elif (scene / "disp1.png").exists():
        scale = json.loads((scene / "scene.json").read_text())["disparity_scale"]
        truth = read_picture(scene / "disp1.png")[0] * 255 / scale
    else:
        return None
    return torch.where(truth > 0, truth, torch.inf)


def match(program: Path, pair: Tensor) -> Tensor:
    """Both eyes' raw maps from the program's SGM, with no correction of the pair."""
    options = ["--no-refine", "--reference=left", "--align=off", "--colour-match=off", "--bars=off"]

    def left_map(eyes: Tensor) -> Tensor:
        with tempfile.TemporaryDirectory() as folder:
            left, right, result = (Path(folder, name) for name in ("left.png", "right.png", "map.pfm"))
            write_picture(left, eyes[0])
            write_picture(right, eyes[1])
            subprocess.run([program, "disparity", left, right, "-o", result, *options], check=True, capture_output=True)
            return read_pfm(result).nan_to_num(0, 0, 0)[None]

    return torch.stack([left_map(pair), left_map(pair.flip(0, -1)).flip(-1)])


class MatchedPair:
    """One pair, with its mended maps."""

    @torch.no_grad()
    def __init__(self, networks: Networks, program: Path, left: Tensor, right: Tensor) -> None:
        pair = torch.stack([left, right])
        self.networks = networks
        self.pair = pair[None]
        self.maps = networks.depth(self.pair, match(program, pair)[None]).disparity

    @torch.no_grad()
    def view(self, x: float, y: float = 0) -> Tensor:
        plan = self.networks.view(self.pair, self.maps, Viewpoint.at(x, y))
        return plan.paint(self.pair)[0]

    def mean_psnr(self, truths: dict[tuple[float, float], Tensor]) -> float:
        return fmean(float(psnr(self.view(*place), truth)) for place, truth in truths.items())


def score_scene(networks: Networks, program: Path, scene: Path) -> Iterator[tuple[str, float]]:
    """Yields whichever figures the scene's files allow."""
    files = [path for pattern in ("view?.*", "im?.png", "r?c?.*") for path in sorted(scene.glob(pattern))]
    views = [read_picture(path) for path in files]
    kind = scene.parent.name
    if kind == "grids":
        above = {(0.5, -0.5): views[1], (0.5, 0.5): views[7]}
        yield "above", MatchedPair(networks, program, views[3], views[5]).mean_psnr(above)
        return
    ends = MatchedPair(networks, program, views[0], views[-1])
    if (truth := true_disparity(scene)) is not None:
        yield "disparity", float(bad_pixels(ends.maps[0, 0, 0][truth.isfinite()], truth[truth.isfinite()]))
    if kind == "rows":
        yield "rows", ends.mean_psnr({(0.5, 0): views[4]})
    if kind == "multiview":
        yield "views", ends.mean_psnr({(0.5, 0): views[2]})
        beyond = {(-0.5, 0.0): views[0], (1.5, 0.0): views[4]}
        yield "beyond", MatchedPair(networks, program, views[1], views[3]).mean_psnr(beyond)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.photographs", description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("program", type=Path, help="the midview program")
    parser.add_argument("data", type=Path, help="a folder that holds multiview/, disparity/, rows/ or grids/")
    args = parser.parse_args(arguments)
    scenes = [path for kind in ("multiview", "disparity", "rows", "grids") for path in args.data.glob(f"{kind}/*/")]
    if not scenes:
        parser.error(f"{args.data} holds no scenes")

    figures = defaultdict(list)
    try:
        networks = Networks.load(args.weights)
        for scene in sorted(scenes):
            found = dict(score_scene(networks, args.program, scene))
            print(f"{scene.name:20}", *(f"{name} {value:6.2f}" for name, value in found.items()), flush=True)
            for name, value in found.items():
                figures[name].append(value)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{args.program} failed: {error.stderr.decode().strip()}")
    except (OSError, WeightsError) as error:
        sys.exit(str(error))
    for name, values in figures.items():
        print(f"{name}: {fmean(values):.2f}")


if __name__ == "__main__":
    main()
