"""The `hardware` backend with no board, and a script in the place of the agent."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from carl_nav.board.settings import AgentSettings
from carl_nav.devices import agent
from carl_nav.onboard import board_of
from neuromast_core.errors import InputError
from tank_trials.trial import run_trial
from trials import scenario, wait_until


@pytest.fixture
def device():
    ours, theirs = os.openpty()
    yield os.ttyname(theirs)
    os.close(ours)
    os.close(theirs)


@pytest.fixture
def program(tmp_path):
    """It notes its process id, domain and arguments."""
    script = tmp_path / "agent"
    script.write_text(
        '#!/bin/sh\necho $$ $XRCE_DOMAIN_ID_OVERRIDE "$@" > "$0.log"\nexec sleep 100\n'
    )
    script.chmod(0o755)
    return script


def noted(program):
    log = program.with_suffix(".log")
    wait_until(lambda: log.exists() and log.read_text())
    return log.read_text().split()


def alive(pid):
    stat = Path("/proc", pid, "stat")
    return stat.exists() and stat.read_text().split()[2] != "Z"


def test_a_missing_agent_and_device_are_both_named_with_their_fixes(tmp_path):
    settings = AgentSettings(device=str(tmp_path / "tty"), program=str(tmp_path / "agent"))
    with pytest.raises(InputError, match=r"agent is not installed.*agent.program.*tty; plug"):
        agent.check(settings)


def test_the_agent_runs_on_the_device_and_domain_and_a_silent_board_is_named(
    tmp_path, program, device
):
    settings = f"agent.program={program}", f"agent.device={device}", "board.patience=1"
    result = run_trial(scenario(*settings, backend="hardware"), tmp_path / "run", "realtime")
    assert "the board of carl1 did not answer" in result.failure
    pid, *rest = noted(program)
    assert rest[:4] == [os.environ["ROS_DOMAIN_ID"], "serial", "--dev", device]
    assert not alive(pid)


def test_the_agent_does_not_outlive_a_node_that_is_killed(program, device):
    code = "import sys; from carl_nav.devices.agent import start; start(*sys.argv[1:], 1).wait()"
    node = subprocess.Popen([sys.executable, "-c", code, program, device])
    pid, *_ = noted(program)
    node.send_signal(signal.SIGKILL)
    node.wait()
    wait_until(lambda: not alive(pid), timeout=10)


def test_by_default_a_real_robots_mission_awaits_unplugging():
    assert board_of(
        scenario("navigator.onboard=true", backend="hardware"), "carl1"
    ).await_unplugging


@pytest.mark.parametrize(
    ("settings", "options", "words"),
    [
        (["navigator.onboard=true"], {}, "needs a board"),
        (
            ["navigator.onboard=true"],
            {"backend": "sil", "policy": "own_nodes:AlwaysLeft"},
            "cannot run",
        ),
        (["plant.depth=1"], {"backend": "sil"}, "raise board.max_depth"),
        ([], {"backend": "hardware", "robots": 2}, "both on /dev/ttyACM0; set carl2.agent.device"),
    ],
)
def test_what_a_board_cannot_do_is_refused_as_the_scenario_loads(settings, options, words):
    with pytest.raises(InputError, match=words):
        scenario(*settings, **options)
