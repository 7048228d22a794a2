"""Readings, wall contact, the gyro and the fleet's news in; commands, news and sources out."""

from collections import deque
from statistics import fmean
from typing import Any, Literal, Self

import numpy as np

from carl_nav.method.survey.finds import Finds
from carl_nav.method.survey.fleet import News
from carl_nav.method.survey.mapping import Mapper
from carl_nav.method.survey.pilot import Senses, Survey
from carl_nav.navigators import survey_fleet
from carl_nav.nodes.navigator import NavigatorNode
from neuromast.msg import Source, Sources, SurveyNews
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.tank import Obstacle, Tank
from tank_trials.graph.assignment import InTank
from tank_trials.graph.pose import heading_of
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import SECOND, stamp_of, stamped
from tank_trials.graph.water import Water

ASCENT = 0.1  # m/s commanded for surfacing
INBOX = 8  # messages kept of each other robot
POSES = 100  # kept of its own
STALE_POSE = 0.5  # s
MOST_SAMPLES = 1000  # kept while the pitot node is silent


class InFleet(InTank):
    fleet: tuple[str, ...] = ()
    """The namespaces of the robots that survey together, its own too, in order along the tank."""
    shape: Literal["box", "round"] = "box"
    """Of the tank."""
    obstacles: tuple[Obstacle, ...] = ()
    """As `water.obstacles`."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        water, fleet = scenario.water, tuple(survey_fleet(scenario))
        obstacles = water.geometry.obstacles
        return cls(tank=water.tank, fleet=fleet, shape=water.shape, obstacles=obstacles)

    @property
    def geometry(self) -> Tank:
        return Water(tank=self.tank, shape=self.shape, obstacles=self.obstacles).geometry


class SurveyNode(NavigatorNode):
    required = ("survey.release", "spacing")
    tunable = ("speed", "turn_rate", "wall_pause", "survey.revisit", "survey.fix_above")
    supplied: InFleet

    def setup(self) -> None:
        self._commands = self.output("cmd_vel")
        self._news, self._sources = self.output("survey/news"), self.output("sources")
        self._fleet = self.supplied.fleet or (self.robot,)
        if self.robot not in self._fleet:
            raise InputError(f"fleet must name this robot's own namespace, {self.robot}")
        # Not joined, since a robot that fell silent would then hold up all the others.
        self._inboxes: dict[str, deque[Any]] = {
            name: deque(maxlen=INBOX) for name in self._fleet if name != self.robot
        }
        for name, inbox in self._inboxes.items():
            self.listen("survey/news", inbox.append, name)
        self._poses: deque[Any] = deque(maxlen=POSES)
        self.listen("pose", self._poses.append)
        self.join(
            {"imu": self._on_imu, "wall_contact": self._on_contact, "pitot": self._on_reading}
        )

    def reset(self) -> None:
        super().reset()
        self._rates: deque[float] = deque(maxlen=MOST_SAMPLES)
        self._thrusts: deque[bool] = deque(maxlen=MOST_SAMPLES)
        self._reported = self._located = -1
        self._poses.clear()
        for inbox in self._inboxes.values():
            inbox.clear()

    def _begin(self) -> None:
        release = np.array([self.settings.survey.release])
        tank = self.supplied.geometry
        self._survey = Survey(self.settings, tank, release, self.robot, self._fleet)

    def _retune(self) -> None:
        self._survey.settings = self.settings

    def _on_imu(self, imu: Any) -> None:
        self._rates.append(imu.angular_velocity.z)

    def _on_contact(self, contact: Any) -> None:
        super()._on_contact(contact)
        self._thrusts.append(contact.thrusting)

    def _decide(self, reading: Any) -> Floats:
        stamp, survey = stamp_of(reading), self._survey
        if not self._rates or not self._thrusts:  # it cannot reckon, so it must not swim
            return np.zeros((1, 3))
        senses = Senses(
            stamp / SECOND,
            reading.dynamic_pressure[None],
            np.array([reading.depth]),
            self._touching,
            self._normal_bearing,
            np.array([fmean(self._thrusts)]),
            np.array([fmean(self._rates)]),
            *self._pose_before(stamp),
        )
        self._rates.clear()
        self._thrusts.clear()
        command = survey.decide(senses, self._heard_before(stamp))
        self._command.twist.linear.z = ASCENT * float(survey.surfacing[0])

        if survey.news.time[0] == senses.time:
            told = SurveyNews(position=survey.news.position[0].copy())
            told.visits = survey.news.visits[0].tolist()
            told.finds = _as_messages(survey.news.finds, senses.time)
            self._news.publish(_in_tank(told, stamp))
        if stamp // SECOND != self._reported:
            self._reported = stamp // SECOND
            self._sources.publish(sources_message(survey, stamp))
        return command

    def _pose_before(self, stamp: int) -> tuple[Floats | None, float]:
        """The latest that is new and fresh, and its age. As with news, one of this moment waits."""
        since = max(self._located, stamp - STALE_POSE * SECOND)
        if not (fresh := [m for m in self._poses if since < stamp_of(m) < stamp]):
            return None, 0.0
        self._located, point = stamp_of(fresh[-1]), fresh[-1].pose.position
        pose = np.array([[point.x, point.y, heading_of(fresh[-1])]], float)
        return pose, (stamp - self._located) / SECOND

    def _heard_before(self, stamp: int) -> dict[str, News]:
        """News of this same moment may or may not have come yet, so it waits for the next."""
        earlier = {n: [m for m in box if stamp_of(m) < stamp] for n, box in self._inboxes.items()}
        return {name: _as_news(messages[-1]) for name, messages in earlier.items() if messages}


def sources_message(pilot: Survey | Mapper, stamp: int) -> Any:
    if pilot.reckoner.lost[0]:
        return stamped(Sources(), stamp)  # in no frame, since it cannot place itself in the tank's
    return _in_tank(Sources(sources=_as_messages(pilot.sources(), stamp / SECOND)), stamp)


def _in_tank(message: Any, stamp: int) -> Any:
    message.header.frame_id = "tank"
    return stamped(message, stamp)


def _as_messages(finds: Finds, now: float) -> list[Any]:
    used = finds.used
    rows = zip(
        finds.position[used], finds.variance[used], finds.entered[used].tolist(), strict=True
    )
    return [Source(position=at, variance=doubt, age=now - time) for at, doubt, time in rows]


def _as_news(message: Any) -> News:
    time, finds = stamp_of(message) / SECOND, Finds.none(1)
    for slot, find in enumerate(message.finds):
        finds.position[0, slot], finds.variance[0, slot] = find.position, find.variance
        finds.entered[0, slot] = time - find.age
    return News(np.array([time]), message.position[None], np.array([message.visits]), finds)
