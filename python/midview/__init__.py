"""In-between views and disparity from stereo pairs, on NumPy, PyTorch and CuPy arrays."""

from typing import Unpack

from midview import _native
from midview._arrays import Array
from midview._engine import Engine, Order
from midview._settings import Settings

__all__ = ["Engine", "Settings", "disparity", "view"]
__version__ = _native.version()


def view(*pictures: Array, order: Order = "rgb", **settings: Unpack[Settings]) -> Array:
    """Returns a view of one still. The arguments are those of `Engine.submit`, and any of the `Settings`."""
    engine = Engine(**settings)
    engine.submit(*pictures, order=order)
    return engine.view()


def disparity(*pictures: Array, order: Order = "rgb", **settings: Unpack[Settings]) -> Array:
    """Returns the left eye's disparity in one still, as `Engine.disparity` does."""
    engine = Engine(**settings)
    engine.submit(*pictures, order=order)
    return engine.disparity()
