import h5py
import numpy as np
import pytest
import xarray as xr

from flow_fields.field_file import VERSION_KEY, FieldFile, writing_field
from flow_fields.stored import StoredField
from neuromast_core.errors import InputError

X, Y = np.linspace(-1, 2, 7), np.linspace(0.1, 0.5, 5)
TIMES = (0.0, 0.1, 0.3, 0.4, 0.8)


def linear(x, y, t):
    return np.stack(np.broadcast_arrays(x + 2 * y - t, x * y + t, 3 * t * x), axis=-1)


def write(path, hole=None, times=TIMES):
    with writing_field(path, X, Y, kind="imported", attributes={"re": 100}) as writer:
        for time in times:
            u, v, w = np.moveaxis(linear(X, Y[:, None], time), -1, 0)
            if hole:
                u[hole] = np.nan
            writer.append(time, u, v, w)
    return path


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write(tmp_path_factory.mktemp("field") / "linear.nc")


def test_xarray_opens_a_stored_field(path):
    with xr.open_dataset(path) as data:
        assert data.w.dims == ("time", "y", "x")
        assert (data.u.units, data.x.units, data.attrs["re"]) == ("m/s", "m", 100)
        assert float(data.v[2, 0, 0]) == pytest.approx(0.2)


@pytest.mark.parametrize("memory", [2**20, 1], ids=["every frame", "two frames"])
def test_a_multilinear_field_is_sampled_exactly_however_few_frames_fit(path, memory):
    rng = np.random.default_rng(0)
    points, time = rng.uniform((-1, 0.1), (2, 0.5), (9, 20, 2)), rng.uniform(0, 0.8, (9, 1))
    points[0, :2], time[:2, 0] = [(-1, 0.1), (2, 0.5)], (0.8, 0)
    sampled = StoredField(FieldFile(path), memory=memory).velocity(points, time)
    np.testing.assert_allclose(sampled, linear(points[..., 0], points[..., 1], time), atol=1e-5)


@pytest.mark.parametrize(
    ("point", "time"),
    [((2.01, 0.3), 0), ((0, 0.09), 0), ((np.nan, 0.3), 0), ((0, 0.3), 0.81), ((0, 0.3), -0.01)],
)
def test_nothing_is_extrapolated(path, point, time):
    with pytest.raises(InputError, match=r"is outside .*linear\.nc"):
        StoredField(FieldFile(path)).velocity(np.array([point], float), time)


def test_a_loop_blends_the_last_frame_into_the_first(path):
    field = StoredField(FieldFile(path), loop=True)
    sampled = field.velocity(np.tile([1.0, 0.2], (3, 1)), np.array([0.9, 7.2, -0.8]))
    np.testing.assert_allclose(sampled, linear(1, 0.2, np.array([0.4, 0.2, 0.2])), atol=1e-5)


def test_a_masked_vector_spoils_its_own_cells_and_no_others(tmp_path):
    field = StoredField(FieldFile(write(tmp_path / "holed.nc", hole=(2, 3))))
    sampled = field.velocity(np.array([[0.4, 0.3], [0.0, 0.3], [0.5, 0.2]]), 0.1)
    assert np.isnan(sampled).tolist() == [[True] * 3, [False] * 3, [False] * 3]
    assert field.file.attributes["masked_vectors"] == len(TIMES)


def test_a_frame_of_another_shape_is_not_written(tmp_path):
    field = writing_field(tmp_path / "field.nc", X, Y, kind="imported")
    with pytest.raises(ValueError, match=r"must be \[y, x\]"), field as writer:
        writer.append(0, *np.zeros((2, len(X), len(Y))))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "field.nc"
    path.write_text("old")
    with pytest.raises(InputError, match="times must increase"):
        write(path, times=(0, 1, 1))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.isel(y=slice(None, None, -1)),
        lambda data: data.isel(x=[0, 1, 5]),
        lambda data: data.isel(time=[1, 0]),
        lambda data: data.isel(time=0),
        lambda data: data.transpose("time", "x", "y"),
    ],
    ids=["reversed", "uneven", "backwards", "timeless", "transposed"],
)
def test_a_field_that_another_program_rearranged_is_not_misread(path, tmp_path, change):
    with xr.open_dataset(path) as data:
        change(data).drop_encoding().to_netcdf(tmp_path / "changed.nc", engine="h5netcdf")
    with pytest.raises(InputError, match="flow import"):
        FieldFile(tmp_path / "changed.nc")


def test_newer_and_damaged_files_are_refused(tmp_path):
    path = write(tmp_path / "field.nc")
    (tmp_path / "cut.nc").write_bytes(path.read_bytes()[:4000])
    with h5py.File(path, "r+") as file:
        file.attrs[VERSION_KEY] = 99
    with pytest.raises(InputError, match="format version 99"):
        FieldFile(path)
    with pytest.raises(InputError, match="damaged"):
        FieldFile(tmp_path / "cut.nc")
