"""One metric of metrics.json, as robots and fleets have it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tank_trials.analysis.estimates import Kind, Sample
from tank_trials.analysis.members import Member

FLEET, ROBOT = "fleet.", "robot."
NOT_COUNTED = "not_counted_s."  # of which a run lists only the causes that it met


@dataclass(frozen=True)
class Metric:
    name: str
    """As in metrics.json. One that a fleet has too is the fleet's, unless it follows `robot.`."""

    @property
    def key(self) -> str:
        return self.name.removeprefix(FLEET).removeprefix(ROBOT)

    @property
    def needs_every_run(self) -> bool:
        """A time to some event is missing from just those runs that were slowest."""
        return self.key.startswith("time_to_")

    @staticmethod
    def names_in(member: Member) -> set[str]:
        """Of all that can be compared: numbers, truths, and what was withheld."""
        names = (name for name, value in member.metrics.items() if not isinstance(value, str))
        return {name for name in names if not name.startswith(("scoring.", "as_recorded."))}

    def holders(self, members: Sequence[Member]) -> list[Member]:
        """Those of one run that give it."""
        unmet = self.key.startswith(NOT_COUNTED)
        have = [m for m in members if self.key in self.names_in(m) or (unmet and not m.fleet)]
        fleets = [m for m in have if m.fleet and not self.name.startswith(ROBOT)]
        systems = {fleet.settings["system"] for fleet in fleets}
        robots = [m for m in have if not m.fleet and m.settings["system"] not in systems]
        return fleets if self.name.startswith(FLEET) else fleets + robots

    def value(self, member: Member) -> float | None:
        value = member.metrics.get(self.key, 0 if self.key.startswith(NOT_COUNTED) else None)
        return None if value is None else float(value)

    def kind(self, members: Sequence[Member]) -> Kind:
        if self.key == "success" and all(m.success for m in members):
            return "successes"
        if self.key == "finds_per_hour" and all(m.finds for m in members):
            return "events"
        truths = members and all(isinstance(m.metrics.get(self.key), bool) for m in members)
        return "successes" if truths else "value"

    def sample(self, units: Sequence[Sequence[Member]]) -> Sample:
        """Of members that have a value, gathered by run. Rates weigh as their episodes or hours."""
        kind = self.kind([member for unit in units for member in unit])

        def parts(member: Member, among: int) -> tuple[float, float]:
            if kind == "successes" and self.key == "success" and member.success:
                return member.success.hits, member.success.trials
            if kind == "events" and member.finds:
                return member.finds.count, member.finds.seconds / 3600
            return (self.value(member) or 0) / among, 1 / among

        sums = [np.sum([parts(member, len(unit)) for member in unit], axis=0) for unit in units]
        totals, weights = np.array(sums, float).reshape(-1, 2).T
        return Sample(totals, weights, kind)
