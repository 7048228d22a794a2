import numpy as np
import pytest

from flow_fields.field_file import FieldFile, writing_field
from flow_observer.sim.stream_speed import StreamSpeed
from neuromast_core.errors import InputError

D = 0.05


def measured(path, stream, begin):
    """In the potential flow round a masked cylinder, from `begin` D on."""
    x, y = np.arange(begin, 11, 0.1), np.arange(-4, 4.01, 0.1)
    place = x + 1j * y[:, None]
    flow = np.where(np.abs(place) > 0.5, stream * (1 - 0.25 / place**2).conj(), np.nan)
    with writing_field(path, D * x, D * y, kind="imported") as writer:
        writer.append(0, flow.real, flow.imag)
    with FieldFile(path) as file:
        return StreamSpeed.of(file, D, (0, 0))


@pytest.mark.parametrize("begin", [-5.05, -1.05, -0.25])
def test_the_body_does_not_mislead_it(tmp_path, begin):
    stream = measured(tmp_path / "field.nc", 0.08, begin)
    assert stream.speed == pytest.approx(0.08, rel=0.01)
    stream.check(0.08, "U")
    with pytest.raises(InputError, match=r"U is 0\.087"):
        stream.check(0.087, "U")


def test_a_stream_that_runs_the_other_way_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"must run along \+x"):
        measured(tmp_path / "field.nc", -0.08, -4.05)
