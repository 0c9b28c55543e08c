"""Converts the caller's arrays to what the library takes, and back, without leaving their package or device."""

import sys
from functools import cache
from typing import Any, NamedTuple

import numpy

Array = Any
"""An array of NumPy, PyTorch or CuPy. Neither of the last two is imported unless the caller has done so."""

WHITE = {"uint8": 255, "uint16": 65535, "float16": 1, "bfloat16": 1, "float32": 1, "float64": 1}


class Place(NamedTuple):
    """The package and the device that an array belongs to. This class serves NumPy."""

    package: Any
    cuda_device: int | None = None

    def __str__(self) -> str:
        return f"{self.package.__name__} on {'the CPU' if self.cuda_device is None else f'cuda:{self.cuda_device}'}"

    def stream(self) -> int:
        return 0

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.package.empty(shape, dtype)

    def cast(self, array: Array, dtype: str) -> Array:
        """Returns a contiguous array of that type, which is the given one if possible."""
        return self.package.ascontiguousarray(array, dtype)

    def export(self, array: Array) -> object:
        """Returns what the extension module takes. The library keeps the stream's order, so DLPack need not."""
        return array


class CupyPlace(Place):
    def stream(self) -> int:
        return int(self.package.cuda.get_current_stream(self.cuda_device).ptr)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        with self.package.cuda.Device(self.cuda_device):
            return super().empty(shape, dtype)

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)


class TorchPlace(Place):
    def stream(self) -> int:
        return 0 if self.cuda_device is None else int(self.package.cuda.current_stream(self.cuda_device).cuda_stream)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        device = "cpu" if self.cuda_device is None else self.cuda_device
        return self.package.empty(shape, dtype=getattr(self.package, dtype), device=device)

    def cast(self, array: Array, dtype: str) -> Array:
        wanted = getattr(self.package, dtype)
        if array.dtype is wanted and array.is_contiguous() and not array.requires_grad:
            return array
        return array.detach().to(wanted).contiguous()

    def export(self, array: Array) -> object:
        return self.package.to_dlpack(array)


def place_of(array: Array) -> Place:
    if isinstance(array, numpy.ndarray):
        return Place(numpy)
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor):
        if array.is_cuda:
            return TorchPlace(torch, array.get_device())
        if not array.is_cpu:
            raise ValueError(f"a tensor is on {array.device}, and must be on the CPU or a CUDA device")
        return TorchPlace(torch)
    if (cupy := sys.modules.get("cupy")) and isinstance(array, cupy.ndarray):
        return CupyPlace(cupy, array.device.id)
    raise TypeError(f"expected an array of NumPy, PyTorch or CuPy, not {type(array).__name__}")


@cache
def name_of(dtype: object) -> str:
    return dtype.name if isinstance(dtype, numpy.dtype) else str(dtype).removeprefix("torch.")


class Kind(NamedTuple):
    """How a picture is held. A view is returned as the kind of picture that was submitted."""

    place: Place
    dtype: str
    channels: tuple[int, ...]
    """The shape after the height and the width, which is empty for a plain grey picture."""

    @classmethod
    def of(cls, picture: Array) -> "Kind":
        place, shape = place_of(picture), tuple(picture.shape)
        if len(shape) < 2 or shape[2:] not in ((), (1,), (3,), (4,)):
            raise ValueError(f"a picture's shape is {shape}; it must be (height, width) with 1, 3 or 4 channels last")
        if (dtype := name_of(picture.dtype)) not in WHITE:
            raise TypeError(f"a picture holds {dtype}; it must hold uint8, uint16, or floats from 0 to 1")
        return cls(place, dtype, shape[2:])

    def to_bytes(self, picture: Array) -> Array:
        """Returns contiguous bytes with a channel axis. Floats are clipped to 0 and 1, and NaN is black."""
        if self.dtype != "uint8":
            levels = self.place.cast(picture, "float32") * (255 / WHITE[self.dtype])
            picture = self.place.package.nan_to_num(levels).clip(0, 255).round()
        pixels = self.place.cast(picture, "uint8")
        return pixels if self.channels else pixels[..., None]

    def from_bytes(self, pixels: Array) -> Array:
        if self.dtype != "uint8":
            rounding = 0.5 if self.dtype == "uint16" else 0
            pixels = self.place.cast(
                self.place.cast(pixels, "float32") / 255 * WHITE[self.dtype] + rounding, self.dtype
            )
        return pixels if self.channels else pixels[..., 0]
