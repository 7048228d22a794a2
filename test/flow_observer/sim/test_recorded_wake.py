import numpy as np
import pytest

from flow_observer.sim.recorded_wake import FieldUnits, RecordedWake
from flow_observer.sim.water import REGION
from neuromast_core.errors import InputError

RNG = np.random.default_rng(0)
POINTS = RNG.uniform(1, 11, (50, 3)) + 1j * RNG.uniform(-3.9, 3.9, (50, 3))
TIMES = RNG.uniform(0, 32, 50)


def test_it_follows_the_flow_that_was_stored(street, water_of):
    assert street.region == REGION
    np.testing.assert_allclose(
        street.flow(POINTS, TIMES), water_of().flow(POINTS, TIMES), atol=0.03
    )


def test_the_same_flow_in_si_with_its_body_masked_is_the_same_water(street, write_street, tmp_path):
    path = write_street(tmp_path / "si.nc", diameter=0.03, stream=0.2, body=0.5 - 1j, masked=0j)
    water = RecordedWake(path, FieldUnits(0.03, 0.2, (0.5, -1)))
    np.testing.assert_allclose(water.flow(POINTS, TIMES), street.flow(POINTS, TIMES), atol=1e-5)
    assert np.isfinite(water.flow(np.zeros((1, 1), complex), np.zeros(1)))


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        ({"end": 8}, "does not cover the missions: it spans x -4 to 8 D"),
        ({"duration": 5}, "does not cover the missions: it lasts 5 D/U"),
        ({"masked": 4 + 1j}, "vectors in open water are masked"),
        ({"diameter": 0.1, "duration": 1}, "is in metres and seconds; give"),
    ],
)
def test_a_field_that_cannot_serve_the_missions_is_refused(write_street, tmp_path, flaw, message):
    with pytest.raises(InputError, match=message):
        RecordedWake(write_street(tmp_path / "field.nc", **flaw))
