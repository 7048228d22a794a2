"""The water that a scenario's robots share."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from flow_fields.field import FlowField
from flow_fields.turbulent_jets import JetProfile, TurbulentJets
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters
from neuromast_core.seeds import stream

LAYOUTS = ("paper", "random")
LAYOUT_JETS = 3
MAX_JETS = 100
WALL_CLEARANCE = 3  # nozzle diameters between a random jet and the walls
JET_CLEARANCE = 5  # nozzle diameters between random jets
LAYOUT_ATTEMPTS = 1000

Side = Annotated[float, Field(ge=0.5, le=1000)]


class Water(Parameters):
    tank: tuple[Side, Side] = (4.8, 1.8)
    """m along x and y, from the origin in one corner."""
    jets: tuple[tuple[float, float], ...] = Field((), max_length=MAX_JETS)
    """m, the centres as [[x, y], ...]; or three by `paper` (along the middle) or `random`."""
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
    def _keep_jets_in_the_tank(self) -> Self:
        length, width = self.tank
        for x, y in self.jets:
            if not (0 <= x <= length and 0 <= y <= width):
                raise InputError(f"the jet at [{x}, {y}] is outside the {length} × {width} m tank")
        return self

    @property
    def centres(self) -> Floats:
        return np.array(self.jets).reshape(-1, 2)

    def lay_out(self, layout: str, rng: np.random.Generator) -> Floats:
        """Jet centres [3, 2] by the name of a layout."""
        if layout not in LAYOUTS:
            raise unknown("jet layout", layout, LAYOUTS)
        tank = np.array(self.tank)
        if layout == "paper":
            along = (np.arange(LAYOUT_JETS) + 0.5) / LAYOUT_JETS
            return np.column_stack([along * tank[0], np.full(LAYOUT_JETS, tank[1] / 2)]).round(6)
        margin = WALL_CLEARANCE * self.nozzle
        pairs = np.triu_indices(LAYOUT_JETS, 1)
        for _ in range(LAYOUT_ATTEMPTS if (tank > 2 * margin).all() else 0):
            centres = np.round(rng.uniform(margin, tank - margin, (LAYOUT_JETS, 2)), 6)
            gaps = np.linalg.norm(centres[pairs[0]] - centres[pairs[1]], axis=1)
            if gaps.min() >= JET_CLEARANCE * self.nozzle:
                return centres
        raise InputError(
            f"the tank is too small for {LAYOUT_JETS} random jets {WALL_CLEARANCE} D from the "
            f"walls and {JET_CLEARANCE} D apart; list their centres instead"
        )

    def field(self, seed: int, centres: Floats | None = None) -> FlowField:
        """The flow, with jets at `centres` [..., jets, 2] if not at the scenario's own."""
        centres = self.centres if centres is None else centres
        rng = stream(seed, "water")
        if self.file is None:
            return TurbulentJets(centres, self.jet, rng)

        # Only scenarios with a file wait for HDF5 and Numba.
        from flow_fields.field_file import FieldFile
        from flow_fields.placed import CopiesAtJets, FieldOverTank
        from tank_trials.graph.water_file import at_jets, check_field

        file = FieldFile(self.file)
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
        from flow_fields.field_file import FieldFile
        from tank_trials.graph.water_file import check_duration, check_field

        with FieldFile(self.file) as file:
            check_field(self, file)
            check_duration(self, file, duration)
            return self.model_copy(update={"checksum": file.checksum})
