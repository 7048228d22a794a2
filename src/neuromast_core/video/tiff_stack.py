"""A TIFF with a page a frame, as high-speed cameras and ImageJ save."""

import logging
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from neuromast_core.errors import InputError
from neuromast_core.unit_names import SECONDS

DAMAGE = (ValueError, IndexError, KeyError, RuntimeError, struct.error, tifffile.TiffFileError)

log = logging.getLogger(__name__)
logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # damage is reported here


class TiffStack:
    def __init__(self, path: Path, opened: ExitStack) -> None:
        self._path = path
        try:
            self._file: Any = opened.enter_context(tifffile.TiffFile(path))
            self._first, series = self._file.pages.first, self._file.series[0]
        except DAMAGE:
            raise InputError(f"{path} cannot be opened as a TIFF; save it again") from None
        self.shape: tuple[int, int] = self._first.imagelength, self._first.imagewidth
        if self._first.dtype not in (np.uint8, np.uint16):
            raise InputError(f"{path} has pixels of {self._first.dtype}; save it with 8 or 16 bits")
        if series.is_multifile or len(series.shape) > len(self._first.shape) + 1:
            raise InputError(
                f"{path} has several channels, slices or files ({series.axes} of {series.shape}); "
                "save one channel's frames as one stack"
            )
        # ImageJ gives a stack of over 4 GB one page, and the others' pixels follow it.
        self._unpaged = series.dataoffset if series.is_truncated else None
        imagej = self._file.imagej_metadata or {}
        stated = self._file.shaped_metadata or [{"shape": series.shape}]
        self.length: int = max(
            sum(int(np.prod(each["shape"])) // self._first.size for each in stated),
            imagej.get("images", 0),
        )
        # Its `fps` is only how fast ImageJ plays it.
        period = imagej.get("finterval", 0) * SECONDS.get(imagej.get("tunit", "s"), 0)
        self.rate: float | None = 1 / period if period > 0 else None

    def images(self) -> Iterator[tuple[float, NDArray[Any]]]:
        first, index = self._first, -1
        try:
            for index, image in enumerate(self._pages()):
                if first.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
                    image = (1 << first.bitspersample) - 1 - image
                if "S" in first.axes:  # the brightest colour, without any transparency
                    colours = first.samplesperpixel - len(first.extrasamples)
                    image = np.moveaxis(image, first.axes.index("S"), 0)[:colours].max(axis=0)
                yield index, image
        except DAMAGE:
            log.warning("%s is cut short or damaged after %d frames.", self._path, index + 1)

    def key_images(self, count: int) -> list[NDArray[Any]]:
        return []

    def _pages(self) -> Iterator[NDArray[Any]]:
        first = self._first
        if self._unpaged is None:
            # Pages of another size are thumbnails.
            yield from (page.asarray() for page in self._file.pages if page.shape == first.shape)
            self._file.filehandle.seek(self._file.pages.next_page_offset)
            if any(self._file.filehandle.read(self._file.tiff.offsetsize)):
                raise ValueError("the last page leads to another")
            return
        dtype = np.dtype(first.dtype).newbyteorder(self._file.byteorder)
        for index in range(self.length):
            offset = self._unpaged + index * first.nbytes
            yield np.fromfile(self._path, dtype, first.size, offset=offset).reshape(first.shape)
