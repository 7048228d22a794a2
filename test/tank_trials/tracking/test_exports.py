"""Trackers' exports. Those in pixels hold 60 positions, from (1.0, 1.05) to (1.59, 0.9025) m.

The HDF5 files were written by pandas with PyTables, as DeepLabCut's are, and by sleap-io.
"""

import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from neuromast_core.errors import InputError
from tank_trials.tracking.tracker_table import read_sightings
from tank_trials.tracking.view import View

EXPORTS = Path(__file__).parent / "exports"
PIXELS, LENGTHS = View(0.0025, np.array([0, 720])), View()
IN_PIXELS = [[1.0, 1.05], [1.59, 0.9025]]
RISING = [[1.0, 0.4], [1.59, 0.518]]
LEVEL = [[1.0, 0.9], [1.59, 0.9]]


@pytest.fixture
def read(tmp_path):
    def read(text, view=None, **options):
        (path := tmp_path / "track.csv").write_text(text)
        return read_sightings(path, view, **options)

    return read


@pytest.mark.parametrize(
    ("file", "view", "options", "ends", "counts"),
    [
        ("sleap.csv", PIXELS, {"fps": 30}, IN_PIXELS, (60, 0)),
        ("dltdv_xypts.csv", PIXELS, {"fps": 30}, IN_PIXELS, (60, 25)),
        ("deeplabcut.h5", PIXELS, {"fps": 30, "point": "cap"}, IN_PIXELS, (59, 1)),
        ("deeplabcut_fixed.h5", PIXELS, {"fps": 30, "point": "cap"}, IN_PIXELS, (59, 1)),
        ("sleap.h5", PIXELS, {"fps": 30, "point": "carl1/cap"}, IN_PIXELS, (59, 1)),
        ("sleap_standard.h5", PIXELS, {"fps": 30, "point": "carl1/cap"}, IN_PIXELS, (59, 1)),
        ("tracker_y_up.txt", View(1), {"axes": "x,y"}, RISING, (60, 0)),
        ("tracker_y_up.txt", LENGTHS, {"choices": ["x (m)=x", "y=y (m)"]}, RISING, (60, 0)),
        ("tracker_subscripts.txt", View(1), {"axes": "x,y"}, RISING, (60, 0)),
        ("motive.csv", LENGTHS, {"axes": "x,-z"}, [[1.0, 0.9], [1.59, 1.195]], (60, 0)),
        ("vicon.csv", LENGTHS, {"fps": 30, "point": "cap"}, LEVEL, (60, 0)),
        ("vicon.csv", LENGTHS, {"fps": 30, "choices": ["x=3", "y=carl:cap/Y"]}, LEVEL, (60, 0)),
        ("zero_for_lost.tsv", LENGTHS, {}, LEVEL, (59, 1)),
    ],
)
def test_an_export_gives_the_path_that_it_holds(file, view, options, ends, counts):
    seen = read_sightings(EXPORTS / file, view, **options)
    assert (len(seen.time), seen.masked) == counts
    np.testing.assert_allclose(seen.points[[0, -1]], ends)
    assert seen.points[:, 0].min() == pytest.approx(1)
    assert np.ptp(seen.time) == pytest.approx(59 / 30, abs=1e-3)


@pytest.mark.parametrize(
    ("file", "view", "advice"),
    [
        ("tracker_y_up.txt", LENGTHS, r"(?s)--axes x,y if y rises.*--scale: 1 for m"),
        ("tracker_y_up.txt", View(1, np.array([0, 1.8])), "--axes x,y if y rises"),
        ("motive.csv", LENGTHS, "--axes x,-z if y is up"),
        ("motive.csv", View(1, np.array([0, 1.8])), "--axes x,-z if y is up"),
        ("vicon.csv", LENGTHS, r"(?s)--point: carl:cap, carl:tail.*--fps"),
        ("dltdv_xypts.csv", LENGTHS, r"(?s)--scale.*--origin.*--fps if each row is a frame"),
        ("zero_for_lost.tsv", PIXELS, "in lengths already"),
    ],
)
def test_all_that_an_export_leaves_unsaid_is_asked_for_at_once(file, view, advice):
    with pytest.raises(InputError, match=advice):
        read_sightings(EXPORTS / file, view)


@pytest.mark.parametrize("header", ["confidence (%)", "confidence", "Likelihood_pct"])
def test_a_confidence_in_percent_masks_the_false_finds(read, header):
    text = (EXPORTS / "confidence_percent.csv").read_text().replace("confidence (%)", header)
    seen = read(text, LENGTHS)
    assert seen.masked == 8
    assert not (seen.points == [2.4, 0.9]).all(axis=1).any()


@pytest.mark.parametrize(
    "header",
    [
        "t,cap.x,cap.y,vx (m/s),vy (m/s)",
        "t,x1,y1,a,b",
        "t,pos_x,pos_y,velocity_x,velocity_y",
        "time_s,X Position,Y Position,a,b",
        "t,centroidX,centroidY,max,index",
        "t,x,y,vx,vy",
        "header.stamp,pose.position.x,pose.position.y,pose.orientation.x,pose.orientation.y",
    ],
)
def test_a_position_is_found_by_the_usual_names(read, header):
    assert read(f"{header}\n0,1,2,7,7\n1,3,4,7,7\n").points.tolist() == [[1, 2], [3, 4]]


def test_a_chosen_point_keeps_its_own_confidence(read):
    text = "t,a.x,a.y,a.score,b.x,b.y,b.score\n0,1,2,0,3,4,1\n1,1,2,1,5,6,0\n2,1,2,1,7,8,1\n"
    for options in ({"point": "b"}, {"choices": ["x=b.x", "y=b.y"]}):
        assert read(text, **options).points.tolist() == [[3, 4], [7, 8]]


def test_a_title_as_wide_as_the_table_names_no_point(read):
    text = "Take,3,Rate,30,Notes\n,a,,b,\nt,x,y,x,y\n0,1,2,3,4\n1,1,2,5,6\n"
    assert read(text, point="b").points.tolist() == [[3, 4], [5, 6]]


def test_a_track_and_its_part_are_chosen_together(read):
    text = "track,t,a.x,a.y,b.x,b.y\n" + "".join(f"t{n % 2},{n // 2},1,2,{n},9\n" for n in range(4))
    assert read(text, point="t1/b").points.tolist() == [[1, 9], [3, 9]]
    with pytest.raises(InputError, match="2 tracks; choose by --point: t0, t1, or as TRACK/PART"):
        read(text)


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [("t,x,y,valid", "1", "9,9,0"), ("t,x,y,Lost", "False", "9,9,True"), ("t,x,y,n", 1, "-1,-1,1")],
)
def test_a_lost_position_is_masked_however_it_is_marked(read, header, good, bad):
    seen = read(f"{header}\n0,1,2,{good}\n1,{bad}\n2,3,4,{good}\n")
    assert (seen.points.tolist(), seen.masked) == ([[1, 2], [3, 4]], 1)


def test_zeros_at_the_start_are_a_position_only_if_the_track_leads_on_from_them(read):
    assert read("t,x,y\n0,0,0\n1,1,0\n2,2,1\n3,3,1\n").masked == 0
    assert read("t,x,y\n0,0,0\n1,401,300\n2,402,301\n3,403,301\n").masked == 1


def test_an_empty_row_among_counted_frames_is_not_closed_up(read):
    with pytest.raises(InputError, match="line 4: an empty row may be a frame"):
        read("x,y\n1,2\n2,3\n,\n4,5\n", fps=30)
    assert read("x,y\n1,2\n2,3\n\n4,5\n", fps=2).time.tolist() == [0, 0.5, 1]


def test_code_in_an_hdf5_file_is_not_run(tmp_path):
    class Code:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with h5py.File(path := Path(shutil.copy(EXPORTS / "deeplabcut.h5", tmp_path)), "r+") as file:
        file["df_with_missing"].attrs["values_cols"] = np.bytes_(pickle.dumps(Code(), 0))
    with pytest.raises(InputError, match="neither DeepLabCut's"):
        read_sightings(path, fps=30)
    assert not (tmp_path / "ran").exists()
