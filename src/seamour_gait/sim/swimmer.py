"""Swims of the model, in batches. The plant, the environment, search and calibration all use it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from flow_fields.lattice.lanes import WIDTH
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from seamour_gait.joints import JOINTS, LINKS, PLATES, SHOULDERS, TIPS
from seamour_gait.method.attitude import euler_angles
from seamour_gait.method.cycles import EPISODE
from seamour_gait.method.strokes import Beats
from seamour_gait.sim import kernel
from seamour_gait.sim.coefficients import Coefficients
from seamour_gait.sim.dynamics import POSTURE
from seamour_gait.sim.layout import IN_FLOW, RATES, STATE

STEP = 0.03  # s; bench/parts/gait.py measures its error
SHORTEST_STEP = 0.001  # s that a robot may need, which bounds the time and memory of a swim
STEPS_AT_ONCE = 64_000  # of all the swims of a batch, which is about 10 MB of trace
TIP_SPEED = 1.5  # m/s through the water, across its face, at most
# The step times a hinge's natural frequency, and times its rate of decay. Runge-Kutta is stable to
# 2.8 in both.
SPRING_MARGIN, DAMPING_MARGIN = 1.2, 2.0
TORQUE_WINDOW = 0.03  # s; a PCHIP cycle begins with a jump in speed, which is an impulse


def at_rest(swims: int = 1) -> Floats:
    """States at the origin, level and facing along x."""
    state = np.zeros((swims, STATE.size), np.float32)
    state[:, STATE.slices["attitude"]] = 0, 0, 0, 1
    return state


@dataclass(frozen=True)
class Swims:
    """What it gives has the swims along its first axis."""

    count: int
    step: float
    """s between rows."""
    lanes: Floats
    """The kernel's trace, [blocks, rows, `RATES` or `IN_FLOW`, WIDTH]."""
    angles: Floats
    """rad, [blocks, half steps of one cycle, joints, WIDTH]."""

    def __getitem__(self, name: str) -> Floats:
        """One part of the trace, [swims, rows, size]. Only what is asked for is rearranged."""
        return self._by_swim(self._part(name))

    @property
    def time(self) -> Floats:
        return np.arange(self.lanes.shape[1]) * self.step

    def row(self, index: int) -> Floats:
        """[swims, `RATES` or `IN_FLOW`]."""
        return self._by_swim(self.lanes[:, index])

    def pose(self, rows: Any = slice(None)) -> Floats:
        """x, y, z in m, and roll, pitch, yaw in rad, [swims, rows, 6]."""
        position, attitude = (
            self._by_swim(self._part(name)[:, rows]).astype(float)
            for name in ("position", "attitude")
        )
        return np.concatenate([position, euler_angles(attitude)], axis=-1)

    def torques(self) -> Floats:
        """N·m, of each shoulder servo as a mean over each step, [swims, steps, 6]."""
        return self._by_swim(self._impulses(1)) / self.step

    def peak_torque(self) -> Floats:
        """N·m, of any shoulder servo."""
        rows = min(max(round(TORQUE_WINDOW / self.step), 1), self.lanes.shape[1] - 1)
        peaks = np.abs(self._impulses(rows)).max(axis=1).max(axis=1)
        return self._by_swim(peaks) / (rows * self.step)

    def energy(self) -> Floats:
        """J, the work of the shoulder servos, which get none of it back."""
        impulses, turns = self._impulses(1), np.diff(self.angles[:, ::2, : len(SHOULDERS)], axis=1)
        turns = turns.take(np.arange(impulses.shape[1]), axis=1, mode="wrap")
        return self._by_swim(np.maximum(impulses * turns, 0).sum(axis=1).sum(axis=1)) / self.step

    def _impulses(self, rows: int) -> Floats:
        total = self._part("shoulder_impulse") + self._part("shoulder_momentum")
        return total[:, rows:] - total[:, :-rows]

    def _part(self, name: str) -> Floats:
        return self.lanes[:, :, IN_FLOW.slices[name]]

    def _by_swim(self, lanes: Floats) -> Floats:
        grouped = lanes.transpose(0, -1, *range(1, lanes.ndim - 1))
        return grouped.reshape(-1, *lanes.shape[1:-1])[: self.count]


def steps_in(period: float, models: Coefficients, longest: float = STEP) -> int:
    """Enough to follow the hinges, which are the quickest thing in the model."""
    tip = LINKS.index(TIPS[0])
    inertia = (
        models["inertia"][:, tip, 5] + models["inertia"][:, tip, 1] * models["centre"][:, tip] ** 2
    )
    stiffness, damping = models["hinge"].T
    span, face = models["plates"][:, PLATES.index(TIPS[0]), :2].T
    damping = damping + 2 * face * TIP_SPEED * span**2 / 3  # the slope of its drag's moment
    needed = np.sqrt(stiffness / inertia) / SPRING_MARGIN, damping / inertia / DAMPING_MARGIN
    step = 1 / float(np.max(needed))
    if step < SHORTEST_STEP:
        raise InputError(
            f"this robot needs steps of {1000 * step:.2g} ms, and the limit is "
            f"{1000 * SHORTEST_STEP:g}; in its file, give fore_tip more mass, or lower "
            "physics.hinge_stiffness, hinge_damping or flipper_drag"
        )
    return math.ceil(period / min(longest, step) - 1e-6)


def swims_at_once(steps: int) -> int:
    """The size of a batch whose trace is small, in whole blocks of the kernel."""
    return max(STEPS_AT_ONCE // (steps * WIDTH), 1) * WIDTH


def sinking(models: Coefficients, speeds: Floats) -> Floats:
    """States that are level at the origin and going straight down, in m/s, with joints at zero."""
    still, state = np.zeros((1, len(JOINTS), 3)), at_rest(len(models))
    heave_and_pitch = np.array([2, 4])  # which the hull couples with each other, and nothing else
    rows = STATE.slices["momentum"].start + heave_and_pitch
    mobility = []
    for unit in np.eye(2):
        state[:, rows] = unit
        twist = integrate(models, still, still, STEP, 1, state)["twist"]
        mobility.append(twist[:, 0, heave_and_pitch])
    state[:, rows] = np.linalg.inv(np.stack(mobility, axis=-1))[..., 0] * -speeds[:, None]
    return state


def half_steps(period: float, steps: int) -> Floats:
    """The times at which `integrate` needs the servos."""
    return np.linspace(0, period, 2 * steps + 1)


def swim(
    models: Coefficients,
    beats: Beats,
    duration: float = EPISODE,
    step: float = STEP,
    start: Floats | None = None,
) -> Swims:
    """For at least `duration` s, by default from rest. A batch of one goes with all of another."""
    steps = steps_in(beats.period, models, step)
    step = beats.period / steps
    angles, rates = beats.at(half_steps(beats.period, steps))
    start = at_rest() if start is None else start
    return integrate(models, angles, rates, step, math.ceil(duration / step - 1e-6), start)


def integrate(
    models: Coefficients,
    angles: Floats,
    rates: Floats,
    step: float,
    steps: int,
    state: Floats,
    flow: Floats | None = None,
) -> Swims:
    """`angles` and `rates` are [swims, joints, half steps of a cycle], which repeats.

    The water is still, or holds to `flow` [swims, `FLOW`] throughout.
    """
    swims = max(map(len, (models, angles, state)))
    blocks = -(-swims // WIDTH)
    numbers = models.view(np.float32).reshape(len(models), -1)
    servos = (each.transpose(0, 2, 1) for each in (angles, rates))
    inputs = [_in_lanes(each, blocks) for each in (numbers, *servos)]
    flows = [None] * blocks if flow is None else _in_lanes(flow, blocks)
    outputs = (RATES if flow is None else IN_FLOW).size
    trace = np.empty((blocks, steps + 1, outputs, WIDTH), np.float32)
    trace[:, 0, : STATE.size] = _in_lanes(state, blocks)
    postures = np.empty((angles.shape[-1], POSTURE.size, WIDTH), np.float32)
    scratch = np.empty((2, outputs, WIDTH), np.float32)
    for n in range(blocks):
        block = (each[n] for each in (*inputs, flows))
        kernel.swim(*block, np.float32(step), trace[n], postures, scratch)
    return Swims(swims, step, trace, inputs[1])


def _in_lanes(batch: Floats, blocks: int) -> Floats:
    """[swims, ...] as [blocks, ..., WIDTH]. The last swim fills any lanes that are left."""
    if len(batch) == 1:
        lanes = np.empty((blocks, *batch.shape[1:], WIDTH), np.float32)
        lanes[:] = batch[..., None]
        return lanes
    if len(batch) != blocks * WIDTH:
        batch = batch[np.minimum(np.arange(blocks * WIDTH), len(batch) - 1)]
    grouped = batch.reshape(blocks, WIDTH, *batch.shape[1:])
    return np.ascontiguousarray(grouped.transpose(0, *range(2, grouped.ndim), 1), np.float32)
