"""The water that a scenario's robots share."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations
from operator import add
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from flow_fields.eddies import Eddies, EddySettings
from flow_fields.flow import Current, Flow
from flow_fields.obstructed import ObstructedCurrent, Wake
from flow_fields.turbulent_jets import Jet, JetProfile, TurbulentJets
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters
from neuromast_core.seeds import stream
from neuromast_core.tank import Obstacle, Tank

LAYOUTS = ("paper", "random")
LAYOUT_JETS = 3
MAX_JETS = 100
MAX_OBSTACLES = 32
WALL_CLEARANCE = 3  # nozzle diameters between a random jet and the walls
JET_CLEARANCE = 5  # nozzle diameters between random jets
LAYOUT_ATTEMPTS = 1000

Side = Annotated[float, Field(ge=0.5, le=1000)]
Speed = Annotated[float, Field(ge=-5, le=5)]
AnyJet = Annotated[
    Annotated[tuple[float, float], Tag("centre")] | Annotated[Jet, Tag("jet")],
    Discriminator(lambda jet: "jet" if isinstance(jet, dict | Jet) else "centre"),
]


class Water(Parameters):
    tank: tuple[Side, Side] = (4.8, 1.8)
    """m along x and y, from the origin in one corner."""
    shape: Literal["box", "round"] = "box"
    """A round tank fits in the square that `tank` gives, as [diameter, diameter]."""
    depth: float | None = Field(None, ge=0.1, le=10_000)
    """m from the surface to the floor; unless given, it is deep enough for any robot."""
    obstacles: tuple[Obstacle, ...] = Field((), max_length=MAX_OBSTACLES)
    """From floor to surface, as [{centre: [x, y], diameter: m}, {centre: [x, y], size: [x, y]}]."""
    current: tuple[Speed, Speed] = (0.0, 0.0)
    """m/s along x and y. It passes through the walls, as in a flume, and around obstacles."""
    eddies: EddySettings | None = None
    """As {speed: m/s RMS on each axis}, and perhaps a `size` in m and a `lifetime` in s."""
    wake: Wake | None = None
    """A post that sheds vortices in the current, as {centre: [x, y], diameter: m}."""
    jets: tuple[AnyJet, ...] = Field((), max_length=MAX_JETS)
    """m, the centres as [[x, y], ...]; or three by `paper` (along the middle) or `random`. A jet
    may be {centre: [x, y]} with a `speed`, `depth` or `direction` of its own."""
    nozzle: float = Field(0.1, gt=0, le=5)
    """m, the jets' outlet diameter D, which is the unit of distance in scoring."""
    jet: JetProfile = JetProfile()
    file: Path | None = None
    """A stored field to use in place of the synthetic `jet`, relative to the scenario file."""
    placement: Literal["auto", "tank", "jets"] = "auto"
    """`tank` lays the file over the tank, and `jets` puts a looped copy at each jet. `auto` is
    `jets` for a file from `flow jet`, and `tank` for any other."""
    origin: tuple[float, float] = (0.0, 0.0)
    """m to the file's x = y = 0, from the tank's corner or from each jet's centre."""
    loop: bool = False
    """Repeat a file laid over the tank, if it is shorter than the trial."""
    checksum: str | None = None
    """Of the file, filled in when it is checked, so that a report never draws another."""

    @field_validator("jets", mode="before")
    @classmethod
    def _refuse_unknown_layouts(cls, jets: Any) -> Any:
        if isinstance(jets, str):  # known ones are laid out as the scenario is read
            raise unknown("jet layout", jets, LAYOUTS)
        return jets

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        (length, width), tank = self.tank, self.geometry
        if tank.round and length != width:
            raise InputError(
                f"a round tank is as long as it is wide, not {length} × {width} m; "
                "set water.tank=[diameter, diameter]"
            )
        if self.wake and not any(self.current):
            raise InputError("a wake needs a current to shed it; set water.current")
        empty, outside = Tank(self.tank, round=tank.round), f"outside the {self.extent}"
        for obstacle in tank.obstacles:
            if empty.clearance(np.array(obstacle.centre)) < 0:
                raise InputError(f"the obstacle at {list(obstacle.centre)} is {outside}")
        for one, other in combinations(tank.obstacles, 2):
            if one.gap_to(other) <= 0:
                raise InputError(
                    f"the obstacles at {list(one.centre)} and {list(other.centre)} touch; "
                    "leave a gap between them"
                )
        if tank.obstacles and not len(tank.open_water()):
            raise InputError("the obstacles fill the tank")
        for jet in self.each_jet:
            place, centre = f"the jet at {list(jet.centre)}", np.array(jet.centre)
            if empty.clearance(centre) < 0:
                raise InputError(f"{place} is {outside}")
            if tank.clearance(centre) < 0:
                raise InputError(f"{place} is inside an obstacle")
            if self.file is None and (jet.depth or self.jet.depth) > tank.depth:
                raise InputError(f"{place} is below the floor; lower water.jet.depth")
        return self

    @property
    def geometry(self) -> Tank:
        obstacles = self.obstacles + ((self.wake.post,) if self.wake else ())
        return Tank(self.tank, self.depth or math.inf, self.shape == "round", obstacles)

    @property
    def extent(self) -> str:
        """For messages."""
        length, width = self.tank
        return f"round {length} m tank" if self.shape == "round" else f"{length} × {width} m tank"

    @property
    def each_jet(self) -> list[Jet]:
        return [jet if isinstance(jet, Jet) else Jet(centre=jet) for jet in self.jets]

    @property
    def centres(self) -> Floats:
        centres = [jet.centre if isinstance(jet, Jet) else jet for jet in self.jets]
        return np.array(centres).reshape(-1, 2)

    @property
    def still(self) -> bool:
        speeds = [self.jet.speed if jet.speed is None else jet.speed for jet in self.each_jet]
        return not any([self.file, *self.current, self.eddies and self.eddies.speed, *speeds])

    def level_flows(self) -> list[str]:
        """The keys of its flows that neither rise nor sink."""
        level = {
            "current": any(self.current),
            "eddies": self.eddies and self.eddies.speed,
            "jets": any(not jet.direction[2] for jet in self.each_jet),
        }
        if self.file is not None:
            from flow_fields.field_file import FieldFile

            # A run outlives its field, and `checked` refuses one that is needed.
            with suppress(InputError), FieldFile(self.file) as file:
                level["file"] = not file.attributes["peak_w"]
        return [key for key, present in level.items() if present]

    def lay_out(self, layout: str, rng: np.random.Generator) -> Floats:
        """Jet centres [3, 2] by the name of a layout."""
        if layout not in LAYOUTS:
            raise unknown("jet layout", layout, LAYOUTS)
        tank = np.array(self.tank)
        if layout == "paper":
            along = (np.arange(LAYOUT_JETS) + 0.5) / LAYOUT_JETS
            return np.column_stack([along * tank[0], np.full(LAYOUT_JETS, tank[1] / 2)]).round(6)
        margin, geometry = WALL_CLEARANCE * self.nozzle, self.geometry
        pairs = np.triu_indices(LAYOUT_JETS, 1)
        for _ in range(LAYOUT_ATTEMPTS if (tank > 2 * margin).all() else 0):
            centres = np.round(rng.uniform(margin, tank - margin, (LAYOUT_JETS, 2)), 6)
            gaps = np.linalg.norm(centres[pairs[0]] - centres[pairs[1]], axis=1)
            apart = gaps.min() >= JET_CLEARANCE * self.nozzle
            if apart and (geometry.plain or geometry.clearance(centres).min() >= margin):
                return centres
        raise InputError(
            f"the tank is too small for {LAYOUT_JETS} random jets {WALL_CLEARANCE} D from the "
            f"walls and {JET_CLEARANCE} D apart; list their centres instead"
        )

    def field(
        self, seed: int, centres: Floats | None = None, trials: Sequence[int] | None = None
    ) -> Flow:
        """The sum of its flows, with jets at `centres` [..., jets, 2] if not at its own.

        `trials` numbers those of a batch, each of which meets eddies of its own at points
        [..., batch, 3]. They count from 0 unless given, and a single run is trial 0.
        """
        centres, tank = self.centres if centres is None else centres, self.geometry
        trials = trials or range(len(centres) if centres.ndim > 2 else 1)
        flows: list[Flow] = []
        if self.file is not None:
            flows.append(self._stored(self.file, centres, stream(seed, "water")))
        elif centres.size:
            own = [jet for jet in self.jets if isinstance(jet, Jet)]
            if own and centres.shape[-2] != len(self.jets):
                raise InputError(
                    f"{len(self.jets)} jets with settings of their own cannot be laid out as "
                    f"{centres.shape[-2]}; leave out --jets"
                )
            jets, rng = self.each_jet if own else (), stream(seed, "water")
            flows.append(TurbulentJets(centres, self.jet, rng, jets, tank, trials))
        if any(self.current) and tank.obstacles:
            phases = [stream(seed, f"wake/{trial}").uniform(0, math.tau) for trial in trials]
            phase = np.squeeze(phases)
            flows.append(ObstructedCurrent(self.current, tank.obstacles, self.wake, phase))
        elif any(self.current):
            flows.append(Current(*self.current))
        if self.eddies and self.eddies.speed:
            rngs = [stream(seed, f"eddies/{trial}") for trial in trials]
            flows.append(Eddies(self.eddies, tank, rngs))
        return reduce(add, flows) if flows else Current()

    def _stored(self, path: Path, centres: Floats, rng: np.random.Generator) -> Flow:
        # Only scenarios with a file wait for HDF5 and Numba.
        from flow_fields.field_file import FieldFile
        from flow_fields.placed import CopiesAtJets, FieldOverTank
        from tank_trials.graph.water_file import at_jets, check_field

        file = FieldFile(path)
        if self.checksum not in (None, file.checksum):
            raise InputError(f"{self.file} has changed since; set water.checksum=null to accept it")
        check_field(self, file)
        if at_jets(self, file):
            return CopiesAtJets(file, centres + self.origin, rng)
        if centres.shape[-2:] != self.centres.shape or (centres != self.centres).any():
            raise InputError(
                f"the jets in {self.file} cannot be moved; leave out --jets, and list where they "
                "are in water.jets"
            )
        return FieldOverTank(file, np.array(self.origin), loop=self.loop)

    def checked(self, duration: float) -> Self:
        """This water with its file's checksum, if the file can serve a trial of `duration` s."""
        if self.file is None:
            return self
        if self.jet != JetProfile() or any(jet != Jet(centre=jet.centre) for jet in self.each_jet):
            raise InputError(
                f"{self.file} takes the place of the synthetic jets, so their settings would do "
                "nothing; leave out water.jet, and give water.jets as [[x, y], ...]"
            )
        from flow_fields.field_file import FieldFile
        from tank_trials.graph.water_file import check_duration, check_field

        with FieldFile(self.file) as file:
            check_field(self, file)
            check_duration(self, file, duration)
            return self.model_copy(update={"checksum": file.checksum})
