"""The engine of the library, with arrays, keywords and logging."""

import json
import logging
import os
import threading
from collections.abc import Mapping
from enum import Enum
from typing import Any, Literal, TypeVar, Unpack

from midview import _native
from midview._arrays import Array, Kind, place_of
from midview._settings import SEPARATORS, Settings

Order = Literal["rgb", "bgr"]
Eye = Literal["left", "right"]
Choice = TypeVar("Choice", bound=Enum)

log = logging.getLogger("midview")


def chosen(choices: type[Choice], name: str) -> Choice:
    try:
        return choices[name]
    except KeyError:
        names = ", ".join(choices.__members__)
        raise ValueError(f"{choices.__name__.lower()} is {name!r}; it must be one of {names}") from None


def typed_text(keyword: str, value: object) -> str:
    """Returns a setting's value as it would be typed on the command line."""
    if isinstance(value, tuple | list):
        return SEPARATORS.get(keyword, ",").join(typed_text(keyword, part) for part in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


class Call:
    """Holds an engine's lock during a call, and then logs what the engine said."""

    def __init__(self, engine: _native.Engine) -> None:
        self._engine = engine
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        messages = self._engine.take_messages()
        self._lock.release()
        for is_warning, text in messages:
            log.log(logging.WARNING if is_warning else logging.INFO, "%s", text)


class Engine:
    """Holds settings, the current frame and the history of its shot. Submit a frame, then read any number of results.

    A stage runs when a result first needs it, and again only if a setting that it depends on changes. Calls release
    the GIL, and those on one engine are serialised. Results belong to the package and device of the submitted frame.
    """

    def __init__(self, **settings: Unpack[Settings]) -> None:
        self._engine = _native.Engine()
        self._calling = Call(self._engine)
        self._kind: Kind | None = None
        self._bgr = False
        self.set(**settings)

    def set(self, **settings: Unpack[Settings]) -> None:
        """Changes settings, `preset` first. A wrong value raises ValueError, and those before it stay changed."""
        with self._calling:
            self._apply(settings)

    def get(self, keyword: str) -> str:
        """Returns a setting as it would be typed on the command line."""
        with self._calling:
            return self._engine.get(keyword.replace("_", "-"))

    def load_settings(self, path: str | os.PathLike[str]) -> None:
        """Applies a settings file of the program. On failure, no setting changes."""
        with self._calling:
            self._engine.load_settings(os.fspath(path))

    def submit(
        self,
        *pictures: Array,
        order: Order = "rgb",
        shot: Literal["starts", "continues", "detect"] = "starts",
        seconds: float = 0,
        columns: int = 0,
    ) -> None:
        """Copies in a frame: a left and a right eye, one picture that `layout` splits, or 3 to 64 cameras.

        A picture is (height, width), with 1, 3 or 4 channels last, of uint8, uint16, or floats from 0 to 1. It is
        processed in 8 bits. `order` is "bgr" for OpenCV's pictures. `shot` says how the frame relates to the one
        before, and `seconds` is its time in the video. With `columns`, the cameras form a grid, row by row.
        """
        if order not in ("rgb", "bgr"):
            raise ValueError(f"order is {order!r}; it must be rgb or bgr")
        if not pictures:
            raise TypeError("no picture was given")
        kinds = list(map(Kind.of, pictures))
        place, arrays = kinds[0].place, []
        for kind, picture in zip(kinds, pictures, strict=True):
            if kind.place != place:
                raise ValueError(f"one picture belongs to {place}, and another to {kind.place}")
            arrays.append(place.export(kind.to_bytes(picture)))
        with self._calling:
            if place.cuda_device is not None and place != (self._kind and self._kind.place):
                self._engine.set("device", str(place.cuda_device))
            self._engine.submit(arrays, order == "bgr", place.stream(), columns, chosen(_native.Shot, shot), seconds)
            self._kind, self._bgr = kinds[0], order == "bgr"

    def submit_disparity(self, disparity: Array, eye: Eye = "left") -> None:
        """Gives the frame another matcher's map, before any result is read. The right eye's map is optional."""
        place = place_of(disparity)
        if disparity.ndim != 2:
            raise ValueError(f"a map's shape is {tuple(disparity.shape)}; it must be (height, width)")
        floats = place.export(place.cast(disparity, "float32"))
        with self._calling:
            self._engine.submit_disparity(floats, place.stream(), chosen(_native.Eye, eye))

    def view(self, **settings: Unpack[Settings]) -> Array:
        """Returns the picture that `display` asks for, as the kind that was submitted. The settings stay changed."""
        with self._calling:
            self._apply(settings)
            kind = self._frame_kind()
            pixels = kind.place.empty((*self._engine.view_shape(), *(kind.channels or (1,))), "uint8")
            self._engine.read_view(kind.place.export(pixels), self._bgr, kind.place.stream())
        return kind.from_bytes(pixels)

    def occlusions(self) -> Array:
        """Returns the view's occlusion mask as uint8: 255 where the fill pass painted, and 0 elsewhere."""
        with self._calling:
            place = self._frame_kind().place
            mask = place.empty((*self._engine.view_shape(), 1), "uint8")
            self._engine.read_occlusions(place.export(mask), place.stream())
        return mask[..., 0]

    def disparity(self, eye: Eye = "left") -> Array:
        """Returns `x_left - x_right` in pixels, as float32. Larger is nearer, and black bars are NaN."""
        with self._calling:
            place = self._frame_kind().place
            floats = place.empty(self._engine.eye_shape(), "float32")
            self._engine.read_disparity(place.export(floats), place.stream(), chosen(_native.Eye, eye))
        return floats

    def confidence(self, eye: Eye = "left") -> Array:
        """Returns the confidence in each disparity as uint8, from 0 for a guess to 255."""
        with self._calling:
            place = self._frame_kind().place
            levels = place.empty((*self._engine.eye_shape(), 1), "uint8")
            self._engine.read_confidence(place.export(levels), place.stream(), chosen(_native.Eye, eye))
        return levels[..., 0]

    def rig_report(self) -> dict[str, Any]:
        """Returns what was measured and corrected in the cameras, with the keys of `midview inspect --json`."""
        with self._calling:
            return dict(json.loads(self._engine.rig_report()))

    def time_stages(self, on: bool = True) -> None:
        """Starts or stops the timing of stages, which costs every engine of the process a few per cent."""
        with self._calling:
            self._engine.time_stages(on)

    def stage_times(self) -> dict[str, float]:
        """Returns the device's milliseconds in each stage since the last call. A stage includes those nested in it."""
        with self._calling:
            return dict(json.loads(self._engine.stage_times()))

    def _apply(self, settings: Mapping[str, object]) -> None:
        for keyword in sorted(settings, key=lambda keyword: keyword != "preset"):
            try:
                self._engine.set(keyword.replace("_", "-"), typed_text(keyword, settings[keyword]))
            except ValueError as failure:
                if keyword in Settings.__annotations__:
                    raise
                raise TypeError(str(failure)) from None

    def _frame_kind(self) -> Kind:
        if self._kind is None:
            raise ValueError("there is no frame; submit one first")
        return self._kind
