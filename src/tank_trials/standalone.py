"""One role as an ordinary ROS node, with no trial around it."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from typing import Any, NoReturn

import rclpy
from pydantic import Field
from rclpy.signals import SignalHandlerOptions

from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters, imported, validated
from neuromast_core.threads import one_thread
from tank_trials.graph.assignment import Assignment
from tank_trials.graph.middleware import executor_class
from tank_trials.graph.node import TrialNode
from tank_trials.graph.plan import CLOCK, DIAGNOSTICS, WORLD_NODE, NodePlan, name_in, robot_topics
from tank_trials.graph.pose import LOCATOR
from tank_trials.graph.ros_parameters import changed
from tank_trials.graph.signals import stop_requests
from tank_trials.graph.spinning import SPIN_TIMEOUT, linger, nudged
from tank_trials.graph.system import ENTRY_POINT_GROUP, REAL_BACKENDS, Role, System, find_system


class Common(Parameters):
    """What a scenario would tell every node."""

    use_sim_time: bool = False
    start_type_description_service: bool = True
    seed: int = Field(0, ge=0, lt=2**63)
    backend: str | None = None


def executables() -> dict[str, tuple[System, Role]]:
    """Each role as SYSTEM_ROLE, and as ROLE too if only one system has it."""
    systems = {name: find_system(name) for name in entry_points(group=ENTRY_POINT_GROUP).names}
    roles = {f"{name}_{r.name}": (each, r) for name, each in systems.items() for r in each.roles}
    roles = {r.name if r is LOCATOR else key: (each, r) for key, (each, r) in roles.items()}
    counts = Counter(role.name for _, role in roles.values())
    return {r.name: (system, r) for system, r in roles.values() if counts[r.name] == 1} | roles


def build(executable: str, context: Any) -> TrialNode[Any]:
    """With the name, the namespace and the parameters that the context's arguments give it."""
    known = executables()
    if executable not in known:
        if alike := sorted(name for name, (_, role) in known.items() if role.name == executable):
            raise InputError(f"several systems have a {executable}; name one of {', '.join(alike)}")
        raise unknown("node", executable, known)
    system, role = known[executable]
    name, namespace, given = _arguments(role.name, context)
    document, robot = changed({}, given), namespace.strip("/")

    def taken(model: type[Parameters]) -> Any:
        return validated(
            model, {k: v for k, v in document.items() if k in model.model_fields}, name
        )

    common, settings = taken(Common), taken(role.parameters)
    role = (role.variant and role.variant(settings)) or role
    kind = imported(role.node)
    keys = {key for m in (Common, role.parameters, kind.supplied_model()) for key in m.model_fields}
    if strange := sorted(document.keys() - keys):
        raise InputError(f"{name}: {unknown('parameter', strange[0], keys)}")
    if lacking := [key for key in kind.required if key not in given]:
        raise InputError(f"{name}: give {' and '.join(lacking)}, which no default can stand for")
    backends = role.backends or system.backends
    backend = common.backend or next((b for b in REAL_BACKENDS if b in backends), backends[0])
    if backend not in backends:
        raise InputError(f"{name}: {unknown('backend', backend, backends)}")

    own = () if role.in_world else kind.own_topics
    topics = {name_in(robot, row.name): row for row in (*robot_topics(system), *own)}
    assignment = Assignment(
        NodePlan(role.name, "/", role.node, role.name, (robot,)),  # which ROS remaps
        context,
        "alone",
        common.use_sim_time,
        common.seed,
        topics | {row.name: row for row in (CLOCK, DIAGNOSTICS)},
        backends={robot: backend},
        settings={robot: settings},
        supplied={robot: taken(kind.supplied_model())},
    )
    if role.in_world:
        kind, assignment = imported(WORLD_NODE), replace(assignment, parts=(assignment,))
    node: TrialNode[Any] = kind(assignment)
    return node


def serve(executable: str, arguments: Sequence[str]) -> NoReturn:
    """Until a signal comes, or the node has finished."""
    with stop_requests() as stop_requested, one_thread():
        context = _context(arguments)
        executor = executor_class()(context=context)
        node = build(executable, context)
        try:
            try:
                executor.add_node(node)
                with nudged(executor, node):
                    while not stop_requested() and node.keeps_running():
                        executor.spin_once(SPIN_TIMEOUT)
            finally:
                node.close()
                node.closed = True
            linger(executor, [node])
        finally:
            node.release()
        sys.stdout.flush()
        os._exit(0)  # Fast DDS 2.14 can spin for ever in leaving just as its peers do


def _context(arguments: Sequence[str]) -> Any:
    if arguments and arguments[0] != "--ros-args":
        raise InputError(f"put --ros-args before {arguments[0]}, as in --ros-args -p NAME:=VALUE")
    context = rclpy.Context()
    try:
        rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(str(error).partition(", at /")[0]) from None
    return context


def _arguments(name: str, context: Any) -> tuple[str, str, dict[str, Any]]:
    """ROS gives these only to a node, and they decide which class the node is of."""
    scout = rclpy.create_node(
        name,
        context=context,
        enable_rosout=False,
        start_parameter_services=False,
        automatically_declare_parameters_from_overrides=True,
    )
    given = {key: each.value for key, each in scout.get_parameters_by_prefix("").items()}
    found = scout.get_name(), scout.get_namespace(), given
    scout.destroy_node()
    return found
