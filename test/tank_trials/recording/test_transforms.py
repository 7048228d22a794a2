from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from nav_msgs.msg import Odometry
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState

from neuromast.msg import ServoState
from seamour_gait.joints import JOINTS
from tank_trials.graph.description import Description
from tank_trials.graph.stamps import stamped
from tank_trials.recording.transforms import Tree
from tank_trials.trial import run_trial
from trials import messages, scenario

ARM = """<robot name="arm"><link name="base_link"/><link name="a"/><link name="b"/><link name="c"/>
<joint name="turn" type="continuous"><parent link="base_link"/><child link="a"/>
  <origin xyz="0.1 0.2 0.3" rpy="0.3 -0.4 0.5"/><axis xyz="0 3 4"/></joint>
<joint name="slide" type="prismatic"><parent link="a"/><child link="b"/><origin rpy="1 0.2 0"/>
  <limit lower="-1" upper="1" effort="1" velocity="1"/></joint>
<joint name="tool" type="fixed"><parent link="b"/><child link="c"/><origin xyz="0 0 1"/></joint>
</robot>"""


def arm(robot):
    return Description(ARM)


def bare(robot):
    return Description('<robot name="bare"><link name="base_link"/></robot>')


@pytest.fixture(scope="module")
def robots():
    shipped = scenario(name="tank").robots
    own = {"arm": f"{__name__}:arm", "bare": f"{__name__}:bare", "plain": None}
    return shipped | {
        name: SimpleNamespace(
            kind=replace(shipped["seamour1"].kind, description=d), own_topics=(), sensors={}
        )
        for name, d in own.items()
    }


def pose_in(root, frame, transforms):
    by_child = {each.child_frame_id: each for each in transforms}
    position, turn = np.zeros(3), Rotation.identity()
    while frame != root:
        p, q = by_child[frame].transform.translation, by_child[frame].transform.rotation
        step = Rotation.from_quat([q.x, q.y, q.z, q.w])
        position, turn = step.apply(position) + np.array([p.x, p.y, p.z]), step * turn
        frame = by_child[frame].header.frame_id
    return position, turn


@pytest.mark.parametrize("name", ["carl1", "seamour1", "swimmer1", "head1", "arm", "bare", "plain"])
def test_with_no_pose_the_frames_are_where_mujoco_puts_the_urdfs_links(robots, name):
    mujoco = pytest.importorskip("mujoco")
    tree = Tree(name, robots[name])
    spec = mujoco.MjSpec.from_string(tree.urdf)
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-7, 1e-10
    spec.compiler.fusestatic = False
    data = mujoco.MjData(model := spec.compile())
    data.qpos = np.random.default_rng(0).uniform(-1, 1, model.nq)
    mujoco.mj_kinematics(model, data)
    transforms = list(tree.static)
    if joints := [model.joint(index).name for index in range(model.njnt)]:
        state = JointState(name=joints[::-1], position=data.qpos[::-1].tolist())
        transforms += tree.moved("joint_states", state)
    links = [data.body(index) for index in range(1, model.nbody)]
    assert len(links) > 1
    for link in links:
        assert link.name.startswith(f"{name}/")
        position, turn = pose_in(f"{name}/base_link", link.name, transforms)
        np.testing.assert_allclose(position, link.xpos, atol=1e-9)
        np.testing.assert_allclose(turn.as_matrix().ravel(), link.xmat, atol=1e-9)


def test_commanded_angles_serve_until_measured_ones_come(robots):
    tree, angles = Tree("s", robots["seamour1"]), np.linspace(-1, 1, len(JOINTS))
    commanded = tree.moved("servos/state", stamped(ServoState(commanded=angles), 1))
    measured = tree.moved("joint_states", stamped(JointState(name=JOINTS, position=angles), 2))
    assert len(commanded) == 16
    assert [each.transform for each in commanded] == [each.transform for each in measured]
    assert {each.header.stamp.nanosec for each in measured} == {2}
    assert not tree.moved("servos/state", stamped(ServoState(), 3))


def test_a_pose_puts_the_robot_in_the_tank_once_a_stamp(robots):
    tree, odometry = Tree("w", robots["swimmer1"]), Odometry(child_frame_id="base_link")
    odometry.pose.pose.position.y = 2.0
    [placed] = tree.moved("odometry", odometry)
    assert (placed.header.frame_id, placed.child_frame_id) == ("tank", "w/base_link")
    assert placed.transform.translation.y == 2
    assert not tree.moved("odometry", odometry)


def test_a_sensor_has_a_frame_on_its_link():
    mounted = scenario("sensors.imu={link: head, position: [0.1, 0, 0]}", name="gait")
    frame = Tree("seamour1", mounted.robots["seamour1"]).static[-1]
    assert (frame.header.frame_id, frame.child_frame_id) == ("seamour1/head", "seamour1/imu")
    assert frame.transform.translation.x == 0.1


def test_the_whisker_head_stands_still_while_its_cylinder_moves(robots):
    tree = Tree("h", robots["head1"])
    moved = tree.moved("ground_truth", Odometry(child_frame_id="h/cylinder"))
    assert [each.child_frame_id for each in moved] == ["h/cylinder"]
    origin = robots["head1"].nodes["plant"].origin
    assert tuple(pose_in("tank", "h/hull", tree.static)[0]) == (*origin, 0)


def test_rviz_shows_every_robot_of_the_shipped_scenarios():
    config = Path(__file__).parents[3] / "config"
    rviz = yaml.safe_load((config / "rviz" / "tank.rviz").read_bytes())["Visualization Manager"]
    shown = {d["Description Topic"]["Value"] for d in rviz["Displays"] if "Description Topic" in d}
    for file in config.glob("scenarios/*.yaml"):
        for name in list(yaml.safe_load(file.read_bytes())["robots"])[:2]:
            assert f"/{name}/robot_description" in shown


def test_a_real_time_trial_gives_a_whole_tree_with_no_console(tmp_path):
    pytest.importorskip("tf2_msgs")
    run = run_trial(scenario(name="gait", duration=2), tmp_path / "run", "realtime", page=False).run
    [description] = messages(run.folder, "/seamour1/robot_description")
    assert 'name="seamour1/left_fore_tip"' in description.data
    assert messages(run.folder, "/tf_static")
    transforms = [each for m in messages(run.folder, "/tf") for each in m.transforms]
    p = messages(run.folder, "/seamour1/ground_truth")[-1].pose.pose.position
    tip, _ = pose_in("tank", "seamour1/left_fore_tip", transforms)
    assert 0.05 < np.linalg.norm(tip - [p.x, p.y, p.z]) < 0.5
