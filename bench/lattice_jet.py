"""A solved jet beside Gunnarson and Dabiri's and the laws of a free round jet."""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from flow_fields.field_file import FieldFile
from flow_fields.lattice.jet import DIAMETER, SWIMMING_HEIGHT, THRUSTER_HEIGHT
from flow_fields.lattice.jet_profile import profile_figures, radial_profile
from flow_fields.turbulent_jets import JetProfile

# The middles of the values of Hussein et al. 1994, and Panchapakesan and Lumley 1993.
DECAY, SPREADING = 5.93, 0.095
DISTANCE = SWIMMING_HEIGHT - THRUSTER_HEIGHT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", type=Path, help="made by: neuromast flow jet --out FIELD")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    with FieldFile(options.field) as file:
        x, y, outflow = file.x, file.y, json.loads(file.attributes["parameters"])["speed"]
        upflow = np.array([file.frame(k)[..., 2] for k in range(len(file.time))])

    paper = JetProfile()
    rows = {"solved": tuple(profile_figures(x, y, upflow).values())}
    for k, part in enumerate(np.array_split(upflow, 3), 1):
        rows[f"  third {k}"] = tuple(profile_figures(x, y, part).values())
    rows["paper"] = paper.speed, paper.half_width, paper.turbulence
    rows["round-jet laws"] = DECAY * outflow * DIAMETER / DISTANCE, SPREADING * DISTANCE, np.nan
    print(f"{'':16}centre m/s  half-width m  turbulence  decay constant  spreading rate")
    for name, (centre, width, turbulence) in rows.items():
        decay = np.nan if name == "paper" else centre / outflow * DISTANCE / DIAMETER
        figures = f"{centre:10.3f}{width:14.3f}{turbulence:12.2f}{decay:16.2f}"
        print(f"{name:16}{figures}{width / DISTANCE:16.3f}".replace("nan", "  –"))

    if options.picture:
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        plane, profile = figure.subplots(1, 2, width_ratios=(1, 1.4))
        image = plane.pcolormesh(x, y, upflow[-1], cmap="RdBu_r", vmin=-1, vmax=1)
        figure.colorbar(image, label="w (m/s)")
        plane.set(aspect=1, xlabel="x (m)", ylabel="y (m)", title="Last frame")
        radius, mean, rms = radial_profile(x, y, upflow)
        profile.fill_between(radius, mean - rms, mean + rms, alpha=0.2)
        profile.plot(radius, mean, label="solved, ± RMS")
        for name, style in (("paper", "--"), ("round-jet laws", ":")):
            centre, width, _ = rows[name]
            gaussian = centre * 0.5 ** ((radius / width) ** 2)
            profile.plot(radius, gaussian, style, color="k", label=f"{name}, as a Gaussian")
        profile.set(xlabel="radius (m)", ylabel="w (m/s)", title="Mean profile at 12 D")
        profile.legend()
        figure.savefig(options.picture, dpi=80)


if __name__ == "__main__":
    main()
