"""A node's line on /diagnostics."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import DIAGNOSTICS
from tank_trials.graph.stamps import SECOND, stamped


class Health:
    """Published at every change, and once a second between."""

    def __init__(self, node: TrialNode[Any]) -> None:
        self._node = node
        self._output = node.output(DIAGNOSTICS.name)
        self._sent: tuple[int, str] | None = None

    def report(self, stamp: int, fault: str = "") -> None:
        """An empty `fault` says that all is well."""
        if self._sent == (stamp // SECOND, fault):
            return
        self._sent = (stamp // SECOND, fault)
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK,
            name=self._node.plan.full_name,
            message=fault or "ok",
            hardware_id=self._node.plan.robots[0],
        )
        self._output.publish(stamped(DiagnosticArray(status=[status]), stamp))
