"""DeepLabCut's and SLEAP's HDF5 files, as the tables that their CSV would be."""

import json
import pickle
from collections.abc import Callable
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError

SUFFIXES = (".h5", ".hdf5", ".slp")
SLEAP_ORDER = ["track", "xy", "node", "frame"]  # unless the array's `dims` gives another

Poses = tuple[list[tuple[str, ...]], list[Floats]]
"""Each column's headings, and its values. The first is the frame."""
SizeCheck = Callable[[int, int], None]
"""Refuses too many rows and columns."""


def read_poses(path: Path, check_size: SizeCheck) -> Poses:
    import h5py

    with path.open("rb") as stream:
        try:
            with h5py.File(stream) as file:
                if "node_names" in file:
                    return _sleap(file, check_size)
                [group] = file.values()
                return (_appendable if "table" in group else _fixed)(group, check_size)
        except InputError:
            raise
        except (OSError, LookupError, ValueError, TypeError, EOFError, pickle.PickleError):
            raise InputError(
                f"{path} is neither DeepLabCut's HDF5 of a video nor SLEAP's Analysis HDF5; "
                "export one of those, or CSV"
            ) from None


def _sleap(file: Any, check_size: SizeCheck) -> Poses:
    order = json.loads(file["tracks"].attrs.get("dims", "null")) or SLEAP_ORDER
    sizes = dict(zip(order, file["tracks"].shape, strict=True))
    check_size(sizes["frame"], sizes["track"] * sizes["node"] * (sizes["xy"] + 1))
    places = file["tracks"][()].transpose([order.index(name) for name in SLEAP_ORDER])
    fields = {"x": places[:, 0], "y": places[:, 1]}
    if "point_scores" in file:
        order = [name for name in order if name != "xy"]
        scores = file["point_scores"][tuple(slice(sizes[name]) for name in order)]
        fields["score"] = scores.transpose([order.index(n) for n in ("track", "node", "frame")])
    tracks = _texts(file["track_names"][: sizes["track"]]) or [*map(str, range(sizes["track"]))]
    nodes = _texts(file["node_names"][: sizes["node"]])
    headings: list[tuple[str, ...]] = [("frame",), *product(tracks, nodes, fields)]
    columns = np.stack([*fields.values()], axis=2).reshape(len(headings) - 1, sizes["frame"])
    return headings, [np.arange(sizes["frame"], dtype=float), *columns]


def _appendable(group: Any, check_size: SizeCheck) -> Poses:
    """pandas' `table` format. Its own reader would run any code that a file's pickles hold."""
    table = group["table"]
    blocks = _PlainValues(BytesIO(group.attrs["values_cols"])).load()
    names = [_PlainValues(BytesIO(table.attrs[f"{block}_kind"])).load() for block in blocks]
    check_size(len(table), sum(int(np.prod(table.dtype[name].shape)) for name in table.dtype.names))
    rows = table[()]
    headings: list[tuple[str, ...]] = [("frame",)]
    columns = [rows["index"].astype(float)]
    for block, own in zip(blocks, names, strict=True):
        headings += [
            tuple(map(str, name)) if isinstance(name, tuple) else (str(name),) for name in own
        ]
        columns += [*rows[block].astype(float).reshape(len(rows), len(own)).T]
    return headings, columns


def _fixed(group: Any, check_size: SizeCheck) -> Poses:
    """pandas' default format, in which a filtered track is often saved again."""
    if group.attrs["nblocks"] != 1:
        raise ValueError("not numbers alone")
    rows, width = group["block0_values"].shape
    check_size(rows, width)
    levels = []
    for level in range(group.attrs["block0_items_nlevels"]):
        names = _texts(group[f"block0_items_level{level}"][:width])
        levels.append([names[code] for code in group[f"block0_items_label{level}"][:width]])
    columns = [group["axis1"][:rows].astype(float), *group["block0_values"][()].astype(float).T]
    return [("frame",), *zip(*levels, strict=True)], columns


class _PlainValues(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("only lists and text are read")


def _texts(names: Any) -> list[str]:
    return [bytes(name).decode(errors="replace") for name in names]
