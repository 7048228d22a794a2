import shutil

import h5netcdf
import numpy as np
import pytest
import xarray as xr
from scipy.io import savemat

from flow_fields.field_file import FieldFile
from flow_fields.importers.scaling import Scaling
from flow_fields.importers.series import ImportOptions, import_field
from neuromast_core.errors import InputError

ROWS = [(x, y, x + 10 * y, -x) for y in (2, 1) for x in (1, 2, 3)]
U = np.array([[11, 12, 13], [21, 22, 23.0]])
FIRST_MASKED = np.where(U == 21, np.nan, U)


@pytest.fixture
def store(tmp_path):
    def store(*paths, scaling=None, **options):
        out = tmp_path / f"field{len(list(tmp_path.iterdir()))}.nc"
        store.notes = import_field(paths, out, ImportOptions(Scaling(**scaling or {}), **options))
        return FieldFile(out)

    return store


@pytest.fixture
def table(tmp_path):
    def table(header, flags=None, name="piv.txt", rows=ROWS):
        """`flags` is (flagged, sound), and the first row is the flagged one."""
        rows = [(*row, flags[bool(i)]) if flags else row for i, row in enumerate(rows)]
        (tmp_path / name).write_text("\n".join([header, *(",".join(map(str, r)) for r in rows)]))
        return tmp_path / name

    return table


@pytest.mark.parametrize(
    ("name", "scaling", "shape", "last_x", "masked"),
    [
        ("davis_B00001.txt", {}, (1, 64, 64), 0.0241629, 2530),
        ("insight_Run000001.vec", {}, (1, 63, 63), 0.01968624, 353),
        ("openpiv_masked_Pair0.txt", {"scale": 1e-3}, (1, 63, 79), 0.074353, 2466),
        ("test_pivlab.mat", {"scale": 1e-3, "dt": 0.5}, (2, 8, 10), 0.031, 2),
    ],
)
def test_real_exports_import(shared_data, store, name, scaling, shape, last_x, masked):
    file = store(shared_data / "flow" / name, scaling=scaling)
    assert (len(file.time), len(file.y), len(file.x)) == shape
    assert file.x[-1] == pytest.approx(last_x)
    assert (file.attributes["masked_vectors"], file.components) == (masked, "uv")


@pytest.mark.parametrize(
    ("header", "flags", "scaling", "speed"),
    [
        ("# x,y,u,v,flags", (1, 0), {"scale": 1e-3}, 1e-3),
        ("# x,y,u,v,mask", (1, 0), {"scale": 1e-3, "pair_dt": 0.01}, 0.1),
        ("PIVlab\nx [mm],y [mm],u [cm/s],v [cm/s],Vector type [-]", (2, 3), {}, 0.01),
        ("x [px],y [px],u [px/frame],v [px/frame],valid", (0, 1), {"scale": 1e-3, "dt": 2}, 5e-4),
        ('VARIABLES="X mm", "Y mm", "U m/s", "V m/s", "CHC", ZONE I=3, J=2', (-1, 1), {}, 1),
        (
            'VARIABLES="X pixel" "Y pixel" "U pixel" "V pixel" "CHC" '
            'DATASETAUXDATA MicrosecondsPerDeltaT="2000.0"',
            (-3, 1),
            {"scale": 1e-3, "dt": 2},
            0.5,
        ),
        (
            '#DaVis 10.x 2C vector field 4 2 3 "x [mm]";"y [mm]";"Vx [m/s]";"Vy [m/s]";"isValid"',
            (0, 1),
            {},
            1,
        ),
    ],
)
def test_each_programs_flags_and_units_are_understood(table, store, header, flags, scaling, speed):
    file = store(table(header, flags), scaling=scaling, axes="x,y")
    np.testing.assert_allclose(file.y, [0.001, 0.002])
    np.testing.assert_allclose(file.frame(0)[..., 0], speed * FIRST_MASKED, rtol=1e-6)


SI = "x [m],y [m],u [m/s],v [m/s]"


@pytest.mark.parametrize(
    ("header", "rows", "scaling", "message"),
    [
        ("x [px],y [px],u [px/frame],v [px/frame]", ROWS, {}, "in pixels; .* --scale"),
        ("x [px],y [px],u [px/frame],v [px/frame]", ROWS, {"scale": 1}, "--pair-dt"),
        ("x,y,u,v", ROWS, {}, "no unit.* --scale"),
        (SI, ROWS, {"scale": 0.5}, "already in m"),
        ("x [m],y [m],u [knots],v [knots]", ROWS, {}, "--speed-scale"),
        ("", ROWS, {}, "--columns"),
        (SI, [(*ROWS[0][:2], -9999, 0), *ROWS[1:]], {}, "9999 m/s, faster than sound"),
        (SI, ROWS + ROWS, {}, "more than one vector"),
        (SI, [(x**3, *rest) for x, *rest in ROWS], {}, "x is not evenly spaced"),
        ('VARIABLES="X m", "Y m", "U m/s", "V m/s" ZONE I=3, J=2', ROWS[:5], {}, "title says 6"),
    ],
)
def test_what_is_unclear_is_asked_for(table, store, tmp_path, header, rows, scaling, message):
    path = table(header, rows=rows)
    with pytest.raises(InputError, match=rf"piv\.txt: .*{message}"):
        store(path, scaling=scaling)
    assert list(tmp_path.iterdir()) == [path]


def test_a_series_is_in_natural_order_and_a_gap_is_noted(table, store):
    paths = [
        table(SI, name=f"b{n}.txt", rows=[(x, y, n, 0) for x, y, *_ in ROWS]) for n in (10, 1, 2)
    ]
    with pytest.raises(InputError, match="--dt"):
        store(*paths)
    file = store(*paths, scaling={"dt": 0.25})
    assert [file.frame(i)[0, 0, 0] for i in range(3)] == [1, 2, 10]
    assert file.time.tolist() == [0, 0.25, 0.5]
    assert "unevenly numbered near b10.txt" in store.notes[0]
    moved = table(SI, name="c.txt", rows=[(x + 1, *rest) for x, *rest in ROWS])
    with pytest.raises(InputError, match=r"c\.txt: its grid"):
        store(*paths, moved, scaling={"dt": 1})


def test_a_stored_field_can_be_flipped_and_filled(table, store):
    holed = store(table("", (1, 0)), scaling={"scale": 1}, columns=["x", "y", "u", "v", "mask"])
    file = store(holed.path, flip_y=True, fill=True)
    assert file.y.tolist() == [-2, -1]
    assert file.frame(0)[1, :, :2].tolist() == [[11, 1], [12, 2], [13, 3]]
    assert file.frame(0)[0, 0, 0] in (11, 22)
    assert (file.attributes["masked_vectors"], file.attributes["filled_vectors"]) == (0, 1)


def test_pivlabs_sessions_and_exports_agree(tmp_path, store):
    x, y = np.meshgrid([1.0, 2, 3], [1.0, 2])
    types, empty = np.where(U == 21, 2, 1), np.empty((0, 0))
    results = np.empty((9, 1), object)
    for row, cell in enumerate([x, y, 0 * U, -x, 1 + 0 * x, empty, U, -x, types]):
        results[row, 0] = cell
    savemat(tmp_path / "a.mat", {"resultslist": results, "calxy": 0.1, "calu": 2, "calv": 2})
    exported = {"x": x / 10, "y": y / 10, "u_original": 2 * U, "v_original": -2 * x}
    rest = {"typevector_original": types, "u_filtered": empty, "units": "[m] respectively [m/s]"}
    savemat(tmp_path / "b.mat", exported | rest)
    for file in (store(tmp_path / "a.mat"), store(tmp_path / "b.mat")):
        np.testing.assert_allclose(file.x, [0.1, 0.2, 0.3])
        np.testing.assert_allclose(file.frame(0)[::-1, :, 0], 2 * FIRST_MASKED)
        assert file.frame(0)[1, 0, 1] == 2  # its v is −2, down the image
    savemat(tmp_path / "y_up.mat", {"resultslist": results, "calxy": 0.1, "calu": 2, "calv": -2})
    np.testing.assert_allclose(store(tmp_path / "y_up.mat").frame(0), file.frame(0))


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
def test_netcdf_keeps_its_times_whatever_its_order_and_units(tmp_path, store, engine):
    values = (("x", "y", "time"), np.stack([U, FIRST_MASKED]).T[:, ::-1], {"units": "cm s-1"})
    axes = {
        "x": ("x", [1.0, 2, 3], {"units": "cm"}),
        "y": ("y", [2.0, 1], {"units": "cm"}),
        "time": ("time", [1.0, 3], {"units": "minutes since 2020-01-01"}),
    }
    dataset = xr.Dataset(dict.fromkeys("UVW", values), axes)
    dataset.to_netcdf(tmp_path / "a.nc", engine=engine, encoding={"U": {"_FillValue": -999}})
    file = store(tmp_path / "a.nc")
    assert file.time.tolist() == [0, 120]
    np.testing.assert_allclose(file.frame(1)[..., 0], FIRST_MASKED / 100, rtol=1e-6)


def unwritten_netcdf(path, fill, **sizes):
    """It takes no room on the disk, at any size."""
    with h5netcdf.File(path, "w") as file:
        file.dimensions = sizes
        for name, size in sizes.items():
            axis = file.create_variable(name, (name,), "f8", chunks=(2,))
            axis[:3], axis.attrs["units"] = range(min(size, 3)), "s" if name == "time" else "m"
        for name in "uv":
            variable = file.create_variable(name, tuple(sizes), "f4", chunks=(1, 2, 2))
            variable[0, :2, :2], variable.attrs["units"] = [[fill, 1], [1, 1]], "m/s"
    return path


def test_netcdfs_default_fill_value_is_masked(tmp_path, store):
    file = store(unwritten_netcdf(tmp_path / "a.nc", 9.96921e36, time=2, y=2, x=2))
    assert (file.attributes["masked_vectors"], np.isnan(file.frame(0)[0, 0, 0])) == (1, True)


@pytest.mark.parametrize(
    ("time", "y", "x", "message"),
    [
        (2, 2, 10**11, "10,000,000 vectors"),
        (2, 10**4, 10**4, "10,000,000 vectors"),
        (10**11, 2, 2, "1,000,000 frames"),
        (300, 3, 3, "GB free"),
    ],
)
def test_too_large_a_file_is_refused_unread(tmp_path, store, monkeypatch, time, y, x, message):
    usage = shutil.disk_usage(".")._replace(free=10**4)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match=message):
        store(unwritten_netcdf(tmp_path / "a.nc", 1, time=time, y=y, x=x))


def fluidx3d(path, shape, spacing=0.5):
    """A volume whose velocity at each point is that point's position."""
    axes = [spacing * (np.arange(n) + 0.5 - n / 2) for n in shape]
    z, y, x = np.meshgrid(*axes[::-1], indexing="ij")
    header = (
        f"# vtk DataFile Version 3.0\nFluidX3D {path.name}\nBINARY\nDATASET STRUCTURED_POINTS\n"
        f"DIMENSIONS {shape[0]} {shape[1]} {shape[2]}\n"
        f"ORIGIN {axes[0][0]} {axes[1][0]} {axes[2][0]}\nSPACING {spacing} {spacing} {spacing}\n"
        f"POINT_DATA {x.size}\nSCALARS data float 3\nLOOKUP_TABLE default\n"
    )
    path.write_bytes(header.encode() + np.stack([x, y, z], -1).astype(">f4").tobytes())
    return path


@pytest.mark.parametrize(("up", "size"), [("z", (3, 5)), ("x", (5, 7)), ("y", (7, 3))])
def test_a_volumes_plane_is_turned_so_that_w_is_up(tmp_path, store, up, size):
    file = store(fluidx3d(tmp_path / "u-000000100.vtk", (3, 5, 7)), plane=f"{up}=0.4")
    assert (len(file.x), len(file.y)) == size
    expected = np.stack(np.broadcast_arrays(file.x, file.y[:, None], 0.5), -1)
    np.testing.assert_allclose(file.frame(0), expected)


def test_a_volume_asks_for_its_plane_and_its_lattice_units(tmp_path, store):
    path = fluidx3d(tmp_path / "u-000000100.vtk", (3, 5, 7), spacing=1)
    for options, message in (
        ({}, "z -3 to 3.*--plane z=0"),
        ({"plane": "z=4"}, "outside the volume"),
        ({"plane": "z=1"}, "--scale"),
        ({"plane": "z=1", "scaling": {"scale": 0.01}}, "--speed-scale"),
    ):
        with pytest.raises(InputError, match=message):
            store(path, **options)
    file = store(path, plane="z=1", scaling={"scale": 0.01, "speed_scale": 5})
    assert (file.x[-1], file.frame(0)[0, 0, 2]) == (0.01, 5)
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(InputError, match="not a whole VTK"):
        store(path, plane="z=1")


@pytest.mark.parametrize("suffix", [".nc", ".mat", ".vtk", ".vec", ".vc7"])
@pytest.mark.parametrize("content", [b"", b"\x89HDF\r\n\x1a\n" + bytes(range(256))])
def test_a_damaged_file_is_named(tmp_path, store, suffix, content):
    path = tmp_path / f"broken{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError, match="broken"):
        store(path)
