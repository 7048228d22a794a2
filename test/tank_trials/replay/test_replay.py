import json
import signal
from dataclasses import replace

import numpy as np
import pytest
from rclpy.serialization import serialize_message

from neuromast.msg import GuardState
from neuromast_core.errors import InputError
from tank_trials.bags.channels import installed_channel
from tank_trials.bags.decoding import leading_stamp, restamped
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter
from tank_trials.graph.stamps import SECOND, stamped
from tank_trials.replay import comparison
from tank_trials.replay.original import replay_scenario
from tank_trials.trial import run_trial
from trials import messages, run_scenario, scenario, seconds, speed

OUTPUTS = ("/carl1/pitot", "/carl1/cmd_vel", "/carl1/drive")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Six seconds, in which it crosses a jet and turns at a wall."""
    settings = "plant.release=[1, 0.6, -1.5]", "water.jets=[[1.1, 0.35]]"
    return run_scenario(tmp_path_factory.mktemp("original") / "run", *settings, duration=6).run


@pytest.fixture(scope="module")
def records(original):
    return list(Bag(original.bag).records())


@pytest.fixture
def replay(tmp_path):
    """Of a run, or of records that are first written as a bag from elsewhere."""

    def run(recording, *settings, remaps=(), name="replay"):
        if isinstance(recording, list):
            writer = BagWriter(tmp_path / f"{name}-bag", dict.fromkeys(r[0] for r in recording))
            for record in recording:
                writer.write(*record)
            writer.close()
            recording = tmp_path / f"{name}-bag"
        result = run_trial(
            replay_scenario(recording, settings, remaps), tmp_path / name, page=False
        )
        assert result.outcome == "completed"
        return result

    return run


def verdict(result):
    return result.run.record()["replay"]


def values(run, topic):
    """Less the token, which is random by design."""
    fields = (vars(message).items() for message in messages(run.folder, topic))
    return [[np.asarray(v).tolist() for k, v in each if k != "token"] for each in fields]


def renamed(records, change):
    channels = {channel: change(channel) for channel, _, _ in records}
    return [(channels[channel], time, payload) for channel, time, payload in records]


def test_an_unchanged_run_replays_identically_and_scores_the_same(original, replay):
    result = replay(original.folder)
    assert verdict(result)["identical"] is True
    assert result.run.metrics_file.read_text() == original.metrics_file.read_text()
    for topic in (*OUTPUTS, "/carl1/pressures"):
        assert values(original, topic) == values(result.run, topic)
    old, new = (
        {m.token for m in messages(r.folder, "/carl1/drive")} for r in (original, result.run)
    )
    assert not old & new


def test_a_run_with_a_process_a_node_replays_identically(tmp_path, replay):
    # The long timeout keeps a stall of a busy test machine out of the recorded commands.
    trial = run_trial(
        scenario("guard.timeout=5", duration=3), tmp_path / "a", "processes", page=False
    )
    result = replay(trial.run.folder)
    assert verdict(result)["identical"] is True
    assert len(messages(result.run.folder, "/carl1/drive")) > 25


def test_a_changed_calibration_is_named_and_leaves_the_score_standing(original, replay):
    result = replay(original.folder, "pitot.surface_pressure=101000")
    assert verdict(result)["identical"] is False
    assert result.text.startswith("First difference: /carl1/pitot at 0.30 s: depth was 0.2")
    assert result.metrics["robots"]["carl1"]["policy"] == "gradient"


def test_a_changed_controller_is_not_credited_with_the_recorded_path(original, replay):
    result = replay(original.folder, "navigator.policy=random")
    assert verdict(result)["differences"][0].startswith("/carl1/cmd_vel at")
    metrics = result.metrics["robots"]["carl1"]
    assert list(metrics) == ["as_recorded"]
    assert metrics["as_recorded"]["policy"] == "recorded"

    again = replay(result.run.folder, name="again")
    assert verdict(again)["identical"] is True
    assert list(again.metrics["robots"]["carl1"]) == ["as_recorded"]


def test_receive_times_and_stored_order_change_nothing(original, records, replay, monkeypatch):
    monkeypatch.setattr(comparison, "LONG_QUEUE", 5)
    by_topic = sorted(records, key=lambda record: record[0].topic, reverse=True)
    times = np.random.default_rng(0).integers(0, 10**18, len(records)).tolist()
    result = replay([(c, time, p) for (c, _, p), time in zip(by_topic, times, strict=True)])
    assert verdict(result)["identical"] is True
    ours, theirs = result.metrics, json.loads(original.metrics_file.read_text())
    noise = [metrics["robots"]["carl1"]["swimming_noise_pa"] for metrics in (ours, theirs)]
    assert noise[0] == noise[1]


def test_a_bag_on_the_wall_clock_and_off_the_step_replays_identically(records, replay):
    shift = 1_798_000_000 * SECOND + 37_123_456
    result = replay([(c, t + shift, restamped(p, leading_stamp(p) + shift)) for c, t, p in records])
    assert verdict(result)["identical"] is True


def test_the_second_loop_of_a_bag_equals_the_first(records, replay):
    result = replay(records * 2)
    for topic in OUTPUTS:
        recorded = values(result.run, topic)
        half = len(recorded) // 2
        assert half > 50
        assert recorded[:half] == recorded[half:]
    assert "time jumps back" in result.text


def test_the_operators_arming_is_replayed_where_it_happened(records, replay):
    channel = next(c for c, _, _ in records if c.topic == "/carl1/guard/state")
    changes = [(1, GuardState.ARMED), (1.5, GuardState.STOPPED), (2, GuardState.ARMED)]
    arming = [
        (channel, 0, serialize_message(stamped(GuardState(state=state), round(time * SECOND))))
        for time, state in changes
    ]
    result = replay([r for r in records if r[0] is not channel] + arming)
    drive = [(seconds(m), speed(m) > 0) for m in messages(result.run.folder, "/carl1/drive")]
    assert drive[:7] == [*((t / 10, True) for t in range(11, 16)), (1.5, False), (2.1, True)]
    assert "/carl1/drive at 0.30 s: only the recording has a message" in result.text


def test_a_long_silence_in_the_bag_is_skipped(records, replay):
    def delayed(channel, _, payload):
        stamp = leading_stamp(payload)
        stamp += 10**6 * SECOND * (stamp > 3 * SECOND)
        return channel, stamp, restamped(payload, stamp)

    result = replay([delayed(*record) for record in records])
    assert len(messages(result.run.folder, "/carl1/pressures")) == 600


def test_other_topic_names_are_suggested_and_remapped(records, replay):
    foreign = renamed(records, lambda c: replace(c, topic=c.topic.replace("/carl1", "/lab/bot")))
    with pytest.raises(InputError, match="try --remap /lab/bot/pressures:=/carl1/pressures"):
        replay(foreign, name="refused")
    assert verdict(replay(foreign, remaps=["/lab/bot:=carl1"]))["identical"] is True


def test_sensors_alone_replay_with_nothing_to_compare(records, replay):
    result = replay([r for r in records if r[0].topic.endswith(("pressures", "wall_contact"))])
    assert verdict(result)["identical"] is None
    assert len(messages(result.run.folder, "/carl1/pitot")) == 58
    assert result.metrics["robots"]["carl1"]["as_recorded"]["criterion"] == "lift"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: replace(c, topic="/other"), "no messages on /carl1/pressures"),
        (lambda c: installed_channel(c.topic, "sensor_msgs/msg/Imu"), "must be neuromast/msg/Pi"),
        (lambda c: replace(c, type_hash="RIHS01_0"), "another definition"),
    ],
)
def test_a_needed_topic_that_is_absent_or_different_is_refused(
    records, replay, tmp_path, change, message
):
    with pytest.raises(InputError, match=message):
        replay(renamed(records, lambda c: change(c) if c.topic == "/carl1/pressures" else c))
    assert not (tmp_path / "replay").exists()


def test_stamps_of_zero_are_refused(records, replay):
    with pytest.raises(InputError, match="never advance"):
        replay([(c, t, restamped(p, 0)) for c, t, p in records])


@pytest.mark.parametrize("length", [0, 40])
def test_a_message_that_is_cut_short_is_refused(records, replay, length):
    faulty = "/carl1/pressures", 2 * SECOND
    with pytest.raises(InputError, match="/carl1/pressures has a message that is no neuromast/"):
        replay([(c, t, p[:length] if (c.topic, t) == faulty else p) for c, t, p in records])


def test_outputs_that_will_never_be_matched_are_not_held(records, replay, monkeypatch):
    add, held = comparison._Topic.add, []

    def watched(topic, *message):
        add(topic, *message)
        held.append(max(map(len, topic.waiting)))

    monkeypatch.setattr(comparison._Topic, "add", watched)
    monkeypatch.setattr(comparison, "LONG_QUEUE", 5)
    result = replay([r for r in records if r[0].topic not in OUTPUTS or r[1] < 2 * SECOND])
    assert "/carl1/pitot at 2.00 s: only the replay has a message" in result.text
    assert max(held) == 5


@pytest.mark.parametrize(("settings", "identical"), [((), None), (["pitot.density=900"], False)])
def test_a_replay_that_is_interrupted_differs_only_if_it_did_so_before(
    original, tmp_path, settings, identical
):
    pressed = []

    def press_ctrl_c(done):
        if done > 0.3 and not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    replayed = replay_scenario(original.folder, settings)
    result = run_trial(replayed, tmp_path / "run", advance=press_ctrl_c, page=False)
    assert result.outcome == "interrupted"
    assert verdict(result)["identical"] is identical
    assert "only the recording" not in result.text
