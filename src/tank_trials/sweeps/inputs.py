"""The user's files that a sweep reads, and how they reach a worker that has a disk of its own."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from neuromast_core.errors import InputError
from neuromast_core.files import cache_folder, digest_of, write_text, written_whole
from neuromast_core.yaml_files import read_mapping, yaml_text
from tank_trials.graph.loading import SHIPPED
from tank_trials.graph.run_record import contents_of
from tank_trials.graph.scenario import Scenario
from tank_trials.runs import Run

MAX_SENT_BYTES = 200_000_000  # of one file; the scheduler and each worker hold it in memory


@dataclass(frozen=True)
class Inputs:
    digests: dict[str, str]
    """By absolute path."""
    named: dict[str, str]
    """The absolute path of each setting that names one of them, or their folder."""
    shipped: str = str(SHIPPED.parent)
    sent: dict[str, bytes] | None = None
    """Their contents, if the runs are made elsewhere."""

    @classmethod
    def of(cls, scenarios: Iterable[Scenario]) -> Self:
        files, named = set(), {}
        for scenario in scenarios:
            values = list(_leaves(scenario.model_dump()))
            own = {*models_of(scenario), *(v for v in values if isinstance(v, Path))}
            own = {path.expanduser().resolve() for path in own}
            files |= {path for path in own if path.is_file()}
            for value in values:
                path = Path(value).expanduser().resolve() if isinstance(value, str | Path) else None
                if path in own and (path in files or isinstance(value, Path)):
                    named[str(value)] = str(path)
        return cls({str(file): digest_of(file) for file in sorted(files)}, named)

    def packed(self) -> Self:
        small = (file for file in map(Path, self.digests) if file.stat().st_size <= MAX_SENT_BYTES)
        return replace(self, sent={str(file): file.read_bytes() for file in small})

    def unpack(self) -> dict[str, str]:
        """Check the files or put them in the cache. Gives the place here of each that has moved."""
        places: dict[str, str] = {}
        for file, digest in self.digests.items():
            path = Path(file)
            if self.sent and file in self.sent:
                beside = {f: d for f, d in self.digests.items() if Path(f).parent == path.parent}
                folder = cache_folder("inputs") / contents_of(beside)[:16]
                places |= {file: str(folder / path.name), str(path.parent): str(folder)}
                if not _holds(folder / path.name, digest):
                    with written_whole(folder / path.name) as draft:
                        draft.write_bytes(self.sent[file])
            elif not _holds(path, digest):
                why = "" if self.sent is None else "; it is too large to send, so copy it there"
                raise InputError(f"a worker does not find {file} as the sweep began with it{why}")
        return places

    def here(self, document: Any, places: Mapping[str, str]) -> Any:
        moves = {value: places.get(path, path) for value, path in self.named.items()}
        return _moved(document, moves, self.shipped, str(SHIPPED.parent))

    def send_back(self, run: Run, places: Mapping[str, str]) -> None:
        """Make a run name its files as the sweep's own machine does."""

        def moved(tree: Any) -> Any:
            moves = {here: there for there, here in places.items()}
            return _moved(tree, moves, str(SHIPPED.parent), self.shipped)

        write_text(run.scenario_file, yaml_text(moved(read_mapping(run.scenario_file))))
        for file in run.folder.glob("*.json"):
            write_text(file, json.dumps(moved(json.loads(file.read_bytes())), indent=2) + "\n")


def models_of(scenario: Scenario) -> set[Path]:
    """Those of the user's own, which each run keeps a copy of."""
    models = (path for robot in scenario.robots.values() for path in robot.kind.models(robot.nodes))
    return {path for path in models if not path.is_relative_to(SHIPPED.parent)}


def _holds(file: Path, digest: str) -> bool:
    return file.is_file() and digest_of(file) == digest


def _leaves(tree: object) -> Iterator[object]:
    if isinstance(tree, dict | list | tuple):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _leaves(branch)
    else:
        yield tree


def _moved(tree: Any, moves: Mapping[str, str], shipped: str, to: str) -> Any:
    def move(part: Any) -> Any:
        if isinstance(part, dict):  # run.json has paths for keys, and a mere name is never one
            return {move(k) if "/" in str(k) else k: move(v) for k, v in part.items()}
        if isinstance(part, list):
            return list(map(move, part))
        if isinstance(part, str) and part.startswith(f"{shipped}/"):
            return to + part.removeprefix(shipped)
        return moves.get(part, part) if isinstance(part, str) else part

    return move(tree)
