"""Draws docs/images/gait-work.png: each shipped stroke's speed against its work, in the model."""

from pathlib import Path

from neuromast_core.figures import new_figure
from seamour_gait.method.cycles import EPISODE
from seamour_gait.method.robot import DEFAULT_ROBOT, Robot
from seamour_gait.method.strokes import PAPER_STROKES, Stroke
from seamour_gait.sim.summary import summarise

PICTURE = Path(__file__).parents[1] / "docs/images/gait-work.png"


def main() -> None:
    robot, figure = Robot.load(DEFAULT_ROBOT), new_figure(6, 3.6)
    axes, ours = figure.subplots(), sorted(Stroke.shipped().keys() - {*PAPER_STROKES})
    for label, names, marker in ("the paper's", PAPER_STROKES, "s"), ("ours", ours, "o"):
        swims = [summarise(robot, Stroke.load(name)).metrics for name in names]
        points = [(swim["energy_j"], swim["forward_m"] / EPISODE) for swim in swims]
        axes.plot(*zip(*points, strict=True), marker, label=label)
        for name, point in zip(names, points, strict=True):
            axes.annotate(name, point, (0, 7), textcoords="offset points", ha="center")
    axes.set(xlabel="work in 12 s from rest (J), simulated", ylabel="mean speed forward (m/s)")
    axes.set(xlim=(0, 80), ylim=(0, 0.32))
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(PICTURE, dpi=110)


if __name__ == "__main__":
    main()
