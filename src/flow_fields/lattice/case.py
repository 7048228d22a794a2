"""What a flow must offer to be solved, recorded and cached."""

from abc import ABC, abstractmethod
from typing import Annotated, ClassVar, NamedTuple, Protocol

from pydantic import BeforeValidator, Field

from flow_fields.field_file import Kind, Units
from flow_fields.lattice.solver import Lattice
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters

Results = dict[str, float | int | bool | None]


def cell_counts(example: str) -> BeforeValidator:
    """Lets a lattice be written like `example`."""

    def parse(given: object) -> object:
        if not isinstance(given, str):
            return given
        counts = given.lower().replace("×", "x").split("x")
        if len(counts) != example.count("x") + 1 or not all(map(str.isdecimal, counts)):
            raise InputError(f"write the cells along each axis as in {example}, not '{given}'")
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

    lattice: Lattice
    x: Floats
    y: Floats

    def advance(self, steps: int) -> None: ...

    def signal(self) -> Floats:
        """A few numbers of order 1 that follow the flow."""

    def frame(self) -> Floats:
        """[components, y, x] in the field's units."""

    def has_settled(self, signals: Floats) -> bool:
        """Given the signal at the end of every interval so far."""

    def results(self, signals: Floats, frames: Floats) -> Results:
        """Given the signals and frames of the recorded intervals."""


class Case(Parameters, ABC):
    """Everything that decides a solved field, and so its key in the cache."""

    kind: ClassVar[Kind]
    units: ClassVar[Units]

    lattice: tuple[int, ...]
    steps: Annotated[int | None, Field(ge=1, le=10**8)] = None
    """Stop after exactly this many, settled or not, and record up to the second half of them."""

    @abstractmethod
    def schedule(self) -> Schedule: ...

    @abstractmethod
    def start(self, threads: int) -> Flow: ...

    def safer_options(self) -> str:
        """What to try when the run diverges."""
        return f"--lattice {spelled(tuple(2 * n for n in self.lattice))}"


def spelled(lattice: tuple[int, ...]) -> str:
    return "x".join(map(str, lattice))
