from pathlib import Path

import numpy as np
import pytest

from neuromast_core.errors import InputError
from trials import neuromast_here

FILES = Path(__file__).parent / "files"
SI = "x [m],y [m],u [m/s],v [m/s]"


@pytest.fixture
def table(tmp_path):
    """Of 3 × 2 vectors, each `x,y,x,y`. `marks` go in one more column, and `end` below."""

    def table(header, marks=None, end=""):
        rows = [f"{x},{y},{x},{y}" for y in (1, 2) for x in (1, 2, 3)]
        rows = [f"{row},{mark}" for row, mark in zip(rows, marks, strict=True)] if marks else rows
        (tmp_path / "piv.csv").write_text("\n".join([header, *rows, end]))
        return tmp_path / "piv.csv"

    return table


@pytest.mark.parametrize(
    ("name", "options", "masked", "v", "width"),
    [
        ("pivlab_tecplot.dat", ["--scale", 1], 6, -0.05, 0.112),
        ("pivlab_tecplot.dat", [], 6, -0.05, 0.112),
        ("pivlab_y_down.txt", [], 6, -0.05, 0.112),
        ("pivlab_y_down.txt", ["--flip-y"], 6, -0.05, 0.112),
        ("pivlab_y_down.txt", ["--axes", "x,y"], 6, 0.05, 0.112),
        ("davis_tecplot.dat", [], 6, 0.05, 0.028),
        ("dantec.csv", [], 6, 0.05, 0.028),
    ],
)
def test_exports_give_their_vectors_marks_and_axes(imported, name, options, masked, v, width):
    result, field = imported(name, *options)
    vectors = field.frame(0)[..., :2].reshape(48, 2)
    np.testing.assert_allclose(vectors[~np.isnan(vectors[:, 0])], [[0.2, v]] * (48 - masked))
    assert np.ptp(field.x) == pytest.approx(width)
    assert (result["tables"][0]["masked"], result["tables"][0]["rows"]) == (masked, 48)
    assert ("reversed" in str(result["notes"])) == (v < 0 and "--flip-y" not in options)


def test_the_command_says_once_what_it_used_of_a_series(tmp_path):
    paths = [tmp_path / "1.csv", tmp_path / "2.csv"]
    for path in paths:
        path.write_bytes((FILES / "dantec.csv").read_bytes())
    text = neuromast_here("flow", "import", *paths, "--dt", 1, "--out", tmp_path / "a.nc").stdout
    assert "and 1 more: used x [mm], y [mm], u [m/s], v [m/s], status; 12 of 96 rows masked" in text


@pytest.mark.parametrize("name", ["Status", "flag"])
def test_marks_that_could_mean_either_are_asked_about(imported, table, name):
    path = table(f"{SI},{name}", "011111")
    with pytest.raises(InputError, match=f"'mask={name}'.*'valid={name}'.*'ignore={name}'"):
        imported(path)
    for choice, masked in (("mask", 5), ("valid", 1), ("ignore", 0)):
        assert imported(path, "--column", f"{choice}={name}")[0]["tables"][0]["masked"] == masked


@pytest.mark.parametrize(
    ("header", "options", "metres"),
    [
        ("Units: mm\nx,y,u,v", [], 1e-3),
        ("x (cm),y (cm),u (cm s-1),v (cm s-1)", [], 1e-2),
        ('"Points:0","Points:1","U:0","U:1"', ["--scale", 1], 1),
        ("x-coordinate,y-coordinate,x-velocity,y-velocity", ["--scale", 1], 1),
        ("VARIABLES = X Y U V\nZONE I=3 J=2", ["--scale", 1], 1),
        ("x [mm],y [mm],a,b", ["--column", "u (mm/s)=a", "--column", "v (mm/s)=b"], 1e-3),
        ("", ["--columns", "x,y,u,v", "--scale", 1], 1),
    ],
)
def test_names_and_units_are_found_or_given(imported, table, header, options, metres):
    _, field = imported(table(header, end="NaN,NaN,NaN,NaN\n"), *options)
    np.testing.assert_allclose(field.x, metres * np.array([1, 2, 3]))
    np.testing.assert_allclose(field.frame(0)[1, 2, :2], [3 * metres, 2 * metres])


def test_too_few_columns_are_not_asked_to_be_named(imported, tmp_path):
    (tmp_path / "a.txt").write_text("1 1 0\n2 1 0\n1 2 0\n2 2 0\n")
    with pytest.raises(InputError, match="3 columns; export it with x, y, u and v"):
        imported(tmp_path / "a.txt")


def test_a_plane_over_other_axes_imports_as_advised(imported, table):
    path = table("x [m],z [m],u [m/s],w [m/s],v [m/s]", "777777")
    with pytest.raises(InputError, match="--axes x,z"):
        imported(path)
    for axes, corner in (("x,z", [1, 1, 7]), ("x,-z", [1, -2, 7]), ("-z,x", [-2, 1, 7])):
        _, field = imported(path, f"--axes={axes}")
        assert field.frame(0)[0, 0].tolist() == corner == [field.x[0], field.y[0], 7]


@pytest.mark.parametrize(
    ("header", "end", "options", "message"),
    [
        ("", "", [], "--columns x,y,u,v$"),
        (SI, ",2,1,1", [], "line 8 has a vector without a position"),
        ("VARIABLES=x,y,u,v\nZONE I=3, J=2, F=BLOCK", "", [], "POINT format"),
        (f"GridSize:{{Width=3, Height=3}}\n{SI}", "", [], "title says 9"),
        (SI, "", ["--axes", "x,x"], "two of the file's axes"),
        (SI, "", ["--axes", "x,y", "--flip-y"], "only one"),
        (SI, "", ["--array", "U"], "leave out --array"),
    ],
)
def test_what_cannot_be_right_is_refused(imported, table, header, end, options, message):
    with pytest.raises(InputError, match=message):
        imported(table(header, end=end), *options)
