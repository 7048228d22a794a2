import json
from pathlib import Path

import numpy as np
import pytest

from neuromast_core.errors import InputError
from tank_trials.analysis.series import read_series
from tank_trials.bags.clocks import compare_clocks
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.stamps import SECOND
from trials import contents, neuromast_here

FILES = Path(__file__).parent / "files"
TODAY = 1_700_000_000
TIME = np.arange(1, 201) / 10


def checked(stamps, logged=TODAY + TIME):
    """Each topic's stamps in s, once corrected, from those of messages logged with some delay."""
    delays = np.random.default_rng(0).uniform(0.001, 0.05, (len(stamps), len(TIME)))
    clocks = compare_clocks(
        (topic, round((logged[row] + delay[row]) * SECOND), round(each[row] * SECOND))
        for row in range(len(TIME))
        for delay, (topic, each) in zip(delays, stamps.items(), strict=True)
        if np.isfinite(each[row])
    )
    for topic, each in stamps.items():
        each = each[np.isfinite(each)]
        stamps[topic] = each + np.fromiter(clocks.shifts(topic), float, len(each)) / SECOND
    return stamps, clocks


def replayed(name, out):
    """Its text, its metrics and its estimates."""
    result = neuromast_here("replay", FILES / f"{name}.mcap", "--out", out, "--no-page")
    metrics = json.loads((out / "metrics.json").read_text())
    return result.stdout, metrics["robots"], contents(out)["/carl1/pitot"]


@pytest.fixture(scope="module")
def synchronised(tmp_path_factory):
    return replayed("clock_ok", tmp_path_factory.mktemp("clock_ok") / "run")


@pytest.mark.parametrize(("name", "moved"), [("one_topic_unsynced", 800), ("late_sync", 200)])
def test_a_board_that_did_not_synchronise_replays_as_if_it_had(synchronised, tmp_path, name, moved):
    text, *results = replayed(name, tmp_path / "run")
    assert f"/carl1/pressures: {moved} stamps were on another clock" in text
    assert results == list(synchronised[1:])


def test_series_are_read_on_one_clock():
    series, notices = read_series(
        Bag(FILES / "late_sync.mcap"), {"/carl1/wall_contact": lambda m: [0]}
    )
    assert np.ptp(series["/carl1/wall_contact"].time) == pytest.approx(7.9, abs=1e-6)
    assert "20 stamps were on another clock" in notices[0]


def test_two_clocks_without_log_times_are_named_and_refused(tmp_path):
    records = list(Bag(FILES / "one_topic_unsynced.mcap").records())
    writer = BagWriter(tmp_path / "bag", {channel for channel, _, _ in records})
    for channel, _, payload in records:
        writer.write(channel, 0, payload)
    writer.close()
    result = neuromast_here("replay", tmp_path / "bag", "--out", tmp_path / "run")
    assert (result.returncode, (tmp_path / "run").exists()) == (2, False)
    assert "pressures is stamped from 0.01 s to 8.00 s" in result.stderr
    assert "wall_contact is stamped from 1,700,000,000.10 s" in result.stderr
    with pytest.raises(InputError, match="two clocks"):
        read_series(Bag(tmp_path / "bag"), {c.topic: lambda m: [0] for c, _, _ in records})


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param(TIME, id="never set"),
        pytest.param(TIME + TODAY + 37, id="ahead, as TAI is"),
        pytest.param(TIME + TODAY - 3600, id="local time"),
        pytest.param(np.where(TIME < 0.15, TIME, TIME + TODAY), id="set after one message"),
        pytest.param(np.where(TIME < 8, TIME + TODAY - 5, TIME + TODAY), id="stepped by NTP"),
        pytest.param(np.where(TIME < 8, TIME + TODAY, TIME - 7), id="restarted"),
        pytest.param(np.where(np.isin(TIME, [3, 3.5]), 0, TIME + TODAY), id="stray zeros"),
    ],
)
def test_stamps_on_another_clock_are_corrected_to_the_delay_in_transport(wrong):
    stamps, clocks = checked({"/host": TIME + TODAY, "/board": wrong})
    assert stamps["/board"] == pytest.approx(TIME + TODAY, abs=0.05)
    assert (stamps["/host"] == TIME + TODAY).all()
    assert ([note.split(":")[0] for note in clocks.notices], clocks.fault) == (["/board"], None)


@pytest.mark.parametrize(
    ("stamps", "logged"),
    [
        pytest.param(TIME, TODAY + TIME, id="one board's own clock"),
        pytest.param(TIME % 10.05, TODAY + TIME, id="a bag played in a loop"),
        pytest.param(TIME + 60 * (TIME > 9), TODAY + TIME + 60 * (TIME > 9), id="a pause"),
        pytest.param(TIME, TODAY + TIME * 1.3, id="a slow simulation"),
        pytest.param(TIME, np.where((TIME > 5) & (TIME < 9), 9, TIME), id="a stalled recorder"),
        pytest.param(TIME, TIME + TODAY * (TIME > 9), id="the recorder's clock being set"),
    ],
)
def test_stamps_that_agree_are_left_alone(stamps, logged):
    late = np.where(TIME > 6, stamps, np.nan)
    corrected, clocks = checked({"/a": stamps, "/late": late}, logged)
    assert (corrected["/a"] == stamps).all()
    assert (corrected["/late"] == stamps[TIME > 6]).all()
    assert clocks.fault is None


def test_a_latched_message_keeps_its_old_stamp_unless_it_is_of_another_clock():
    latched = np.where(TIME == 0.1, TODAY - 600, np.nan)
    assert checked({"/a": TIME + TODAY, "/state": latched})[0]["/state"] == TODAY - 600
    event = np.where(TIME == 5, TODAY + 5, np.nan)
    assert checked({"/a": TIME, "/state": event})[0]["/state"] == pytest.approx(5, abs=0.05)


def test_what_the_log_times_cannot_settle_is_a_fault():
    assert "0.02 s and /b is stamped" in checked({"/a": TIME / 1000, "/b": TIME})[1].fault
    both = TIME + TODAY * (TIME > 9)
    assert "set from 9.00 s to 1,700,000,009.10 s" in checked({"/a": both}, both)[1].fault


def test_stamps_at_another_pace_than_the_log_times_are_noticed():
    assert "as from a simulation" in checked({"/a": TIME * 10})[1].notices[0]
