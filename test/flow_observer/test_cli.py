import pytest

from neuromast_core.errors import InputError
from trials import in_process, scenario


def test_evaluate_gives_an_interface_the_same_score_in_any_company(street_file):
    common = "wake", "evaluate", "--field", street_file, "--missions", 24, "--seed", 3
    both = in_process(*common, "--sensing", "pursuit, best")["sensing"]
    assert both["best"] == in_process(*common, "--sensing", "best")["sensing"]["best"]
    assert both["best"]["success"] == both["best"]["outcomes"]["arrived"] / 24
    assert both["best"]["success"] > both["pursuit"]["success"]


def test_a_small_field_in_si_is_swum_and_its_region_told(write_street, tmp_path):
    field = write_street(tmp_path / "piv.nc", diameter=0.05, stream=0.2, body=1 + 0j, end=11)
    scale = "--diameter", 0.05, "--stream", 0.2, "--body", 1, 0
    odometry = "--odometry-noise", 0.02, "--odometry-delay", 1
    few = "--missions", 8, "--sensing", "best"
    result = in_process("wake", "evaluate", "--field", field, *scale, *odometry, *few)
    assert result["region"] == pytest.approx([-3.8, 10.85, -3.8, 3.8])
    assert result["sensing"]["best"]["success"] > 0.5


def test_the_streams_speed_is_measured_and_a_wrong_one_is_refused(write_street, tmp_path):
    field = write_street(tmp_path / "piv.nc", diameter=0.05, stream=0.08, duration=40)
    command = "wake", "evaluate", "--field", field, "--diameter", 0.05, "--missions", 2
    command += "--sensing", "centre"
    for wrong in (0.1, 0.07):
        with pytest.raises(InputError, match=rf"--stream is {wrong} m/s, .* measures 0\.079"):
            in_process(*command, "--stream", wrong)
    with pytest.raises(InputError, match=r"plant\.stream is 0\.1 m/s, .* measures 0\.079"):
        scenario(f"plant.field={field}", "plant.diameter=0.05", name="wake")
    assert in_process(*command)["stream_m_s"] == pytest.approx(0.08, rel=0.02)


def test_a_scale_is_refused_for_a_field_that_has_none(street_file):
    with pytest.raises(InputError, match="are for a --field in SI"):
        in_process("wake", "evaluate", "--field", street_file, "--stream", 0.2, "--missions", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate --sensing histroy", "did you mean 'history'"),
        ("evaluate --field missing.nc", "there is no field file"),
        ("evaluate --field a.nc --re 100", "leave out --field"),
        ("evaluate --shape hexagon", "unknown shape"),
        ("evaluate --odometry-noise nan", "odometry_noise"),
        ("evaluate --field a.nc --diameter 0 --stream 1", "diameter"),
        ("evaluate --diameter 0.1 --stream 1", "are for a --field in SI"),
        ("evaluate --models nowhere", "there is no model file"),
        ("train --stage bset --out new", "did you mean 'best'"),
        ("train --stage best --models nowhere --out new", "there is no model file"),
        ("train --out .", "never overwritten"),
        ("study --out .", "never overwritten"),
    ],
)
def test_bad_options_are_refused_before_any_work(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        in_process("wake", *arguments.split())
    assert not list(tmp_path.iterdir())
