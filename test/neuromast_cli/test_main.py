import json
import subprocess
import sys

import pytest
import typer

from neuromast_cli.main import app
from trials import neuromast, neuromast_here


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run plum", "did you mean 'plume'"),
        ("run missing.yaml", "no scenario file missing.yaml"),
        ("run broken.yaml", "broken.yaml, line 1"),
        ("run plume --policy gradiant", "did you mean 'gradient'"),
        ("run plume --backend simm", "did you mean 'sim'"),
        ("run plume --set pitot.averagin=1", "did you mean 'averaging'"),
        ("run plume --duration -5", "duration"),
        ("run plume --robots 999", "from 1 to 32"),
        ("run plume --backend replay", "neuromast replay RUN_OR_BAG"),
        ("replay nowhere", "no run or bag at nowhere"),
        ("report .", "is not a run"),
        ("run plume --out .", "exists"),
        ("plume evaluate --policy random,gradiant", "did you mean 'gradient'"),
        ("plume evaluate --jets rand", "did you mean 'random'"),
    ],
)
def test_bad_input_gives_one_message_and_exit_2_and_writes_nothing(
    tmp_path, monkeypatch, arguments, message
):
    (tmp_path / "broken.yaml").write_text("a: b: c")
    monkeypatch.chdir(tmp_path)
    done = neuromast_here(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["broken.yaml"]


def test_evaluate_prints_the_promised_keys():
    done = neuromast("plume", "evaluate", "--trials", 5, "--duration", 60, "--seed", 1, "--json")
    policies = json.loads(done.stdout)["policies"]
    assert list(policies) == ["random", "gradient"]
    assert {"success", "finds_per_hour", "time_to_all_s"} <= policies["random"].keys()


def commands(group):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


@pytest.mark.parametrize(
    "command", list(commands(typer.main.get_command(app))), ids=lambda c: c.name
)
def test_every_command_has_an_example_and_takes_json(command):
    assert "Example: neuromast " in command.epilog
    gives_a_result = command.name != "node"
    assert any("--json" in parameter.opts for parameter in command.params) == gives_a_result


def test_help_loads_nothing_heavy():
    probe = "import sys, neuromast_cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"numpy", "pydantic", "rclpy"} & set(loaded)


def test_scoring_a_run_needs_no_matplotlib():
    systems = ("carl_nav", "flow_observer", "seamour_gait", "whisker_perception")
    reports = ", ".join(f"{system}.report" for system in systems)
    probe = f"import sys, tank_trials.trial, {reports}; print(*sys.modules)"
    assert b"matplotlib" not in subprocess.check_output([sys.executable, "-c", probe]).split()
