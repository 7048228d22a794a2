"""The empty tank and the look of its robots, both learnt from a few frames.

Robots are taken to be dark; the frames of bright ones are inverted. Contrast is the share of the
background's light that a pixel lacks, so it is the same in a dim corner as under a lamp.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

import cv2
import numpy as np

from neuromast_core.video.video_file import Frame
from tank_trials.tracking.blobs import SMALLEST, Blob, find_blobs, square

Shade = Literal["dark", "bright"]

LIGHT_CELLS = 24  # along a frame. Light is a median over five, so a robot does not change it
FAINTEST = 0.35  # of a robot's contrast, under which a pixel is background
LEAST_CONTRAST = 20  # of 255; noise and compression reach about half of this
LEAST_STEP = 8  # grey levels at a robot's edge
ROBOT_LIKE = 0.7  # of the highest contrast, which each robot is taken to reach
EVEN = 0.15  # of that contrast, within which neighbouring pixels are of one tone
TONE = 0.04  # of a patch that a tone must cover
LIKE = 2.0  # the factor within which robots' areas and proportions agree
SLENDEREST = 10  # length over width; more is a line on the floor
STILL_SIDES = (1 / 64, 1 / 24, 1 / 10, 1 / 4)  # of a frame: the sizes at which to seek still robots
# Glare is bright and floors have marks, so those explanations need more evidence.
BRIGHT_ODDS, STILL_ODDS = 2 / 3, 1 / 2
LINES = 0.01  # of a frame, the width of the widest
OVER_LINES = 1.5  # by which a contrast over one may be raised
MOST_STUDIED = 9  # frames from which the look is learnt
MEMORY = 40  # refreshes over which the background follows the scene


@dataclass(frozen=True)
class Look:
    """Of a usual robot, in pixels."""

    shade: Shade
    contrast: float
    core: float
    """The share of its contrast that parts it from its shadow."""
    area: float
    width: float
    length: float

    def blobs(self, contrast: Frame) -> list[Blob]:
        return find_blobs(
            contrast,
            FAINTEST * self.contrast,
            self.core,
            full=self.contrast,
            smallest=max(self.area / 8, SMALLEST),
            thinnest=self.width / 5,
        )

    def strong(self, blob: Blob) -> bool:
        """Whether it is darker than a shadow."""
        return blob.peak >= min(max(self.core, 0.5), ROBOT_LIKE) * self.contrast

    def unlikeness(self, blob: Blob) -> float:
        """Under 1 for what could be a robot."""
        ratios = np.array([blob.area / self.area, *blob.sides / (self.width, self.length)])
        return float(np.linalg.norm(np.log([*ratios, blob.peak / self.contrast])) / np.log(LIKE))


class Background:
    def __init__(self, image: Frame, frames: int = 1) -> None:
        self._mean, self._frames = image.astype(np.float32), frames
        self._adopt(image)

    def contrast(self, frame: Frame) -> Frame:
        """Of 255, after allowing for flicker and for broad shadows."""
        light = cv2.medianBlur(cv2.divide(_cells(frame), self._cells, scale=128), 5)
        light = cv2.resize(light, frame.shape[::-1])
        change, darkness = (
            cv2.divide(
                cv2.subtract(cv2.multiply(base, light, scale=1 / 128), frame), by, scale=gain
            )
            for base, by, gain in self._references
        )
        return cast("Frame", cv2.min(change, darkness))

    def refresh(self, frame: Frame, look: Look) -> None:
        """Follow slow changes, wherever nothing stands out."""
        busy = (self.contrast(frame) > FAINTEST * look.contrast).view(np.uint8)
        self._frames = min(self._frames + 1, MEMORY)
        free = 1 - cv2.dilate(busy, square(7))
        cv2.accumulateWeighted(frame, self._mean, 1 / self._frames, free)
        self._adopt(cast("Frame", cv2.convertScaleAbs(self._mean)))

    def _adopt(self, image: Frame) -> None:
        self._cells = np.maximum(_cells(image), 1)
        # Where there is little light, a share of it would be mostly noise.
        dim = max(int(np.median(self._cells)) // 2, 1)
        # A robot changes a line on the floor less than the tile beside it, and would be cut in two.
        # So its tone is judged against the bare floor, as far as there is a change to bear it out.
        least = cv2.erode(image, square(3))  # since ripples shift the lines
        floor = _without_marks(image, LINES * max(image.shape))
        self._references = [
            (least, np.maximum(least, dim), 255 * OVER_LINES),
            (floor, np.maximum(floor, dim), 255),
        ]


def shaded(frame: Frame, shade: Shade) -> Frame:
    return frame if shade == "dark" else ~frame


def median_of(frames: Sequence[Frame]) -> Frame:
    """Of an odd number, so that it never blends two views."""
    middle = (len(frames) - 1) // 2
    median: Frame = np.sort(np.stack(frames[: 2 * middle + 1], -1), kind="stable")[..., middle]
    return median.copy()


def learn(
    frames: Sequence[Frame], robots: int, shade: Shade | None, within: Frame | None = None
) -> tuple[Background, Look, list[Blob]] | None:
    """Also gives what never moved and was taken for robots. `within` is 1 where those may be."""
    median = median_of(frames)
    within = np.ones_like(median) if within is None else within
    guesses = list(_guesses(frames, median, robots, shade, within))
    if not guesses:
        return None
    _, look, resting = max(guesses, key=lambda guess: guess[0])
    frames, image = [shaded(f, look.shade) for f in frames], shaded(median, look.shade).copy()

    # The median holds any robot that rested for half of the time. Fill those in from around them.
    filled = _without_marks(image, 1.5 * look.length)
    contrast = Background(filled).contrast(image) * within
    if resting:  # the guess may have taken its shadow for the floor
        look = replace(look, core=_core([_opened(contrast, look.width / 4)], look.contrast))
    marks = look.blobs(contrast)
    still = []
    for mark in (mark for mark in marks if mark.area < LIKE**2 * look.area):
        own, floor = image[mark.index].astype(int), filled[mark.index].astype(int)
        bare = [np.mean(abs(frame[mark.index] - floor) < (floor - own) / 4) for frame in frames]
        if np.quantile(bare, 0.95) > 0.5:
            _fill(image, filled, mark)
        elif look.strong(mark) and look.unlikeness(mark) < 1:
            still.append(mark)
    # A mark that never moved is a robot only if the count is short without it.
    empty = Background(image)
    found = (look.blobs(empty.contrast(frame)) for frame in _studied(frames))
    counts = [sum(look.strong(b) and b.area > look.area / LIKE for b in each) for each in found]
    short = max(robots - int(np.quantile(counts, 0.75, method="higher")), 0)
    still = sorted(still, key=look.unlikeness)[:short]
    for mark in still:
        _fill(image, filled, mark)
    return Background(image, len(frames)), look, still


def _guesses(
    frames: Sequence[Frame], median: Frame, robots: int, only: Shade | None, within: Frame
) -> Iterator[tuple[float, Look, bool]]:
    """With the evidence for each: that the robots are dark or bright, and moving or still."""
    shades: tuple[Shade, ...] = (only,) if only else ("dark", "bright")
    for shade in shades:
        odds, image = 1 if shade == "dark" else BRIGHT_ODDS, shaded(median, shade)
        cases = [(odds, [shaded(frame, shade) for frame in _studied(frames)], image, 0.0)]
        sides = [share * max(image.shape) for share in STILL_SIDES]
        cases += [(odds * STILL_ODDS, [image], _without_marks(image, s), s / 8) for s in sides]
        for weight, shown, behind, thinnest in cases:
            background = Background(behind)
            contrasts = [_opened(background.contrast(frame) * within, thinnest) for frame in shown]
            if guess := _guess(shown, contrasts, robots, shade):
                evidence, look = guess
                # Of still marks, the larger is less likely to be dirt or a drain.
                size = np.sqrt(np.sqrt(look.area) / max(sides)) if thinnest else 1
                yield weight * evidence * size, look, thinnest > 0


def _guess(
    frames: Sequence[Frame], contrasts: Sequence[Frame], robots: int, shade: Shade
) -> tuple[float, Look] | None:
    peak = float(np.quantile([cv2.medianBlur(each, 3).max() for each in contrasts], 0.7))
    if peak < LEAST_CONTRAST:
        return None
    core = _core(contrasts, peak)
    found = [
        [
            b
            for b in find_blobs(each, FAINTEST * peak, core, full=peak)
            if b.peak > ROBOT_LIKE * peak
        ]
        for each in contrasts
    ]
    largest = [
        (blob, step)
        for frame, blobs in zip(frames, found, strict=True)
        for blob in sorted(blobs, key=lambda blob: -blob.area)[: 2 * robots + 2]
        if _is_solid(blob) and (step := blob.step(frame)) > LEAST_STEP
    ]
    if not largest:
        return None
    # The usual one is that which most others resemble, counting sharp and large ones for more.
    areas, steps = np.array([(blob.area, step) for blob, step in largest]).T
    alike = abs(np.log(areas[:, None] / areas)) < np.log(LIKE) / 2
    usual = alike[(alike @ (steps * np.sqrt(areas))).argmax()]
    rows = np.array([(blob.peak, blob.area, *blob.sides) for blob, _ in largest])
    contrast, area, width, length = map(float, np.median(rows[usual], axis=0))
    look = Look(shade, contrast, core, area, width, length)
    # Robots are in every frame, and there are no more of them than was said.
    shares = [
        any(look.unlikeness(b) < 1 for b in rivals) * robots / max(len(rivals), robots)
        for blobs in found
        for rivals in [[blob for blob in blobs if blob.area > area / LIKE**2]]
    ]
    return float(np.median(steps[usual]) * np.mean(shares)), look


def _core(contrasts: Sequence[Frame], peak: float) -> float:
    """Between the tones of a body and its shadow, if what stands out has two even tones."""
    evens, area = [np.empty(0, np.uint8)], 0
    for contrast in contrasts:
        smooth = cast("Frame", cv2.medianBlur(contrast, 3))
        # A slender body has no even part, so a pale tail is not taken for a shadow.
        even = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(5)) < EVEN * peak
        for blob in find_blobs(smooth, FAINTEST * peak, 0):
            if blob.peak > ROBOT_LIKE * peak:
                evens.append((smooth[blob.index][even[blob.index]] / blob.peak * 255).astype("u1"))
                area += blob.area
    if len(values := np.concatenate(evens)) < 2:
        return FAINTEST
    split, _ = cv2.threshold(values, 0, 1, cv2.THRESH_OTSU)
    light, dark = values[values <= split], values[values > split]
    if min(len(light), len(dark)) < TONE * area or light.mean() > (1 - EVEN) * dark.mean():
        return FAINTEST
    # Nearer the body's tone, since shadows are deeper where they overlap.
    return float((light.mean() + 2 * dark.mean()) / 3 / 255)


def _is_solid(blob: Blob) -> bool:
    """As the floor's lines and grids are not."""
    width, length = blob.sides
    return bool(length < SLENDEREST * width and blob.area > width * length / 4)


def _studied(frames: Sequence[Frame]) -> Sequence[Frame]:
    return frames[:: -(-len(frames) // MOST_STUDIED)]


def _without_marks(image: Frame, side: float) -> Frame:
    """With every dark patch narrower than `side` filled in."""
    return cast("Frame", cv2.morphologyEx(cv2.blur(image, (3, 3)), cv2.MORPH_CLOSE, square(side)))


def _opened(contrast: Frame, thinnest: float) -> Frame:
    return cast("Frame", cv2.morphologyEx(contrast, cv2.MORPH_OPEN, square(thinnest)))


def _fill(image: Frame, filled: Frame, mark: Blob) -> None:
    mask = np.zeros_like(image)
    mask[mark.index] = 1
    np.copyto(image, filled, where=cv2.dilate(mask, square(7)) > 0)


def _cells(image: Frame) -> Frame:
    rows, columns = (max(LIGHT_CELLS * side // max(image.shape), 1) for side in image.shape)
    sparse = cv2.resize(image, (8 * columns, 8 * rows), interpolation=cv2.INTER_NEAREST)
    return cast("Frame", cv2.resize(sparse, (columns, rows), interpolation=cv2.INTER_AREA))
