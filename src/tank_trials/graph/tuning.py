"""A node's ROS parameters, and changes to them that a replay can repeat."""

import json
from collections import deque
from typing import TYPE_CHECKING, Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult

from neuromast.msg import ParameterChange
from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters, validated
from tank_trials.graph.plan import PARAMETER_CHANGES
from tank_trials.graph.ros_parameters import changed, flattened
from tank_trials.graph.stamps import from_time, nanoseconds, set_time, stamped

if TYPE_CHECKING:
    from tank_trials.graph.node import TrialNode

# A change acts this long after it is made, so on the same input however late a replay delivers it.
DELAY = nanoseconds(0.3)


class Tuning:
    def __init__(self, node: "TrialNode[Any]") -> None:
        self._node, self._given = node, node.assignment
        self.latest: int | None = None
        """The stamp of the last input that the node joined. One that joins none changes at once."""
        self._pending: deque[tuple[int, Parameters]] = deque()
        self._declare()
        node.add_on_set_parameters_callback(self._vet)
        node.add_post_set_parameters_callback(self._accept)
        if node.tunable and node.backend == "replay":
            node.listen(PARAMETER_CHANGES.name, self._repeat)
        elif node.tunable and self._given.mode == "realtime":
            self._record = node.output(PARAMETER_CHANGES.name)

    def reach(self, stamp: int) -> None:
        """Call this before handling an input."""
        self.latest = stamp
        while self._pending and self._pending[0][0] <= stamp:
            self._node.adopt(self._pending.popleft()[1])

    def _declare(self) -> None:
        node, whole = self._node, self._given
        shared = whole.mode != "alone" and whole.plan.namespace == "/"
        for given, robot in ((g, r) for g in whole.parts or [whole] for r in g.plan.robots):
            prefix = (f"{robot}." + f"{given.plan.name}." * bool(whole.parts)) * shared
            for settings in (given.settings[robot], given.supplied[robot]):
                for name, value, meaning in flattened(settings, prefix):
                    about = ParameterDescriptor(
                        description=meaning,
                        read_only=not self._is_tunable(name),
                        dynamic_typing=True,
                    )
                    node.declare_parameter(name, value, about, ignore_override=True)

    def _vet(self, parameters: list[Any]) -> Any:
        try:
            if any(each.name == "use_sim_time" for each in parameters):
                raise InputError("use_sim_time cannot change while the node runs")
            if values := self._settings_among(parameters):
                if self._given.key.required or self._node.backend == "replay":
                    raise InputError("parameters cannot be set in a replay, or across hosts")
                self._node.check_settings(self._with(values))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _accept(self, parameters: list[Any]) -> None:
        node = self._node
        if not (values := self._settings_among(parameters)):
            return
        stamp = node.now() if self.latest is None else self.latest
        acts_from = stamp + DELAY * (self.latest is not None and self._given.mode != "alone")
        self._schedule(values, acts_from)
        for name, value in values.items() if self._given.mode == "realtime" else ():
            text = json.dumps(value, default=list)
            change = ParameterChange(node=node.plan.name, name=name, value=text)
            set_time(change.acts_from, acts_from)
            self._record.publish(stamped(change, stamp))

    def _settings_among(self, parameters: list[Any]) -> dict[str, Any]:
        """A node may declare further parameters in the usual way."""
        return {each.name: each.value for each in parameters if self._is_tunable(each.name)}

    def _is_tunable(self, name: str) -> bool:
        return any(f"{name}.".startswith(f"{each}.") for each in self._node.tunable)

    def _repeat(self, change: Any) -> None:
        if change.node == self._node.plan.name:
            self._schedule({change.name: json.loads(change.value)}, from_time(change.acts_from))

    def _schedule(self, values: dict[str, Any], acts_from: int) -> None:
        self._pending.append((acts_from, self._with(values)))
        if self.latest is None or acts_from <= self.latest:
            while self._pending:
                self._node.adopt(self._pending.popleft()[1])

    def _with(self, values: dict[str, Any]) -> Parameters:
        newest = self._pending[-1][1] if self._pending else self._node.settings
        return validated(type(newest), changed(newest.model_dump(), values), "")
