"""Small versions of the cases in bench/lattice_validate.py."""

from math import log2

import numpy as np
import pytest

from flow_fields.lattice import references
from flow_fields.lattice.cache import solved
from flow_fields.lattice.jet_profile import profile_figures
from flow_fields.lattice.reference_flows import schaefer_turek, taylor_green_error
from flow_fields.lattice.references import Reference
from flow_fields.lattice.wake import Wake


def misses(results, expected):
    return {k: r.verdict(results[k]) for k, r in expected.items() if not r.admits(results[k])}


def wake_results(duration=20, **settings):
    results = solved(Wake(duration=duration, downstream=1, **settings), threads=1).results
    assert results["settled"]
    return results


@pytest.mark.parametrize("dimensions", [2, 3])
def test_taylor_green_decay_converges_at_second_order(dimensions):
    coarse, fine = (taylor_green_error(cells, dimensions) for cells in (16, 32))
    assert references.ORDER.admits(log2(coarse / fine))


def test_a_cylinder_at_re_100_has_its_open_water_strouhal_number_and_drag():
    assert not misses(
        wake_results(re=100, lattice=(512, 384), diameter=16), references.CYLINDER[100]
    )


@pytest.mark.parametrize(("re", "diameter", "duration"), [(60, 8, 25), (170, 10, 20)])
def test_a_cylinder_follows_williamsons_curve(re, diameter, duration):
    results = wake_results(
        duration, re=re, lattice=(32 * diameter, 20 * diameter), diameter=diameter
    )
    assert not misses(results, references.williamson(re))


def test_a_square_sheds_as_published():
    results = wake_results(shape="square", lattice=(336, 240), diameter=12)
    assert not misses(results, references.SQUARE)


def test_a_cylinder_in_a_channel_matches_schaefer_and_turek():
    assert not misses(schaefer_turek(20), references.CHANNEL)


def test_a_reference_admits_only_its_interval_and_tolerance():
    reference = Reference(1.0, 2.0, 0.1)
    values = [0.89, 0.91, 1.5, 2.19, 2.21, None, np.nan]
    assert [value for value in values if reference.admits(value)] == [0.91, 1.5, 2.19]


def test_the_figures_of_a_gaussian_jet_are_recovered():
    x = y = np.linspace(-0.8, 0.8, 160)
    mean = 0.58 * 0.5 ** ((x**2 + y[:, None] ** 2) / 0.15**2)
    expected = {"centre_speed": 0.58, "half_width": 0.15, "turbulence": 0.2}
    assert profile_figures(x, y, [0.8 * mean, 1.2 * mean]) == pytest.approx(expected, rel=0.01)
