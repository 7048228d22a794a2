"""What a sweep varies, and the trials that this makes."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters, validated
from neuromast_core.settings import parse_setting
from neuromast_core.yaml_files import parse_yaml, read_mapping
from tank_trials.analysis.differences import as_typed
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.runs import TAG, parse_tags

MAX_RUNS = 10_000
OPTIONS = ("backend", "policy", "robots", "seed", "duration")
"""The keys that mean what the options of `neuromast run` do."""


@dataclass(frozen=True)
class PlannedRun:
    name: str
    """Of its folder."""
    varied: dict[str, str]
    repeat: int
    """From 1."""
    overrides: Overrides
    tags: dict[str, str]

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.varied.items())


class Design(Parameters):
    """The keys of a sweep's file."""

    scenario: str
    vary: dict[str, list[Any]] = Field({})
    repeats: int = Field(1, ge=1)
    set: dict[str, Any] = Field({})
    tags: dict[str, str] = Field({})
    backend: str | None = None
    policy: str | None = None
    robots: int | None = None
    seed: int | None = None
    duration: float | None = None

    @field_validator("tags", mode="before")
    @classmethod
    def _tags_are_text(cls, tags: Any) -> Any:
        if not isinstance(tags, dict):
            return tags
        return parse_tags([f"{name}={as_typed(value)}" for name, value in tags.items()])

    @model_validator(mode="after")
    def _each_run_is_its_own(self) -> Self:
        fixed = {*self.set, *(TAG + name for name in self.tags)}
        fixed.update(key for key in OPTIONS if getattr(self, key) is not None)
        for key, values in self.vary.items():
            if key in fixed:
                raise InputError(f"{key} is both varied and set; leave out one")
            if not values or len(values) > len({as_typed(value) for value in values}):
                raise InputError(f"{key} needs one or more values, each given once")
        if "seed" in self.vary and self.repeats > 1:
            raise InputError("each repeat has the next seed; either vary seed, or give repeats")
        if (runs := self.repeats * math.prod(map(len, self.vary.values()))) > MAX_RUNS:
            raise InputError(f"a sweep has at most {MAX_RUNS:,} runs, not {runs:,}")
        return self

    def runs(self) -> list[PlannedRun]:
        """Repeat by repeat, so that a sweep which is cut short is still balanced."""
        cells = [dict(zip(self.vary, each, strict=True)) for each in product(*self.vary.values())]
        runs = []
        for number, cell in enumerate(cells, 1):
            varied = {key: as_typed(value) for key, value in cell.items()}
            options = {key: getattr(self, key) for key in OPTIONS}
            tags, settings = dict(self.tags), []
            for key, value in (self.set | cell).items():
                if key.startswith(TAG):
                    tags |= parse_tags([f"{key.removeprefix(TAG)}={as_typed(value)}"])
                elif key in OPTIONS and not isinstance(value, dict):
                    options[key] = as_typed(value)
                else:
                    settings.append(f"{key}={json.dumps(value, ensure_ascii=False)}")
            changes = Overrides(**options, settings=settings)
            try:
                first = read_scenario(self.scenario, changes).seed
            except InputError as error:
                raise naming(varied, error) from None
            words = [re.sub(r"[^\w.+-]+", "-", text, flags=re.A)[-24:] for text in varied.values()]
            stem = "_".join([f"{number:0{len(str(len(cells)))}}", *words])[:100]
            for repeat in range(1, self.repeats + 1):
                overrides = replace(changes, seed=first + repeat - 1)
                runs.append(PlannedRun(f"{stem}_r{repeat:02}", varied, repeat, overrides, tags))
        return sorted(runs, key=lambda run: run.repeat)


def naming(varied: dict[str, str], error: InputError) -> InputError:
    """The error, with the combination that gave it."""
    label = ", ".join(f"{key}={value}" for key, value in varied.items())
    return InputError(f"with {label}: {error}") if label else error


def read_design(
    source: str,
    vary: Sequence[str] = (),
    settings: Sequence[str] = (),
    tags: Sequence[str] = (),
    **options: object,
) -> Design:
    """From a scenario or a sweep's file, and the command line, which has the last word."""
    path = Path(source).expanduser()
    written = read_mapping(path) if path.is_file() else {}
    if written.keys() & {"scenario", "vary", "repeats"}:
        design = validated(Design, written, path)
        if (beside := path.parent / Path(design.scenario).expanduser()).is_file():
            design = design.model_copy(update={"scenario": str(beside)})
    else:
        design = Design(scenario=source)
    varied: dict[str, object] = {}
    for each in vary:
        key, equals, values = map(str.strip, each.partition("="))
        if not equals or key in varied:
            raise InputError(f"--vary {each}: give each key once, as KEY=A,B")
        varied[key] = parse_yaml(f"[{values}]", f"--vary {key}")
    given = {key: value for key, value in options.items() if value is not None} | {
        "vary": design.vary | varied,
        "set": design.set | {".".join(key): value for key, value in map(parse_setting, settings)},
        "tags": design.tags | parse_tags(tags),
    }
    return validated(Design, design.model_dump() | given, "")
