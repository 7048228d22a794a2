"""Each source of `pose`, in a trial and alone, and what is made of it."""

import time
from contextlib import ExitStack
from itertools import count

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image

from films import Rig, crossing, pool, write_film
from neuromast_core.errors import InputError
from plain_nodes import Executors, Peer
from tank_trials.analysis import recordings
from tank_trials.analysis.report import report_on
from tank_trials.console.history import History
from tank_trials.console.scene import Scene
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.pose import LocatorSettings, heading_of
from tank_trials.graph.stamps import SECOND, stamped
from tank_trials.runner.network import ros_context
from tank_trials.standalone import build
from tank_trials.tracking.overhead import Overhead
from tank_trials.tracking.pose_nodes import pose_message
from trials import messages, neuromast_here, run_scenario, scenario, seconds

RIG = Rig()
VIEW = {"corners": RIG.corners.tolist(), "place": RIG.place.tolist(), "depth": RIG.depth}
FILMED = f"locator.corners={VIEW['corners']}", "locator.camera=0"


def place(pose):
    return pose.position.x, pose.position.y


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    camera = "locator.simulated=true", "locator.simulation={rate: 5, noise: 0.003}"
    water = "water.tank=[1.2, 0.8]", "water.jets=[[0.6, 0.4]]", "water.jet.half_width=0.08"
    return run_scenario(tmp_path_factory.mktemp("seen") / "run", *camera, *water, duration=30)


@pytest.fixture
def alone():
    """Starts a locator in /lab with these parameters, and gives a plain node beside it."""

    def start(**parameters):
        peer = Peer(executors, stack.enter_context(ros_context(isolated=False)), namespace="lab")
        words = ["--ros-args", "-r", "__ns:=/lab"]
        for name, value in parameters.items():
            words += "-p", f"{name}:={str(value) if isinstance(value, list) else value!r}"
        context = rclpy.Context()
        rclpy.init(args=words, context=context, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(context.try_shutdown)
        executors.add_node(node := build("locator", context))
        stack.callback(node.release)
        return peer

    with ExitStack() as stack:
        executors = Executors(stack)
        yield start


def test_a_simulated_camera_gives_the_truth_at_its_rate_and_with_its_noise(trial):
    poses = messages(trial.run.folder, "/carl1/pose")[1:]
    truth = {seconds(m): m.pose for m in messages(trial.run.folder, "/carl1/ground_truth")}
    assert np.diff(list(map(seconds, poses))) == pytest.approx(0.2)
    errors = [np.subtract(place(m.pose), place(truth[seconds(m)].pose)) for m in poses]
    assert np.std(errors) == pytest.approx(0.003, rel=0.15)
    turns = np.array([heading_of(m) - heading_of(truth[seconds(m)]) for m in poses])
    assert np.std(np.sin(turns)) == pytest.approx(0.02, rel=0.2)
    assert poses[0].header.frame_id == "tank"


def test_a_replay_takes_pose_from_the_bag(trial, tmp_path):
    assert not neuromast_here("replay", trial.run.folder, "--out", tmp_path / "again").returncode
    first, again = (messages(run, "/carl1/pose") for run in (trial.run.folder, tmp_path / "again"))
    assert [place(m.pose) for m in again] == [place(m.pose) for m in first]


def test_a_robot_with_no_ground_truth_is_scored_by_its_pose(trial, monkeypatch):
    def findings():
        read = recordings.read_recordings(trial.run, trial.run.scenario)
        return report_on(read, page=False).findings["carl1"]

    def without_truth(bag, wanted, *rest, read=recordings.read_series, **options):
        return read(bag, {t: c for t, c in wanted.items() if "truth" not in t}, *rest, **options)

    by_truth = findings()
    monkeypatch.setattr(recordings, "read_series", without_truth)
    by_pose = findings()
    assert ("Position" in by_truth.facts, by_pose.facts["Position"]) == (False, recordings.BY_POSE)
    assert (by_pose.criterion, by_pose.success) == (by_truth.criterion, by_truth.success)


def test_the_console_shows_a_real_robot_where_it_is_seen():
    history = History(lambda _, data: rclpy.serialization.deserialize_message(data, PoseStamped))
    scene = Scene(scenario(), history)
    assert "/carl1/pose" in scene.topics
    assert "/robots/carl1/name" not in scene.shapes(SECOND)
    for step in (1, 2):
        seen = pose_message(step * SECOND, (1 + step / 10, 0.5, 0), np.zeros(4))
        scene.hear("/carl1/pose", serialize_message(seen))
    shapes = scene.shapes(2 * SECOND)
    assert shapes["/robots/carl1/name"].position[:2] == pytest.approx([1.2, 0.5])
    assert "/robots/carl1/trail" in shapes


@pytest.mark.parametrize("kind", [PoseStamped, Odometry])
def test_an_outside_source_is_brought_into_the_tanks_frame(alone, kind):
    peer = alone(topic="/mocap/body", origin=[1.0, 2.0, 0.0, np.pi / 2])
    heard, message = peer.hear(PoseStamped, "pose"), kind()
    getattr(message.pose, "pose", message.pose).position.x = 0.5

    def feed():
        peer.send("/mocap/body", stamped(message, time.time_ns()), qos_profile_sensor_data)

    peer.until(lambda: heard, feed)
    assert (*place(heard[0].pose), heading_of(heard[0])) == pytest.approx((1, 2.5, np.pi / 2))


def test_alone_it_finds_a_marker_on_an_image_topic(alone):
    [frame] = pool(RIG, [[(1.6, 0.5, 2.0)]], markers=[4])
    image = Image(height=400, width=640, step=640, encoding="mono8", data=frame.tobytes())
    peer = alone(images="image", marker=4, tank=list(RIG.tank), **VIEW)
    heard, steps = peer.hear(PoseStamped, "pose"), count()

    def feed():
        if not next(steps) % 5:
            peer.send("image", stamped(image, time.time_ns()))

    peer.until(lambda: heard, feed)
    assert place(heard[0].pose) == pytest.approx((1.6, 0.5), abs=0.01)
    assert (heading_of(heard[0]), heard[0].pose.position.z) == pytest.approx((2, -0.3), abs=0.06)


def test_alone_it_plays_a_file_and_says_when_no_robot_is_at_the_start(alone, tmp_path):
    video = write_film(tmp_path / "top.mp4", [np.full((400, 640), 150, np.uint8)] * 40, 1)
    peer = alone(camera=str(video), start=[1.0, 1.0], tank=list(RIG.tank), **VIEW)
    said = peer.hear(DiagnosticArray, "/diagnostics")
    peer.until(lambda: any("does not show a robot" in array.status[0].message for array in said))


def test_robots_without_markers_are_known_by_their_starts_from_the_first_frame_on():
    poses = crossing(RIG.tank, 60, rate=15)
    robots = {
        name: LocatorSettings(camera=0, start=tuple(start + 0.05), **VIEW)
        for name, start in zip("abc", poses[0, :, :2], strict=True)
    }
    overhead = Overhead("camera 0", robots, RIG.tank)
    frames = enumerate(pool(RIG, poses, 12, rate=15))
    found = [[*overhead.locate(index / 15, frame).values()] for index, frame in frames]
    errors = np.array([[each[:2] for each in row] for row in found]) - poses[..., :2]
    assert np.sqrt((errors**2).sum(axis=-1).mean()) < 0.01
    assert found[-1][0].heading is None


def test_one_node_serves_all_under_a_camera_and_sim_puts_a_simulated_one_in_its_place():
    def locators(backend):
        marks = "carl1.locator.marker=1", "carl2.locator.marker=2", "carl2.agent.device=/dev/b"
        plans = plan_nodes(scenario(*FILMED, *marks, robots=2, backend=backend))
        return {p.full_name: p.node.split(":")[1] for p in plans if p.role == "locator"}

    assert locators("hardware") == {"/locator": "CameraNode"}
    assert locators("sim") == dict.fromkeys(["/carl1/locator", "/carl2/locator"], "SimulatedCamera")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["locator.simulated=true"], "only a simulated robot"),
        (["locator.topic=a", "locator.camera=0"], "keep one"),
        (["locator.marker=3"], "marker has no use"),
        (["locator.camera=0"], "needs the tank's corners"),
        (FILMED, "either the robot's marker, or its start"),
        ([*FILMED, "locator.marker=0"], "a marker of its own"),
        ([*FILMED, "locator.marker=0", "carl1.locator.rate=15"], "the same locator.rate"),
    ],
)
def test_a_locator_that_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        scenario(*settings, robots=2, backend="hardware")
