"""Trials across hosts, and trials that other hosts must not reach."""

import json
import signal

import pytest

from namespaces import ADDRESSES, namespaces_allowed, network
from neuromast_core.errors import InputError
from trials import COMMAND, messages, neuromast_here, scenario, wait_for_message

HOSTS = f"hosts={{base: {ADDRESSES['base']}, pi: {ADDRESSES['pi']}}}"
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
    # Addresses are no access control, as the manual says; and this shows that the look can see.
    assert "guard" in stranger.nodes_seen(ROS_STATIC_PEERS=ADDRESSES["base"])
    trial.send_signal(signal.SIGINT)
    assert "Warning" not in trial.communicate(timeout=60)[0]
    assert json.loads(share.communicate(timeout=60)[0])["outcome"] == "completed"
    checks = json.loads((tmp_path / "run/run.json").read_text())["verdict"]["last_checks"]
    assert [c["passed"] for c in checks if c["subject"] == "host pi"] == [True]
    again = neuromast_here("replay", tmp_path / "run", "--no-page", "--out", tmp_path / "again")
    assert again.returncode == 0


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


def test_a_host_with_other_settings_is_named_before_anything_moves(machines, tmp_path):
    base, pi, _ = machines.values()
    pi.neuromast("run", *SPLIT, "--host", "pi", "--set", "navigator.speed=0.1")
    trial = base.neuromast("run", *SPLIT, "--no-page", "--out", tmp_path / "run")
    assert "the nodes on host pi have other settings" in trial.communicate(timeout=90)[0]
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
