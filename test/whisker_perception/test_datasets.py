import json

import numpy as np
import pytest

from flow_fields.field_file import FieldFile
from flow_fields.stored import StoredField
from neuromast_core.errors import InputError
from trials import in_process
from whisker_perception import options
from whisker_perception.datasets import folders
from whisker_perception.datasets.folders import read_folder
from whisker_perception.datasets.tip_tables import Camerawork, read_along
from whisker_perception.learn import paper_training, study
from whisker_perception.method.layout import RATE
from whisker_perception.method.resampling import Backlog, resampled
from whisker_perception.sim import campaign, dataset

NAMES = [f"y{n} [mm]" for n in range(1, 13)]
LISTED = "file,x [cm],y [cm]\nwake.csv,5,29\nfree.csv,none,none\n"


def wave(time):
    """mm upstream of the rest positions."""
    return np.sin(2 * np.pi * time[:, None] + np.arange(12))


def write(path, time, values, names=NAMES, clock="time"):
    rows = np.column_stack([time, values])
    np.savetxt(path, rows, "%.4f", ",", header=",".join([clock, *names]), comments="")


@pytest.fixture
def folder(tmp_path):
    time = np.arange(25 * 40) / 40
    write(tmp_path / "wake.csv", time, 7 + wave(time))
    write(tmp_path / "free.csv", time, 7 + 0 * wave(time))
    (tmp_path / "positions.csv").write_text(LISTED)
    return tmp_path


def test_coordinates_at_another_rate_become_deflections_from_the_free_stream(folder):
    wake, free = read_folder(folder, Camerawork())
    assert (wake.position, free.position, wake.seconds) == (pytest.approx((0.05, 0.29)), None, 25)
    assert 1000 * wake.deflection[:-5] == pytest.approx(-wave(np.arange(4995) / RATE), abs=0.005)


def test_short_gaps_are_bridged_and_long_ones_left_missing_and_named(folder, caplog):
    time = np.delete(np.arange(26 * 40), [100, *range(400, 420)]) / 40
    values = 7 + wave(time)
    values[:200, 3] = np.nan
    write(folder / "wake.csv", time, values)
    (folder / "wake.csv").write_text((folder / "wake.csv").read_text().replace("nan", ""))
    missing = np.isnan(read_folder(folder, Camerawork())[0].deflection)
    assert np.flatnonzero(missing[:, 0]).tolist() == list(range(399 * 5 + 1, 420 * 5))
    assert missing[:1000, 3].all()
    assert "4 (21%)" in caplog.text


def test_pixels_by_frame_number_need_a_scale_and_a_rate(tmp_path):
    path, pixels = tmp_path / "tips.csv", np.arange(36.0).reshape(3, 12)
    write(path, [0, 1, 3], pixels[:, ::-1], [f"Tip{n}_Y" for n in range(12, 0, -1)], "Frame")
    time, along = read_along(path, Camerawork(rate=100, scale=0.001))
    assert (time, along) == (pytest.approx([0, 0.01, 0.03]), pytest.approx(-pixels / 1000))
    for camera, message in ((Camerawork(rate=100), "--scale"), (Camerawork(scale=1e-3), "--rate")):
        with pytest.raises(InputError, match=message):
            read_along(path, camera)


def test_a_deeplabcut_table_is_counted_by_its_points(shared_data):
    with pytest.raises(InputError, match="for 7 whiskers, and the head has 12"):
        read_along(shared_data / "tracking" / "deeplabcut.csv", Camerawork(200, 0.001))


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        (LISTED + "other.csv,1,30\n", "line 4: there is no recording 'other.csv'"),
        (LISTED.replace("5,29", "5,"), "line 2: wake.csv has no position"),
        (LISTED.replace("wake.csv,5,29", "free.csv,5,29"), "listed twice"),
        ("file,x [cm],y [cm]\nwake.csv,5,29\n", "free.csv has no position"),
        (LISTED.replace("none,none", "0,40"), "no table of the free stream"),
        (LISTED.replace(" [cm]", ""), "give the column x its unit"),
        pytest.param(LISTED + "a.csv,1,30\n" * 499, "501 recordings; list up to 500", id="long"),
    ],
)
def test_a_faulty_list_is_named(folder, listed, message):
    (folder / "positions.csv").write_text(listed)
    with pytest.raises(InputError, match=message):
        read_folder(folder, Camerawork())


@pytest.mark.parametrize(
    ("time", "whiskers", "message"),
    [
        (np.arange(400) / 40, 12, "lasts 10 s, less than one window of 25 s"),
        (np.arange(400) / 10, 12, "has 10 frames a second"),
        (np.arange(400) % 300 / 40, 12, "line 302: time does not advance"),
        (np.r_[0:10:0.025, 1e9], 12, "more than 3,600; split it"),
        (np.arange(400) / 40, 11, "for 11 whiskers, and the head has 12"),
    ],
)
def test_a_faulty_recording_is_named(folder, time, whiskers, message):
    write(folder / "wake.csv", time, wave(time)[:, :whiskers], NAMES[:whiskers])
    with pytest.raises(InputError, match=rf"wake\.csv.*{message}"):
        read_folder(folder, Camerawork())


def test_reading_stops_once_a_folder_is_too_long(folder, monkeypatch):
    monkeypatch.setattr(folders, "LONGEST_IN_ALL", 20)
    with pytest.raises(InputError, match=r"the first 1 recordings .* last over 20 s"):
        read_folder(folder, Camerawork())


def test_frames_give_the_same_samples_as_they_come_as_all_at_once():
    time = np.cumsum(np.random.default_rng(0).uniform(0.001, 0.02, 400))
    backlog, parts = Backlog(1), np.array_split(time, 37)
    ends, blocks = zip(*(b for part in parts for b in backlog.add(part, wave(part))), strict=True)
    assert ends == (1, 2, 3, 4)
    expected = resampled(time, wave(time), range(1, 4 * RATE + 1))
    assert np.concatenate(blocks) == pytest.approx(expected, nan_ok=True)


def test_a_long_silence_costs_no_more_than_a_window():
    backlog = Backlog(1)
    assert len(list(backlog.add(np.array([0.5, 1e6]), np.zeros((2, 12))))) == 26


@pytest.fixture
def short_campaigns(monkeypatch, street_file):
    def make(part, seed):
        return campaign.Campaign(StoredField(FieldFile(street_file)), part, seed)

    monkeypatch.setattr(options, "solved_campaign", make)
    monkeypatch.setattr(campaign, "TRAINING_POSITIONS", [(0.0, 0.5)])
    for module in (campaign, dataset):
        monkeypatch.setattr(module, "DURATION", 25)


@pytest.mark.usefixtures("short_campaigns")
def test_a_written_dataset_scores_as_the_simulation_does(model_file, tmp_path):
    out, common = tmp_path / "data", ("whisker", "evaluate", "--model", model_file, "--no-stress")
    assert in_process("whisker", "dataset", "--out", out, "--positions", 1)["test"] == 1
    written = in_process(*common, "--data", out / "test")["models"][str(model_file)]
    simulated = in_process(*common, "--positions", 1)["models"][str(model_file)]
    for key in ("mae_x_m", "mae_y_m"):
        assert written[key] == pytest.approx(simulated[key], abs=0.005)
    with pytest.raises(InputError, match="there are 1"):
        in_process("whisker", "train", "--data", out / "train", "--out", tmp_path / "model")


@pytest.mark.usefixtures("short_campaigns")
def test_evaluation_gives_each_stress():
    scores = in_process("whisker", "evaluate", "--model", "paper", "--positions", 1)["models"]
    stresses = ("lost_whisker", "faster_stream", "faster_stream_new_rest", "moving")
    assert len({scores["paper"][stress]["mae_x_m"] for stress in stresses}) == 4


def test_the_study_gives_both_tables_for_both_splits(monkeypatch, training, tmp_path):
    monkeypatch.setattr(options, "simulated", lambda part, count=0: training[: count or None])
    monkeypatch.setattr(paper_training, "FOLDS", 2)
    monkeypatch.setattr("whisker_perception.learn.marquardt.MOST_STEPS", 3)
    monkeypatch.setattr(study, "PAPER_SIZES", ((4, 2), (4, 2)))
    monkeypatch.setitem(study.PAPER_R, "samples", ((1, 1), (1, 1)))
    tables = in_process("whisker", "study", "--out", tmp_path / "study", "--workers", 1)["tables"]
    assert json.loads((tmp_path / "study" / "study.json").read_text())["tables"] == tables
    assert (tmp_path / "study" / "sensitivity.png").is_file()
    assert tables["samples"]["x"]["recording"]["samples"] == [128, 64]
    assert tables["front_pairs"]["x"]["shuffled"]["r"][0] > 0.9
    assert len(tables["rear_pairs"]["y"]["recording"]["r"]) == 6


@pytest.mark.parametrize("name", ["pt{n}_cam1_{axis}", "tip{n}.{axis}", "{axis}_{{{n}}}"])
def test_tips_are_found_by_number_and_masked_by_their_own_confidence(tmp_path, name):
    numbers = range(12, 0, -1)
    header = [name.format(n=n, axis=axis) for n in numbers for axis in ("x", "y", "score")]
    rows = [[v for n in numbers for v in (50, n, 10 if (n, k) == (3, 1) else 99)] for k in range(3)]
    rows[2][:2] = 0, 0
    lines = [["Units: mm"], ["clock", *header], *([k / 200, *row] for k, row in enumerate(rows))]
    (path := tmp_path / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in lines))
    told = []
    _, along = read_along(path, Camerawork(choices=["time=clock"]), told.append)
    np.testing.assert_allclose(along[0], np.arange(1, 13) / 1000)
    assert np.argwhere(np.isnan(along)).tolist() == [[1, 2], [2, 11]]
    assert told[0].masked == 2
