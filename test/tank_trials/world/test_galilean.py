"""In a uniform current, each body's path is its still-water path plus the drift."""

import numpy as np
import pytest

from carl_nav.mounted import PitotMount
from carl_nav.sim.harness_plant import HarnessPlant
from carl_nav.sim.mounted import PitotPairs
from carl_nav.sim.plant import Plant as CarlPlant
from carl_nav.sim.settings import PlantSettings as CarlSettings
from flow_fields.flow import Current
from flow_observer.mounted import ProbeMount
from flow_observer.sim.afloat import Afloat, TankWater
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.mounted import FlowProbe
from flow_observer.sim.settings import PlantSettings as SwimmerSettings
from neuromast_core.tank import Tank
from seamour_gait.joints import JOINTS
from seamour_gait.method.robot import Robot
from seamour_gait.sim.plant import Plant as SeamourPlant
from tank_trials.graph.system import Mount
from tank_trials.world.ball import Ball
from tank_trials.world.instruments import PressureMount
from tank_trials.world.instruments.inertial import Imu
from tank_trials.world.instruments.pressure import DepthSensor
from tank_trials.world.mounting import Mounting
from tank_trials.world.surroundings import World
from trials import scenario
from whisker_perception.mounted import WhiskerMount
from whisker_perception.sim.mounted import WhiskerHead

CURRENT, PERIOD, STEPS = np.array([0.2, -0.15, 0]), 0.1, 20
FRAME = 0.005
RELEASE = np.array([[5.0, 5.0, 0.4]])


def rng():
    return np.random.default_rng(0)


def carl(around):
    body = CarlPlant(CarlSettings(), around, RELEASE, rng(), step=PERIOD, samples=10)
    return body, lambda time: body.advance(np.array([[0.2, 0.05, 0.5]]))


def board(around):
    given = scenario(backend="sil")
    steering = given.robots["carl1"].nodes["navigator"]
    plant = HarnessPlant(
        given,
        "carl1",
        steering.model_copy(update={"period": PERIOD}),
        around,
        RELEASE,
        RELEASE,
        rng(),
    )
    plant.advance(np.zeros((1, 3)))  # it is held against the flow while it boots
    return plant.harness, lambda time: plant.advance(np.array([[0.2, 0.05, 0.5]]))


def seamour(around):
    body = SeamourPlant(Robot.load("seamour"), np.array([5.0, 5.0, -1.0]), around)

    def step(time):
        for _ in range(5):
            body.advance(np.full(len(JOINTS), 0.4 * np.sin(3 * time)))

    return body, step


def swimmer(around):
    settings = SwimmerSettings(channel=False, origin=(4, 5), depth=0.3)
    water = TankWater(settings, around.flow, None)
    body = Afloat(settings, water, draw_missions(1, water.duration, rng()), around)
    return body, lambda time: body.advance(np.array([1.0]))


def ball(around):
    body = Ball(around, np.array([[5.0, 5.0, -1.0]]), 0.1, lag=0.5)
    return body, lambda time: body.advance(np.array([[0.2, 0, 0.05]]), np.array([0.5]), PERIOD)


def swim(build, current):
    """Its path from where it started, and what each kind of sensor reads on an arm."""
    flow = Current(*current[:2])
    body, step = build(World(flow, Tank((10, 10))).around())
    mounting = Mounting(Mount(position=(0.1, 0.05, -0.1), rpy=(0, -0.5, 0.3)), flow)
    path = []
    for time in np.arange(STEPS + 1) * PERIOD:
        mounting.follow(time, link := body.link("base_link"))
        path.append(link.position[0].copy())
        step(time)
    ride = mounting.ride(np.arange(FRAME, STEPS * PERIOD, FRAME))
    sensors = {
        "whiskers": WhiskerHead(WhiskerMount(), 1, rng()),
        "probe": FlowProbe(ProbeMount(), rng()),
        "pitot": PitotPairs(PitotMount(), 1, FRAME, rng()),
        "imu": Imu(0.002, 1, FRAME, rng()),
        "depth": DepthSensor(PressureMount(), 1, FRAME, rng()),
    }
    return np.array(path) - path[0], {name: each.read(ride) for name, each in sensors.items()}


@pytest.mark.parametrize("build", [carl, board, seamour, swimmer, ball])
def test_a_current_adds_its_drift_to_the_path_and_nothing_to_the_sensors(build):
    (still, read), (carried, felt) = swim(build, 0 * CURRENT), swim(build, CURRENT)
    drift = np.outer(np.arange(STEPS + 1) * PERIOD, CURRENT)
    assert np.linalg.norm(still[-1]) > 0.03
    np.testing.assert_allclose(carried, still + drift, atol=2e-4)
    tolerances = {"whiskers": 1e-5, "probe": 5e-4, "pitot": 2, "imu": 5e-3, "depth": 2}
    for name, tolerance in tolerances.items():
        np.testing.assert_allclose(felt[name], read[name], atol=tolerance, err_msg=name)
    assert np.abs(read["probe"]).max() > 0.05
