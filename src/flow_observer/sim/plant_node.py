"""The node that is the wake, and every simulated swimmer in it."""

from functools import cache
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry as OdometryMessage

from flow_observer.method.compensation import Odometry
from flow_observer.method.swimmer import PROBE_NOISE, PROBES, SPEED
from flow_observer.nodes.messages import pair
from flow_observer.preparation import field_of
from flow_observer.sim.instruments import Instruments
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.plant import Outcome, Plant, white_noise
from flow_observer.sim.recorded_wake import RecordedWake
from flow_observer.sim.settings import PlantSettings
from flow_observer.sim.water import Water
from neuromast.msg import ProbeFlow, WakeMission
from neuromast_core.seeds import stream
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import nanoseconds, stamped
from tank_trials.safety.interlock import Interlock

TICK = 0.02  # s, on the wall clock


class PlantNode(TrialNode[PlantSettings]):
    def setup(self) -> None:
        load = cache(RecordedWake)  # swimmers in the same field share its memory
        self._swimmers = [
            _Swimmer(self, name, load(*field_of(self.settings_of(name))))
            for name in self.plan.robots
        ]
        self.follow_time(self._tick, TICK)

    def reset(self) -> None:
        for swimmer in self._swimmers:
            swimmer.reset()

    def close(self) -> None:
        for swimmer in self._swimmers:
            swimmer.interlock.disarm()

    def _tick(self, now: int) -> None:
        for swimmer in self._swimmers:
            swimmer.catch_up(now)


class _Swimmer:
    """Is released on a new mission as soon as the last has ended."""

    _begun: bool
    _ended: bool

    def __init__(self, node: PlantNode, name: str, water: Water) -> None:
        self._node, self._name, self._water = node, name, water
        self._settings = settings = node.settings_of(name)
        self._period, self._origin = nanoseconds(settings.period), complex(*settings.origin)
        self._delay = settings.odometry_delay * self._period
        self.interlock = Interlock(node, name, "drive", settings.watchdog)
        frame = node.frame(robot=name)
        # Made once: building a message costs about as much as sending it.
        self._probe, self._mission = ProbeFlow(), WakeMission()
        self._odometry, self._truth = OdometryMessage(), OdometryMessage()
        self._probe.header.frame_id, self._mission.header.frame_id = frame, "tank"
        for message in (self._odometry, self._truth):
            message.header.frame_id, message.child_frame_id = "tank", frame
        self._odometry.twist.covariance[[0, 7]] = (settings.odometry_noise * settings.stream) ** 2
        self._outputs = {
            topic: node.output(topic, name)
            for topic in ("odometry", "mission", "probe", "ground_truth")
        }

    def reset(self) -> None:
        self.interlock.disarm()
        # Streams of their own give every interface the same missions, however long each takes.
        self._missions = stream(self._node.assignment.seed, f"{self._name}/missions")
        self._noise = self._node.random(self._name)
        self._samples: Cadence | None = None
        self._mission.number = 0
        self._release()

    def catch_up(self, now: int) -> None:
        # Late enough for the first odometry to have a stamp.
        self._samples = self._samples or self._node.cadence(self._period, now, self._delay)
        for stamp in self._samples.due(now):
            if self._ended:
                self._release()
            elif self._begun:
                self._advance(self.interlock.command(stamp - self._period))
            self._begun, self._ended = True, self._plant.outcome[0] != Outcome.UNDER_WAY
            self._publish(stamp)

    def _release(self) -> None:
        self._plant = Plant(self._water, draw_missions(1, self._water.duration, self._missions))
        self._instruments = Instruments(self._plant, self._settings.odometry_delay)
        self._begun = self._ended = False
        self._mission.number += 1

    def _advance(self, command: Any | None) -> None:
        speed, yaw_rate = (command.twist.linear.x, command.twist.angular.z) if command else (0, 0)
        speed = min(max(speed / self._settings.stream, 0), SPEED)
        self._plant.advance(np.array([yaw_rate * self._settings.time]), speed)

    def _publish(self, stamp: int) -> None:
        plant, settings, probe, mission = self._plant, self._settings, self._probe, self._mission
        noise = white_noise(self._noise, 1, len(PROBES) + 1)
        probed, odometry = self._instruments.read(
            PROBE_NOISE * noise[:, :-1], settings.odometry_noise * noise[:, -1]
        )
        probe.centre, probe.left, probe.right = (
            pair(reading, settings.stream) for reading in probed.relative[0]
        )
        probe.yaw_rate = float(probed.yaw_rate[0]) / settings.time
        mission.target = pair(plant.target[0] * settings.diameter + self._origin, 1)
        mission.time_left = 0.0 if self._ended else float(plant.time_left[0]) * settings.time
        self._fill(self._odometry, odometry)
        self._fill(self._truth, Odometry(plant.position, plant.facing, plant.velocity))
        self._truth.twist.twist.angular.z = probe.yaw_rate
        self._outputs["odometry"].publish(stamped(self._odometry, stamp - self._delay))
        self._outputs["mission"].publish(stamped(mission, stamp))
        self._outputs["probe"].publish(stamped(probe, stamp))
        self._outputs["ground_truth"].publish(stamped(self._truth, stamp))

    def _fill(self, message: Any, odometry: Odometry) -> None:
        pose, linear = message.pose.pose, message.twist.twist.linear
        position = complex(odometry.position[0]) * self._settings.diameter + self._origin
        half_turn = complex(odometry.facing[0]) ** 0.5
        pose.position.x, pose.position.y = position.real, position.imag
        pose.orientation.w, pose.orientation.z = half_turn.real, half_turn.imag
        linear.x, linear.y = pair(odometry.velocity[0], self._settings.stream).tolist()
