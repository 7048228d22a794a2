"""The model against theory and against MuJoCo, with no figure of the paper's."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neuromast_core.errors import InputError
from seamour_gait.joints import JOINTS, SKELETON
from seamour_gait.method.kinematics import link_poses
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import PAPER_STROKES, Stroke
from seamour_gait.method.urdf import urdf
from seamour_gait.sim import dynamics, kernel
from seamour_gait.sim.added_mass import lamb_factors
from seamour_gait.sim.coefficients import coefficients
from seamour_gait.sim.layout import RATES, STATE
from seamour_gait.sim.swimmer import at_rest, integrate, steps_in, swim

ROBOT = Robot.load("seamour_unfitted")


def ideal(robot=ROBOT, **physics):
    """No drag, no wake and no gravity."""
    none = dict.fromkeys(("flipper_drag", "edge_drag", "surge_drag", "shedding"), 0)
    sections = tuple(s.model_copy(update={"drag": (0, 0)}) for s in robot.sections)
    inviscid = robot.model_copy(update={"sections": sections})
    return inviscid.with_physics(**none, buoyancy_height=0, net_weight=0, **physics)


def flailing():
    """Every servo moves in its own way, from rest to rest."""
    rng = np.random.default_rng(1)
    times = [0, 0.1, 0.6, 1.2, 1.9, 2]
    angles = {name: [0, 0, *rng.uniform(-50, 50, 2).round(1), 0, 0] for name in JOINTS}
    return Stroke(
        period=2, joints={n: tuple(zip(times, a, strict=True)) for n, a in angles.items()}
    )


def coast(robot, steps=400):
    """From a tumble, with the hinges bent and the servos holding a lopsided pose."""
    model, state = coefficients(robot), at_rest()
    scale = 1 + robot.physics.density / 997
    state[0, STATE.slices["momentum"]] = scale * np.array([8, -3, 4, 0.1, -0.5, 0.4])
    state[0, STATE.slices["bend"]] = 0.3, -0.2
    held = np.repeat(np.linspace(-0.6, 0.9, len(JOINTS))[None, :, None], 3, axis=2)
    return integrate(
        model, held, 0 * held, 0.01 / steps_in(0.01, model, 0.005), steps, state
    ), model


def energy(swims, model):
    """Kinetic, elastic and hydrostatic, from the hinges' rates by differences."""
    bend, hinge_momentum = swims["bend"][0].astype(float), swims["hinge_momentum"][0]
    rates = (8 * (bend[3:-1] - bend[1:-3]) - (bend[4:] - bend[:-4])) / (12 * swims.step)
    up = Rotation.from_quat(swims["attitude"][0]).as_matrix()[:, 2]
    rest = (
        (swims["momentum"][0] * swims["twist"][0]).sum(axis=1) / 2
        + model["hinge"][0, 0] * (bend**2).sum(axis=1) / 2
        + model["weight"][0] * swims["position"][0, :, 2]
        - up @ model["righting"][0]
    )
    return rest[2:-2] + (hinge_momentum[2:-2] * rates).sum(axis=1) / 2


@pytest.mark.parametrize(
    ("slenderness", "table"),
    [(2, (0.210, 0.704, 0.239)), (4, (0.082, 0.860, 0.608)), (5, (0.059, 0.894, 0.700))],
)
def test_added_mass_has_lambs_factors(slenderness, table):
    assert lamb_factors(slenderness) == pytest.approx(table, abs=1e-3)


def test_the_mass_matrix_holds_lambs_added_mass():
    state, still = at_rest(2), np.zeros((1, len(JOINTS), 3))
    state[:, STATE.slices["momentum"].start] = 1
    models = np.concatenate([coefficients(ideal(density=d)) for d in (0, 997)])
    dry, wet = 1 / integrate(models, still, still, 0.01, 1, state)["twist"][:, 0, 0]
    hull = ROBOT.body.mass + ROBOT.head.mass + ROBOT.pelvis.mass
    assert dry == pytest.approx(24.14, abs=0.01)
    assert (wet - dry) / hull == pytest.approx(lamb_factors(0.49 / 0.125)[0], rel=1e-3)


def test_momentum_is_conserved_in_ideal_fluid_while_every_joint_moves():
    start = at_rest()
    start[0, STATE.slices["momentum"]] = initial = [5, 1, -2, 0.1, 0.3, -0.2]
    angles, rates = flailing().beats().at(np.linspace(0, 2, 401))
    swims = integrate(coefficients(ideal()), angles, rates, 0.01, 600, start)
    turn, momentum = Rotation.from_quat(swims["attitude"][0]), swims["momentum"][0].astype(float)
    linear = turn.apply(momentum[:, :3])
    angular = turn.apply(momentum[:, 3:]) + np.cross(swims["position"][0], linear)
    assert turn.magnitude().max() > 0.5
    np.testing.assert_allclose(np.hstack([linear, angular]) - initial, 0, atol=2e-4)


@pytest.mark.parametrize("joint", ["left_fore_yaw", "pelvis_pitch", "yaw"])
def test_a_reciprocal_stroke_goes_nowhere_in_ideal_fluid_but_swims_in_water(joint):
    # Quick one way and slow the other. A soft hinge would be a second joint, so it is stiff.
    beats = Stroke(
        period=2, joints={joint: ((0, 0), (0.1, 0), (1.3, 50), (1.9, 0), (2, 0))}
    ).beats()
    robots = ideal(hinge_stiffness=200), ROBOT.with_physics(hinge_stiffness=200)
    inviscid, real = swim(np.concatenate([*map(coefficients, robots)]), beats, 4).pose()
    assert np.abs(inviscid).max() > 0.004
    assert np.abs(inviscid[-1]).max() < 2e-4
    assert real[-1, 0] > 0.005


@pytest.mark.parametrize("density", [0.1, 997, 100_000])
def test_unforced_energy_never_rises_at_any_mass_ratio(density):
    swims, model = coast(ROBOT.with_physics(density=density, net_weight=1, trim_deg=5))
    total = energy(swims, model)
    assert np.diff(total).max() < 1e-5 * total[0]
    assert total[-1] < 0.97 * total[0]


def test_energy_is_conserved_in_ideal_fluid():
    robot = ideal(hinge_damping=0).with_physics(buoyancy_height=0.005, net_weight=1)
    total = energy(*coast(robot))
    np.testing.assert_allclose(total, total[0], rtol=1e-3)


def test_the_servos_work_is_all_stored_in_ideal_fluid():
    stroke = Stroke(period=2, joints={k: v for k, v in flailing().joints.items() if "fore" in k})
    model = coefficients(ideal(hinge_damping=0))
    swims = swim(model, stroke.beats(), 2, step=0.002)
    work = swims.torques()[0].astype(float) * np.diff(stroke.beats().at(swims.time)[0][0, :6]).T
    assert work.sum() == pytest.approx(energy(swims, model)[-1], abs=2e-3 * np.abs(work).sum())


def test_a_heavy_robot_sinks_and_rights_itself_to_its_trim():
    hold = Stroke(period=10, joints={"yaw": ((0, 0), (10, 0))}).beats()
    robots = ROBOT.with_physics(net_weight=1), ROBOT.with_physics(trim_deg=10, buoyancy_height=0.02)
    heavy, trimmed = swim(np.concatenate([*map(coefficients, robots)]), hold, 120).pose()
    assert heavy[-1, 2] < -5
    assert np.degrees(-trimmed[-1000:, 4].mean()) == pytest.approx(10, abs=0.3)


def test_the_kernel_gives_the_equations_values_in_double_precision():
    model, beats = coefficients(ROBOT.with_physics(net_weight=1)), flailing().beats()
    swims = swim(model, beats, 2)
    angles, rates = (each[0, :, 0] for each in beats.at(swims.time[30:31]))
    named = kernel.MODEL.unpack(model.view(np.float32).astype(float))
    row = swims.row(30)[0].astype(float)
    exact = dynamics.rates(named, dynamics.posture(named, angles, rates), row[: STATE.size])
    np.testing.assert_allclose(row[STATE.size :], exact[STATE.size :].astype(float), atol=2e-6)
    assert len(exact) == RATES.size


@pytest.mark.parametrize("name", PAPER_STROKES)
def test_the_usual_step_is_within_half_a_percent_of_a_fine_one(name):
    model, beats = coefficients(Robot.load("seamour")), Stroke.load(name).beats()
    usual, fine = (swim(model, beats, **step).pose(-1)[0, :3] for step in ({}, {"step": 0.002}))
    assert np.linalg.norm(usual - fine) < 0.005 * np.linalg.norm(fine)


def free_in_mujoco(robot):
    mujoco = pytest.importorskip("mujoco")
    spec = mujoco.MjSpec.from_string(urdf(robot))
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-7, 1e-10  # for the gimbals
    spec.compiler.fusestatic = False
    spec.body("base_link").add_freejoint()
    model = spec.compile()
    model.opt.gravity[:] = 0
    model.jnt_limited[:] = 0
    return mujoco, model, mujoco.MjData(model)


def test_the_urdf_puts_each_link_where_the_drawing_does():
    mujoco, model, data = free_in_mujoco(ROBOT)
    angles = np.random.default_rng(0).uniform(-1, 1, len(SKELETON))
    for joint, angle in zip(SKELETON, angles, strict=True):
        data.joint(joint.name).qpos = angle
    mujoco.mj_kinematics(model, data)
    for solid in link_poses(ROBOT, angles):
        np.testing.assert_allclose(data.body(solid.link).xipos, solid.position, atol=1e-9)
        np.testing.assert_allclose(data.body(solid.link).xmat, solid.rotation.ravel(), atol=1e-9)


def test_without_water_it_moves_and_loads_its_servos_as_in_mujoco():
    robot = ideal(density=0, hinge_stiffness=0.1, hinge_damping=0.001)
    mujoco, model, data = free_in_mujoco(robot)
    beats, step = flailing().beats(), 2e-4
    ours = swim(coefficients(robot), beats, 2, step=0.01)

    driven = [model.joint(name).dofadr[0] for name in JOINTS]
    hinges = [model.joint(joint.name) for joint in SKELETON[len(JOINTS) :]]
    for hinge in hinges:
        hinge.stiffness = 0.1
    free = np.setdiff1d(np.arange(model.nv), driven)
    rates = beats.at(np.arange(10_001) * step)[1][0].T
    poses, bends, torques = [], [], []
    for acceleration in np.diff(rates, axis=0) / step:
        # MuJoCo's inverse dynamics is linear in the accelerations; the free ones need no force.
        data.qacc[:], data.qacc[driven] = 0, acceleration
        mujoco.mj_inverse(model, data)
        mass = np.zeros((model.nv, model.nv))
        mujoco.mj_fullM(model, data, mass)
        data.qacc[free] = np.linalg.solve(mass[np.ix_(free, free)], -data.qfrc_inverse[free])
        torques.append((data.qfrc_inverse + mass[:, free] @ data.qacc[free])[driven[:6]])
        mujoco.mj_integratePos(model, data.qpos, data.qvel + data.qacc * step / 2, step)
        data.qvel += data.qacc * step
        poses.append(data.qpos[[0, 1, 2, 4, 5, 6, 3]])
        bends.append(data.qpos[[hinge.qposadr[0] for hinge in hinges]])

    assert np.abs(ours["attitude"][0, :, :3]).max() > 0.04
    for name, theirs, tolerance in (
        ("position", np.array(poses)[49::50, :3], 1e-4),
        ("attitude", np.array(poses)[49::50, 3:], 2e-4),
        ("bend", np.array(bends)[49::50], 5e-3),
    ):
        np.testing.assert_allclose(ours[name][0, 1:], theirs, atol=tolerance)
    mean_torques = np.reshape(torques, (-1, 50, 6)).mean(axis=1)
    np.testing.assert_allclose(ours.torques()[0], mean_torques, atol=0.01 * mean_torques.max())


@pytest.mark.parametrize(
    "physics",
    [{"flipper_drag": 4, "flipper_added_mass": 0.5}, {"flipper_drag": 20}, {"hinge_damping": 1.72}],
    ids=str,
)
def test_the_step_shortens_for_tips_that_are_light_or_heavily_damped(physics):
    model, beats = coefficients(ROBOT.with_physics(**physics)), Stroke.load("level").beats()
    usual, fine = (swim(model, beats, 3, **step).pose(-1)[0, :3] for step in ({}, {"step": 0.001}))
    assert np.linalg.norm(usual - fine) < 0.005 * np.linalg.norm(fine)


def test_a_robot_that_needs_too_short_a_step_is_refused():
    with pytest.raises(InputError, match=r"needs steps of 0\.\d+ ms, and the limit is 1"):
        swim(coefficients(ROBOT.with_physics(density=0, hinge_damping=5)), flailing().beats())
