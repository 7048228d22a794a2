"""An analytic vortex street, in place of a wake that would take a minute to solve."""

import numpy as np
import pytest

from flow_fields.field_file import writing_field
from flow_observer.method.controller import Controller
from flow_observer.method.sensing import load_sensing
from flow_observer.sim.evaluation import swim
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.recorded_wake import RecordedWake
from flow_observer.sim.water import REGION


def street_flow(points, time):
    """A slow lane with a travelling wave in it, from a stream function, so incompressible."""
    x, y = points.real, points.imag
    phase, wave = 1.25 * (x - 0.85 * time), 0.42 * np.exp(-(y**2) / 2)
    u = 1.03 - 0.3 * np.exp(-(y**2) / 1.2) - y * wave * np.sin(phase)
    return u - 1.25j * wave * np.cos(phase)


@pytest.fixture(scope="session")
def write_street():
    def write(path, diameter=None, stream=1.0, body=0j, end=12.0, duration=32.0, masked=None):
        """In SI if given a `diameter`. `masked` is the centre, in D, of a hole in the data."""
        x, y, size = np.arange(-4, end + 0.1, 0.2), np.arange(-4, 4.1, 0.2), diameter or 1
        nodes, units = x + 1j * y[:, None], "SI" if diameter else "D"
        axes = size * x + body.real, size * y + body.imag
        with writing_field(path, *axes, kind="imported", units=units) as writer:
            for time in np.arange(0, duration + 0.1, 0.5):
                flow = stream * street_flow(nodes, time)
                if masked is not None:
                    flow[np.abs(nodes - masked) < 0.5] = np.nan
                writer.append(time * size / stream, flow.real, flow.imag)
        return path

    return write


@pytest.fixture(scope="session")
def street_file(write_street, tmp_path_factory):
    return write_street(tmp_path_factory.mktemp("street") / "street.nc")


@pytest.fixture(scope="session")
def street(street_file):
    return RecordedWake(street_file)


@pytest.fixture(scope="session")
def moments(street):
    """Of a few missions with direct sensing."""
    rng = np.random.default_rng(0)
    missions = draw_missions(8, street.duration, rng)
    return list(swim(street, missions, load_sensing("direct"), Controller.load(), rng))


@pytest.fixture(scope="session")
def water_of():
    class Analytic:
        region, duration = REGION, 60.0

        def __init__(self, velocity=street_flow):
            self._velocity = velocity

        def flow(self, points, time):
            return self._velocity(points, time[:, None]) + 0j * points

    return Analytic
