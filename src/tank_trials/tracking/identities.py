"""Which blob is which robot, from frame to frame.

A robot keeps its number only while its motion leaves no doubt. After that it gets a new one.
"""

from dataclasses import dataclass, field
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from neuromast_core.arrays import Floats
from tank_trials.tracking.background import LIKE, Look
from tank_trials.tracking.blobs import Blob

REACH = 2.0  # body lengths from where it was expected, within which a robot is sought
ROAMING = 10.0  # body lengths a second by which that grows while it is unseen
TOUCHING = 0.5  # body lengths from a blob, within which a robot may be a part of it
MOST_SHARING = 6  # robots in a blob
COVERED = 1.2  # robots' areas, under which a shared blob does not show who is where
PAIR = 1.7  # robots' areas, over which a blob of the first frame is two or more
LONGEST_COVERED = 2.0  # s for which their velocities can be trusted to tell them apart
LONGEST_UNSEEN = 0.5  # s, likewise
GAIN, SHARED_GAIN = 0.5, 0.15  # of a surprise, that goes into the velocity
FIT_STEPS, FIT_PIXELS = 6, 600
FAR = 1e6


@dataclass(eq=False)
class Body:
    number: int
    position: Floats
    spread: Floats
    area: float
    seen: float
    """s, when it last was."""
    velocity: Floats = field(default_factory=lambda: np.zeros(2))
    covered: float = 0.0
    """s for which it has lain over or under another."""

    def expected(self, time: float) -> Floats:
        return self.position + self.velocity * min(time - self.seen, LONGEST_UNSEEN)

    def move(self, position: Floats, time: float, gain: float) -> None:
        if time > self.seen:
            measured = (position - self.position) / (time - self.seen)
            self.velocity = self.velocity + gain * (measured - self.velocity)
        self.position, self.seen = position, time


class Identities:
    def __init__(self, robots: int, look: Look) -> None:
        self._robots, self._look, self._numbers = robots, look, count()
        self._bodies: list[Body] = []
        self._last: float | None = None
        self.lost: dict[int, float] = {}
        """The numbers that were given up, with the time at which each was last sure."""

    def update(self, blobs: list[Blob], time: float) -> dict[int, Floats]:
        """The positions of those that are seen, by number."""
        groups = self._match(blobs, time)
        spare = [blob for blob in blobs if blob not in groups]
        for blob, bodies in groups.items():
            if len(bodies) > 1:
                self._share(blob, bodies, time)
            else:
                self._follow(self._with_fragments(blob, bodies[0], spare), bodies[0], time)
        self._begin(spare, time)
        self._last = time
        return {body.number: body.position for body in self._bodies if body.seen == time}

    def _match(self, blobs: list[Blob], time: float) -> dict[Blob, list[Body]]:
        """At the least cost, in body lengths. A blob has a place for each robot it may hold."""
        bodies, look = list(self._bodies), self._look
        if not (bodies and blobs):
            return {}
        expected = np.array([body.expected(time) for body in bodies])
        unseen = np.array([(self._last or 0) - body.seen for body in bodies])[:, None]
        own = np.array([body.area for body in bodies])[:, None]
        areas = np.array([blob.area for blob in blobs])
        strong = np.array([look.strong(blob) for blob in blobs])
        apart = np.linalg.norm(expected[:, None] - [b.centre for b in blobs], axis=-1) / look.length
        gaps = apart.copy()
        for row, column in np.argwhere(apart < REACH * np.maximum(areas / look.area, 1)):
            offsets = _thinned(blobs[column].pixels) - expected[row]
            gaps[row, column] = np.hypot(*offsets.T).min() / look.length

        reach = REACH + ROAMING * unseen
        shortfall = np.maximum(np.log(own / areas), 0)
        whole = strong & (abs(np.log(areas / own)) < np.log(LIKE))
        # Only what looks like the robot can draw it far, and one that was just seen goes first.
        possible = np.where(whole, apart < reach, gaps < np.where(strong, 1, TOUCHING))
        first = np.minimum((apart + gaps) / 2, REACH + apart / 100) + shortfall + ~strong
        costs = [np.where(possible, first + TOUCHING * (unseen > 0), FAR)]
        joins = strong & (gaps < TOUCHING) & (unseen < LONGEST_UNSEEN)
        for place in range(2, min(len(bodies), MOST_SHARING) + 1):
            crowding = TOUCHING * np.maximum(place - areas / look.area, 0)
            room = (unseen == 0) | (crowding < TOUCHING / 2)
            costs.append(np.where(joins & room, (apart + gaps) / 2 + crowding + 0.1, FAR))
        cost = np.hstack([*costs, np.full((len(bodies),) * 2, 2 * REACH)])

        groups: dict[Blob, list[Body]] = {}
        for row, place in np.transpose(linear_sum_assignment(cost)):
            if place >= len(costs) * len(blobs):
                continue
            column = place % len(blobs)
            rivals = (unseen[:, 0] > LONGEST_UNSEEN) & (apart[:, column] < 2 * apart[row, column])
            if rivals[row] and rivals.sum() > 1:
                self._give_up([bodies[index] for index in np.flatnonzero(rivals)])
            else:
                groups.setdefault(blobs[column], []).append(bodies[row])
        return groups

    def _with_fragments(self, blob: Blob, body: Body, spare: list[Blob]) -> Blob:
        """A dark line on the floor, or a glint, can cut a robot in pieces."""
        for piece in list(filter(self._look.strong, spare)):
            near = np.hypot(*piece.centre - blob.centre) < 0.75 * self._look.length
            if near and blob.area + piece.area < COVERED * max(body.area, self._look.area):
                blob = Blob(np.vstack([blob.pixels, piece.pixels]), blob.peak)
                spare.remove(piece)
        return blob

    def _follow(self, blob: Blob, body: Body, time: float) -> None:
        body.move(blob.centre, time, GAIN)
        body.covered = 0.0
        if abs(np.log(blob.area / self._look.area)) < np.log(LIKE):
            body.spread, body.area = blob.spread, body.area + (blob.area - body.area) / 10

    def _share(self, blob: Blob, bodies: list[Body], time: float) -> None:
        positions = np.array([body.expected(time) for body in bodies])
        stacked = np.hypot(*np.ptp(positions, axis=0)) < self._look.width / 2
        covered = stacked or blob.area < COVERED * max(body.area for body in bodies)
        if covered:  # they coast, around the blob's centre
            positions += blob.centre - positions.mean(axis=0)
        else:
            _fit(_thinned(blob.pixels), positions, bodies)
        for body, position in zip(bodies, positions, strict=True):
            body.covered = body.covered + time - body.seen if covered else 0.0
            body.move(position, time, 0 if covered else SHARED_GAIN)
        if max(body.covered for body in bodies) > LONGEST_COVERED:
            self._give_up(bodies)

    def _begin(self, spare: list[Blob], time: float) -> None:
        look = self._look
        if len(self._bodies) == self._robots:
            return
        sized = (b for b in spare if look.strong(b) and 1 / LIKE**2 < b.area / look.area < LIKE**2)
        blobs = sorted(sized, key=look.unlikeness)
        blobs = [blob for blob in blobs if look.unlikeness(blob) < 2]
        blobs = blobs[: self._robots - len(self._bodies)]
        for left, blob in zip(range(len(blobs))[::-1], blobs, strict=True):
            several = self._last is None and blob.area > PAIR * look.area
            room = self._robots - len(self._bodies) - left
            along = np.argsort(blob.pixels @ np.linalg.eigh(blob.spread)[1][:, 1])
            parts = min(round(blob.area / look.area), room) if several else 1
            for part in (Blob(pixels, 0) for pixels in np.array_split(blob.pixels[along], parts)):
                number = next(self._numbers)
                self._bodies.append(Body(number, part.centre, part.spread, part.area, time))

    def _give_up(self, bodies: list[Body]) -> None:
        self.lost |= {body.number: body.seen - body.covered for body in bodies}
        self._bodies = [body for body in self._bodies if body not in bodies]


def _fit(pixels: Floats, positions: Floats, bodies: list[Body]) -> None:
    """Move and turn the bodies' ellipses to cover the pixels. Where they overlap, both count."""
    spreads, expected = np.array([body.spread for body in bodies]), positions.copy()
    sizes = np.linalg.eigvalsh(spreads)
    for _ in range(FIT_STEPS):
        offsets = pixels - positions[:, None]
        distances = ((offsets @ np.linalg.inv(spreads)) * offsets).sum(axis=-1)
        owned = (distances < 4) | (distances == distances.min(axis=0))  # an ellipse ends at 2σ
        for index in np.flatnonzero(owned.sum(axis=1) > 2):
            part = Blob(pixels[owned[index]], 0)
            axes = np.linalg.eigh(part.spread)[1]
            positions[index], spreads[index] = part.centre, axes * sizes[index] @ axes.T
    # Two ellipses can slide past each other as they settle.
    _, order = linear_sum_assignment(((expected[:, None] - positions) ** 2).sum(axis=-1))
    positions[:] = positions[order]
    for body, spread in zip(bodies, spreads[order], strict=True):
        body.spread = spread


def _thinned(pixels: Floats) -> Floats:
    return pixels[:: 1 + len(pixels) // FIT_PIXELS]
