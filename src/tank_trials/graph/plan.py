"""The nodes and topics that a scenario resolves to."""

import sys
from dataclasses import dataclass
from pathlib import Path

from tank_trials.graph.scenario import Scenario
from tank_trials.graph.system import Topic

CLOCK = Topic(
    "/clock", "rosgraph_msgs/msg/Clock", "conductor", None, "status", "Time, in a simulated run."
)
DIAGNOSTICS = Topic(
    "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "any", 1, "status", "Nodes' health."
)
ROLL_CALL = Topic(
    "/roll_call", "neuromast/msg/RollCall", "all", None, "status", "Who is ready.", "latched"
)


@dataclass(frozen=True)
class NodePlan:
    name: str
    namespace: str
    node: str
    """Import path of its class."""
    role: str
    robots: tuple[str, ...] = ()

    @property
    def full_name(self) -> str:
        return f"{self.namespace.rstrip('/')}/{self.name}"

    def command(self, run: Path) -> list[str]:
        """The command line that runs this node in a process of its own."""
        return [sys.executable, "-m", "tank_trials.graph.process", str(run), self.full_name]


def plan_nodes(scenario: Scenario) -> list[NodePlan]:
    conductor = "replay.player:Player" if scenario.replay else "graph.conductor:Conductor"
    nodes = [NodePlan("conductor", "/", f"tank_trials.{conductor}", "conductor")]
    shared: dict[tuple[str, str, str], list[str]] = {}
    for name, robot in scenario.robots.items():
        for role in robot.roles:
            node = robot.replace.get(role.name, role.node)
            if role.shared and node == role.node:
                shared.setdefault((robot.system, role.name, node), []).append(name)
            else:
                nodes.append(NodePlan(role.name, f"/{name}", node, role.name, (name,)))
    for (system, role_name, node), robots in shared.items():
        nodes.append(NodePlan(f"{system}_{role_name}", "/", node, role_name, tuple(robots)))
    return [*nodes, NodePlan("recorder", "/", "tank_trials.bags.recorder:Recorder", "recorder")]


def plan_topics(scenario: Scenario) -> dict[str, Topic]:
    """By full name."""
    return {topic.name: topic for topic in (CLOCK, DIAGNOSTICS, ROLL_CALL)} | {
        f"/{name}/{topic.name}": topic
        for name, robot in scenario.robots.items()
        for topic in robot.kind.topics
    }
