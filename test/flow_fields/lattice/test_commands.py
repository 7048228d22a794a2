import json
import re
import resource

import numpy as np
import pytest
import xarray
from typer.main import get_command
from typer.testing import CliRunner

from flow_fields.lattice.cli import app
from flow_fields.lattice.jet import Jet
from flow_fields.lattice.limits import check_memory
from flow_fields.lattice.wake import Wake
from neuromast_core.errors import InputError
from trials import neuromast_here


def run(arguments):
    return CliRunner().invoke(app, arguments.split(), catch_exceptions=False).stdout


def test_a_wake_is_stored_in_units_of_the_body_and_the_stream(tmp_path):
    out = tmp_path / "wake.nc"
    result = json.loads(
        run(f"wake --lattice 256x128 --diameter 10 --duration 20 --out {out} --json")
    )
    assert result["settled"]
    assert {"strouhal", "drag", "lift_rms", "mlups"} <= result.keys()
    with xarray.open_dataset(out) as field:
        assert field.attrs["units"] == "D"
        assert (field.time[1], field.time[-1]) == pytest.approx((0.05, 20))
        assert field.x[0] <= -4 < 12 <= field.x[-1]
        assert field.y[0] <= -4 < 4 <= field.y[-1]
        assert not field.u.sel(x=0, y=0, method="nearest").any()
        assert field.u.isel(x=0, y=0).values == pytest.approx(1, abs=0.05)
        sway = field.v.sel(x=4, y=0, method="nearest").values
    rises = np.flatnonzero(np.diff(np.sign(sway)) > 0)
    assert 1 / (0.05 * np.diff(rises).mean()) == pytest.approx(result["strouhal"], rel=0.01)


@pytest.mark.parametrize("flow", ["--shape triangle --re 400", "--shape square --re 10000 --les"])
def test_the_hardest_settings_shed_vortices_and_leave_the_oncoming_stream_smooth(flow):
    result = json.loads(run(f"wake {flow} --lattice 256x128 --duration 30 --downstream 1 --json"))
    assert 0.08 < result["strouhal"] < 0.3
    assert 1 < result["drag"] < 3
    with xarray.open_dataset(result["field"]) as field:
        assert field.v.sel(x=-2.5, method="nearest").diff("time", 2).std() < 0.01


def test_a_jet_rises_through_the_middle_of_a_closed_tank(tmp_path):
    out = tmp_path / "jet.nc"
    result = json.loads(run(f"jet --lattice 48x54x54 --steps 2400 --threads 1 --out {out} --json"))
    assert result["mlups"] > 0
    assert 0.2 < result["centre_speed"] < 1
    with xarray.open_dataset(out) as field:
        assert field.attrs["units"] == "SI"
        assert (field.x[-1], field.y[-1]) == pytest.approx((0.8, 0.9), abs=0.02)
        w = field.w.mean("time")
        momentum = w.clip(min=0) ** 2
        assert np.hypot(*(axis.weighted(momentum).mean() for axis in (w.x, w.y))) < 0.1
        assert abs(w.sum()) < 0.05 * abs(w).sum()  # as much water sinks as rises


def test_a_jet_is_recorded_once_it_has_run_for_200_diameters():
    result = json.loads(run("jet --lattice 24x24x24 --speed 5 --duration 0.1 --json"))
    assert (result["warm_up"], result["settled"], result["frames"]) == (4, True, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("wake --shape cirlce", "did you mean 'circle'"),
        ("wake --re 8000", "add --les"),
        ("wake --re nan", "finite"),
        ("wake --re -5", "re: .* greater"),
        ("wake --lattice 1024", "as in 1024x512"),
        ("wake --lattice 0x0", "use --lattice"),
        (f"wake --lattice {'9' * 400}x64", "up to 100,000 cells"),
        ("wake --steps 0", "steps"),
        ("wake --steps 10000001", "steps"),
        ("wake --duration 10001", "duration"),
        ("wake --downstream 1e308", "downstream"),
        ("wake --duration 10000 --diameter 19 --lattice 30000x512 --downstream 1000", "--duration"),
        ("wake --out notes.txt/wake.nc", "cannot write"),
        ("wake --out notes.txt", "never overwritten"),
        ("jet --lattice 128x128", "as in 96x108x108"),
    ],
)
def test_bad_input_is_refused_before_anything_is_solved(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=message):
        run(arguments)
    assert [path.name for path in tmp_path.rglob("*.*") if path.suffix != ".lock"] == ["notes.txt"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("case", "settings"),
    [
        (Wake, {"re": 400, "lattice": "128x64"}),
        (Wake, {"diameter": 200}),
        (Wake, {"lattice": "100000x100000"}),
        (Jet, {"lattice": "8x8x8"}),
        (Jet, {"lattice": "4000x4000x4000"}),
    ],
)
def test_the_settings_that_a_refusal_suggests_are_accepted(case, settings):
    with pytest.raises(ValueError, match="use --lattice") as refusal:
        check_memory(case(**settings))
    check_memory(case(**settings | dict(re.findall(r"--(\w+) ([\dx]+)", str(refusal.value)))))


def test_a_lattice_must_fit_the_memory_that_this_process_is_allowed(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (10**8, 10**8))
    with pytest.raises(InputError, match=r"room for 0\.0 GB"):
        check_memory(Jet())


def test_a_refusal_is_one_line_and_exit_2():
    done = neuromast_here("flow", "wake", "--re", 8000)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


@pytest.mark.parametrize(("name", "case"), [("wake", Wake), ("jet", Jet)])
def test_the_commands_defaults_are_the_functions(name, case):
    options = {option.name: option.default for option in get_command(app).commands[name].params}
    assert case(**{key: options[key] for key in case.model_fields}) == case()
