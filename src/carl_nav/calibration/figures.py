"""The picture of a channel sweep: the paper's figure 1B."""

from pathlib import Path

from carl_nav.calibration.channel import ChannelFit
from neuromast_core.figures import new_figure, save_figure


def draw_sweep(fit: ChannelFit, path: Path) -> None:
    figure = new_figure(4.5, 4.2)
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color="grey", lw=1, label="perfect")
    axes.plot(fit.speeds, fit.measured, "o", label=f"C² = {fit.probe.coefficient_squared:g}")
    axes.set(xlabel="channel speed (m/s)", ylabel="measured speed (m/s)", aspect="equal")
    axes.legend(frameon=False)
    save_figure(figure, path)
