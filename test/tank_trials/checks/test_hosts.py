"""Trials across hosts, and trials that other hosts must not reach."""

import json
import signal
import sys

import pytest

from namespaces import ADDRESSES, NO_PROFILE, namespaces_allowed, network
from neuromast_core.errors import InputError
from trials import (
    COMMAND,
    messages,
    neuromast_here,
    scenario,
    seconds,
    speed,
    wait_for_message,
    wait_until,
)

HOSTS = f"hosts={{base: {ADDRESSES['base']}, pi: {ADDRESSES['pi']}}}"
STILL = "--set=water.jets=[]"  # so that nothing but its motors can move it
SPLIT = ("plume", "--set", HOSTS, "--set", "place.navigator=pi")
OPEN_PROFILE = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="open" is_default_profile="true"><rtps/></participant></profiles>"""


@pytest.fixture
def machines():
    if not namespaces_allowed():
        pytest.skip("network namespaces need root")
    with network() as made:
        yield made


def test_a_trial_spans_two_hosts_unseen_by_a_third_and_they_end_together(machines, tmp_path):
    base, pi, stranger = machines.values()
    share = pi.neuromast("run", *SPLIT, "--host", "pi", "--json")
    trial = base.neuromast("run", *SPLIT, "--no-page", "--out", tmp_path / "run")
    wait_for_message(tmp_path / "run", "/carl1/drive")
    assert not stranger.nodes_seen()
    # Addresses are no access control; and this shows that the look can see.
    assert "guard" in stranger.nodes_seen(ROS_STATIC_PEERS=ADDRESSES["base"])
    trial.send_signal(signal.SIGINT)
    assert "Warning" not in trial.communicate(timeout=60)[0]
    assert json.loads(share.communicate(timeout=60)[0])["outcome"] == "completed"
    checks = json.loads((tmp_path / "run/run.json").read_text())["verdict"]["last_checks"]
    assert [c["passed"] for c in checks if c["subject"] == "host pi"] == [True]
    again = neuromast_here("replay", tmp_path / "run", "--no-page", "--out", tmp_path / "again")
    assert again.returncode == 0


def test_a_third_machine_that_names_the_trial_cannot_arm_or_drive_and_can_stop(machines, tmp_path):
    base, pi, stranger = machines.values()
    folder, idle = tmp_path / "run", "replace.navigator=tank_trials.graph.node:TrialNode"
    scenario = ("run", *SPLIT, STILL, "--set", idle, "--set", "guard.arm_in_simulation=false")
    pi.neuromast(*scenario, "--host", "pi")
    base.neuromast(*scenario, "--no-page", "--out", folder)
    wait_for_message(folder, "/carl1/ground_truth")

    def tries(attempt):
        settings = {"ROS_STATIC_PEERS": ADDRESSES["base"], "NEUROMAST_KEY": str(tmp_path / "other")}
        return stranger.output(sys.executable, "-m", "stranger", attempt, **NO_PROFILE | settings)

    def reasons():
        return [state.reason for state in messages(folder, "/carl1/guard/state")]

    assert tries("arm").count("needs the trial's key") == 4
    assert base.neuromast("arm").communicate(timeout=60)[0] == "carl1 is armed\n"
    tries("drive")
    wait_until(lambda: "without the trial's key" in reasons()[-1])
    tries("stop")
    wait_until(lambda: reasons()[-1] == "emergency stop")
    assert reasons().count("armed") == 1
    assert not any(speed(truth.twist) for truth in messages(folder, "/carl1/ground_truth"))


def test_a_stop_reaches_a_guard_whose_link_was_cut_once_it_is_mended(machines, tmp_path):
    base, pi, _ = machines.values()
    folder, scenario = (
        tmp_path / "run",
        ("run", "plume", STILL, "--set", HOSTS, "--set=place.guard=pi"),
    )
    pi.neuromast(*scenario, "--host", "pi")
    base.neuromast(*scenario, "--no-page", "--set=checks.end_trial=never", "--out", folder)
    wait_for_message(folder, "/carl1/drive")
    base.ip("link set to_pi down")
    assert "the trial repeats the stop until" in base.neuromast("stop").communicate(timeout=60)[0]
    base.ip("link set to_pi up")
    mended = seconds(messages(folder, "/carl1/ground_truth")[-1])
    wait_until(lambda: messages(folder, "/carl1/guard/state")[-1].reason == "emergency stop")
    truth = messages(folder, "/carl1/ground_truth")
    assert not any(speed(each.twist) for each in truth if seconds(each) >= mended)


def test_a_run_on_one_host_cannot_be_reached_from_another(machines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").write_text(OPEN_PROFILE)
    base, _, stranger = machines.values()
    opened = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": ADDRESSES["stranger"]}
    base.spawn(*COMMAND, "run", "plume", "--realtime", "--out", tmp_path / "run", **opened)
    wait_for_message(tmp_path / "run", "/carl1/drive")
    assert not stranger.nodes_seen(ROS_STATIC_PEERS=ADDRESSES["base"])
    # Whatever the other's settings: nothing listens on an address that it could send to.
    sockets = base.output("ss", "--all", "--numeric", "--no-header", "--udp", "--tcp").splitlines()
    assert {line.split()[4].rpartition(":")[0] for line in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize("fault", ["have other settings", "has another key"])
def test_a_host_that_differs_is_named_before_anything_moves(machines, tmp_path, fault):
    base, pi, _ = machines.values()
    share = (*COMMAND, "run", *SPLIT, "--host", "pi")
    if "key" in fault:
        pi.spawn(*share, NEUROMAST_KEY=str(tmp_path / "key"))
    else:
        pi.spawn(*share, "--set", "navigator.speed=0.1")
    trial = base.neuromast("run", *SPLIT, "--no-page", "--out", tmp_path / "run")
    assert f"host pi {fault}" in trial.communicate(timeout=90)[0]
    assert not messages(tmp_path / "run", "/carl1/drive")


def test_an_absent_host_and_a_wrong_address_are_named(machines, tmp_path):
    base, _, stranger = machines.values()
    alone = base.neuromast("doctor", *SPLIT, "--set", "checks.start_timeout=1", "--out", tmp_path)
    astray = stranger.neuromast("run", *SPLIT, "--no-page", "--out", tmp_path / "run")
    assert f"host pi at {ADDRESSES['pi']} did not answer" in alone.communicate(timeout=90)[0]
    assert "this machine has no such address" in astray.communicate(timeout=90)[1]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ([HOSTS, "place.navigator=pie"], "unknown host 'pie'; did you mean 'pi'"),
        ([HOSTS, "place.navigater=pi"], "unknown role 'navigater'"),
        (["place.navigator=pi"], "unknown host 'pi'"),
        (["hosts={a: 0.0.0.0}"], "needs its address on the trial's network"),
        (["hosts={a: 10.77.0.1, b: 10.77.0.1}"], "same address"),
        (["hosts={a: raspberrypi.local}"], "IPv4"),
    ],
)
def test_a_faulty_placement_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        scenario(*settings)
