"""CARL in the console."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from carl_nav.method.pitot import PAIRS
from tank_trials.analysis.findings import TRUTH
from tank_trials.console.drawing import Drawing, Plot
from tank_trials.console.shapes import GREEN, INK, Lines, Shape, Solid

WIDTH, HEIGHT, SWIMMING_DEPTH = 0.12, 0.1, 0.3  # m
BEARINGS = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])  # of the pairs
FLOW_TIME = 0.5  # s; a pair's line is as long as the flow that it reads goes in this time


class CarlDrawing(Drawing):
    topics = (TRUTH, "pitot", "sources")
    plots = (
        Plot("ΔP (Pa)", "pitot", PAIRS, lambda reading: reading.dynamic_pressure),
        Plot("Depth (m)", "pitot", ("depth",), lambda reading: [reading.depth]),
    )

    def shapes(self, latest: Mapping[str, Any]) -> dict[str, Shape]:
        shapes = super().shapes(latest)
        if isinstance(body := shapes.get("body"), Solid):
            shapes["body"] = replace(body, form="cylinder", size=(WIDTH, WIDTH, HEIGHT))
            arms = Rotation.from_quat(body.orientation).apply(BEARINGS) * WIDTH / 2
            shapes["nose"] = Lines.through(body.position + np.outer([0, 2], arms[0]), INK)
            if "pitot" in latest:
                rise = np.outer(np.nan_to_num(latest["pitot"].speed) * FLOW_TIME, [0, 0, 1])
                pairs = body.position + arms
                shapes["flow"] = Lines(np.stack([pairs, pairs + rise], axis=1), GREEN)
        for index, source in enumerate(latest["sources"].sources if "sources" in latest else ()):
            place = np.array([*source.position, -SWIMMING_DEPTH])
            shapes[f"source{index}"] = Solid("ellipsoid", (0.08, 0.08, 0.08), place, GREEN)
        return shapes
