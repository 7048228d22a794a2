"""A wake swimmer, as the world's node runs it."""

from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from flow_observer.method.compensation import Odometry
from flow_observer.method.swimmer import PROBE_NOISE, PROBES, SPEED
from flow_observer.nodes.messages import pair
from flow_observer.preparation import field_of
from flow_observer.sim.afloat import Afloat, TankWater
from flow_observer.sim.instruments import Instruments
from flow_observer.sim.missions import Missions, draw_missions
from flow_observer.sim.plant import Outcome, white_noise
from flow_observer.sim.recorded_wake import RecordedWake
from flow_observer.sim.settings import PlantSettings
from flow_observer.sim.water import Water
from neuromast.msg import ProbeFlow, WakeMission
from tank_trials.graph.stamps import SECOND, nanoseconds, stamped
from tank_trials.safety.interlock import Interlock
from tank_trials.world.parts import Simulated
from tank_trials.world.private import feels_tank
from tank_trials.world.surroundings import Surroundings
from tank_trials.world.truth import Truth

ATTEMPTS = 100
_WAKES: WeakValueDictionary[object, RecordedWake] = WeakValueDictionary()
"""Swimmers of one node in the same field share its memory."""


class Swimmer(Simulated[PlantSettings]):
    """Is released on a new mission as soon as the last has ended."""

    body: Afloat
    _begun: bool
    _ended: bool

    def setup(self) -> None:
        settings, self._wake, self.private = self.settings, None, self.settings.channel
        if settings.channel:
            key = self.node, field_of(settings)
            self._wake = _WAKES[key] = _WAKES.get(key) or RecordedWake(*key[1])
        self.period, self._origin = settings.period, complex(*settings.origin)
        self._period = nanoseconds(settings.period)
        self._delay = settings.odometry_delay * self._period
        self._interlock = Interlock(self.node, self.robot, "drive", settings.watchdog)
        self._probe, self._mission = ProbeFlow(), WakeMission()
        self._probe.header.frame_id, self._mission.header.frame_id = self.frame(), "tank"
        self._odometry = Truth(self.frame())
        variance = (settings.odometry_noise * settings.stream) ** 2
        self._odometry.message.twist.covariance[[0, 7]] = variance
        topics = ("odometry", "mission", "probe")
        self._outputs = {topic: self.output(topic) for topic in topics}

    def reset(self, surroundings: Surroundings) -> None:
        self._interlock.disarm()
        # Streams of their own give every interface the same missions, however long each takes.
        self._missions, self._noise = self.random("missions"), self.random()
        self._mission.number, self._surroundings, self._steps = 0, surroundings, 0
        water: Water = TankWater(self.settings, surroundings.flow, self._wake)
        if self._wake and not feels_tank(self.supplied.water, self.settings.origin):
            water = self._wake
        missions = draw_missions(1, water.duration, self._missions)
        self.body = Afloat(self.settings, water, missions, surroundings)
        self._release(missions)

    def begins(self, now: int) -> int:
        """Late enough for the first odometry to have a stamp."""
        return super().begins(now) + self._delay

    def close(self) -> None:
        self._interlock.disarm()

    def step(self, stamp: int) -> None:
        self._steps += 1
        if self._ended:
            self._release(draw_missions(1, self.body.water.duration, self._missions))
        elif self._begun:
            self._advance(self._interlock.command(stamp - self._period))
        self._begun, self._ended = True, self.body.outcome[0] != Outcome.UNDER_WAY
        self._publish(stamp)

    def _release(self, missions: Missions) -> None:
        """Another is drawn while some robot is at its start."""
        for _ in range(ATTEMPTS):
            self.body.begin(missions, max(self._steps, 1) * self.period + self._delay / SECOND)
            if self.private or self._surroundings.has_room(self.body.shape()):
                break
            missions = draw_missions(1, self.body.water.duration, self._missions)
        self._instruments = Instruments(self.body, self.settings.odometry_delay)
        self._begun = self._ended = False
        self._mission.number += 1

    def _advance(self, command: Any | None) -> None:
        speed, yaw_rate = (command.twist.linear.x, command.twist.angular.z) if command else (0, 0)
        speed = min(max(speed / self.settings.stream, 0), SPEED)
        self.body.advance(np.array([yaw_rate * self.settings.time]), speed)

    def _publish(self, stamp: int) -> None:
        plant, settings, probe, mission = self.body, self.settings, self._probe, self._mission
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
        late = self._odometry.at(stamp - self._delay, *self._in_si(odometry))
        true = self._in_si(Odometry(plant.position, plant.facing, plant.velocity))
        self._outputs["odometry"].publish(late)
        self._outputs["mission"].publish(stamped(mission, stamp))
        self._outputs["probe"].publish(stamped(probe, stamp))
        self._truths.publish(self._truth.at(stamp, *true, (0.0, 0.0, probe.yaw_rate)))

    def _in_si(self, odometry: Odometry) -> tuple[list[float], list[float], list[float]]:
        """Its position, attitude and velocity."""
        position = complex(odometry.position[0]) * self.settings.diameter + self._origin
        half_turn = complex(odometry.facing[0]) ** 0.5
        return (
            [position.real, position.imag, 0.0 - self.settings.depth],
            [0.0, 0.0, half_turn.imag, half_turn.real],
            [*pair(odometry.velocity[0], self.settings.stream).tolist(), 0.0],
        )
