"""CARL's part of a run's report."""

from functools import partial
from typing import Any, cast

import numpy as np

from carl_nav import figures
from carl_nav.episodes import Scoring, jet_distances
from carl_nav.navigator import NavigatorSettings
from carl_nav.scores import Scores, Traces, score, swimming_noise
from neuromast_core.arrays import Flags
from tank_trials.analysis.findings import TRUTH, Analysis, Findings, Recording, Table
from tank_trials.analysis.proportions import Proportion

LONGEST_GAP = 0.5  # s across which a reading or a position is interpolated


def examine(recording: Recording) -> Findings:
    if not {"wall_contact", "pitot"} <= recording.series.keys():
        return Findings("too little was recorded to score")
    scenario, traces = recording.scenario, _traces(recording)
    scoring = cast("Scoring", recording.robot.scoring)
    steering = recording.robot.nodes["navigator"]
    if not isinstance(steering, NavigatorSettings):  # a replacement with parameters of its own
        steering = NavigatorSettings.model_construct(policy=recording.robot.replace["navigator"])
    policy = "recorded" if recording.departed else steering.policy
    scores = score(traces, scenario.water.centres, scoring, steering.period)

    radius = scoring.radius * scenario.water.nozzle
    lifted, entered = scores.lift >= scoring.lift, scores.closest <= radius
    tracked = bool(np.isfinite(traces.position).any())
    by_position = tracked and bool(scenario.water.jets)
    found = entered if by_position else lifted
    known = np.isfinite(scores.closest if by_position else scores.lift)
    judged = scores.encountered & known
    success, by_lift = _among(found, judged), _among(lifted, judged)
    duration = float(traces.time[-1] - traces.time[0])
    watched = duration - float((scores.end - scores.start)[~known].sum())
    noise = swimming_noise(traces)
    metrics: dict[str, Any] = {
        "policy": policy,
        "criterion": "position" if by_position else "lift",
        "duration_s": duration,
        "episodes": len(found),
        "encounters": success.trials,
        "successes": success.hits,
        "success": success.rate,
        "success_interval": success.interval,
        "finds_per_hour": 3600 * int(found.sum()) / watched if watched else None,
        "swimming_noise_pa": noise,
    }
    lift_rule = f"a rise of {100 * scoring.lift:g} cm"
    facts = {
        "Criterion": f"true position within {radius:g} m of a jet's centre"
        if by_position
        else f"lift: {lift_rule}, since position relative to the jets is not known",
        "Episodes": f"{len(found)} between wall contacts in {duration:.0f} s; {success.trials} "
        f"count, having had two pairs differ by {scoring.encounter:g} Pa",
        "Finds an hour": f"{metrics['finds_per_hour'] or 0:.0f}",
    }
    if not known.all():
        facts["Not judged"] = f"{(~known).sum()} episodes, in which {metrics['criterion']} was lost"
    rates = {"by lift": by_lift}
    if by_position:
        agreement = _among(lifted == entered, judged)
        time_to_all = _time_to_all(traces, recording, radius)
        metrics |= {
            "success_by_lift": by_lift.rate,
            "lift_agreement": agreement.rate,
            "time_to_all_s": time_to_all,
        }
        facts |= {
            "Every jet entered": "no" if time_to_all is None else f"after {time_to_all:.0f} s",
            "Success by lift": f"{by_lift}, taking {lift_rule} as a robot without position would",
            "The two agree on": str(agreement),
        }
        rates = {"by position": success} | rates
    if noise is not None:
        facts["Noise while swimming"] = f"about {noise:.0f} Pa a pair, jets included"

    pictures = {}
    if tracked:
        caption = "The path over the flow at the start. Dashed circles are the jets' cores."
        pictures[caption] = partial(figures.path_figure, scenario, traces, scores, found, radius)
    caption = "Sensor readings. Episodes that found a jet are shaded."
    pictures[caption] = partial(figures.sensor_figure, traces, scores, found)
    if success.trials:
        caption = "Success, with Wilson's 95% interval."
        pictures[caption] = partial(figures.success_figure, rates, policy)
    headline = f"{policy} policy, success by {metrics['criterion']}: {success}"
    tables = [_table(scores, found)]
    return Findings(headline, metrics, facts, pictures, tables, success, metrics["criterion"])


def _traces(recording: Recording) -> Traces:
    contact, truth = recording.series["wall_contact"], recording.series.get(TRUTH)
    readings = recording.series["pitot"].at(contact.time, LONGEST_GAP)
    unknown = np.full((len(contact.time), 2), np.nan)
    return Traces(
        time=contact.time - recording.origin,
        touching=contact.values[:, 0] > 0,
        thrusting=contact.values[:, 1] > 0,
        dynamic_pressure=readings[:, :4],
        depth=readings[:, 4],
        position=truth.at(contact.time, LONGEST_GAP) if truth else unknown,
    )


def _among(hits: Flags, counted: Flags) -> Proportion:
    return Proportion(int((hits & counted).sum()), int(counted.sum()))


def _time_to_all(traces: Traces, recording: Recording, radius: float) -> float | None:
    inside = jet_distances(traces.position, recording.scenario.water.centres) <= radius
    if not inside.any(axis=0).all():
        return None
    return float(traces.time[inside.argmax(axis=0).max()])


def _table(scores: Scores, found: Flags) -> Table:
    def centimetres(metres: float) -> str:
        return f"{100 * metres:.1f}" if np.isfinite(metres) else "–"

    rows = [
        (
            index + 1,
            f"{scores.start[index]:.1f}",
            f"{scores.end[index] - scores.start[index]:.1f}",
            "yes" if scores.encountered[index] else "no",
            centimetres(scores.closest[index]),
            centimetres(scores.lift[index]),
            "found" if found[index] else "",
        )
        for index in range(len(found))
    ]
    header = ("", "start (s)", "length (s)", "encounter", "closest (cm)", "lift (cm)", "result")
    return Table("Episodes", header, rows)


ANALYSIS = Analysis(
    columns={
        "wall_contact": lambda m: (m.touching, m.thrusting),
        "pitot": lambda m: (*m.dynamic_pressure.tolist(), m.depth),
        TRUTH: lambda m: (m.pose.pose.position.x, m.pose.pose.position.y),
    },
    examine=examine,
    contact_topic="wall_contact",
)
