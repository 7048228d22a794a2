"""Running trials from tests, and reading what they recorded."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from neuromast_cli.main import app, main
from tank_trials.bags.decoding import decoder
from tank_trials.bags.reader import Bag
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.stamps import SECOND, stamp_of
from tank_trials.trial import run_trial

COMMAND = [sys.executable, "-m", "neuromast_cli"]


def scenario(*settings, name="plume", **overrides):
    return load_scenario(name, Overrides(settings=settings, **overrides))


def run_scenario(out, *settings, page=False, **overrides):
    return run_trial(scenario(*settings, **overrides), out, page=page)


def environment():
    """In which a child process can import the nodes that tests swap in."""
    path = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(path)}


def start(*arguments, **options):
    """The `neuromast` command, as the leader of a process group of its own."""
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment(),
        start_new_session=True,
        **options,
    )


def neuromast(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=environment(),
        timeout=300,
        **options,
    )


def neuromast_here(*arguments):
    """As `neuromast`, without the cost of a new process. Not for trials in real time."""
    words = ["neuromast", *map(str, arguments)]
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        with (
            patch.object(sys, "argv", words),
            redirect_stdout(output),
            redirect_stderr(errors),
            pytest.raises(SystemExit) as ending,
        ):
            main()
        output.seek(0), errors.seek(0)
        return subprocess.CompletedProcess(words, ending.value.code, output.read(), errors.read())


def in_process(*arguments):
    """A command's JSON, without the cost of a new process. Its errors are raised."""
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def messages(folder, topic):
    return [decoder(c)(payload) for c, _, payload in Bag(Path(folder) / "bag").records([topic])]


def contents(folder):
    """Every message by topic, less the token, which is random by design."""
    topics = defaultdict(list)
    for channel, _, payload in Bag(Path(folder) / "bag").records():
        message = decoder(channel)(payload)
        if hasattr(message, "token"):
            message.token = 0
        topics[channel.topic].append(repr(message))
    return topics


def seconds(message):
    return stamp_of(message) / SECOND


def speed(command):
    return (command.twist.linear.x**2 + command.twist.linear.y**2) ** 0.5


def wait_until(condition, timeout=90):
    """A costly condition is tried less often, to leave the cores to what it waits for."""
    deadline = time.monotonic() + timeout
    while True:
        began = time.thread_time()
        if condition():
            return
        assert time.monotonic() < deadline, "timed out"
        time.sleep(min(max(0.05, 4 * (time.thread_time() - began)), 1))


def wait_for_message(folder, topic):
    def recorded():
        return any(Path(folder).glob("bag/*.mcap")) and messages(folder, topic)

    wait_until(recorded)


def process_of(folder, word):
    [pid] = (pid for pid, words in processes_of(folder).items() if word in words)
    return pid


def processes_of(folder):
    """The command lines of living processes that name a run, by process id."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            words = (entry / "cmdline").read_text().split("\0")
        except OSError:
            continue
        if str(folder) in words:
            found[int(entry.name)] = words
    return found
