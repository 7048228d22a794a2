"""How often the shipped `best` misplaces a source, or turns a window down, in unfamiliar water."""

from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.threads import one_thread
from whisker_perception.method.follower import follow
from whisker_perception.method.layout import ACROSS_TIME, ALONG_TIME, RATE
from whisker_perception.method.models import load_model
from whisker_perception.settings import EstimatorSettings
from whisker_perception.sim import tunnel
from whisker_perception.sim.campaign import Campaign, Position, campaign

SEED, SECONDS = 11, 45
FAR = 5  # standard deviations
NOWHERE = [(np.inf, np.inf)] * 3


def cases(flow: Campaign) -> Iterator[tuple[str, list[Position], Floats]]:
    def record(name: str, places: list[Position], **changes: Any) -> Floats:
        sources = (each if np.isfinite(each[0]) else None for each in places)
        tunnels = (flow.tunnel(f"{name}{n}", each, **changes) for n, each in enumerate(sources))
        return np.array([each.deflections(SECONDS * RATE) for each in tunnels])

    places = list(flow.positions(24))
    usual, few = record("o", places), places[:6]
    yield "ordinary", places, usual
    yield "no cylinder, 25% faster", NOWHERE, record("b", NOWHERE, speed=0.375)
    yield "no cylinder, 5% vibration", NOWHERE, record("c", NOWHERE, vibration=0.05)
    yield "numbered backwards", places[:8], usual[:8, :, ::-1]
    yield "in mm", places[:8], 1000 * usual[:8]
    yield "two sources, added", places[:8], usual[:8] + usual[8:16]
    wide = [((-1) ** n * 0.2, y) for n, (_, y) in enumerate(few)]
    yield "20 cm to one side", wide, record("w", wide)
    near = [(x / 2, 0.2 + 0.012 * n) for n, (x, _) in enumerate(few)]
    yield "20 to 26 cm ahead", near, record("n", near)
    with patch.object(tunnel, "CYLINDER_DIAMETER", 0.04):
        thicker = record("d", few)
    yield "a 40 mm cylinder", few, thicker


@one_thread()
def main() -> None:
    for name, truth, deflections in cases(campaign("test", SEED)):
        found = follow(load_model("best"), EstimatorSettings(), deflections)
        squared = (found.position - truth) ** 2 / found.covariance.diagonal(0, 2, 3)
        far = found.wake & (squared.sum(axis=-1) > FAR**2)
        print(
            f"{name}: {far[ACROSS_TIME - 1 :].mean():.1%} misplaced, "
            f"{far[ALONG_TIME - 1 :].mean():.1%} once the window is full; "
            f"{(found.doubt[ACROSS_TIME - 1 :] > 0).mean():.1%} turned down"
        )


if __name__ == "__main__":
    main()
