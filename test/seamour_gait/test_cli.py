import numpy as np
import pytest
from PIL import Image

from neuromast_core.errors import InputError
from seamour_gait.method.strokes import PAPER_STROKES, Stroke
from trials import in_process


def test_simulate_writes_the_path_and_gives_equation_11(tmp_path):
    result = in_process("gait", "simulate", "characteristic", "--csv", csv := tmp_path / "swim.csv")
    table = np.genfromtxt(csv, delimiter=",", names=True)
    assert table.dtype.names == ("t", "x", "y", "z", "roll", "pitch", "yaw")
    assert not any(table[0].tolist())
    t, x, y, z, *angles = table[-1].tolist()
    turn = np.linalg.norm(angles)
    assert (t, z > 1, angles[1] < -0.5) == (12, True, True)  # it climbs, nose up, as in the pool
    expected = x + (x / t) ** 2 - (abs(y) + abs(z)) / t - turn / t - turn
    assert result["reward"] == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="never overwritten"):
        in_process("gait", "simulate", "a", "--csv", csv)


def test_reward_weights_and_an_energy_term_are_settings():
    plain = in_process("gait", "simulate", "c")
    weights = "--set", "reward.energy=0.01", "--set", "reward.distance=2"
    change = in_process("gait", "simulate", "c", *weights)["reward"] - plain["reward"]
    assert change == pytest.approx(plain["forward_m"] - 0.01 * plain["energy_j"])
    with pytest.raises(InputError, match="did you mean 'energy'"):
        in_process("gait", "simulate", "c", "--set", "reward.enrgy=1")


def test_the_shipped_stroke_outswims_the_papers_and_stays_level():
    ours = in_process("gait", "simulate", "level")
    papers = {name: in_process("gait", "simulate", name) for name in PAPER_STROKES}
    assert ours["forward_m"] >= 1.3 * papers["characteristic"]["forward_m"]
    assert ours["forward_m"] > papers["c"]["forward_m"]
    assert abs(ours["up_m"]) <= 0.1
    assert abs(ours["nose_up_deg"]) <= 7
    assert ours["peak_speed_deg_s"] <= 388 + 1e-6
    assert ours["peak_torque_n_m"] <= max(swim["peak_torque_n_m"] for swim in papers.values())


def test_show_plots_and_animates_a_stroke(tmp_path):
    nod = Stroke(period=0.2, joints={"head_pitch": ((0, 0), (0.1, 15), (0.2, 0))})
    nod.save(path := tmp_path / "nod.yaml")
    files = "--out", tmp_path / "nod.png", "--animation", tmp_path / "nod.gif"
    assert in_process("gait", "show", path, *files)["joints"]["head_pitch"] == pytest.approx(
        {"min_deg": 0, "max_deg": 15, "peak_speed_deg_s": 300}
    )
    assert Image.open(tmp_path / "nod.png").width > 500
    assert Image.open(tmp_path / "nod.gif").n_frames == 4


def test_the_urdf_has_all_sixteen_joints(tmp_path):
    in_process("gait", "urdf", "--out", path := tmp_path / "seamour.urdf")
    assert (path.read_text().count('"revolute"'), path.read_text().count('"continuous"')) == (14, 2)
