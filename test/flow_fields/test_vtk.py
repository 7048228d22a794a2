from pathlib import Path

import numpy as np
import pytest
import pyvista as pv

from neuromast_core.errors import InputError

FILES = Path(__file__).parent / "files"
PLANE = ("--scale", 1, "--plane", "z=0.1")


def box():
    image = pv.ImageData(spacing=(0.2, 0.3, 0.1), origin=(1, 2, 0))
    image.extent = 2, 6, 0, 3, 0, 2  # a part of a larger one
    return image


def saved(mesh, path, **arrays):
    for name, values in arrays.items():
        mesh[name] = values
    mesh.save(path)
    return path


def assert_velocity_is_position(field, z):
    expected = np.stack(np.broadcast_arrays(field.x, field.y[:, None], z), -1)
    np.testing.assert_allclose(field.frame(0), expected, atol=1e-6)


def test_the_velocity_is_chosen_by_name_and_not_by_place(imported):
    result, field = imported("vorticity_first.vtk", *PLANE)
    np.testing.assert_allclose(field.frame(0), np.broadcast_to([0.2, 0.05, 0], (6, 8, 3)))
    assert "the velocity is the point array U" in result["notes"]


@pytest.mark.parametrize("name", ["resampled.vti", "resampled.vtk"])
def test_points_that_a_resampling_missed_are_masked(imported, name):
    _, field = imported(name, *PLANE)
    assert (field.attributes["masked_vectors"], field.frame(0)[..., 0].size) == (16, 48)
    np.testing.assert_allclose(np.nanmin(field.frame(0), axis=(0, 1)), [0.2, 0.05, 0])


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize(
    ("suffix", "cast"),
    [
        (".vti", lambda mesh: mesh),
        (".vtr", lambda mesh: mesh.cast_to_rectilinear_grid()),
        (".vts", lambda mesh: mesh.cast_to_structured_grid()),
        (".vtu", lambda mesh: mesh.cast_to_unstructured_grid()),
        (".vtk", lambda mesh: mesh.cast_to_unstructured_grid()),
    ],
)
def test_each_vector_is_at_its_point_or_its_cells_centre(imported, tmp_path, suffix, cast, cells):
    mesh = cast(box())
    places = np.array((mesh.cell_centers() if cells else mesh).points)
    path = saved(mesh, tmp_path / f"a{suffix}", angular_velocity=-places, Velocity=places)
    _, field = imported(path, "--scale", 1, "--plane", "z=0.06")
    assert (len(field.x), len(field.y)) == ((4, 3) if cells else (5, 4))
    assert_velocity_is_position(field, 0.05 if cells else 0.1)


def test_a_velocity_that_is_not_named_as_one_is_asked_for(imported, tmp_path):
    places = box().points
    path = saved(box(), tmp_path / "a.vti", vorticity=-places, UMean=places, p=places[:, 0])
    for options, message in (
        ((), "no array is named as velocity .it has vorticity, UMean, p.*--array"),
        (("--array", "U"), "--array U is not among"),
        (("--array", "p"), "has 1 components"),
        (("--column", "u=UMean"), "--array"),
    ):
        with pytest.raises(InputError, match=message):
            imported(path, *PLANE, *options)
    assert_velocity_is_position(imported(path, *PLANE, "--array", "UMean")[1], 0.1)


def test_components_may_be_arrays_of_their_own(imported, tmp_path):
    x, y, z = box().points.T
    path = saved(box(), tmp_path / "a.vtk", Vz=z, Vx=x, Vy=y, flags=x, a=x, b=y, c=z)
    for options in ((), ("--array", "a,b,c")):
        result, field = imported(path, *PLANE, *options)
        assert_velocity_is_position(field, 0.1)
    assert any("flags was not used" in note for note in result["notes"])


def test_the_plane_advised_for_an_upright_slice_is_its_own(imported, tmp_path):
    mesh = pv.ImageData(dimensions=(5, 1, 3), origin=(0, 1 / 3, 0))
    path = saved(mesh, tmp_path / "a.vti", U=mesh.points)
    with pytest.raises(InputError, match=r"--plane y=0\.333333$"):
        imported(path, "--scale", 1)
    _, field = imported(path, "--scale", 1, "--plane", "y=0.333333", "--axes", "x,z")
    assert (len(field.x), len(field.y)) == (5, 3)
    assert_velocity_is_position(field, 1 / 3)


def test_a_mesh_off_the_grid_imports_once_it_is_resampled_as_advised(imported, tmp_path):
    mesh = box().cast_to_unstructured_grid().rotate_z(20)
    path = saved(mesh, tmp_path / "a.vtu", U=np.tile([0.2, 0.05, 0], (mesh.n_points, 1)))
    with pytest.raises(InputError, match="Resample To Image"):
        imported(path, *PLANE)
    image = pv.create_grid(mesh, dimensions=(9, 9, 3)).sample(mesh)
    result, field = imported(saved(image, tmp_path / "a.vti"), *PLANE)
    assert 0.2 < result["masked"] < 0.7
    assert np.nanmin(field.frame(0)[..., 0]) == pytest.approx(0.2)


@pytest.mark.parametrize("name", ["vorticity_first.vtk", "resampled.vti"])
def test_a_file_that_is_cut_short_is_refused(imported, tmp_path, name):
    (tmp_path / name).write_bytes((FILES / name).read_bytes()[:-300])
    with pytest.raises(InputError, match="not a whole VTK file"):
        imported(tmp_path / name, *PLANE)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("vorticity_first.vtk", b"DIMENSIONS 8 6 3", b"DIMENSIONS 90000 90000 90000"),
        ("resampled.vti", b"0 7 0 5 0 2", b"0 90000 0 90000 0 90000"),
    ],
)
def test_a_volume_larger_than_memory_is_refused_unread(imported, tmp_path, name, old, new):
    (tmp_path / name).write_bytes((FILES / name).read_bytes().replace(old, new))
    with pytest.raises(InputError, match="half of this machine's memory"):
        imported(tmp_path / name, *PLANE)
