"""The simulated recordings: the paper's 32 for training, and others to test on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from flow_fields.field_file import FieldFile
from flow_fields.lattice.cache import solved
from flow_fields.stored import StoredField
from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen
from whisker_perception.method.layout import RATE
from whisker_perception.method.recording import Recording
from whisker_perception.sim import wakes
from whisker_perception.sim.settings import (
    CYLINDER_DIAMETER,
    FARTHEST,
    NEAREST,
    WIDEST,
    PlantSettings,
)
from whisker_perception.sim.tunnel import Tunnel

Position = tuple[float, float]
Part = Literal["train", "validation", "test"]

_LEVELS = {  # cm: the places across the stream at each distance
    29: (-13, -7, -1, 5, 11),
    40: (-11, -4, 2, 8, 14),
    52: (-14, -8, -2, 4, 12),
    63: (-12, -6, 1, 7, 13),
    75: (-15, -10, -5, 0, 5, 10, 15),
    85: (-9, -3, 5, 9, 15),
}
TRAINING_POSITIONS = [(x / 100, y / 100) for y, row in _LEVELS.items() for x in row]
"""32 on six levels, as in the paper. They hold the six that it names; the others are assumed."""

DURATION = 60  # s a recording
CLEARANCE = 0.01  # m between a test position and any training position
MEMORY = 2**30  # bytes, enough to hold a run's frames


@dataclass(frozen=True)
class Campaign:
    """Recordings in one run of the flow. Each takes any minute of it, or its mirror image."""

    field: StoredField
    part: Part
    seed: int

    def positions(self, count: int) -> Sequence[Position]:
        """The paper's for training; else `count` others, spread evenly over the same rectangle."""
        from scipy.stats import qmc

        if self.part == "train":
            return TRAINING_POSITIONS
        unit = qmc.Halton(2, seed=stream(self.seed, f"{self.part} positions")).random(2 * count + 8)
        drawn = qmc.scale(unit, [-WIDEST, NEAREST], [WIDEST, FARTHEST]).round(3)
        apart = np.linalg.norm(drawn[:, None] - TRAINING_POSITIONS, axis=-1).min(axis=1)
        return [(x, y) for x, y in drawn[apart >= CLEARANCE][:count].tolist()]

    def tunnel(self, name: str, source: Position | None, **changes: Any) -> Tunnel:
        settings = PlantSettings(source=source, **changes)
        rng = stream(self.seed, f"{self.part} {name}")
        needed = (DURATION + 1) * settings.speed / CYLINDER_DIAMETER
        spare = max(wakes.usable(self.field.file) - needed, 0)
        # The whiskers settle before time zero.
        begin = rng.uniform(0, spare) + needed / (DURATION + 1)
        return Tunnel(settings, wakes.Playback(self.field, begin, rng.random() < 0.5), rng)

    def sources(self, count: int, free: int) -> dict[str, Position | None]:
        """By the name of each recording: `count` with the cylinder, and `free` without."""
        named = {f"cylinder_{n:02}": place for n, place in enumerate(self.positions(count), 1)}
        return named | {f"free_stream_{n}": None for n in range(1, free + 1)}

    def record(
        self, count: int = 0, free: int = 1, advance: Advance = unseen, **changes: Any
    ) -> list[Recording]:
        sources, recordings = self.sources(count, free), []
        for name, source in sources.items():
            deflection = self.tunnel(name, source, **changes).deflections(DURATION * RATE)
            recordings.append(Recording(name, source, deflection))
            advance(len(recordings) / len(sources))
        return recordings

    def moving(self, name: str, start: Position, drift: float) -> tuple[Recording, Floats]:
        """A recording of a moving cylinder, and its true x at the end of each second."""
        tunnel = self.tunnel(name, start, drift=drift)
        assert tunnel.cylinder
        recording = Recording(name, start, tunnel.deflections(DURATION * RATE))
        return recording, tunnel.cylinder.across(np.arange(1.0, DURATION + 1))


def campaign(part: Part, seed: int, advance: Advance = unseen) -> Campaign:
    """Its flow is solved the first time, which takes minutes."""
    run = {"train": wakes.TRAINING, "validation": wakes.VALIDATION, "test": wakes.TEST}[part]
    file = FieldFile(solved(run, advance=advance).path)
    return Campaign(StoredField(file, memory=MEMORY), part, seed)
