"""The whisker head's part of a run's report."""

from functools import partial
from typing import Any, cast

import numpy as np

from neuromast.msg import WakeDetection
from neuromast_core.arrays import Floats
from tank_trials.analysis.findings import TRUTH, Analysis, Findings, Recording, Table
from whisker_perception.method.estimates import Estimate
from whisker_perception.method.frame_batches import unpacked
from whisker_perception.method.layout import WHISKERS
from whisker_perception.method.scores import accuracy
from whisker_perception.report import figures
from whisker_perception.settings import Scoring
from whisker_perception.sim.settings import PlantSettings

TURNED_DOWN = {
    WakeDetection.UNFAMILIAR: (
        "were like nothing that the model learnt; check the whiskers' order and units, and that "
        "there is one cylinder, of the size that it was trained on"
    ),
    WakeDetection.OUT_OF_RANGE: "were of a source beyond the positions that the model learnt",
}


def examine(recording: Recording) -> Findings:
    if not {"wake", "deflections"} <= recording.series.keys():
        return Findings("too little was recorded to score")
    states, tips = recording.series["wake"].values[:, 0], recording.series["deflections"]
    judged, felt = (states != WakeDetection.WAITING).sum(), (states == WakeDetection.WAKE).sum()
    metrics: dict[str, Any] = {
        "updates": len(states),
        "wake_share": float(felt / judged) if judged else None,
        "turned_down": int(np.isin(states, list(TURNED_DOWN)).sum()),
        "frames": int(tips.values[:, 0].sum()),
    }
    headline = f"a wake in {felt} of {judged} updates" if judged else "too little seen to tell"
    if metrics["turned_down"]:
        headline += f", and {metrics['turned_down']} turned down"
    notices = [
        f"{count} of {judged} updates {reason}"
        for state, reason in TURNED_DOWN.items()
        if (count := (states == state).sum())
    ]
    facts = {"Updates": f"{len(states)}, of which {len(states) - judged} had seen too little"}
    latest = tips.values[:, 1 + WHISKERS :]
    pictures = {
        "Each tip's deflection, in the last frame of each message.": partial(
            figures.deflection_figure, tips.time - recording.origin, latest
        )
    }
    if source := recording.series.get("source"):
        position, covariance = source.values[:, :2], source.values[:, 2:].reshape(-1, 2, 2)
        estimate = Estimate.without_doubt(position, covariance)
        truth = _truth(recording, source.time)
        metrics["last_position_m"] = position[-1].tolist()
        x, y = 100 * position[-1]
        facts["Last position"] = f"{abs(x):.1f} cm {'left' if x > 0 else 'right'}, {y:.1f} cm ahead"
        scored, verdict = _scored(estimate, truth, cast("Scoring", recording.robot.scoring))
        metrics |= scored
        headline += f"; {verdict or 'last ' + facts['Last position']}"
        caption = "The source as estimated, with 90% intervals, and where it was if that is known."
        draw = partial(figures.source_figure, source.time - recording.origin, estimate, truth)
        pictures = {caption: draw} | pictures
    missing = tips.values[:, 1 : 1 + WHISKERS].sum(axis=0) / max(metrics["frames"], 1)
    metrics["missing"] = missing.tolist()
    rows = [(number, f"{share:.1%}") for number, share in enumerate(missing, 1) if share]
    tables = [Table("Missing tips", ("whisker", "frames"), rows)] if rows else []
    return Findings(headline, metrics, facts, pictures, tables, notices=notices)


def _truth(recording: Recording, time: Floats) -> Floats:
    """In the head's axes; NaN where it is unknown."""
    if TRUTH not in recording.series:
        return np.full((len(time), 2), np.nan)
    plant = recording.robot.nodes["plant"]
    origin = plant.origin if isinstance(plant, PlantSettings) else (0.0, 0.0)
    return (recording.series[TRUTH].at(time)[:, :2] - origin)[:, ::-1]


def _scored(estimate: Estimate, truth: Floats, scoring: Scoring) -> tuple[dict[str, float], str]:
    known = np.isfinite(truth).all(axis=1)
    if not known.any():
        return {}, ""
    scores = accuracy(Estimate._make(part[known] for part in estimate), truth[known])
    across = np.abs(estimate.position - truth)[known, 0]
    scores["on_source"] = float((across <= scoring.tolerance).mean())
    return scores, (
        f"off by {100 * scores['mae_x_m']:.1f} cm across and {100 * scores['mae_y_m']:.1f} cm "
        f"along the stream on average, and within {100 * scoring.tolerance:g} cm across "
        f"{scores['on_source']:.0%} of the time"
    )


def _tip_columns(message: Any) -> list[float]:
    """The number of frames, how many of them lack each tip, and the last frame."""
    _, deflection = unpacked(message)
    last = deflection[-1] if len(deflection) else np.full(WHISKERS, np.nan)
    return [len(deflection), *np.isnan(deflection).sum(axis=0), *last]


def _source_columns(message: Any) -> list[float]:
    place, covariance = message.pose.pose.position, message.pose.covariance.reshape(6, 6)
    return [place.y, place.x, *covariance[1::-1, 1::-1].ravel()]


ANALYSIS = Analysis(
    columns={
        "deflections": _tip_columns,
        "wake": lambda m: (m.state,),
        "source": _source_columns,
        TRUTH: lambda m: (m.pose.pose.position.x, m.pose.pose.position.y),
    },
    examine=examine,
)
