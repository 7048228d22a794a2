"""What a flow must offer to be solved, recorded and cached."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple, Protocol

from pydantic import BeforeValidator, Field

from flow_fields.field_file import Kind, Units
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters

if TYPE_CHECKING:
    from flow_fields.lattice.solver import Lattice

MAX_SIDE = 100_000  # cells
MAX_DURATION = 10_000  # in the field's unit of time
MAX_STEPS = 10_000_000

Results = dict[str, float | int | bool | None]
Frames = Iterable[Floats]


def cell_counts(example: str) -> BeforeValidator:
    """Lets a lattice be written like `example`."""

    def parse(given: object) -> object:
        if not isinstance(given, str):
            return given
        counts = given.lower().replace("×", "x").split("x")
        if len(counts) != example.count("x") + 1 or not all(map(str.isdecimal, counts)):
            raise InputError(f"write the cells along each axis as in {example}, not '{given}'")
        if max(map(float, counts)) > MAX_SIDE:
            raise InputError(f"a side may have up to {MAX_SIDE:,} cells")
        return tuple(map(int, counts))

    return BeforeValidator(parse)


class Schedule(NamedTuple):
    """A run is a series of equal intervals, and the last of them each give a frame."""

    steps: int
    """In an interval."""
    interval: float
    """Its length, in the field's unit of time."""
    frames: int
    usual_warm_up: int
    """Intervals; only for showing progress."""
    longest_warm_up: int
    frame_size: int
    """Numbers in a frame."""


class Flow(Protocol):
    """A case under way."""

    lattice: "Lattice"
    x: Floats
    y: Floats

    def advance(self, steps: int) -> None: ...

    def signal(self) -> Floats:
        """A few numbers of order 1 that follow the flow."""

    def frame(self) -> Floats:
        """[components, y, x] in the field's units."""

    def has_settled(self, signals: Floats) -> bool:
        """Given the signal at the end of every interval so far."""

    def results(self, signals: Floats, frames: Frames) -> Results:
        """Given the signals and frames of the recorded intervals."""


class Case(Parameters, ABC):
    """Everything that decides a solved field, and so its key in the cache."""

    kind: ClassVar[Kind]
    units: ClassVar[Units]

    lattice: tuple[int, ...]
    steps: Annotated[int | None, Field(ge=1, le=MAX_STEPS)] = None
    """Stop after exactly this many, settled or not, and record up to the second half of them."""

    @abstractmethod
    def schedule(self) -> Schedule: ...

    @abstractmethod
    def start(self, threads: int) -> Flow:
        """Only this imports the solver, so that finding a cached field does not wait for Numba."""

    def planned(self) -> tuple[int, int]:
        """The most intervals of warm-up, and the number of frames."""
        schedule = self.schedule()
        if self.steps is None:
            return schedule.longest_warm_up, schedule.frames
        intervals = -(-self.steps // schedule.steps)
        frames = min(schedule.frames, -(-intervals // 2))
        return intervals - frames, frames

    def safer_options(self) -> str:
        """What to try when the run diverges."""
        return f"--lattice {spelled(tuple(2 * n for n in self.lattice))}"


def spelled(lattice: tuple[int, ...]) -> str:
    return "x".join(map(str, lattice))
