"""Running a trial in real time, and listening to it from outside."""

import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from timing import COMMAND

from tank_trials.graph.plan import plan_topics
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.wiring import QOS, message_class


class Tap:
    """Keeps DDS's own times of sending and arrival, so that it may be read at leisure."""

    def __init__(self, node: Any, scenario: Scenario, topics: list[str]) -> None:
        table = plan_topics(scenario)
        self.heard: dict[str, list[tuple[Any, Any]]] = {topic: [] for topic in topics}
        self._subscriptions = {
            topic: node.create_subscription(
                message_class(table[topic]), topic, print, QOS[table[topic].qos]
            )
            for topic in topics
        }

    def read(self, pause: float) -> None:
        time.sleep(pause)
        for topic, subscription in self._subscriptions.items():
            while taken := subscription.handle.take_message(subscription.msg_type, False):
                self.heard[topic].append(taken)


@contextmanager
def trial(name: str, *options: object) -> Iterator[tuple[subprocess.Popen[str], Path]]:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "run")
        command = [*COMMAND, "run", name, "--out", str(run), "--json", *map(str, options)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process, run
            finally:
                process.send_signal(signal.SIGINT)
