"""Both networks together, and their file: float16 safetensors, with a format version and a count of steps."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from training.depth_net import DepthNet
from training.view_net import ViewNet

FORMAT = "midview-weights"
VERSION = "1"
"""Rises whenever the layers, or the meaning of any of their inputs or outputs, change."""
SHIPPED = Path(__file__).parents[1] / "assets" / "weights.safetensors"


class WeightsError(Exception):
    """A file is not a whole set of weights for these networks."""


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.depth = DepthNet()
        self.view = ViewNet()
        self.steps = 0
        """The training steps behind the weights, over all runs."""
        for weight in self.parameters():
            if weight.dim() == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)

    def save(self, path: Path) -> None:
        """Replaces the file whole, or leaves it as it was."""
        tensors = {name: weight.half().cpu().contiguous() for name, weight in self.state_dict().items()}
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise WeightsError(f"{path} was not written: some weights are not finite")
        partial = path.with_name(f"{path.name}.partial")
        save_file(tensors, partial, {"format": FORMAT, "version": VERSION, "steps": str(self.steps)})
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> "Networks":
        networks = cls()
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                if (metadata.get("format"), metadata.get("version")) != (FORMAT, VERSION):
                    raise WeightsError(f"{path} does not hold {FORMAT} of version {VERSION}")
                networks.load_state_dict({name: file.get_tensor(name) for name in list(file.keys())})
                networks.steps = int(metadata.get("steps", ""))
        except (OSError, RuntimeError, SafetensorError, ValueError) as error:
            raise WeightsError(f"cannot load {path}: {error}") from error
        return networks
