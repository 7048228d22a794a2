"""Prints docs/reference.md from the topic tables and parameter models."""

import json
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import entry_points

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from neuromast_core.parameters import imported
from tank_trials.graph.mounts import sensor_kinds
from tank_trials.graph.plan import CLOCK, DIAGNOSTICS, ROLL_CALL, robot_topics
from tank_trials.graph.scenario import Robot, Scenario
from tank_trials.graph.system import ENTRY_POINT_GROUP, Role, Topic, find_system
from tank_trials.standalone import executables

BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def reference() -> str:
    parts = [
        "# Topics and parameters\n\nGenerated from the code by `make docs`.",
        "## Scenario",
        _parameters(Scenario),
        "### robots.NAME",
        _parameters(Robot),
        "### Topics of every trial",
        _topics((CLOCK, DIAGNOSTICS, ROLL_CALL)),
    ]
    for name in sorted(entry_points(group=ENTRY_POINT_GROUP).names):
        system = find_system(name)
        backends = ", ".join(f"`{backend}`" for backend in (*system.backends, "replay"))
        parts += [f"## System `{name}`", f"Backends: {backends}.", _topics(robot_topics(system))]
        for role in system.roles:
            parts += [f"### {name}: nodes.{role.name}", _parameters(role.parameters)]
            parts.append(_as_a_node(role))
        if system.scoring.model_fields:
            parts += [f"### {name}: scoring", _parameters(system.scoring)]
        for title, model in system.files:
            parts += [f"### {name}: {title}", _parameters(model)]
    for name, kind in sensor_kinds().items():
        parts += [f"## Sensor `{name}`", _topics(kind.topics), _parameters(kind.settings)]
        if kind.roles:
            parts.append(f"Nodes, as above: {', '.join(f'`{r.name}`' for r in kind.roles)}.")
    return "\n\n".join(parts)


def _as_a_node(role: Role) -> str:
    kind = imported(role.node)
    supplied = kind.supplied_model().model_fields
    lacking = (key for key, field in supplied.items() if field.is_required())
    lists = {
        "Executable": [name for name, (_, each) in executables().items() if each is role],
        "Supplied by a scenario, and parameters when it runs alone": supplied,
        "Required alone": [*kind.required, *lacking],
        "Tunable": kind.tunable,
    }
    return "\n".join(f"- {what}: `{'`, `'.join(keys)}`" for what, keys in lists.items() if keys)


def _topics(topics: Iterable[Topic]) -> str:
    rows = (
        (f"`{t.name}`", f"`{t.type}`", t.publisher, f"{t.rate or ''}", t.qos, t.meaning)
        for t in topics
    )
    return _table(("Topic", "Type", "From", "Hz", "QoS", "Meaning"), rows)


def _parameters(model: type[BaseModel]) -> str:
    return _table(("Key", "Default", "Bounds", "Meaning"), _rows(model, ""))


def _rows(model: type[BaseModel], prefix: str) -> Iterator[Sequence[str]]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _rows(type(field.default), f"{prefix}{name}.")
            continue
        default = (
            "" if field.is_required() else f"`{json.dumps(to_jsonable_python(field.default))}`"
        )
        meaning = " ".join((field.description or "").split())
        yield f"`{prefix}{name}`", default, _bounds(field), meaning


def _bounds(field: FieldInfo) -> str:
    return ", ".join(
        f"{sign} {getattr(rule, key):g}"
        for key, sign in BOUNDS.items()
        for rule in field.metadata
        if hasattr(rule, key)
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    print(reference())
