"""PIVlab's MAT files, both saved sessions and exported results."""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from flow_fields.field_file import check_size
from flow_fields.importers.frames import Frame, on_grid
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError

MAX_BYTES = 2_000_000_000  # of a file older than version 7.3, which is read whole
MEASURED = (1, 3)  # vector types: first and second peak. 0 is masked, and 2 rejected or filled in
# Each exported variable, and its row in a session's `resultslist`.
ROWS = {
    "x": 0,
    "y": 1,
    "u_original": 2,
    "v_original": 3,
    "typevector_original": 4,
    "u_filtered": 6,
    "v_filtered": 7,
    "typevector_filtered": 8,
}
WANTED = (*ROWS, "units", "resultslist", "calxy", "calu", "calv", "caluv", "displacement_only")


def read_pivlab(path: Path) -> Iterator[Frame]:
    if not (lazy := h5py.is_hdf5(path)) and path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is over {MAX_BYTES:,} bytes; save it in MATLAB with -v7.3")
    variables: Mapping[str, Any]
    with ExitStack() as stack:
        try:
            if lazy:  # MAT 7.3, which holds each array transposed
                file = stack.enter_context(h5py.File(path))
                variables = {name: _loaded(file[name]).T for name in WANTED if name in file}
            else:
                file, variables = None, loadmat(path, variable_names=WANTED)
        except InputError:
            raise
        except (MatReadError, OSError, ValueError, IndexError, TypeError, zlib.error) as error:
            raise InputError(f"it is not a whole MAT file ({error}); save it again") from None
        yield from _frames(variables, file)


def _frames(variables: Mapping[str, Any], file: Any) -> Iterator[Frame]:
    if "resultslist" in variables:
        results = variables["resultslist"]
        cells = {name: results[row] for name, row in ROWS.items() if row < len(results)}
        scales, units = _session_calibration(variables)
    else:
        cells = {name: _by_frame(variables[name]) for name in ROWS if name in variables}
        scales, units = np.ones(4), _exported_units(variables)
    if not {"x", "y", "u_original", "v_original"} <= cells.keys():
        raise InputError("it holds neither a PIVlab session nor PIVlab's exported results")

    mirrored = (_setting(variables, "calu", 1) > 0) == (_setting(variables, "calv", 1) > 0)
    for index in range(len(cells["x"])):
        arrays = {name: _flat(frames[index], file) for name, frames in cells.items()}
        if (count := arrays["x"].size) < 4:
            raise InputError(f"frame {index + 1} has not been analysed; analyse it, and save again")
        # An empty cell is an array of another size.
        arrays = {name: array for name, array in arrays.items() if array.size == count}
        stage = "filtered" if "u_filtered" in arrays else "original"
        vectors = np.array([arrays[name] for name in ("x", "y", f"u_{stage}", f"v_{stage}")])
        vectors *= scales[:, None]
        for name in {"typevector_original", "typevector_filtered"} & arrays.keys():
            vectors[2:, ~np.isin(arrays[name], MEASURED)] = np.nan
        grid = on_grid(vectors[0], vectors[1], vectors[2:])
        yield Frame("PIVlab", *grid, *units, among=len(cells["x"]), mirrored=mirrored)


def _setting(variables: Mapping[str, Any], name: str, default: float) -> float:
    value = np.ravel(variables.get(name, ()))
    return float(value[0]) if value.size == 1 else default


def _session_calibration(variables: Mapping[str, Any]) -> tuple[Floats, tuple[str, str]]:
    """Factors for x, y, u and v, which a session keeps in pixels, and the units that they give."""
    setting = partial(_setting, variables)
    length, speed = setting("calxy", 1), setting("caluv", 1)
    u, v = setting("calu", speed), setting("calv", speed)
    scales = np.array([length * np.sign(u), length * np.sign(v), u, v])  # negative: axis reversed
    if length == 1 and abs(u) == 1:
        return scales, ("px", "px/frame")
    return scales, ("m", "m/frame" if setting("displacement_only", 0) else "m/s")


def _exported_units(variables: Mapping[str, Any]) -> tuple[str, str]:
    """From text such as `[px] respectively [px/frame]`, which MAT 7.3 holds as numbers."""
    parts = np.ravel(variables.get("units", ())).tolist()
    text = "".join(chr(part) if isinstance(part, int) else str(part) for part in parts)
    units = re.findall(r"\[(.*?)\]", text)
    return (units[0], units[1]) if len(units) == 2 else ("", "")


def _by_frame(variable: Any) -> Any:
    """The export of a single frame has a matrix in place of a cell array."""
    return variable.ravel() if variable.dtype == object else [variable]


def _loaded(dataset: Any) -> Any:
    check_size(dataset.size)
    return dataset[()]


def _flat(cell: Any, file: Any) -> Floats:
    return np.ravel(_loaded(file[cell]) if isinstance(cell, h5py.Reference) else cell).astype(float)
