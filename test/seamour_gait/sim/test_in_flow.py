"""SEAMOUR as a body of the one water, against what mechanics says of any body in a flow."""

import numpy as np
import pytest

from flow_fields.flow import Current, Flow
from neuromast_core.tank import Tank
from seamour_gait.joints import FRAME_PERIOD, JOINTS, LINKS
from seamour_gait.method.kinematics import link_poses
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.coefficients import coefficients
from seamour_gait.sim.layout import FLOW, RATES
from seamour_gait.sim.plant import Plant
from seamour_gait.sim.swimmer import at_rest, half_steps, integrate
from tank_trials.world.surroundings import World

ROBOT = Robot.load("seamour")
RELEASE = np.array([10.0, 10.0, -5.0])
UNPOWERED = np.full(len(JOINTS), np.nan)
STROKE = Stroke.load("c").beats().at(np.arange(1, 151) * FRAME_PERIOD)[0][0].T
# Lopsided, so that it rolls and turns as well.
LOPSIDED = STROKE * np.repeat([1, 0.6, 0], [3, 3, 8]) + 0.3 * (np.arange(14) == 9)


class Given(Flow):
    def __init__(self, formula):
        self._formula = formula

    def velocity(self, points, time):
        return np.zeros(points.shape) + self._formula(points, time)


def jet(speed, at=RELEASE, width=0.15):
    """Straight up."""
    return Given(
        lambda p, _: (
            np.exp(-((p - at)[..., :2] ** 2).sum(-1, keepdims=True) / width**2) * [0, 0, speed]
        )
    )


def plant_in(flow, release=RELEASE, tank=(20, 20), robot=ROBOT):
    return Plant(robot, np.array(release), World(flow, Tank(tank, 10)).around())


def rows_of(plant, frames):
    """By name, [frames, ...]."""
    rows = []
    for targets in frames:
        plant.advance(targets)
        rows.append(plant.row.astype(float))
    return {name: np.array(rows)[..., part] for name, part in RATES.slices.items()}


@pytest.fixture(scope="module")
def still():
    return rows_of(plant_in(Current()), LOPSIDED)


def test_a_flow_of_zero_gives_the_swim_of_still_water():
    angles, rates = Stroke.load("c").beats().at(half_steps(3, 100))
    dry, wet = (
        integrate(coefficients(ROBOT), angles, rates, 0.03, 200, at_rest(), flow).row(-1)
        for flow in (None, np.zeros((1, FLOW.size)))
    )
    np.testing.assert_allclose(wet[:, : RATES.size], dry, atol=2e-5)


@pytest.mark.parametrize("acceleration", [(0, 0, 0), (0.1, 0.2, -0.1)], ids=["steady", "rising"])
def test_in_a_uniform_current_its_path_is_that_of_still_water_plus_the_drift(still, acceleration):
    current, acceleration = np.array([0.5, -0.3, 0.1]), np.array(acceleration)
    moved = rows_of(plant_in(Given(lambda _, t: current + acceleration * t)), LOPSIDED)
    time = np.arange(1, len(LOPSIDED) + 1)[:, None] * FRAME_PERIOD
    drift = current * time + acceleration * time**2 / 2
    assert np.abs(still["attitude"][:, :3]).max() > 0.1
    np.testing.assert_allclose(moved["position"] - drift, still["position"], atol=5e-4)
    np.testing.assert_allclose(moved["attitude"], still["attitude"], atol=5e-4)


def test_a_neutral_body_follows_a_changing_flow():
    amplitude = np.array([0.3, 0.2, 0.1])
    plant = plant_in(Given(lambda _, t: amplitude * np.sin(2 * t)))
    path = rows_of(plant, [UNPOWERED] * 200)["position"]
    time = np.arange(1, 201)[:, None] * FRAME_PERIOD
    np.testing.assert_allclose(path - RELEASE, amplitude * (1 - np.cos(2 * time)) / 2, atol=2e-4)


def test_a_neutral_body_goes_round_with_a_vortex():
    centre = RELEASE - [0, 3, 0]
    plant = plant_in(Given(lambda p, _: np.cross([0, 0, -0.15], p - centre)))
    x, y, _ = (rows_of(plant, [UNPOWERED] * 500)["position"] - centre).T
    np.testing.assert_allclose(np.hypot(x, y), 3, rtol=0.02)
    assert np.arctan2(x, y)[-1] == pytest.approx(1.5, rel=0.03)


def test_it_keeps_its_way_on_entering_a_jet():
    """The water there does not accelerate, so only drag can bring it to the water's speed."""
    none = dict.fromkeys(("flipper_drag", "edge_drag", "shedding"), 0)
    sections = tuple(s.model_copy(update={"drag": (0, 0)}) for s in ROBOT.sections)
    slippery = ROBOT.model_copy(update={"sections": sections}).with_physics(**none, surge_drag=0)
    flow = jet(0.2, np.add(RELEASE, [1, 0, 0]), 0.3)
    plant = plant_in(flow, robot=slippery)
    plant.row[RATES.slices["momentum"].start] = 13
    rows_of(plant, [UNPOWERED] * 80)
    base = plant.link("base_link")
    assert flow.upflow(base.position, 0) > 0.1
    assert abs(base.velocity[0, 2]) < 0.025  # Munk's moment tilts it a little


@pytest.mark.parametrize("speed", [0.3, 3, 10])
def test_a_jet_under_its_tail_lifts_it_and_puts_its_nose_down(speed):
    plant = plant_in(jet(speed, RELEASE - [0.45, 0, 0]))
    rows = rows_of(plant, [UNPOWERED] * round(15 / speed))
    assert plant.link("pelvis").position[0, 2] - RELEASE[2] > 0.005
    assert plant.link("base_link").rotation[0, 2, 0] < -0.02
    assert np.abs(rows["twist"][:, :3]).max() < speed


def test_each_robot_of_a_batch_swims_as_it_does_alone():
    releases, flow = np.add(RELEASE, [[0, 0, 0], [-0.5, 0.1, 0]]), jet(0.4)
    frames = np.stack([LOPSIDED[:50], np.tile(UNPOWERED, (50, 1))], axis=1)
    together = rows_of(plant_in(flow, releases), frames)["position"]
    for n, release in enumerate(releases):
        alone = rows_of(plant_in(flow, release), frames[:, n])["position"]
        np.testing.assert_allclose(together[:, n], alone, atol=1e-5)


def test_each_link_is_where_the_drawing_puts_it_and_moves_at_its_twist():
    plant = plant_in(Current(0.2, 0.1))
    rows_of(plant, LOPSIDED[:30])
    before = {link: plant.link(link) for link in LINKS}
    plant.advance(2 * LOPSIDED[29] - LOPSIDED[28])
    base = plant.link("base_link")
    for solid in link_poses(ROBOT, [*plant.angles, *plant.row[RATES.slices["bend"]]]):
        was, now = before[solid.link], plant.link(solid.link)
        centre = now.position + now.rotation[..., 0] * ROBOT.parts[solid.link].centre
        np.testing.assert_allclose(centre, base.position + base.in_tank(solid.position), atol=1e-5)
        np.testing.assert_allclose(now.rotation, base.rotation @ solid.rotation, atol=1e-5)
        moved = (was.velocity + now.velocity) / 2 * FRAME_PERIOD
        np.testing.assert_allclose(now.position - was.position, moved, atol=5e-5)
        turned = now.rotation[0] @ was.rotation[0].T
        rate = (turned - turned.T)[[2, 0, 1], [1, 2, 0]] / (2 * FRAME_PERIOD)
        mean = (was.angular_velocity + now.angular_velocity)[0] / 2
        np.testing.assert_allclose(rate, mean, atol=0.05)


def test_the_water_gains_the_momentum_that_it_loses():
    plant = plant_in(Current(), robot=ROBOT.with_physics(net_weight=0, buoyancy_height=0))
    linear, angular = np.zeros((2, 3))
    for targets in LOPSIDED[:90]:
        plant.advance(targets)
        points, forces = (each[0] for each in plant.forces())
        linear += FRAME_PERIOD * forces.sum(axis=0)
        angular += FRAME_PERIOD * np.cross(points - RELEASE, forces).sum(axis=0)
    base, momentum = plant.link("base_link"), plant.row[RATES.slices["momentum"]]
    own, spin = base.in_tank(momentum[:3])[0], base.in_tank(momentum[3:])[0]
    spin += np.cross(base.position[0] - RELEASE, own)
    assert np.linalg.norm(linear + own) < 0.02 * np.linalg.norm(own)
    assert np.linalg.norm(angular + spin) < 0.05 * np.linalg.norm(spin)


@pytest.mark.parametrize("speed", [0.3, 5])
def test_a_wall_stops_it_and_takes_energy_from_it(speed):
    plant = plant_in(Current(), (19.55 - speed * FRAME_PERIOD, 10, -5))
    plant.row[RATES.slices["momentum"]] = 26 * speed * np.array([1, 0.3, 0, 0, 0, 0])
    energies = []
    for _ in range(50):
        plant.advance(UNPOWERED)
        centres, radii = plant.shape()
        assert (centres[0, :, 0] + radii).max() < 20 + 1e-4
        row = plant.row
        energies.append(row[RATES.slices["momentum"]] @ row[RATES.slices["twist"]] / 2)
    assert np.diff(energies).max() < 1e-4 * energies[0]
    assert energies[-1] < 0.1 * energies[0]
    assert plant.link("base_link").position[0, 1] > 10.03
