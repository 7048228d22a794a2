"""CARL's SD logs, for `neuromast bag import`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from carl_nav.board.samples import as_frames
from carl_nav.devices.board_log import BoardLog, is_log, read_log
from carl_nav.nodes.sensor_messages import Expander
from carl_nav.system import MAPPER
from neuromast_core.parameters import validated
from tank_trials.graph.scenario import MAX_DURATION, Scenario
from tank_trials.graph.stamps import SECOND
from tank_trials.log_import import Log, LogImporter


def _read(path: Path) -> Log:
    log = read_log(path)
    document = json.loads(log.orders.note)
    [(name, robot)] = document["robots"].items()
    if not robot["nodes"]["navigator"].get("onboard"):
        # The log has the swim that the host steered, and not its commands. To decide again, with
        # other turns at the walls, would make up ones that the robot never had.
        robot["replace"]["navigator"] = MAPPER.node
    seconds = (log.stamps[-1] - log.stamps[0]) / SECOND
    document["duration"] = min(max(round(float(seconds), 2), 1), MAX_DURATION)
    scenario = validated(Scenario, document, path)
    return Log(scenario, int(log.stamps[0]), _messages(name, log), log.notices)


def _messages(name: str, log: BoardLog) -> Iterator[tuple[str, Any]]:
    expander = Expander(f"{name}/base_link")
    for stamp, sample in zip(map(int, log.stamps), as_frames(log.samples), strict=True):
        for topic, message in expander.expand(stamp, sample):
            yield f"/{name}/{topic}", message


IMPORTER = LogImporter("CARL0001.LOG", is_log, _read)
