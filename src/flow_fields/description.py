"""What a stored field holds, for programs and for people."""

from typing import Any

from flow_fields.field_file import UNIT_NAMES, FieldFile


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
