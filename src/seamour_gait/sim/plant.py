"""Simulated robots in the one water, a servo frame at a time."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from neuromast_core.arrays import Flags, Floats
from seamour_gait.joints import FRAME_PERIOD, JOINTS, LINKS
from seamour_gait.method.kinematics import Numbers
from seamour_gait.method.robot import Robot, extent
from seamour_gait.sim.coefficients import GRAVITY, coefficients
from seamour_gait.sim.forces import GAUSS_POINT
from seamour_gait.sim.layout import FLOW, IN_FLOW, RATES, STATE
from seamour_gait.sim.swimmer import TIP_SPEED, Swims, at_rest, half_steps, integrate, steps_in
from tank_trials.world.body import Forces, Motion, Shape
from tank_trials.world.contact import Contact
from tank_trials.world.surroundings import Surroundings

POSITION, MOMENTUM, TWIST = (RATES.slices[name] for name in ("position", "momentum", "twist"))
MOMENTA = slice(MOMENTUM.start, STATE.slices["hinge_momentum"].stop)
AHEAD = np.array([1.0, 0.0, 0.0])
_half_steps = lru_cache(half_steps)


class Plant:
    """A `Body`. It is released moving with the water.

    Until its servos first have power it is trimmed level and weighs nothing, so that it waits
    where the water leaves it. A servo turns steadily to its target within the frame, if its speed
    allows. Without power it stays where it is.
    """

    def __init__(
        self,
        robot: Robot,
        release: Floats,
        surroundings: Surroundings,
        physics: Sequence[Mapping[str, float]] = ({},),
    ) -> None:
        """`release` is in m: [batch, 3], or [3] for one robot, as `angles` and `row` then are.

        `physics` is how each of the batch differs from `robot`.
        """
        self._surroundings, self._reach = surroundings, robot.limits.speed * FRAME_PERIOD
        self._batch, count = release.shape[:-1], release.size // 3
        self._model, self._models = (
            np.resize([coefficients(robot.with_physics(**{**p, **held})) for p in physics], count)
            for held in ({}, {"net_weight": -GRAVITY * robot.excess_mass, "trim_deg": 0})
        )
        self._steps = steps_in(FRAME_PERIOD, self._model)
        self._unreleased, self._frames = set(range(count)), 0
        self._angles, self._rates = np.zeros((2, count, len(JOINTS)))

        sizes = np.array([extent(link, robot.parts[link]) for link in LINKS])
        self._lengths, (self._spheres, self._radii) = sizes[:, 0], _spheres(sizes)
        # The flow is taken at each of the body's sections, and at the centre of every other link.
        sections = [(0, x) for x in self._model["sections"][0, 1:-1, 0]]
        self._feelers = _Along([*sections, *((link, 0) for link in range(1, len(LINKS)))])

        state = at_rest(count)
        state[:, POSITION] = release
        self._flow: Floats = np.zeros((count, FLOW.size))
        self._rows = self._found(state)
        self._flow = self._felt(ahead=0)
        state[:, MOMENTA] = self._found(state)[:, IN_FLOW.slices["drifting"]]
        self._rows = self._found(state)
        self._swims: Swims | None = None
        self._shape = Shape(self._spheres.at(self._rows), self._radii)

    @property
    def angles(self) -> Floats:
        """rad, of the servos."""
        return self._angles.reshape(*self._batch, -1)

    @property
    def row(self) -> Floats:
        """Its state, and what follows from that, as in `RATES`."""
        return self._rows[:, : RATES.size].reshape(*self._batch, -1)

    def torques(self) -> Floats:
        """N·m of each shoulder servo in the last frame, [batch, 6], less that of its first jolt."""
        return self._swims.torques().mean(axis=1) if self._swims else np.zeros((len(self._rows), 6))

    def advance(self, targets: Floats) -> None:
        """`targets` are in rad, and NaN for a servo that has no pulses."""
        wanted = targets - self._angles
        pulsed = wanted == wanted
        if self._unreleased:
            self._release(pulsed.any(axis=1))
        turn = np.minimum(np.maximum(np.where(pulsed, wanted, 0), -self._reach), self._reach)
        self._rates, self._flow = turn / FRAME_PERIOD, self._felt(ahead=0.5)
        steps = self._steps_needed()
        times = _half_steps(FRAME_PERIOD, steps)
        rates = self._rates[..., None].repeat(len(times), axis=2)
        state = self._rows[:, : STATE.size].copy()
        state[:, STATE.slices["shoulder_impulse"]] = 0
        angles = self._angles[..., None] + rates * times
        self._swims = integrate(
            self._models, angles, rates, FRAME_PERIOD / steps, steps, state, self._flow
        )
        self._rows = self._swims.row(-1)
        self._angles, self._frames = self._angles + turn, self._frames + 1
        shape = Shape(self._spheres.at(self._rows), self._radii)
        contact = self._surroundings.stop(self._shape, shape)
        if contact.touching.any():
            self._rows = self._stopped(contact)
            shape = Shape(self._spheres.at(self._rows), self._radii)
        self._shape = shape

    def link(self, name: str) -> Motion:
        """Its frame is the URDF's: at the joint that carries it."""
        index = LINKS.index(name)
        centre, rotation, twist = (
            _of_links(self._rows, part)[:, index].astype(float)
            for part in ("link_position", "link_rotation", "link_twist")
        )
        velocity, turning = (twist.reshape(-1, 2, 3) @ rotation.swapaxes(1, 2)).swapaxes(0, 1)
        motion = Motion(centre, rotation, velocity, turning)
        offset = self._model["centre"][0, index]
        return motion.carrying(-offset * AHEAD, np.eye(3)) if offset else motion

    def shape(self) -> Shape:
        return self._shape

    def forces(self) -> Forces:
        """Two on each link, which together have the force and the moment of its drag."""
        arms = GAUSS_POINT * self._lengths
        places = _Along([(link, side * arm) for link, arm in enumerate(arms) for side in (-1, 1)])
        ends = np.concatenate([self._swims.row(0) if self._swims else self._rows, self._rows])
        drag = _of_links(ends, "link_drag")
        couple = np.cross(drag[..., 3:], AHEAD) / arms[:, None]
        pairs = np.stack([drag[..., :3] - couple, drag[..., :3] + couple], axis=2) / 2
        forces = -pairs @ _of_links(ends, "link_rotation").swapaxes(2, 3)
        shape = 2, len(self._rows), -1, 3
        return Forces(*(each.reshape(shape).mean(axis=0) for each in (places.at(ends), forces)))

    def _release(self, powered: Flags) -> None:
        self._models[powered] = self._model[powered]
        self._unreleased.difference_update(np.flatnonzero(powered).tolist())

    def _felt(self, ahead: float) -> Floats:
        """The `FLOW` that is `ahead` frames on, from following the water at each link for one."""
        flow, time = self._surroundings.flow, self._frames * FRAME_PERIOD
        points = self._feelers.at(self._rows).swapaxes(0, 1)
        now = flow.velocity(points, time)
        change = flow.velocity(points + FRAME_PERIOD * now, time + FRAME_PERIOD) - now
        felt = np.concatenate([now + ahead * change, change / FRAME_PERIOD])
        rows: Floats = (_TO_FLOW @ felt.swapaxes(0, 1)).reshape(-1, FLOW.size)
        return rows

    def _steps_needed(self) -> int:
        """More than usual in water that passes quickly, whose drag stiffens the hinges."""
        water = self._flow[:, FLOW.slices["velocity"]].reshape(-1, len(LINKS), 3)
        own = _of_links(self._rows, "link_rotation")[:, 0] @ self._rows[:, TWIST][:, :3, None]
        passing = math.sqrt(np.square(water - own.swapaxes(1, 2)).sum(axis=2).max())
        return self._steps * max(math.ceil(2 * passing / TIP_SPEED), 1)

    def _stopped(self, contact: Contact) -> Floats:
        """By the least impulse on the body's centre that ends its approach, which takes energy."""
        normal = (contact.normal[:, None] @ _of_links(self._rows, "link_rotation")[:, 0])[:, 0]
        state = self._rows[:, : STATE.size].copy()
        state[:, POSITION] += contact.shift
        unit = np.zeros_like(state)
        unit[:, MOMENTUM.start : MOMENTUM.start + 3] = normal
        away, pushed = (
            (rows[:, TWIST][:, :3] * normal).sum(axis=1, keepdims=True)
            for rows in (self._rows, self._found(state + unit))
        )
        impulse = np.divide(-away, pushed - away, out=np.zeros_like(away), where=away < 0)
        return self._found(state + impulse * unit)

    def _found(self, state: Floats) -> Floats:
        """What follows from a state, with the servos and the flow as they now are."""
        angles, rates = (each[..., None].repeat(3, axis=2) for each in (self._angles, self._rates))
        return integrate(self._models, angles, rates, 0, 0, state, self._flow).row(0)


class _Along:
    """Points on the links' own x axes, each given as its link's number and m from its centre."""

    def __init__(self, points: list[tuple[int, float]]) -> None:
        links, offsets = np.array(points).T
        columns = np.arange(IN_FLOW.size)[None]
        self._centres = _of_links(columns, "link_position")[0, links.astype(int)]
        self._axes = _of_links(columns, "link_rotation")[0, links.astype(int), :, 0]
        self._offsets = offsets[:, None]

    def at(self, rows: Floats) -> Floats:
        """m in the tank, [batch, points, 3]."""
        points: Floats = rows.take(self._centres, 1) + rows.take(self._axes, 1) * self._offsets
        return points


def _of_links(rows: Numbers, part: str) -> Numbers:
    return rows[:, IN_FLOW.slices[part]].reshape(-1, *IN_FLOW.shapes[part])


def _spheres(sizes: Floats) -> tuple[_Along, Floats]:
    """A row of them from end to end of each link, as wide as it is; and their radii."""
    points, radii = [], []
    for link, (length, *across) in enumerate(sizes):
        width = max(across)
        count = math.ceil(length / width)
        points += [(link, x) for x in np.linspace(-1, 1, count) * max(length - width, 0) / 2]
        radii += [width / 2] * count
    return _Along(points), np.array(radii)


def _to_flow() -> Floats:
    """From velocities and then accelerations at the feelers. The body has its sections' mean."""
    sections, others = FLOW.shapes["sections"][0], len(LINKS) - 1
    feelers = np.eye(sections + others)
    links = np.vstack([feelers[:sections].mean(axis=0), feelers[sections:]])
    return np.vstack([np.kron(np.eye(2), links), np.kron([1, 0], feelers[:sections])])


_TO_FLOW = _to_flow()
