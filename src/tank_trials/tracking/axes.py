"""Which of a table's axes are the tank's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.unit_names import METRES, PIXELS

FEWEST_PIXELS = 20  # that an image's coordinates reach; smaller ones are lengths


@dataclass(frozen=True)
class Axes:
    names: tuple[str, str]
    """The table's axes that are the tank's x and y; or forward and up, from the side."""
    signs: tuple[int, int]
    side: bool
    stated: bool = False
    question: str = ""
    """What the user must still say, where the table does not show it."""

    def __str__(self) -> str:
        return ",".join(
            "-" * (s < 0) + name for s, name in zip(self.signs, self.names, strict=True)
        )


def chosen_axes(
    path: Path, text: str | None, places: Mapping[str, Floats], unit: str, *, side: bool
) -> Axes:
    """`text` is what `--axes` was given. Without it, a table of x and z alone is a side view."""
    if text is not None:
        match = re.fullmatch(r"([+-]?)([xyz]),([+-]?)(?!\2)([xyz])", "".join(text.lower().split()))
        if not match or not {match[2], match[4]} <= places.keys():
            raise InputError(
                f"--axes {text}: give two of the axes that {path} has ({', '.join(places)}), with "
                "a comma between, and a minus before one that runs the other way"
            )
        return Axes((match[2], match[4]), (int(match[1] + "1"), int(match[3] + "1")), side, True)
    if "x" not in places:
        return Axes(("y", "z"), (1, 1), side, question="it has no x, so give --axes, such as y,z")

    solid = len(places) == 3 and np.ptp(places["z"]) > 0  # a plane's tracker may write z = 0
    if "y" not in places or (side and solid):
        return Axes(("x", "z"), (1, 1), side=True)
    if solid and _spread(places["z"]) > _spread(places["y"]):
        question = "it moves more along z than y, so give --axes x,-z if y is up, or x,y if z is"
        return Axes(("x", "y"), (1, 1), side, question=question)
    # An image's rows count downwards from its top, and there are many of them.
    reach = max(places["x"].max(), places["y"].max())
    like_image = not (side or solid) and np.median(places["y"]) >= 0 and reach >= FEWEST_PIXELS
    if unit in PIXELS or (like_image and unit not in METRES):
        return Axes(("x", "y"), (1, -1), side)
    if unit in METRES and not side:
        return Axes(("x", "y"), (1, 1), side)
    question = (
        f"give --axes x,y if y rises {'upwards' if side else 'with the y of the tank'}, "
        f"or --axes x,-y{' and --origin' * (not side)} if it runs down, as in an image"
    )
    return Axes(("x", "y"), (1, 1), side, question=question)


def _spread(values: Floats) -> float:
    low, high = np.quantile(values, [0.05, 0.95])
    return float(high - low)
