"""What a stored field holds, for programs and for people."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from flow_fields.field_file import UNIT_NAMES, FieldFile
from neuromast_core.columns import Usage


def describe(file: FieldFile) -> tuple[dict[str, Any], str]:
    frames, rows, columns = len(file.time), len(file.y), len(file.x)
    units, attributes = UNIT_NAMES[file.units], file.attributes
    masked = attributes["masked_vectors"] / (frames * rows * columns)
    facts = {
        "file": str(file.path),
        "kind": file.kind,
        "units": units,
        "shape": {"time": frames, "y": rows, "x": columns},
        "extent": {
            name: [float(axis[0]), float(axis[-1])]
            for name, axis in (("time", file.time), ("y", file.y), ("x", file.x))
        },
        "components": list(file.components),
        "masked": masked,
        "peak_speed": attributes["peak_speed"],
        # JSON has no NaN, which is the only value that differs from itself.
        "attributes": {key: value if value == value else None for key, value in attributes.items()},
    }
    lasting = f"{frames} frames over {file.duration:.4g} {units['time']}"
    lines = (
        f"{file.path}: {attributes.get('program', file.kind)} field, "
        f"{columns} × {rows} vectors, {lasting if frames > 1 else 'one frame'}",
        file.extent,
        f"{', '.join(file.components)}; peak speed {attributes['peak_speed']:.4g} "
        f"{units['speed']}; {masked:.1%} masked",
    )
    return facts, "\n".join(lines)


def describe_tables(tables: Sequence[Usage]) -> Iterator[str]:
    """What was used of the tables that a field came from, in one line for a series of like ones."""
    for _, group in groupby(
        tables, lambda table: (table.columns, table.unused, table.skipped_lines)
    ):
        first, *others = alike = list(group)
        file = first.file + f" and {len(others):,} more" * bool(others)
        rows, masked = (sum(getattr(each, name) for each in alike) for name in ("rows", "masked"))
        yield str(replace(first, file=file, rows=rows, masked=masked))
