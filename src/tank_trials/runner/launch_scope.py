"""What a lab's launch file sets around a trial, which is applied or else refused."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from neuromast_core.errors import InputError
from neuromast_core.yaml_files import parse_yaml, read_mapping
from tank_trials.graph.middleware import FAST_DDS
from tank_trials.graph.scenario import Scenario

SIM_TIME, MARKER = "use_sim_time", "ros__parameters"
SERVER, RANGE = "ROS_DISCOVERY_SERVER", "ROS_AUTOMATIC_DISCOVERY_RANGE"
APART = "What is meant for your own nodes goes in a GroupAction with them, apart from the trial"


class Scope:
    """From the launch configurations, in which launch_ros keeps what its Set actions were given."""

    def __init__(self, configurations: Mapping[str, Any]) -> None:
        for old, new in configurations.get("ros_remaps", ()):
            raise InputError(f"a trial's topics cannot be remapped, as by {old}:={new}. {APART}")
        if (namespace := configurations.get("ros_namespace", "/")) != "/":
            raise InputError(
                f"a trial cannot go in the namespace {namespace}; a robot's is its name in the "
                f"scenario. {APART}"
            )
        self._times = [configurations[SIM_TIME]] if configurations.get(SIM_TIME) else []
        self.settings: list[str] = []
        """Each `KEY=VALUE`, as for --set."""
        for each in configurations.get("global_params", ()):
            for key, value in [each] if isinstance(each, tuple) else _file_settings(Path(each)):
                text = value if isinstance(value, str) else json.dumps(value, default=str)
                if key.rpartition(".")[2] == SIM_TIME:
                    self._times.append(text)
                else:
                    self.settings.append(f"{key}={text}")

    def check_time(self, scenario: Scenario) -> None:
        for text in self._times:
            if parse_yaml(text.lower(), SIM_TIME) is not scenario.simulated:
                clock = "/clock" if scenario.simulated else "the wall clock"
                raise InputError(
                    f"{SIM_TIME} is {text}, but this trial runs on {clock}; "
                    f"make it {json.dumps(scenario.simulated)}"
                )


def to_reach_a_trial(environment: Mapping[str, str]) -> dict[str, str]:
    """What must change for a lab's nodes to find one. It opens them to no further network."""
    changes = {}
    if environment.get("RMW_IMPLEMENTATION") not in (None, "", FAST_DDS):
        changes["RMW_IMPLEMENTATION"] = FAST_DDS
    if environment.get(SERVER) or environment.get(RANGE) == "OFF":
        changes |= {SERVER: "", RANGE: "LOCALHOST"}
    return changes


def _file_settings(file: Path) -> Iterator[tuple[str, Any]]:
    """A node's name leads its keys, so `/carl1/navigator` gives `carl1.navigator.speed`."""
    if not file.is_file():
        raise InputError(f"there is no parameter file {file}")
    for path, value in _leaves(read_mapping(file)):
        if MARKER not in path[:-1]:
            raise InputError(f"{file}: {'.'.join(path)} is not under a node's {MARKER}")
        split = path.index(MARKER)
        node = [word for word in "/".join(path[:split]).split("/") if word.strip("*")]
        yield ".".join([*node, *path[split + 1 :]]), value


def _leaves(tree: Mapping[Any, Any], *above: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in tree.items():
        path = (*above, str(key))
        yield from _leaves(value, *path) if isinstance(value, dict) else [(path, value)]
