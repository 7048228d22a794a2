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
        if self._node.assignment.mode == "alone":  # a trial has its console and its verdict
            self._log(fault, news)
        self._sent = (stamp // SECOND, fault)
        level = DiagnosticStatus.WARN if warning else DiagnosticStatus.ERROR
        status = DiagnosticStatus(
            level=level if fault else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=fault or "ok",
            hardware_id=self._node.robot,
            values=[KeyValue(key="news", value=news)] if news else [],
        )
        self._output.publish(stamped(DiagnosticArray(status=[status]), stamp))

    def _log(self, fault: str, news: str) -> None:
        logger, before = self._node.get_logger(), self._sent[1] if self._sent else ""
        if fault and fault != before:
            logger.warning(fault)
        if news or (before and not fault):
            logger.info(news or "all is well again")
