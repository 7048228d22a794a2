"""VTK's and ParaView's files, legacy or XML, whose vectors lie on a grid along the axes."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
import xarray as xr
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline

from flow_fields.importers.frames import COMPONENTS, SPARSEST, Frame
from flow_fields.importers.gridded import read_dataset
from neuromast_core.arrays import Flags, Floats
from neuromast_core.columns import key
from neuromast_core.errors import InputError
from neuromast_core.unit_names import name_and_unit

VELOCITY = re.compile(r"u|v|vel|uvw?|(\w+[ _]?)?velocit(y|ies)([ _]?(vectors?|field))?")
# Of arrays whose names hold "velocity", and which are not the water's.
OTHER_VELOCITY = re.compile(r"angular|mesh|grid|wall|friction|solid|particle|rms|std")
UNNAMED = ("data", "vectors")  # which say nothing; FluidX3D's are all called data
VALID, GHOSTS = ("vtkvalidpointmask", "valid", "isvalid"), "vtkGhostType"
UNCLEAR_MARK = re.compile("flag|mask|status|valid|nan")
HIDDEN = {"point": 2, "cell": 32}  # bits of a ghost type
SAME_PLACE = 1e-5  # of a mesh's size: coordinates in single precision differ by less
VECTOR_BYTES = 12  # the least that a point takes in memory
RESAMPLE = "in ParaView, apply Resample To Image and save it as .vti"


def read_vtk(path: Path, plane: str | None, array: str | None) -> Iterator[Frame]:
    mesh, title = _load(path)
    arrays = dict.fromkeys(mesh.cell_data, "cell") | dict.fromkeys(mesh.point_data, "point")
    names = _velocity_names(mesh, arrays, array, title)
    where = arrays[names[0]]
    data = getattr(mesh, f"{where}_data")
    components = [
        part for name in names for part in np.asarray(data[name]).reshape(len(data[name]), -1).T
    ]
    if len(components) not in (2, 3):
        raise InputError(f"--array {array} has {len(components)} components, and velocity 2 or 3")

    notes = [f"the velocity is the {where} array {', '.join(names)}"]
    sound = _sound(data, where, notes)
    axes, gridded = _grid(mesh, where)
    length, speed = "", name_and_unit(names[0])[1]
    if title.startswith("FluidX3D"):  # SI, unless its setup left the units alone
        length, speed = (
            ("cells", "cells/step") if getattr(mesh, "spacing", [0])[0] == 1 else ("m", "m/s")
        )
    if pivlab := re.search(r"PIVlab \[(\w+)/(\w+)\]", title):  # which pads w with zeros
        length, speed, components = pivlab[1], f"{pivlab[1]}/{pivlab[2]}", components[:2]
    variables = {}
    for name, values in zip("uvw", components, strict=False):
        values = values if sound is None else np.where(sound, values, np.nan)
        variables[name] = (tuple("zyx"), gridded(values), {"units": speed})
    places = {n: (n, axis, {"units": length}) for n, axis in zip("xyz", axes, strict=True)}
    for frame in read_dataset(xr.Dataset(variables, places), "VTK", plane):
        yield replace(frame, notes=[*notes, *frame.notes], mirrored=bool(pivlab))


def _load(path: Path) -> tuple[Any, str]:
    """The mesh, and a legacy file's title. VTK only logs what is wrong, and carries on."""
    room = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    with pv.vtk_verbosity("off"), pv.VtkErrorCatcher(send_to_logging=False) as log:
        try:
            reader: Any = pv.get_reader(path)
            if max(path.stat().st_size, VECTOR_BYTES * _stated_points(reader.reader)) > room:
                raise InputError(
                    f"it is read whole, and would take over {room / 1e9:,.1f} GB, half of this "
                    "machine's memory; export a slice of it"
                )
            reader.reader.Update()  # PyVista would print its faults
            mesh = None if log.events else reader.read()
        except InputError:
            raise
        except (OSError, RuntimeError, ValueError):
            mesh = None
    if isinstance(mesh, pv.MultiBlock):
        raise InputError(f"it has several blocks; {RESAMPLE}")
    if mesh is None or not mesh.n_points:
        raise InputError("it is not a whole VTK file; export it again")
    return mesh, getattr(reader.reader, "GetHeader", str)() or ""


def _stated_points(reader: Any) -> float:
    """Of a structured grid, from its header alone."""
    reader.UpdateInformation()
    extent = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.WHOLE_EXTENT())
    return float(np.prod(np.diff(np.array(extent, float))[::2] + 1)) if extent else 0


def _velocity_names(mesh: Any, arrays: dict[str, str], given: str | None, title: str) -> list[str]:
    """One array of vectors, or one for each component."""
    listing = f"it has {', '.join(arrays) or 'no arrays'}"
    if given:
        names = [given] if given in arrays else given.split(",")
        if len({arrays.get(name) for name in names}) > 1 or names[0] not in arrays:
            raise InputError(f"--array {given} is not among its point or cell arrays; {listing}")
        return names
    plain = {name: name_and_unit(name)[0] for name in arrays}
    shapes = {n: getattr(mesh, f"{where}_data")[n].shape[1:] for n, where in arrays.items()}
    vectors = [name for name in arrays if shapes[name] in ((2,), (3,))]
    named = [
        n for n in vectors if VELOCITY.fullmatch(plain[n]) and not OTHER_VELOCITY.search(plain[n])
    ]
    # FluidX3D's title is its name for the file, and its force field has three components too.
    if title.startswith("FluidX3D") and (not vectors or title.startswith("FluidX3D F-")):
        raise InputError("it does not hold velocity; FluidX3D writes that as u-*.vtk")
    if len(named) == 1:
        return named
    if len(vectors) == 1 and plain[vectors[0]] in UNNAMED:
        return vectors
    u, v, w = (
        [n for n in arrays if not shapes[n] and plain[n] in each] for each in COMPONENTS.values()
    )
    if not named and len(u) == len(v) == 1 >= len(w):
        return u + v + w
    raise InputError(
        f"{'several arrays are' if named else 'no array is'} named as velocity ({listing}); "
        "if it is there, name it with --array NAME, or its components with --array U,V,W"
    )


def _sound(data: Any, where: str, notes: list[str]) -> Flags | None:
    """Which vectors no array marks as missing; None if all are, which spares a copy of them."""
    sound: Any = np.True_
    for name in data:
        values = np.asarray(data[name])
        if name == GHOSTS:
            sound &= (values & HIDDEN[where]) == 0
        elif key(name) in VALID and values.ndim == 1:
            sound &= values > 0
        elif UNCLEAR_MARK.search(key(name)):
            notes.append(f"the array {name} was not used; if it marks bad vectors, make those NaN")
    return None if sound.all() else np.asarray(sound)


def _grid(mesh: Any, where: str) -> tuple[list[Floats], Any]:
    """The x, y and z of the vectors, and what arranges an array's values as [z, y, x]."""
    if isinstance(mesh, pv.RectilinearGrid):
        axes = [np.asarray(axis, float) for axis in (mesh.x, mesh.y, mesh.z)]
    elif isinstance(mesh, pv.ImageData) and np.array_equal(mesh.direction_matrix, np.eye(3)):
        sides = zip(mesh.origin, mesh.spacing, mesh.extent[::2], mesh.extent[1::2], strict=True)
        axes = [origin + step * np.arange(first, last + 1.0) for origin, step, first, last in sides]
    else:
        return _grid_of_points(mesh.points if where == "point" else mesh.cell_centers().points)
    if where == "cell":
        axes = [(axis[1:] + axis[:-1]) / 2 if len(axis) > 1 else axis for axis in axes]
    return axes, lambda values: values.reshape([len(axis) for axis in axes[::-1]])


def _grid_of_points(points: Floats) -> tuple[list[Floats], Any]:
    """A node of the grid that has no point, as within a body, is masked."""
    tolerance = SAME_PLACE * np.ptp(points, axis=0).max()
    axes, nodes = [], []
    for places in np.asarray(points, float).T:
        rising = np.unique(places)
        axes.append(rising[np.diff(rising, prepend=-np.inf) > tolerance])
        nodes.append(np.searchsorted(axes[-1], places, "right") - 1)
    shape = [len(axis) for axis in axes[::-1]]
    if len(points) < SPARSEST * np.prod(shape, dtype=float):
        raise InputError(f"its points are not on a regular grid along the axes; {RESAMPLE}")

    def gridded(values: Floats) -> Floats:
        volume = np.full(shape, np.nan, np.float32)
        volume[tuple(nodes[::-1])] = values
        return volume

    return axes, gridded
