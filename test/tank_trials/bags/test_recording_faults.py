"""Recording by real nodes, when they start out of turn, lose messages, die or fill the disk."""

import json
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager

import pytest
from geometry_msgs.msg import TwistStamped

from neuromast.msg import RollCall
from tank_trials.bags.reader import Bag
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import SECOND
from tank_trials.graph.wiring import QOS
from tank_trials.runner.container import contained
from tank_trials.runs import Run
from trials import COMMAND, environment, in_process, scenario


@contextmanager
def one_apart(folder, duration, name):
    """A real-time trial, one of whose nodes starts last, in a process of its own."""
    run = Run.create(scenario(duration=duration), folder, mode="processes")
    plans = {plan.full_name: plan for plan in plan_nodes(run.scenario)}
    command, process = plans.pop(name).command(run.folder), None
    with contained(run, [], lock_step=False) as host:
        try:
            with host.opened(list(plans.values())):
                process = subprocess.Popen(command, env=environment())
                yield host, process
            process.send_signal(signal.SIGINT)
            spin(host, lambda: process.poll() is not None)
            if process.returncode == 0:
                spin(host, lambda: not host.trial.roll.missing(RollCall.GONE))
        finally:
            if process:
                process.kill()
                process.wait()


def spin(host, until):
    deadline = time.monotonic() + 90
    while not until():
        assert time.monotonic() < deadline, "timed out"
        host.executor.spin_once(0.05)


@pytest.mark.parametrize("late", ["/recorder", "/conductor"])
def test_a_late_process_costs_no_message_and_no_stamp_is_zero(tmp_path, late):
    with one_apart(tmp_path / "run", 1, late) as (host, process):
        conductor = host.conductor
        spin(host, lambda: conductor.finished if conductor else process.poll() is not None)
    published = Counter()
    for entry in host.trial.roll.entries.values():
        published.update(dict(zip(entry.publications, entry.published, strict=True)))
    bag = Bag(tmp_path / "run")
    records = list(bag.records())
    assert Counter(channel.topic for channel, _, _ in records) == published
    assert published["/carl1/pressures"] == 100
    assert (bag.lost, bag.notices) == ({}, [])
    assert min(log_time for _, log_time, _ in records) > 0


def test_the_order_in_which_nodes_are_made_changes_no_count(tmp_path):
    counts = []
    for first in range(len(plan_nodes(scenario()))):
        run = Run.create(scenario(duration=1), tmp_path / str(first))
        plans = plan_nodes(run.scenario)
        with contained(run, plans[first:] + plans[:first], lock_step=True) as host:
            host.run(lambda: False)
        bag = Bag(run.bag)
        counts.append(Counter(channel.topic for channel, _, _ in bag.records()))
        assert (bag.lost, bag.notices, counts[-1]["/carl1/imu"]) == ({}, [], 100)
    assert all(count == counts[0] for count in counts)


def test_messages_that_overflow_a_queue_are_counted_as_lost(tmp_path):
    settings = "replace.navigator=own_nodes:Puppet", "navigator={}"
    run = Run.create(scenario(*settings), tmp_path / "run")
    with contained(run, plan_nodes(run.scenario), lock_step=True) as host:
        host.run(host.conductor.everyone_ready)
        (puppet,) = (node for node in host.nodes if node.plan.role == "navigator")
        for _ in range(QOS["reliable"].depth + 25):
            puppet.commands.publish(TwistStamped())
    info = in_process("bag", "info", run.folder)
    details = info["details"]["/carl1/cmd_vel"]
    assert details["lost"] >= 25
    assert details["lost"] + details["messages"] == puppet.commands.published
    assert info["notices"] == [
        f"{details['lost']:,} messages of /carl1/cmd_vel were lost in transport"
    ]


def test_losses_are_not_known_for_a_publisher_that_was_killed(tmp_path):
    with one_apart(tmp_path / "run", 999, "/carl1/pitot") as (host, process):
        spin(host, lambda: host.conductor.elapsed > SECOND // 2)
        process.kill()
    info = in_process("bag", "info", tmp_path / "run")
    assert [info["details"][f"/carl1/{topic}"]["lost"] for topic in ("pitot", "imu")] == [None, 0]
    assert "not known for /carl1/parameter_changes, /carl1/pitot" in info["notices"][0]


def test_a_killed_recorder_leaves_all_but_the_last_second(tmp_path):
    with one_apart(tmp_path / "run", 999, "/recorder") as (host, process):
        spin(host, lambda: host.conductor.elapsed > 2.4 * SECOND)
        process.kill()
        killed = host.conductor.elapsed / SECOND
    info = in_process("bag", "info", tmp_path / "run")
    assert info["topics"]["/carl1/imu"] >= 100 * (killed - 1)
    assert info["details"]["/carl1/imu"]["lost"] is None
    assert "never closed" in info["notices"][0]


def test_a_full_disk_ends_the_trial_with_every_message_and_a_report(tmp_path):
    mount = 'mount -t tmpfs -o size=1200k none "$0"'
    private, disk = ["unshare", "--map-root-user", "--mount", "sh", "-c"], tmp_path / "disk"
    disk.mkdir()
    if not shutil.which("unshare") or subprocess.run([*private, mount, disk]).returncode:
        pytest.skip("a private tmpfs cannot be mounted here")
    script = f'{mount} && "$@"; code=$?; cp -r "$0/run" "$0/.."; exit $code'
    command = [*COMMAND, "run", "plume", "--duration", "999", "--out", disk / "run"]
    done = subprocess.run(
        [*private, script, disk, *command], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 1, done.stderr
    assert "No space left on device; make room" in done.stdout
    run = Run.open(tmp_path / "run")
    assert run.record()["outcome"] == "failed"
    assert run.report_file.is_file()
    notices = json.loads(run.metrics_file.read_text())["notices"]
    assert notices == ["the recording stopped early: No space left on device"]
    assert Bag(run.bag).lost == {}
