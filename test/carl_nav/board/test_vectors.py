"""The vectors that tie the firmware's tare, averaging and steering to the Python ones.

After a deliberate change to either, run this file as a script to write them again.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from carl_nav.method.navigator import Navigator, NavigatorSettings
from carl_nav.method.pitot import Pitot, PitotSettings
from carl_nav.method.policies import ACTIONS
from carl_nav.method.q_network import ModelCard, QNetwork

VECTORS = Path(__file__).parents[3] / "firmware" / "test" / "vectors.inc"
STEPS = 240


def small_network(rng):
    layers = tuple(
        (rng.normal(0, scale, (rows, columns)).round(3), rng.normal(0, 0.1, rows).round(3))
        for rows, columns, scale in ((8, 4, 0.03), (8, 8, 1), (5, 8, 1))
    )
    card = ModelCard(directions=ACTIONS.round(5).tolist(), spacing=0.12, command="", seed=0)
    return QNetwork(layers, card)


def swim(rng):
    """At rest, then to four walls: one beside a jet, and after the third a tare has drifted."""
    step = np.arange(STEPS)
    touching = (step % 50 >= 38) & (step < 200)
    thrusting = (step >= 3) & ~(touching & (step % 50 > 38) & (step % 50 < 46))
    differences = [110, -60, 35, -90] + rng.normal(0, 45, (STEPS, 4)) * thrusting[:, None]
    differences[85:100, 1] += 80
    differences[:, 3] += 0.12 * step
    differences[220, 2] = np.nan
    bearing = rng.uniform(-3, 3, 5).round(2)[step // 50] * touching
    return differences.round(), touching, thrusting, bearing


def twists(settings, differences, touching, thrusting, bearing):
    pitot = Pitot(PitotSettings(), 1, 0.1)
    navigator = Navigator(settings, 1, np.random.default_rng(0))
    twist = np.zeros(3)
    for step in range(STEPS):
        static = 104_000 + np.arange(10)[:, None, None] + np.zeros(4)  # never taken for stuck
        samples = np.concatenate([static + differences[step], static], axis=2)
        reading = pitot.update(samples, touching[[step]], thrusting[[step]])
        if step % 3 == 2:
            twist = navigator.decide(
                reading.dynamic_pressure, touching[[step]], bearing[[step]], reading.depth
            )[0]
        yield twist


def braces(values):
    return "{" + ",".join("NAN" if np.isnan(x) else f"{x + 0.0:.5g}" for x in values) + "}"


def vectors_text(folder):
    rng = np.random.default_rng(4)
    network, inputs = small_network(rng), swim(rng)
    network.save(folder / "small.safetensors")
    model = str(folder / "small.safetensors")
    actions = [
        np.round(
            list(twists(NavigatorSettings(policy=name, model=model, turn_spread=0), *inputs)), 4
        )
        for name in ("random", "gradient", "ddqn")
    ]
    assert [len(np.unique(each[:, 1])) for each in actions] == [1, 3, 5]
    numbers = [*(x for layer in network.layers for t in layer for x in t.ravel())]
    rows = [
        f"{{{braces(pressure)},{int(wall)},{int(thrust)},{bearing + 0.0:g},"
        f"{{{{{','.join(map(braces, decided))}}}}}}},"
        for pressure, wall, thrust, bearing, *decided in zip(*inputs, *actions, strict=True)
    ]
    return "\n".join(
        [
            "// Written by test/carl_nav/board/test_vectors.py.",
            f"constexpr float kVectorNetwork[] = {braces([*numbers, *network.card.directions])};",
            "constexpr VectorStep kVectorSteps[] = {",
            *rows,
            "};\n",
        ]
    )


def test_the_firmwares_vectors_hold_the_actions_that_python_takes(tmp_path):
    assert VECTORS.read_text() == vectors_text(tmp_path)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        VECTORS.write_text(vectors_text(Path(scratch)))
