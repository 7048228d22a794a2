"""CARL's part of a run's report."""

from functools import partial
from typing import Any

import numpy as np

from carl_nav.method.episodes import Scoring
from carl_nav.method.navigator import SURVEY, NavigatorSettings
from carl_nav.method.scores import Traces, swimming_noise
from carl_nav.report import figures
from carl_nav.report.judging import Judgement
from carl_nav.report.search import (
    entered_text,
    examine_fleet,
    last_sources,
    source_columns,
    source_findings,
    time_to_all,
)
from carl_nav.sim.settings import PlantSettings
from carl_nav.system import MAPPER
from neuromast_core.parameters import settings_in
from tank_trials.analysis.findings import TRUTH, Analysis, Findings, Recording, Table

SUCCESS_KEYS = ("successes", "success", "success_interval")
LIFT_KEYS = ("success_by_lift", "lift_agreement")


def examine(recording: Recording) -> Findings:
    if not {"wall_contact", "pitot"} <= recording.series.keys():
        return Findings("too little was recorded to score")
    scenario, traces = recording.scenario, _traces(recording)
    steering = settings_in(recording.robot.nodes, "navigator", NavigatorSettings)
    policy, surveys = _policy(recording, steering), steering.policy == SURVEY
    judged = Judgement(recording, traces, steering.period)
    metrics, facts = _summary(judged, traces)
    # A survey's estimates go wrong once its commands are not the ones that the robot swam by.
    sources = None if recording.diverged else last_sources([recording])

    told, tables = [f"success by {judged.criterion}: {judged.success}"], [_table(judged)]
    rates = {f"by {judged.criterion}": judged.success, "by lift": judged.by_lift}
    if judged.blind:
        del rates["by lift"]
        if judged.by_position:
            metrics |= dict.fromkeys(LIFT_KEYS)
        else:
            metrics |= dict.fromkeys((*SUCCESS_KEYS, "finds_per_hour"))
            told = ["success by lift is withheld"]
    if judged.by_position:
        metrics["time_to_all_s"] = time_to_all([recording])
        facts["Search"] = entered_text(metrics["time_to_all_s"])
    if surveys:
        metrics |= dict.fromkeys(metrics.keys() & {*SUCCESS_KEYS, *LIFT_KEYS})
        facts["Success"] = "withheld, since a survey does not swim from wall to wall"
        told, rates = [f"finds an hour by {judged.criterion}: {judged.finds}"], {}
        told += [facts["Search"]] if judged.by_position and len(scenario.robots) == 1 else []
    if judged.by_position and "by lift" in rates:
        facts["Success by lift"] = f"{judged.by_lift}, by {_rise(judged)} as without a position"
        facts["The two agree on"] = str(judged.agreement)
    notices = [judged.blind] if judged.blind and not (surveys and judged.by_position) else []
    if not recording.diverged and (reported := source_findings([recording])):
        notices += reported.notices
        told.append(reported.headline)
        metrics, tables = metrics | reported.metrics, [*reported.tables, *tables]

    pictures = {}
    if np.isfinite(traces.position).any():
        caption = "The path over the flow at the start. Dashed circles are the jets' cores."
        pictures[caption] = partial(
            figures.path_figure,
            scenario,
            traces,
            judged.scores,
            judged.found,
            judged.radius,
            sources,
        )
    caption = "Sensor readings. Episodes that found a jet are shaded."
    pictures[caption] = partial(figures.sensor_figure, traces, judged.scores, judged.found)
    if judged.success.trials and rates:
        paper = figures.PAPER_SUCCESS.get(policy) if _as_in_the_paper(recording) else None
        caption = "Success, with Wilson's 95% interval."
        pictures[caption] = partial(figures.success_figure, rates, paper)
    return Findings(
        f"{policy} policy, {'; '.join(told)}",
        {"policy": policy} | metrics,
        facts,
        pictures,
        tables,
        success=None if surveys else judged.success,
        criterion=judged.criterion,
        finds=judged.finds,
        notices=notices,
    )


def _policy(recording: Recording, steering: NavigatorSettings) -> str:
    if recording.diverged:
        return "recorded"
    node = recording.robot.replace.get("navigator", MAPPER.node)
    return steering.policy if node == MAPPER.node else node  # the mapper only follows a log


def _as_in_the_paper(recording: Recording) -> bool:
    """Whether the tank, the jets, the sensors' spacing and the scoring are all the paper's."""
    robot = recording.robot
    return (
        figures.is_the_papers(recording.scenario.water)
        and settings_in(robot.nodes, "plant", PlantSettings).spacing == PlantSettings().spacing
        and robot.scoring.model_dump() == Scoring().model_dump()
    )


def _rise(judged: Judgement) -> str:
    return f"a rise of {100 * judged.scoring.lift:g} cm"


def _summary(judged: Judgement, traces: Traces) -> tuple[dict[str, Any], dict[str, str]]:
    """The same figures for metrics.json and for the page."""
    success, episodes = judged.success, int(judged.steered.sum())
    duration = float(traces.time[-1] - traces.time[0])
    noise = swimming_noise(traces)
    metrics: dict[str, Any] = {
        "criterion": judged.criterion,
        "duration_s": duration,
        "episodes": episodes,
        "encounters": success.trials,
        "successes": success.hits,
        "success": success.rate,
        "success_interval": success.interval,
        "finds": judged.finds.count,
        "finds_per_hour": judged.finds.per_hour,
        "swimming_noise_pa": noise,
    }
    facts = {
        "Criterion": f"lift: {_rise(judged)}, since position relative to the jets is not known",
        "Episodes": f"{episodes} between wall contacts in {duration:.0f} s; "
        f"{success.trials} count, having had two pairs differ by {judged.scoring.encounter:g} Pa",
        "Finds an hour": "withheld"
        if judged.blind and not judged.by_position
        else str(judged.finds),
    }
    if unknown := (judged.steered & ~judged.known).sum():
        facts["Not judged"] = f"{unknown} episodes, in which {judged.criterion} was lost"
    if interrupted := (~judged.steered).sum():
        facts["Not counted"] = f"{interrupted} more episodes, which were not all the policy's"
    if judged.by_position:
        metrics |= dict(zip(LIFT_KEYS, (judged.by_lift.rate, judged.agreement.rate), strict=True))
        facts["Criterion"] = f"true position within {judged.radius:g} m of a jet's centre"
    if noise is not None:
        facts["Noise while swimming"] = f"about {noise:.0f} Pa a pair, jets included"
    return metrics, facts


def _traces(recording: Recording) -> Traces:
    contact, truth = recording.series["wall_contact"], recording.series.get(TRUTH)
    readings = recording.series["pitot"].at(contact.time)
    unknown = np.full((len(contact.time), 2), np.nan)
    return Traces(
        time=contact.time - recording.origin,
        touching=contact.values[:, 0] > 0,
        thrusting=contact.values[:, 1] > 0,
        dynamic_pressure=readings[:, :4],
        depth=readings[:, 4],
        position=truth.at(contact.time) if truth else unknown,
    )


def _table(judged: Judgement) -> Table:
    def centimetres(metres: float) -> str:
        return f"{100 * metres:.1f}" if np.isfinite(metres) else "–"

    scores, found = judged.scores, judged.found
    rows = [
        (
            index + 1,
            f"{scores.start[index]:.1f}",
            f"{scores.end[index] - scores.start[index]:.1f}",
            "yes" if scores.encountered[index] else "no",
            centimetres(scores.closest[index]),
            centimetres(scores.lift[index]),
            "found" if found[index] else "" if judged.steered[index] else "not counted",
        )
        for index in range(len(found))
    ]
    header = ("", "start (s)", "length (s)", "encounter", "closest (cm)", "lift (cm)", "result")
    return Table("Episodes", header, rows)


ANALYSIS = Analysis(
    columns={
        "wall_contact": lambda m: (m.touching, m.thrusting),
        "pitot": lambda m: (*m.dynamic_pressure.tolist(), m.depth),
        "sources": source_columns,
        TRUTH: lambda m: (m.pose.pose.position.x, m.pose.pose.position.y),
    },
    examine=examine,
    examine_fleet=examine_fleet,
    contact_topic="wall_contact",
)
