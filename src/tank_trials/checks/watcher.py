"""Runs the checks on what the recorder hears, and ends a trial that is not worth going on with."""

import shutil
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Imu

from neuromast.msg import RollCall
from tank_trials.checks.hosts import RemoteHost
from tank_trials.checks.watch import REMEMBERED, Check, Stream, Verdict, check_disk, implausible_imu
from tank_trials.graph.health import Health
from tank_trials.graph.plan import BEACON, CONDUCTOR, DIAGNOSTICS, plan_nodes
from tank_trials.graph.stamps import SECOND, nanoseconds
from tank_trials.graph.system import EXTERNAL
from tank_trials.runner.trial_part import TrialPart

REVIEW_PERIOD = 0.5  # s of real time
IMU = "sensor_msgs/msg/Imu"


class Watcher:
    def __init__(self, node: TrialPart) -> None:
        self._node, self._scenario = node, node.scenario
        self._verdict = Verdict(nanoseconds(self._scenario.checks.patience))
        self._streams = {stream.topic: stream for stream in self._expected()}
        self._roaming = {n for n, r in self._scenario.robots.items() if r.kind.roams(r.nodes)}
        self._imus: dict[str, deque[Any]] = {
            name: deque(maxlen=REMEMBERED) for name, row in node.topics.items() if row.type == IMU
        }
        self._payloads: dict[str, bytes] = {}
        self._diagnoses: dict[str, Check] = {}
        self._checks: list[Check] = []
        self._hosts = [RemoteHost(node, p) for p in plan_nodes(node.scenario) if p.role == BEACON]
        self._health = Health(node)
        self._began: int | None = None
        self._clock = self._recorded = 0
        self._ending: str | None = None
        node.every(REVIEW_PERIOD, self._review)

    def prepared(self) -> bool:
        return all(host.agreed() for host in self._hosts)

    def hear(self, topic: str, stamp: int, payload: bytes) -> None:
        self._recorded += len(payload)
        if stream := self._streams.get(topic):
            stream.count += 1
            stream.stamp = stamp
            self._payloads[topic] = payload
        elif topic == DIAGNOSTICS.name:
            self._note_diagnoses(deserialize_message(payload, DiagnosticArray))
        elif topic == "/clock":
            self._clock = stamp

    def conclude(self) -> None:
        """Note the verdict in the run, if the trial ever began."""
        if self._began is None:
            return
        faults = [
            f"{check}, from {(since - self._began) / SECOND:.0f} s"
            for since, check in self._verdict.faults.values()
        ]
        self._node.trial.run.update(
            verdict={"faults": faults, "last_checks": list(map(asdict, self._checks))},
            **({"failure": self._ending} if self._ending else {}),
        )

    def _expected(self) -> Iterator[Stream]:
        for name, robot in self._scenario.robots.items():
            rates, external = robot.kind.rates(robot.nodes), robot.backend == EXTERNAL
            for topic in robot.kind.topics:
                if topic.kind in ("sensor", "estimate") and topic.rate:
                    rate = rates.get(topic.name, topic.rate)
                    if external:  # a lab's drivers need only keep up with the quickest loop
                        rate = min(rate, 1 / robot.kind.step)
                    yield Stream(f"/{name}/{topic.name}", rate, topic.kind == "sensor", external)

    def _note_diagnoses(self, array: Any) -> None:
        for status in array.status:
            if status.hardware_id in self._scenario.robots:
                passed = status.level < DiagnosticStatus.ERROR
                check = Check(f"node {status.name}", passed, status.message, status.hardware_id)
                self._diagnoses[status.name] = check

    def _review(self) -> None:
        roll = self._node.roll
        for host in self._hosts:
            host.ask()
        over = CONDUCTOR not in roll.missing(RollCall.GONE)
        if roll.missing(RollCall.READY) or over or self._ending:
            return
        now = self._clock if self._scenario.simulated else self._node.now()
        self._began = now if self._began is None else self._began
        self._checks = list(self._run_checks(now, self._began))
        lasting = self._verdict.weigh(self._checks, now)
        if self._verdict.faults:
            self._health.report(now, "; ".join(map(str, lasting)))
        fatal = [host.review() for host in self._hosts if host.left]
        if fatal := fatal or list(filter(self._ends_trial, lasting)):
            self._ending = "; ".join(map(str, fatal))
            self._node.finished = True

    def _run_checks(self, now: int, began: int) -> Iterator[Check]:
        entries = self._node.roll.entries.values()
        published = {topic for entry in entries for topic in entry.publications}
        for topic, stream in self._streams.items():
            if (stream.count or topic in published) and (check := stream.review(now, began)):
                if not check.passed and check.robot in self._roaming:
                    check = replace(check, passed=True, finding="away on its mission")
                elif check.passed and (fault := self._implausible(topic)):
                    check = replace(check, passed=False, finding=fault)
                yield check
        yield from (c for c in self._diagnoses.values() if c.robot not in self._roaming)
        yield from (host.review() for host in self._hosts)
        run = self._node.trial.run
        duration = nanoseconds(run.record().get("rehearses", self._scenario.duration))
        yield check_disk(shutil.disk_usage(run.folder).free, self._recorded, now - began, duration)

    def _implausible(self, topic: str) -> str:
        if topic not in self._imus:
            return ""
        if payload := self._payloads.pop(topic, None):
            self._imus[topic].append(deserialize_message(payload, Imu))
        return implausible_imu(self._imus[topic])

    def _ends_trial(self, check: Check) -> bool:
        scenario = self._scenario
        if check.robot:
            real = scenario.robots[check.robot].backend != "sim"
        else:
            real = bool(scenario.hosts) or not scenario.simulated
        return scenario.checks.end_trial == "always" or (
            scenario.checks.end_trial == "real" and real
        )
