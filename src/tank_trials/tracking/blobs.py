"""Patches of an image that stand out from its background."""

from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import Any

import cv2
import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.video.video_file import Frame

MOST_REGIONS = 400  # of a frame that are looked at, the largest first
PIXEL_VARIANCE = np.eye(2) / 12
SMALLEST = 6  # pixels of a blob


@dataclass(frozen=True, eq=False)
class Blob:
    pixels: Floats
    """[n, 2]: columns and rows."""
    peak: float
    """Its highest contrast, of 255."""

    @property
    def area(self) -> int:
        return len(self.pixels)

    @property
    def index(self) -> tuple[Any, Any]:
        columns, rows = self.pixels.astype(int).T
        return rows, columns

    @cached_property
    def centre(self) -> Floats:
        centre: Floats = np.ones(self.area) @ self.pixels / self.area
        return centre

    @cached_property
    def spread(self) -> Floats:
        """The covariance of its pixels."""
        offsets = self.pixels - self.centre
        spread: Floats = offsets.T @ offsets / self.area + PIXEL_VARIANCE
        return spread

    @property
    def sides(self) -> Floats:
        """The width and the length of the ellipse that has its spread."""
        sides: Floats = 4 * np.sqrt(np.linalg.eigvalsh(self.spread))
        return sides

    def step(self, image: Frame) -> float:
        """Grey levels by which it is darker than its rim. Glare and shadows have soft edges."""
        corner = np.maximum(self.pixels.min(axis=0).astype(int) - 2, 0)
        right, bottom = self.pixels.max(axis=0).astype(int) + 3
        crop = image[corner[1] : bottom, corner[0] : right]
        inside = np.zeros_like(crop)
        inside[Blob(self.pixels - corner, 0).index] = 1
        rim = cv2.dilate(inside, square(5)) > inside
        if not rim.any():
            return 0.0
        # Its own shadow may lie along half of the rim.
        return float(np.quantile(crop[rim], 0.75) - np.median(crop[inside > 0]))


def square(side: float) -> Frame:
    """A structuring element, with an odd side so that it shifts nothing."""
    return np.ones((int(side) | 1,) * 2, np.uint8)


def find_blobs(
    contrast: Frame,
    faintest: float,
    core: float,
    *,
    full: float = 255,
    smallest: float = SMALLEST,
    thinnest: float = 0,
) -> list[Blob]:
    """In each region above `faintest`, the parts above `core` of its own peak, or of `full`.

    So a robot is parted from its shadow, and is still found where glare veils it.
    """
    _, mask = cv2.threshold(contrast, faintest, 1, cv2.THRESH_BINARY)
    if thinnest >= 2:
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, square(thinnest))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = ((cv2.boundingRect(outline), outline) for outline in outlines)
    blobs = []
    for (x, y, width, height), outline in nlargest(
        MOST_REGIONS, boxes, key=lambda box: box[0][2] * box[0][3]
    ):
        if width * height < smallest:
            break
        window = np.s_[y : y + height, x : x + width]
        region = np.zeros((height, width), np.uint8)
        cv2.drawContours(region, [outline], 0, 1, cv2.FILLED, offset=(-x, -y))
        values = contrast[window] * region * mask[window]
        above = values > core * min(int(values.max()), full)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(above.view(np.uint8))
        for label in 1 + np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= smallest):
            left, top, columns, rows, _ = stats[label]
            part = np.s_[top : top + rows, left : left + columns]
            inside = labels[part] == label
            pixels = np.argwhere(inside)[:, ::-1] + np.array([x + left, y + top], float)
            blobs.append(Blob(pixels, float(values[part][inside].max())))
    return blobs
