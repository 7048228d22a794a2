"""The console of a running trial: `python -m tank_trials.console.live RUN PORT`."""

import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from neuromast.msg import RollCall
from neuromast_core.threads import one_thread
from tank_trials.bags.decoding import leading_stamp
from tank_trials.console.history import History
from tank_trials.console.markers import MarkerOutput
from tank_trials.console.remote import Remote, remote
from tank_trials.console.scene import WINDOW, Scene
from tank_trials.graph.plan import CLOCK, CONSOLE, DIAGNOSTICS, ROLL_CALL, plan_topics
from tank_trials.graph.signals import stop_requests
from tank_trials.graph.stamps import SECOND, nanoseconds
from tank_trials.graph.wiring import QOS, message_class
from tank_trials.runner.claims import is_claimed
from tank_trials.runs import Run

if TYPE_CHECKING:
    from tank_trials.console.page import Page

FRAME_PERIOD = 0.1  # s
STANDSTILL = 1.0  # s without /clock, after which a simulated trial is frozen
LAST_WORD = 2.0  # s for which a console that is told to end waits to hear how its trial ended
DELIVERY = 0.3  # s for the page to be sent its last state
UNKNOWN = "not known"
ENDINGS = {
    "completed": "The trial ran to its end.",
    "interrupted": "The trial was interrupted.",
    "failed": "The trial failed.",
}
# A console that falls behind must cost the trial nothing.
GLIMPSES = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)


class Listener:
    """Feeds a scene from the graph, and keeps the trial's time."""

    def __init__(self, node: Any, run: Run) -> None:
        scenario = run.scenario
        classes = {name: message_class(row) for name, row in plan_topics(scenario).items()}

        def decode(topic: str, payload: bytes) -> Any:
            return deserialize_message(payload, classes[topic.partition(" ")[0]])

        self.scene = Scene(scenario, History(decode, WINDOW))
        self._run, self._clock = run, 0 if scenario.simulated else None
        self._began: int | None = None
        self._ticked: float | None = None
        for name, row in self.scene.topics.items():
            qos = GLIMPSES if row.rate and row != DIAGNOSTICS else QOS[row.qos]
            node.create_subscription(
                classes[name], name, partial(self.scene.hear, name), qos, raw=True
            )
        self.closing = False
        """Whether any node has left."""
        node.create_subscription(RollCall, ROLL_CALL.name, self._note, QOS[ROLL_CALL.qos])
        if scenario.simulated:
            node.create_subscription(
                classes[CLOCK.name], CLOCK.name, self._tick, GLIMPSES, raw=True
            )

    def now(self) -> int:
        return time.time_ns() if self._clock is None else self._clock

    @property
    def frozen(self) -> float:
        """s for which simulated time has stood still, if that is long."""
        still = 0 if self._ticked is None else time.monotonic() - self._ticked
        return still if still > STANDSTILL else 0

    def clock(self) -> str:
        if self._began is None:
            self._began = 0 if self._ticked else self._run.record().get("began_ns")
        if self._began is None:
            return "Starting"
        times = (self.now() - self._began) / SECOND, self._run.scenario.duration
        return " of ".join(str(timedelta(seconds=int(max(each, 0)))) for each in times)

    def _note(self, entry: Any) -> None:
        self.closing |= entry.state == RollCall.GONE

    def _tick(self, payload: bytes) -> None:
        self._clock, self._ticked = leading_stamp(payload), time.monotonic()


def attend(run: Run, port: int | None, announce: Callable[[str | None], None]) -> NoReturn:
    """Until the trial ends, or a signal comes. With no port there are only the markers."""
    hosts = run.scenario.hosts
    with stop_requests() as stop_requested, remote(CONSOLE[1:], hosts) as link:
        with one_thread(), ExitStack() as stack:
            listener = Listener(link.node, run)
            markers = MarkerOutput(link.node, listener.scene)
            link.node.create_timer(FRAME_PERIOD, lambda: markers.publish(listener.now()))
            page, address = _open_page(stack, link, listener, run, port) if port else (None, None)
            announce(address)
            leaves_at = math.inf
            while not (ending := _ending(run)) and time.monotonic() < leaves_at:
                deadline = time.monotonic() + FRAME_PERIOD
                while time.monotonic() < deadline:
                    link.executor.spin_once(FRAME_PERIOD)
                # Ctrl-C reaches the trial too, whose nodes may take a while to close.
                if stop_requested() and (leaves_at == math.inf or listener.closing):
                    leaves_at = time.monotonic() + LAST_WORD
            if page:
                page.end(*ending or ("The console was closed. The trial goes on.", UNKNOWN))
                time.sleep(DELIVERY)
        sys.stdout.flush()
        os._exit(0)  # as a node's process does, since the trial's nodes are leaving too


def _ending(run: Run) -> tuple[str, str] | None:
    """What to say of a trial that is over, and of its robots."""
    launched = is_claimed(run.folder)
    record = run.record() if run.folder.exists() else {"outcome": "failed"}
    if told := ENDINGS.get("failed" if record.get("failure") else record["outcome"]):
        return f"{told} {record.get('failure') or ''}", "ended"
    return None if launched else ("The trial was killed. Check that the robots are off.", UNKNOWN)


def _open_page(
    stack: ExitStack, link: Remote, listener: Listener, run: Run, port: int
) -> tuple["Page", str]:
    from tank_trials.console.controls import Controls
    from tank_trials.console.page import Page, address_of, serving

    server = stack.enter_context(serving(port, run.scenario.name))
    page, scene = Page(server, listener.scene), listener.scene
    controls = (
        None if run.scenario.replay else Controls(server, page, scene, link, run, listener.now)
    )

    def refresh() -> None:
        if server.get_clients():
            alerts, frozen = controls.alerts if controls else [], listener.frozen
            if frozen:
                alerts.append(f"The trial is frozen: its clock has stood still for {frozen:.0f} s.")
            page.show(listener.now() + nanoseconds(frozen), clock=listener.clock(), alerts=alerts)

    link.node.create_timer(FRAME_PERIOD, refresh)
    return page, address_of(server)


if __name__ == "__main__":
    attend(
        Run.open(Path(sys.argv[1])),
        int(sys.argv[2]),
        lambda at: print(f"Console: {at}", flush=True),
    )
