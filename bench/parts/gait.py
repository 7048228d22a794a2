"""SEAMOUR: episodes beside MuJoCo's on the same robot, playing, search and calibration.

MuJoCo runs the URDF with its ellipsoid fluid model and position servos, through `rollout`, so that
no Python is in its loop. Each model is compared with itself at a fine step.
"""

from collections.abc import Callable, Iterator
from functools import partial

import mujoco
import mujoco.rollout
import numpy as np
from timing import SEED, Row, Timing, call, command

from neuromast_core.arrays import Floats
from seamour_gait.joints import FRAME_PERIOD, HINGES, JOINTS, SHOULDERS
from seamour_gait.method.cycles import EPISODE
from seamour_gait.method.player import SECOND, Player
from seamour_gait.method.robot import Plate, Robot, extent
from seamour_gait.method.strokes import MAX_KNOTS, PAPER_STROKES, Beats, Stroke
from seamour_gait.method.urdf import urdf
from seamour_gait.sim.coefficients import coefficients
from seamour_gait.sim.environment import GaitEnv
from seamour_gait.sim.swimmer import STEP, swim
from seamour_gait.sim.task import Task, TaskSettings

ROBOT = Robot.load("seamour")
STROKES = [Stroke.load(name).beats() for name in (*PAPER_STROKES, "level")]
SERVO_STIFFNESS, SERVO_DAMPING = 100.0, 1.0  # N·m/rad and N·m·s/rad: a lag of 10 ms
FINE = 0.002  # s
MUJOCO_STEPS, MUJOCO_FINE = (0.02, 0.002), 0.0002


def best_of_three(size: str, work: Callable[[], object]) -> Timing:
    return min(call(size, work) for _ in range(3))


def worst_error(ends: Floats, fine: Floats) -> float:
    return float((np.linalg.norm(ends - fine, axis=1) / np.linalg.norm(fine, axis=1)).max())


def in_mujoco(step: float) -> "mujoco.MjModel":
    """The eight servos that these strokes do not move are welded, which spares it their cost."""
    spec = mujoco.MjSpec.from_string(urdf(ROBOT))
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-3, 1e-6  # for the gimbals
    spec.compiler.discardvisual = False
    spec.body("base_link").add_freejoint()
    for link, part in ROBOT.parts.items():
        geom = spec.body(link).add_geom(pos=[part.centre, 0, 0], contype=0, conaffinity=0, mass=0)
        geom.type = (
            mujoco.mjtGeom.mjGEOM_BOX
            if isinstance(part, Plate)
            else mujoco.mjtGeom.mjGEOM_ELLIPSOID
        )
        geom.size, geom.fluid_ellipsoid = np.array(extent(link, part)) / 2, 1
    for name in JOINTS[len(SHOULDERS) :]:
        spec.delete(spec.joint(name))
    for joint in SHOULDERS:
        servo = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=SERVO_STIFFNESS, kv=SERVO_DAMPING)
        spec.joint(joint.name).actfrclimited = False
    model = spec.compile()
    for hinge in HINGES:
        model.joint(hinge.name).stiffness = ROBOT.physics.hinge_stiffness
    model.opt.timestep, model.opt.density, model.opt.gravity[:] = step, ROBOT.physics.density, 0
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    return model


def mujoco_ends(model: "mujoco.MjModel", strokes: list[Beats]) -> Floats:
    data, ends = mujoco.MjData(model), []
    start = np.concatenate([[0], model.qpos0, np.zeros(model.nv)])
    for beats in strokes:
        cycle = beats.at(np.arange(0, beats.period - 1e-9, model.opt.timestep))[0][0, :6].T
        control = np.tile(cycle, (round(EPISODE / beats.period), 1))
        ends.append(mujoco.rollout.rollout(model, data, start, control)[0][0, -1, 1:4])
    return np.array(ends)


def step_errors(task: Task, actions: Floats) -> str:
    model, steps = coefficients(ROBOT), (STEP, FINE)
    shipped = worst_error(
        *(np.vstack([swim(model, b, step=h).pose(-1)[:, :3] for b in STROKES]) for h in steps)
    )
    # Some of these end near where they began, so their errors are set against their paths.
    usual, fine = (swim(model, task.space.beats(actions), step=h)["position"] for h in steps)
    paths = np.linalg.norm(np.diff(fine, axis=1), axis=2).sum(axis=1)
    random = (np.linalg.norm(usual[:, -1] - fine[:, -1], axis=1) / paths).max()
    return (
        f"the shipped strokes end within {shipped:.2%} of a {1000 * FINE:g} ms step, and "
        f"{len(actions)} random ones within {random:.2%} of their paths"
    )


def episodes() -> Iterator[Row]:
    task = Task(ROBOT, TaskSettings(errors=None))
    actions = np.random.default_rng(SEED).uniform(-1, 1, (5120, len(task.space)))
    times = [best_of_three(f"{n:,}", partial(task.score, actions[:n])) for n in (512, 5120)]
    ours = len(actions) / times[1].seconds
    remark = f"{ours:,.0f} a second on one core; {step_errors(task, actions[:64])}"
    yield Row("Gait episodes, action to score", "Python", *times, remark)

    fine = mujoco_ends(in_mujoco(MUJOCO_FINE), STROKES)
    for step in MUJOCO_STEPS:
        swims = partial(mujoco_ends, in_mujoco(step), STROKES)
        error, theirs = worst_error(swims(), fine), call(f"{len(STROKES)}", swims)
        remark = (
            f"Ours is {ours * theirs.seconds / len(STROKES):.0f}× as fast; it ends within "
            f"{error:.1%} of a {1000 * MUJOCO_FINE:g} ms step"
        )
        yield Row(f"The same in MuJoCo, at {1000 * step:g} ms", "Python", theirs, remark=remark)

    step = best_of_three("5 swims", partial(GaitEnv().step, actions[0]))
    yield Row("`GaitEnv`, a step", "Python", step)


def player_frame(knots: int) -> Timing:
    """Of a stroke that moves every servo."""
    times = np.linspace(0, 3, knots)
    wave = tuple(zip(times, 30 * np.sin(times * np.pi / 3).round(6), strict=True))
    player, frame, frames = Player(3), round(FRAME_PERIOD * SECOND), 300
    player.play("wave", Stroke(period=3, joints=dict.fromkeys(JOINTS, wave)), None)
    whole = call("", lambda: [player.pose(n * frame, (n + 1) * frame) for n in range(frames)])
    return Timing(f"14 × {knots} knots", whole.seconds / frames)


def rows() -> Iterator[Row]:
    yield from episodes()
    yield Row("Gait player, a frame", "Python", *map(player_frame, (MAX_KNOTS // 10, MAX_KNOTS)))

    swims = "gait", "simulate", "c", "--duration"
    times = [command(f"{n} s swim", *swims, n, "--csv", f"{n}.csv") for n in (12, 120)]
    yield Row("`gait simulate`", "command", *times)

    search = "gait", "search", "--seed", SEED, "--threads", 1, "--episodes"
    times = [command(f"{n:,} episodes", *search, n, "--out", n) for n in (10_000, 100_000)]
    yield Row("`gait search`", "command", *times, "One thread. The paper's SAC took 24 h")

    fit, trial = ("gait", "calibrate", "--seed", SEED), ("--trial", "c=12.csv")
    times = [command(f"{n} tracks", *fit, *trial * n) for n in (3, 30)]
    yield Row("`gait calibrate`, one stroke", "command", *times)
    yield Row("`gait calibrate`, the paper's", "command", command("4 strokes, 5 fits", *fit))
