"""A node's line on /diagnostics."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import DIAGNOSTICS
from tank_trials.graph.stamps import SECOND, stamped


class Health:
    """Published at every change, and once a second between."""

    def __init__(self, node: TrialNode[Any]) -> None:
        self._node = node
        self._output = node.output(DIAGNOSTICS.name)
        self._sent: tuple[int, str] | None = None

    def report(self, stamp: int, fault: str = "", *, warning: bool = False, news: str = "") -> None:
        """An empty `fault` says that all is well. A mere `warning` never spoils a verdict.

        The console tells the operator any `news`.
        """
        if self._sent == (stamp // SECOND, fault) and not news:
            return
        self._sent = (stamp // SECOND, fault)
        level = DiagnosticStatus.WARN if warning else DiagnosticStatus.ERROR
        status = DiagnosticStatus(
            level=level if fault else DiagnosticStatus.OK,
            name=self._node.plan.full_name,
            message=fault or "ok",
            hardware_id=next(iter(self._node.plan.robots), ""),
            values=[KeyValue(key="news", value=news)] if news else [],
        )
        self._output.publish(stamped(DiagnosticArray(status=[status]), stamp))
