import numpy as np
import pytest
from matplotlib.figure import Figure

from carl_nav.sim.evaluation import evaluate
from carl_nav.sim.plant import Plant
from carl_nav.sim.settings import PlantSettings
from flow_fields.field_file import writing_field
from neuromast_core.errors import InputError
from tank_trials.analysis.overview import draw_flow
from tank_trials.graph.loading import load_scenario, read_scenario, scenario_text
from tank_trials.graph.overrides import Overrides
from tank_trials.runs import Run
from tank_trials.world.surroundings import World

JET = np.linspace(-0.8, 0.8, 41), np.linspace(-0.9, 0.9, 37)
TANK = np.arange(0.05, 4.8, 0.1), np.arange(0.05, 1.8, 0.1)  # cell centres


def jet(x, y, time):
    return (0.5 + time / 100) * np.exp(-np.log(2) * (x**2 + y**2) / 0.15**2)


def ramp(x, y, time):
    return x + 10 * y + time


def write(path, axes=JET, upflow=jet, kind="jet", units="SI"):
    x, y = np.meshgrid(*axes)
    with writing_field(path, *axes, kind=kind, units=units) as writer:
        for time in (5, 10, 15, 20):
            writer.append(time, 0 * x, 0 * x, upflow and upflow(x, y, time))
    return path


def below(points):
    return np.insert(points, 2, -0.3, axis=-1)


def plume(path, *settings, duration=10):
    overrides = Overrides(duration=duration, settings=[f"water.file={path}", *settings])
    return read_scenario("plume", overrides)


def test_a_solved_jet_is_placed_at_each_trials_jets_at_different_times(tmp_path):
    water = plume(write(tmp_path / "jet.nc"), duration=1000).water
    centres = np.array([[[0.8, 0.9], [3.0, 1.0]], [[4.0, 0.5], [2.0, 0.9]]])
    field = water.field(0, centres)
    at_own_jets = field.velocity(below(centres.swapaxes(0, 1)), 777.0)[..., 2]
    assert ((at_own_jets >= 0.55) & (at_own_jets <= 0.7)).all()
    np.testing.assert_allclose(at_own_jets[:, 0], at_own_jets[:, 1])
    assert abs(at_own_jets[0, 0] - at_own_jets[1, 0]) > 0.01
    assert abs(field.velocity(below(centres[::-1, 0]), 777.0)).max() < 1e-6


def test_a_copy_fades_to_nothing_at_its_edge(tmp_path):
    path = write(tmp_path / "jet.nc", upflow=lambda x, y, time: 1 + 0 * x)
    field = plume(path, "water.jets=[[2,0.9]]").water.field(0)
    points = np.column_stack([[2.7, 2.799, 2.9], np.full(3, 0.9)])
    np.testing.assert_allclose(field.velocity(below(points), 0.0)[:, 2], [1, 0, 0], atol=0.02)


def test_steering_pays_in_a_stored_jet(tmp_path):
    path = write(tmp_path / "jet.nc")
    random, gradient = (
        evaluate(plume(path, f"navigator.policy={policy}", duration=100), 60, layout="random")
        for policy in ("random", "gradient")
    )
    assert gradient.success.interval[0] > random.success.interval[1]


def test_a_field_of_the_whole_tank_is_used_as_it_is(tmp_path):
    water = plume(write(tmp_path / "tank.nc", TANK, ramp, "imported")).water
    upflow = water.field(0).velocity(below([[1.0, 1.0], [0.0, 1.8]]), 2.0)[:, 2]
    np.testing.assert_allclose(upflow, [ramp(1, 1, 7), ramp(0.05, 1.75, 7)], rtol=1e-6)
    with pytest.raises(InputError, match="cannot be moved"):
        water.field(0, water.centres[None] + 0.1)


def test_one_frame_of_planar_piv_is_a_steady_flow_that_carries_carl(tmp_path):
    x, y = np.meshgrid(*TANK)
    with writing_field(path := tmp_path / "piv.nc", *TANK, kind="imported") as writer:
        writer.append(7.0, 0.1 * y, 0 * x)
    scenario = plume(path, duration=100)
    flow, water = scenario.water.field(0), scenario.water
    np.testing.assert_allclose(flow.velocity(below([1.0, 1.0]), 55.5), [0.1, 0, 0], rtol=1e-6)
    release, rng = np.array([[1.0, 1, 0]]), np.random.default_rng(0)
    around = World(flow, water.geometry).around()
    robot = Plant(PlantSettings(), around, release, rng, step=2, samples=1)
    robot.advance(np.zeros((1, 3)))
    np.testing.assert_allclose(robot.position, [[1.2, 1]], rtol=1e-6)
    with pytest.raises(InputError, match="file would do nothing"):
        evaluate(plume(path, "plant.carried=false"), 1)


CENTRED = TANK[0] - 2.4, TANK[1] - 0.9


@pytest.mark.parametrize(
    ("field", "duration", "fix"),
    [
        ({"kind": "imported"}, 10, "water.placement=jets"),
        ({"kind": "imported", "axes": CENTRED}, 10, "water.origin=[2.4,0.9]"),
        ({"kind": "imported", "axes": TANK}, 15, "water.loop=true"),
    ],
)
def test_the_setting_that_a_refusal_names_makes_the_field_usable(tmp_path, field, duration, fix):
    path = write(tmp_path / "field.nc", **field)
    with pytest.raises(InputError) as refusal:
        plume(path, duration=duration)
    assert fix in str(refusal.value)
    assert evaluate(plume(path, fix, duration=duration), 1).hours > 0


@pytest.mark.parametrize(
    ("field", "settings", "message"),
    [
        ({"upflow": None}, (), "zero everywhere"),
        ({}, ("water.jet.speed=1",), "would do nothing"),
        ({"units": "D"}, (), "--speed-scale"),
        ({"upflow": lambda x, y, time: np.where(x > 0.5, np.nan, 1)}, (), "--fill"),
        ({"axes": TANK}, (), "would not surround the jet"),
        ({}, ("water.jets=[]",), "set water.jets"),
    ],
)
def test_a_field_is_never_read_as_still_water(tmp_path, field, settings, message):
    with pytest.raises(InputError, match=f"plume: water.file: .*{message}"):
        plume(write(tmp_path / "field.nc", **field), *settings)


def test_a_path_is_relative_to_where_it_was_written(tmp_path, monkeypatch):
    (tmp_path / "lab").mkdir()
    beside, here = write(tmp_path / "lab/jet.nc"), write(tmp_path / "jet.nc")
    (tmp_path / "lab/trial.yaml").write_text(
        "water: {file: jet.nc, jets: paper}\nrobots: {carl1: {system: carl}}"
    )
    monkeypatch.chdir(tmp_path)
    assert load_scenario("lab/trial.yaml").water.file == beside
    changed = load_scenario("lab/trial.yaml", Overrides(settings=["water.file=jet.nc"]))
    assert changed.water.file == here


def test_a_recorded_scenario_outlives_its_field(tmp_path):
    path, saved = write(tmp_path / "jet.nc"), tmp_path / "scenario.yaml"
    saved.write_text(scenario_text(plume(path)))

    def pictures():
        axes = Figure().subplots()
        draw_flow(axes, read_scenario(saved, Overrides(settings=["scoring.radius=2"])))
        return len(axes.images)

    assert pictures() == 1
    write(path, upflow=ramp)
    assert pictures() == 0
    path.unlink()
    assert pictures() == 0
    with pytest.raises(InputError, match="there is no field file"):
        load_scenario(saved)


def test_a_runs_scenario_is_refused_once_its_field_has_changed(tmp_path):
    run = Run.create(plume(field := write(tmp_path / "jet.nc")), tmp_path / "run")
    field.unlink()
    write(field, upflow=lambda x, y, time: 2 * jet(x, y, time))
    with pytest.raises(InputError, match="has changed since"):
        load_scenario(run.scenario_file)
    assert load_scenario(run.scenario_file, Overrides(settings=["water.checksum=null"]))
