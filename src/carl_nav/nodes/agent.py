"""The node that keeps a micro-ROS agent running on the board's serial device."""

import time

from carl_nav.board.settings import AgentSettings
from carl_nav.devices import agent
from neuromast_core.errors import InputError
from tank_trials.graph.health import Health
from tank_trials.graph.node import TrialNode

WATCH_PERIOD = 0.5  # s
PARTING_TIME = 0.5  # s for which the agent stays after a trial, to carry the disarming


class AgentNode(TrialNode[AgentSettings]):
    def setup(self) -> None:
        self._program = agent.check(self.settings)
        self._health = Health(self)
        self._leaves_at = 0.0
        self._start()
        self.every(WATCH_PERIOD, self._watch)

    def close(self) -> None:
        self._leaves_at = time.monotonic() + PARTING_TIME

    def lingering(self) -> bool:
        return time.monotonic() < self._leaves_at

    def release(self) -> None:
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        domain = self.context.get_domain_id()
        self._process = agent.start(self._program, self.settings.device, domain)

    def _watch(self) -> None:
        code = self._process.poll()
        fault = "" if code is None else f"{self._program} ended with code {code}"
        if not self.started():
            if fault:
                raise InputError(f"{fault}; run it by hand on {self.settings.device} to see why")
            return
        self._health.report(self.now(), fault and f"{fault}, and is started again")
        if fault:
            self._start()
