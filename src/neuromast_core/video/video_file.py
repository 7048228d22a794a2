"""Grey frames from a video file or a TIFF stack, each with the time at which it was captured."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from math import isclose
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from neuromast_core.errors import InputError
from neuromast_core.extras import require

MOST_PIXELS = 4096 * 4096  # of a frame
STACKS = (".tif", ".tiff", ".btf")
DEPTHS = (8, 10, 12, 14, 16)  # bits that cameras give
SOONEST = 0.4  # periods after the last frame; any sooner, and the file has more than one rate


Frame = NDArray[np.uint8]


@dataclass(frozen=True)
class Needs:
    """What a tracker asks of its frames."""

    size: tuple[int, int]
    """Columns and rows. A camera gives the nearest that it has."""
    rate: float
    """Hz, likewise, unless the user states one."""
    slowest: float
    """Hz, under which frames are refused."""
    rate_option: str
    """How the user states a rate."""


class Footage(Protocol):
    """What a kind of file says of itself."""

    shape: tuple[int, int]
    rate: float | None
    """Frames a second as it plays, if it has times."""
    length: int
    """Periods that it should last, with those of any dropped frames; 0 if it does not say."""

    def images(self) -> Iterator[tuple[float, NDArray[Any]]]:
        """Grey, of 8 or 16 bits, each with its time in periods from the first."""

    def key_images(self, count: int) -> list[NDArray[Any]]:
        """Up to `count`, spread over it, of those that can be read without the rest."""


class VideoFile:
    """`rate` is the frames a second at capture, where the file plays at another or has no times."""

    live = False

    def __init__(self, path: Path, needs: Needs, rate: float | None = None) -> None:
        self.name = str(path)
        if not path.is_file():
            raise InputError(f"there is no video file {path}")
        with ExitStack() as opened:
            self._footage = _footage(path, opened)
            self.length = self._footage.length
            stated = rate or self._footage.rate or (needs.rate if self.length == 1 else None)
            if stated is None:
                raise InputError(
                    f"{path} has no frame times; give the rate at which it was captured, "
                    f"with {needs.rate_option}"
                )
            self.rate: float = stated
            check_frames(self.name, self._footage.shape, self.rate, needs.slowest)
            self.close = opened.pop_all().close
        self.bits = DEPTHS[0]
        """The fewest that hold the brightest pixel so far. A file's own count is often 16."""

    def frames(self) -> Iterator[tuple[float, Frame]]:
        """Each with its time in s from the first, and scaled from `bits` to 8."""
        last = -np.inf
        rescaled = not isclose(self.rate, self._footage.rate or 0, rel_tol=0.01)
        for periods, image in self._footage.images():
            if periods <= last:
                raise InputError(
                    f"{self.name}: its frames' times stop or go back at frame {round(last):,}; "
                    "export it again as AVI or a TIFF stack, and give its rate"
                )
            if rescaled and periods - last < SOONEST:
                raise InputError(
                    f"{self.name} plays at more than one rate from frame {round(last):,} on, so no "
                    "rate of capture can be applied; export it again at one speed"
                )
            last = periods
            yield periods / self.rate, self._in_8_bits(image)

    def glimpses(self, count: int) -> list[Frame]:
        """From a third of `count` frames to all of it, spread over the file, which they use up."""
        if len(images := self._footage.key_images(count)) >= count / 3:
            return list(map(self._in_8_bits, images))
        kept: list[Frame] = []
        frames, step = (frame for _, frame in self.frames()), 1
        while (frame := next(islice(frames, step - 1, None), None)) is not None:
            kept.append(frame.copy())
            if len(kept) > count:
                kept, step = kept[1::2], 2 * step
        return kept

    def _in_8_bits(self, image: NDArray[Any]) -> Frame:
        if image.dtype == np.uint8:
            return image
        used = max(int(image.max()).bit_length(), self.bits)
        self.bits = next(depth for depth in DEPTHS if depth >= used)
        scaled: Frame = (image >> (self.bits - DEPTHS[0])).astype(np.uint8)
        return scaled

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_frames(name: str, shape: tuple[int, ...], rate: float, slowest: float) -> None:
    """Refuse frames that are too large to track, or too few a second."""
    check_pixels(name, shape)
    if rate < slowest:
        raise InputError(
            f"{name} has {rate:g} frames a second, and {slowest:g} are needed; "
            "if it was captured faster than it plays, give that rate"
        )


def check_pixels(name: str, shape: tuple[int, ...]) -> None:
    rows, columns = shape
    if rows * columns > MOST_PIXELS:
        raise InputError(
            f"{name} has frames of {columns} × {rows}, over {MOST_PIXELS:,} pixels; "
            "crop or shrink them"
        )


def _footage(path: Path, opened: ExitStack) -> Footage:
    if path.suffix.lower() in STACKS:
        require("camera", "tifffile", "imagecodecs")
        from neuromast_core.video.tiff_stack import TiffStack

        return TiffStack(path, opened)
    require("camera", "av", "cv2")
    from neuromast_core.video.movie import Movie

    return Movie(path, opened)
