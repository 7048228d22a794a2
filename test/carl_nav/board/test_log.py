"""From the firmware's own log files to runs."""

import json
import shutil

import numpy as np
import pytest

from carl_nav.devices.board_log import HEADER, RECORD, read_log
from carl_nav.onboard import orders_for
from carl_nav.sim.harness import ARM, DISARM, DRIVE, Harness
from neuromast_core.errors import InputError
from tank_trials.log_import import import_logs
from tank_trials.replay.original import replay_scenario
from tank_trials.runs import Run
from tank_trials.trial import run_trial
from tank_trials.world.surroundings import World
from trials import messages, neuromast_here, scenario, seconds

ARMED_AT = 1_800_000_000  # s since 1970
MISSION = (
    *("navigator.onboard=true", "board.delay=1", "pitot.coefficient_squared=0.31"),
    *("plant.release=[0.4, 0.3, 1.571]", "water.jets=[[0.45, 0.9]]", "plant.spacing=0.1"),
    "plant.carried=false",
)


def swim(card, trial, seconds, twist=0):
    nodes, water = trial.robots["carl1"].nodes, trial.water
    release, rng = np.array([nodes["plant"].release]), np.random.default_rng(0)
    harness = Harness(
        nodes["plant"],
        nodes["harness"],
        World(water.field(0), water.geometry).around(),
        release,
        rng,
        card,
    )
    harness.order([orders_for(trial, "carl1")])
    harness.advance(70)
    harness.command(ARM, clock_offset=ARMED_AT * 10**9)
    for _ in range(10 * seconds):
        harness.command(DRIVE, twist)
        harness.advance(10)
    harness.command(DISARM)
    harness.advance(2)
    harness.close()


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    """A mission through the first jet, and a short swim on the tether."""
    card = tmp_path_factory.mktemp("card")
    swim(card, scenario(*MISSION, backend="sil", policy="survey", duration=7), 9)
    swim(card, scenario(backend="sil"), 2, [0.2, 0, 0, 0])
    return card


@pytest.fixture
def log(card, tmp_path):
    return shutil.copy(card / "CARL0002.LOG", tmp_path / "CARL0002.LOG")


def test_a_cards_logs_become_runs_that_keep_their_settings_replay_and_report(card, tmp_path):
    imported = neuromast_here("bag", "import", card, "--out", tmp_path / "runs", "--json")
    mission, tethered = json.loads(imported.stdout)["runs"]
    run = Run.open(tmp_path / "runs" / "CARL0001")
    nodes = run.scenario.robots["carl1"].nodes
    assert (nodes["navigator"].policy, nodes["navigator"].spacing) == ("survey", 0.1)
    assert nodes["pitot"].coefficient_squared == 0.31
    assert mission["metrics"] == json.loads(run.metrics_file.read_text())
    assert mission["metrics"]["notices"] == tethered["metrics"]["notices"] == []
    [source] = mission["metrics"]["robots"]["carl1"]["sources"]
    assert source == pytest.approx([0.45, 0.9], abs=0.15)

    readings = messages(tethered["run"], "/carl1/pitot")
    assert seconds(readings[0]) == pytest.approx(ARMED_AT, abs=1)
    assert np.isfinite(readings[-1].tare).all()
    assert not messages(tethered["run"], "/carl1/cmd_vel")

    replay = run_trial(replay_scenario(run.folder), tmp_path / "replay", page=False)
    assert replay.run.record()["replay"]["identical"]
    assert replay.metrics["robots"]["carl1"]["sources"] == [source]


def test_a_release_given_on_importing_moves_the_sources_and_is_noted(card, tmp_path):
    settings = ["navigator.survey.release=[1.4, 0.3, 1.571]"]
    imported = import_logs(card / "CARL0001.LOG", tmp_path / "run", settings, page=False)
    [report] = imported.reports.values()
    [source] = report.metrics["robots"]["carl1"]["sources"]
    assert source == pytest.approx([1.45, 0.9], abs=0.15)
    assert settings[0] in report.notices[0]


def test_damage_is_listed_as_a_gap_and_a_cut_file_is_read_up_to_the_cut(log, tmp_path):
    whole, content = read_log(log), bytearray(log.read_bytes())
    start = len(content) - RECORD.size * len(whole.samples)
    content[start + 100 * RECORD.size + 50] ^= 1
    del content[start + 120 * RECORD.size + 7 : start + 149 * RECORD.size + 20]
    log.write_bytes(content[: -10 * RECORD.size - 1])
    assert len(read_log(log).samples) == len(whole.samples) - 1 - 30 - 11

    [report] = import_logs(log, tmp_path / "run", page=False).reports.values()
    assert report.notices == [
        "the log has a gap of 0.01 s at 0.99 s",
        "the log has a gap of 0.30 s at 1.19 s",
        f"the log is cut off at {(len(whole.samples) - 12) / 100:.2f} s, before its run had ended",
    ]


def test_a_log_with_many_gaps_lists_the_first_and_sums_the_rest(log):
    content = bytearray(log.read_bytes())
    for record in range(2, 102, 2):
        content[-record * RECORD.size] ^= 1
    log.write_bytes(content)
    assert read_log(log).notices[20:] == ["the log has 30 more gaps, of 0.30 s in all"]


def test_what_a_power_cut_leaves_of_other_files_is_not_taken_for_this_run(log):
    whole, content = read_log(log), log.read_bytes()
    log.write_bytes(content + bytes(500) + content[-50 * RECORD.size :] + b"\xff" * 500)
    assert read_log(log).samples.tobytes() == whole.samples.tobytes()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda content: b"", "cut off within its header"),
        (lambda content: content[:200], "calibration are damaged or cut off"),
        (lambda content: content[:9] + b"?" + content[10:], "damaged header"),
        (lambda content: content[:4] + b"\2" + content[5:], "upgrade neuromast"),
        (lambda content: content[: content.index(b"SMPL", HEADER.size) + 500], "before its run"),
    ],
)
def test_an_unreadable_log_is_named_and_nothing_is_written(log, tmp_path, change, words):
    log.write_bytes(change(log.read_bytes()))
    with pytest.raises(InputError, match=f"CARL0002.LOG.*{words}"):
        import_logs(log, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_one_bad_log_does_not_keep_a_folders_others_out(log, tmp_path):
    (tmp_path / "CARL0001.LOG").touch()
    shutil.copy(log, tmp_path / "._CARL0002.LOG")
    imported = import_logs(tmp_path, tmp_path / "runs", page=False)
    assert list(imported.reports) == [tmp_path / "runs" / "CARL0002"]
    assert len(imported.skipped) == 1
    with pytest.raises(InputError, match="holds no robot's log"):
        import_logs(tmp_path / "runs", tmp_path / "again")


def test_a_mangled_log_is_refused_or_gives_only_samples_that_were_written_in_order(log):
    whole, content, rng = read_log(log), log.read_bytes(), np.random.default_rng(0)
    written, outcomes = {sample.tobytes() for sample in whole.samples}, set()
    for _ in range(300):
        mangled = content
        for _ in range(rng.integers(1, 5)):
            start, other = rng.integers(len(mangled) + 1, size=2)
            size = int(2 ** rng.uniform(0, 15))
            patch = [b"", bytes(size), rng.bytes(size), content[other : other + size]]
            mangled = mangled[:start] + patch[rng.integers(4)] + mangled[start + size :]
        log.write_bytes(mangled)
        try:
            read = read_log(log)
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert read.orders == whole.orders
        assert {sample.tobytes() for sample in read.samples} <= written
        assert (np.diff(read.stamps) > 0).all()
        if len(read.samples) < read.samples.sequence[-1] - read.samples.sequence[0] + 1:
            assert any("gap" in notice for notice in read.notices)
    assert outcomes == {"read", "refused"}
